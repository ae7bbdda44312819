"""usage: commands.py PROGRAMS WORK PAGE...

Runs what each page shows, as written and in its order: the commands of indented blocks with bash, and
the blocks marked `python`. Each must succeed, and print or write something. A page starts in a fresh
copy of WORK/inputs, with the folder PROGRAMS first on the path.
"""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

# In place of what needs a screen, or would change this machine.
STAND_INS = """
ffplay() { ffmpeg -v error -i "$1" -f framecrc -; }
make() { command make --dry-run -C "$SOURCE_TREE" CUDA=0 "$@"; }
sudo() { [[ $1 == make ]] && "$@"; }
"""

# A command goes on in the lines that are indented further.
EXAMPLE = re.compile(r"^```(?P<language>\w*)\n(?P<code>(?s:.*?))^```|^ {4}(?P<command>\S.*(?:\n {5,}.*)*)", re.M)


def examples(text: str) -> Iterator[tuple[int, list[str]]]:
    """The line of each, and the arguments that run it."""
    for found in EXAMPLE.finditer(text):
        line = text.count("\n", 0, found.start()) + 1
        if found["command"]:
            yield line, ["bash", "-e", "-o", "pipefail", "-c", STAND_INS + found["command"]]
        elif found["language"] == "python":
            yield line, [sys.executable, "-c", found["code"]]


def results(folder: Path) -> set[tuple[Path, int]]:
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != "vflow.json")
    return {(path, path.stat().st_mtime_ns) for path in files if path.stat().st_size}


def fault_of(arguments: list[str], folder: Path) -> str | None:
    before = results(folder)
    run = subprocess.run(arguments, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True)
    if run.returncode:
        return f"exit status {run.returncode}\n{run.stderr.decode(errors='replace')}"
    if not run.stdout.strip() and results(folder) <= before:
        return "prints and writes nothing"
    return None


def check(page: Path, work: Path) -> bool:
    folder = work / page.stem
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(work / "inputs", folder)
    faults = {line: fault_of(arguments, folder) for line, arguments in examples(page.read_text())}
    failed = [line for line in faults if faults[line]]
    for line in failed:
        print(f"{page}:{line}: {faults[line]}")
    print(f"{page}: {len(faults)} examples, {len(failed)} failed")
    return bool(faults) and not failed


def main() -> int:
    programs, work, *pages = map(Path, sys.argv[1:])
    os.environ["PATH"] = f"{programs.resolve()}:{os.environ['PATH']}"
    os.environ["SOURCE_TREE"] = os.getcwd()
    os.environ.pop("MAKEFLAGS", None)
    passed = [check(page, work) for page in pages]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
