"""Time vflow's motion analysis and an OpenCV MOG2 script on two cores, on the same frames of a clip.

Both are charged for decoding, and vflow for its start-up too. The script only makes each frame grey
and applies MOG2 without shadows: it cleans no masks and finds no boxes.
"""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable

import cv2


def run_vflow(vflow: str, clip: str, frames: int) -> None:
    options = f"--measure motion --frames {frames} --device cpu".split()
    subprocess.run([vflow, *options, "--", clip], stdout=subprocess.DEVNULL, check=True)


def run_mog2(clip: str, frames: int) -> None:
    video = cv2.VideoCapture(clip)
    model = cv2.createBackgroundSubtractorMOG2(detectShadows=False)
    for _ in range(frames):
        found, frame = video.read()
        if not found:
            sys.exit(f"{clip}: cannot read {frames} frames")
        model.apply(cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY))
    video.release()


def report(name: str, frames: int, run: Callable[[], None]) -> float:
    """Prints a row, and returns the seconds that passed."""
    start, cpu_start = time.perf_counter(), sum(os.times()[:4])
    run()
    seconds, cpu = time.perf_counter() - start, sum(os.times()[:4]) - cpu_start
    print(f"{name:<9} {frames:>6} {frames / seconds:>9.1f} {1000 * cpu / frames:>12.1f}", flush=True)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vflow")
    parser.add_argument("clip")
    parser.add_argument("--frames", type=int, default=600)
    arguments = parser.parse_args()
    clip, frames = arguments.clip, arguments.frames

    cores = sorted(os.sched_getaffinity(0))[-2:]
    os.sched_setaffinity(0, cores)
    cv2.setNumThreads(len(cores))
    cv2.ocl.setUseOpenCL(False)
    print(f"{len(cores)} cores: vflow's whole command against a script with OpenCV {cv2.__version__}")
    print(f"{'command':<9} {'frames':>6} {'frames/s':>9} {'CPU ms each':>12}")
    ours = report("motion", frames, lambda: run_vflow(arguments.vflow, clip, frames))
    theirs = report("mog2", frames, lambda: run_mog2(clip, frames))
    print(f"speed-up: {theirs / ours:.2f}")


if __name__ == "__main__":
    main()
