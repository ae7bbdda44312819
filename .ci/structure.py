"""usage: structure.py FOLDER...

Fails if includes form a cycle among the folders' files or among their folders, or if two files
define the same vf_ type. A source file and its header count as one file.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from pathlib import Path

INCLUDE = re.compile(r'^#\s*include "(.+)"', re.MULTILINE)
# clang-format starts a definition at the margin, and ends it there if it takes several lines.
TYPE = re.compile(
    r"^(?:typedef .*\} |\} )(vf_\w+);"  # typedef struct { ... } name;
    r"|^(?:typedef )?(?:struct|union|enum) (vf_\w+) \{"  # struct name {
    r"|^typedef (?!struct|union|enum)[^({]*?(?:\(\*)?\b(vf_\w+)\)?[(\[;]",  # aliases and functions
    re.MULTILINE,
)

Graph = dict[Path, set[Path]]


def cycles(graph: Graph) -> Iterator[str]:
    """Removes the edges of each cycle that it reports, so that the others are found too."""
    while True:
        try:
            TopologicalSorter({node: sorted(graph[node] - {node}) for node in graph}).prepare()
            return
        except CycleError as error:
            cycle = error.args[1][::-1]
            for includer, included in pairwise(cycle):
                graph[includer].remove(included)
            yield "cycle of includes: " + " -> ".join(map(str, cycle))


def main() -> int:
    files: Graph = defaultdict(set)
    folders: Graph = defaultdict(set)
    definitions: dict[str, set[str]] = defaultdict(set)
    for path in sorted(path for top in sys.argv[1:] for path in Path(top).rglob("*")):
        if path.suffix not in (".c", ".h", ".cu", ".cuh"):
            continue
        text = path.read_text()
        for header in map(Path, INCLUDE.findall(text)):
            files[path.with_suffix("")].add(header.with_suffix(""))
            if path.name != "main.c":  # nothing includes it, so it may use the folders below its own
                folders[path.parent].add(header.parent)
        for names in TYPE.findall(text):
            definitions["".join(names)].add(str(path))

    faults = [*cycles(files), *cycles(folders)]
    for name, paths in definitions.items():
        if len(paths) > 1:
            faults.append(f"{name} is defined in {' and '.join(sorted(paths))}")
    for fault in faults:
        print(fault, file=sys.stderr)
    return bool(faults)


sys.exit(main())
