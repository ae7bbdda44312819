"""usage: bench.py VFLOW

Times a report of 10,000 events and as many crossings: a week of 8 cameras, with stills of 1080p.
"""

import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from browser import await_pictures, chromium
from week import make_week

RUNS = 5
CHANGES = [("camera", "camera 3"), ("region", "door"), ("label", "car"), ("day", "2024-05-15"), ("from", "18:00")]
CHANGES += [("size", "0.01"), ("order", "largest")]

# From the change until the frame after it has been drawn.
CHANGE = """
    const [name, value, done] = arguments;
    const field = document.querySelector(`[name=${name}]`);
    const began = performance.now();
    field.value = value;
    field.dispatchEvent(new Event("change", { bubbles: true }));
    requestAnimationFrame(() => setTimeout(() => done((performance.now() - began) / 1000)));
"""


def time_opening(page: Path) -> tuple[float, float, list[float]]:
    """In a new browser: until the first frame, until its stills are there, and each change."""
    with chromium() as driver:
        driver.get(page.as_uri())
        drawn = driver.execute_async_script(
            "requestAnimationFrame(() => setTimeout(() => arguments[0](performance.now() / 1000)))"
        )
        await_pictures(driver)
        pictured = driver.execute_script("return performance.now() / 1000")
        changes = []
        for name, value in CHANGES:
            for each in (value, ""):
                changes.append(driver.execute_async_script(CHANGE, name, each))
                await_pictures(driver)
    return drawn, pictured, changes


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    with tempfile.TemporaryDirectory() as work:
        cameras = [f"camera {number}" for number in range(1, 9)]
        command = make_week(Path(sys.argv[1]).resolve(), Path(work), cameras, days=7, events=10000, size="1920x1080")
        before = cpu_seconds()
        subprocess.run(command, check=True)
        page = Path(work, "out/index.html")
        print(f"writing the page: {cpu_seconds() - before:.2f} s of CPU, {page.stat().st_size / 1e6:.1f} MB")
        runs = [time_opening(page) for _ in range(RUNS)]
    for title, times in (
        ("usable", [run[0] for run in runs]),
        ("with the stills in view", [run[1] for run in runs]),
        ("a change of filter", [time for run in runs for time in run[2]]),
    ):
        print(f"{title}: median {statistics.median(times):.3f} s, at most {max(times):.3f} s")


if __name__ == "__main__":
    main()
