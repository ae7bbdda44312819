"""usage: links.py INDEX PAGE...

Checks that each link leads to a file and a heading, that each `path` into the source tree exists, and
that INDEX links every other page. Run it from the root of the tree.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

FENCED = re.compile(r"^```.*?^```", re.M | re.S)
HEADING = re.compile(r"^#+ (.*)", re.M)
LINK = re.compile(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)")
# A name in capitals is a placeholder.
SOURCE_PATH = re.compile(r"`((?:\.ci|cli|core|cuda|docs|io|man|samples|test)/[a-z0-9_./-]*)`")


def prose(page: Path) -> str:
    return FENCED.sub("", page.read_text())


def anchors(page: Path) -> set[str]:
    """As GitHub makes them."""
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in HEADING.findall(prose(page))}


def faults(page: Path) -> Iterator[str]:
    for name, anchor in LINK.findall(prose(page)):
        target = page.parent / (name or page.name)
        if not target.exists():
            yield f"{page}: there is no {name}"
        elif anchor and anchor not in anchors(target):
            yield f"{page}: there is no heading {name}#{anchor}"
    for name in SOURCE_PATH.findall(prose(page)):
        if not Path(name).exists():
            yield f"{page}: there is no {name}"


def main() -> int:
    index, *pages = map(Path, sys.argv[1:])
    linked = {index.parent / name for name, _ in LINK.findall(prose(index))}
    found = [f"{index}: nothing links {page}" for page in pages if page not in linked]
    found += [fault for page in [index, *pages] for fault in faults(page)]
    print(*found, f"links: {len(pages) + 1} pages, {len(found)} faults", sep="\n")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
