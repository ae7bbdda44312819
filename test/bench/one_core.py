"""Time vflow's flow and detector and their OpenCV peers on one core, on the same frames of a clip.

vflow is charged for its whole command, with start-up and decoding. OpenCV is charged for calc() or
detectMultiScale() alone, after a warm-up, on grey frames in memory. Both are timed in CPU time.
"""

import argparse
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import cv2

HD_CLIP = "hd.mp4"


@dataclass(frozen=True)
class Match:
    name: str
    options: str
    peer: str
    create_peer: Callable[[], Any]
    pairs: int
    clip: str = HD_CLIP


def create_dis(preset: int) -> Callable[[], Any]:
    return lambda: cv2.DISOpticalFlow_create(preset)


def create_contrib(name: str) -> Callable[[], Any]:
    """What it makes is None where OpenCV lacks its contrib modules."""
    return lambda: getattr(cv2.optflow, f"createOptFlow_{name}")() if hasattr(cv2, "optflow") else None


MATCHES = (
    Match("fast", "--preset fast", "dis-fast", create_dis(cv2.DISOPTICAL_FLOW_PRESET_FAST), 60),
    Match("balanced", "--preset balanced", "dis-medium", create_dis(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM), 20),
    Match("best", "--preset best", "deepflow", create_contrib("DeepFlow"), 3),
    Match("tvl1", "--algo tvl1", "tvl1", create_contrib("DualTVL1"), 20, "small/vtest_00.mp4"),
    Match("tvl1-film", "--algo tvl1", "tvl1", create_contrib("DualTVL1"), 20, "small/megamind_00.mp4"),
)

DETECT_FRAMES = 10


def grey_frames(clip: str, count: int) -> list[Any]:
    video = cv2.VideoCapture(clip)
    frames = []
    for _ in range(count):
        found, frame = video.read()
        if not found:
            sys.exit(f"{clip}: cannot read {count} frames")
        frames.append(cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY))
    video.release()
    return frames


def peer_seconds(peer: Any, frames: list[Any]) -> float:
    peer.calc(frames[0], frames[1], None)
    start = time.process_time()
    for first, second in pairwise(frames):
        peer.calc(first, second, None)
    return time.process_time() - start


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def vflow_seconds(vflow: str, clip: str, options: str, frames: int) -> float:
    arguments = f"{options} --frames {frames} --device cpu --threads 1".split()
    start = children_seconds()
    subprocess.run([vflow, *arguments, "--", clip], stdout=subprocess.DEVNULL, check=True)
    return children_seconds() - start


def row(name: str, count: int, ours: float, peer: str, theirs: float | None) -> str:
    start = f"{name:<9} {count:>6} {1000 * ours / count:>9.1f}  {peer:<11}"
    if theirs is None:
        return f"{start} not in this OpenCV"
    return f"{start} {1000 * theirs / count:>9.1f} {theirs / ours:>9.2f}"


def compare_flow(vflow: str, clips: str, match: Match) -> str:
    clip = os.path.join(clips, match.clip)
    ours = vflow_seconds(vflow, clip, f"--measure flow {match.options}", match.pairs + 1)
    peer = match.create_peer()
    theirs = None if peer is None else peer_seconds(peer, grey_frames(clip, match.pairs + 1))
    return row(match.name, match.pairs, ours, match.peer, theirs)


def hog_seconds(frames: list[Any]) -> float:
    """The people in this detector's 64x128 window are 96 pixels tall."""
    hog = cv2.HOGDescriptor()
    hog.setSVMDetector(cv2.HOGDescriptor_getDefaultPeopleDetector())
    search = partial(hog.detectMultiScale, winStride=(8, 8), padding=(16, 16), scale=1.05)
    search(frames[0])
    start = time.process_time()
    for frame in frames:
        search(frame)
    return time.process_time() - start


def compare_detection(vflow: str, clip: str) -> str:
    options = "--measure detect --scale-step 1.05 --window-stride 8 --min-height 96"
    ours = vflow_seconds(vflow, clip, options, DETECT_FRAMES)
    return row("detect", DETECT_FRAMES, ours, "hog", hog_seconds(grey_frames(clip, DETECT_FRAMES)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vflow")
    parser.add_argument("clips", help="the folder of benchmark clips")
    arguments = parser.parse_args()

    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    cv2.setNumThreads(1)
    cv2.ocl.setUseOpenCL(False)
    print(f"one core: vflow's whole command against one call of OpenCV {cv2.__version__}")
    print(f"{'command':<9} {'frames':>6} {'ms each':>9}  {'peer':<11} {'ms each':>9} {'speed-up':>9}")
    for match in MATCHES:
        print(compare_flow(arguments.vflow, arguments.clips, match), flush=True)
    print(compare_detection(arguments.vflow, os.path.join(arguments.clips, HD_CLIP)))


if __name__ == "__main__":
    main()
