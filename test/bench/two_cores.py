"""Time whole vflow commands and OpenCV scripts that do the same, on two cores and the same frames.

Both are charged for decoding and writing, and vflow for its start-up too. The motion script only makes
each frame grey and applies MOG2 without shadows: it cleans no masks and finds no boxes. The flow script
writes a .flo and a colour PNG for each pair.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

import cv2

VTEST = "/usr/share/doc/opencv-doc/examples/data/vtest.avi"


def grey_frames(clip: str, frames: int) -> Iterator[Any]:
    video = cv2.VideoCapture(clip)
    for _ in range(frames):
        found, frame = video.read()
        if not found:
            sys.exit(f"{clip}: cannot read {frames} frames")
        yield cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)
    video.release()


def run_mog2(frames: Iterator[Any], _: str) -> None:
    model = cv2.createBackgroundSubtractorMOG2(detectShadows=False)
    for frame in frames:
        model.apply(frame)


def colours_of(flow: Any) -> Any:
    length, degrees = cv2.cartToPolar(*cv2.split(flow), angleInDegrees=True)
    hue, saturation = cv2.convertScaleAbs(degrees, alpha=0.5), cv2.convertScaleAbs(length, alpha=25)
    return cv2.cvtColor(cv2.merge((hue, saturation, hue | 255)), cv2.COLOR_HSV2BGR)


def run_dis(frames: Iterator[Any], folder: str) -> None:
    dis = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    for number, (first, second) in enumerate(pairwise(frames)):
        flow = dis.calc(first, second, None)
        cv2.writeOpticalFlow(f"{folder}/flow_{number:06}.flo", flow)
        cv2.imwrite(f"{folder}/flow_{number:06}.png", colours_of(flow))


def report(name: str, frames: int, run: Callable[[str], object]) -> float:
    """Runs with a scratch folder, prints a row, and returns the seconds that passed."""
    with tempfile.TemporaryDirectory(dir=os.environ.get("SCRATCH", "/dev/shm")) as folder:
        start, cpu_start = time.perf_counter(), sum(os.times()[:4])
        run(folder)
        seconds, cpu = time.perf_counter() - start, sum(os.times()[:4]) - cpu_start
    print(f"{name:<10} {frames:>6} {frames / seconds:>9.1f} {1000 * cpu / frames:>12.1f}", flush=True)
    return seconds


def compare(
    command: list[str], peer: str, script: Callable[[Iterator[Any], str], None], frames: int, target: int
) -> None:
    """The command is vflow, its clip and its options, and runs in the scratch folder."""
    whole = [*command, "--frames", str(frames), "--device", "cpu"]
    ours = report("vflow", frames, lambda at: subprocess.run(whole, cwd=at, stdout=subprocess.DEVNULL, check=True))
    theirs = report(peer, frames, lambda at: script(grey_frames(command[1], frames), at))
    print(f"{' '.join(command[2:])}: {theirs / ours:.2f} times as fast; the target is {target}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vflow", type=os.path.abspath)
    parser.add_argument("clips", type=os.path.abspath, help="the folder of benchmark clips")
    arguments = parser.parse_args()
    vflow, hd, vtest = arguments.vflow, f"{arguments.clips}/hd.mp4", os.environ.get("VTEST", VTEST)

    cores = sorted(os.sched_getaffinity(0))[-2:]
    os.sched_setaffinity(0, cores)
    cv2.setNumThreads(len(cores))
    cv2.ocl.setUseOpenCL(False)
    print(f"{len(cores)} cores: vflow's whole command against a script with OpenCV {cv2.__version__}")
    print(f"{'command':<10} {'frames':>6} {'frames/s':>9} {'CPU ms each':>12}")
    compare([vflow, hd, "--measure", "motion"], "mog2", run_mog2, 600, 3)
    compare([vflow, os.path.abspath(vtest), "--flow", "out"], "dis-medium", run_dis, 400, 2)


if __name__ == "__main__":
    main()
