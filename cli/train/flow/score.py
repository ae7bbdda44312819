"""Scores a checkpoint on the pairs DATA/SET/NAME/{a,b,gt}.png, with the truth in KITTI's 16-bit encoding.

EPE is the mean end-point error in pixels. Fl is the percentage of pixels that are off by over 3 pixels and over 5 %.
"Trusted" is the Fl of the half of the pixels with the highest confidence. A set's figure is the mean over its pairs.
"""

import argparse
import sys
from collections import defaultdict
from pathlib import Path

import checkpoint
import cv2
import torch
import torch.nn.functional as F
from estimate import PRESETS, Preset, estimate, resized
from layers import channels_first, channels_last
from network import Network
from torch import Tensor


def read_image(path: Path, mode: int, device: torch.device) -> Tensor:
    image = cv2.imread(str(path), mode) if path.is_file() else None
    if image is None:
        raise ValueError(f"{path}: not a picture")
    return torch.from_numpy(image.astype("float32")).to(device)


def read_frame(path: Path, grey: bool, device: torch.device) -> Tensor:
    if grey:
        return read_image(path, cv2.IMREAD_GRAYSCALE, device).expand(3, -1, -1) / 255
    return read_image(path, cv2.IMREAD_COLOR, device).flip(2).permute(2, 0, 1) / 255


def score_pair(network: Network, folder: Path, preset: Preset, grey: bool, enlargement: int) -> Tensor:
    """EPE, Fl and the trusted half's Fl."""
    device = network.log_sharpness.device
    code = read_image(folder / "gt.png", cv2.IMREAD_UNCHANGED, device)
    frames = [read_frame(folder / name, grey, device) for name in ("a.png", "b.png")]
    if any(code.shape != (*frame.shape[1:], 3) for frame in frames):
        raise ValueError(f"{folder}: gt.png is not a flow of the frames' size")
    size = len(code) * enlargement, code.shape[1] * enlargement
    first, second = resized(torch.stack(frames), size)
    flow, confidence = estimate(network, first, second, preset)
    planes = torch.cat([flow / enlargement, confidence[..., None]], 2)
    valid = code[..., 0] > 0
    found = channels_last(F.avg_pool2d(channels_first(planes[None]), enlargement))[0][valid]

    truth = (code[valid][:, [2, 1]] - 32768) / 64
    error = (found[:, :2] - truth).norm(dim=1)
    outliers = 100.0 * ~(error <= (0.05 * truth.norm(dim=1)).clamp(min=3))  # NaN is an outlier too
    trusted = found[:, 2].argsort(descending=True)[: (len(found) + 1) // 2]
    return torch.stack([error.mean(), outliers.mean(), outliers[trusted].mean()])


def print_row(preset: str, name: str, scores: Tensor) -> None:
    print("{:<9} {:<28} {:>8.3f} {:>7.2f} {:>8.2f}".format(preset, name, *scores.tolist()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("--preset", choices=PRESETS, action="append", help="may be repeated (default: all)")
    parser.add_argument("--grey", action="store_true", help="drop the frames' colour")
    parser.add_argument("--enlarge", type=int, choices=(1, 2, 3, 4), default=1, help="the frames, and reduce the flow")
    parser.add_argument("--pairs", action="store_true", help="also print each pair")
    arguments = parser.parse_args()
    folders = sorted(path.parent for path in arguments.data.glob("*/*/gt.png"))
    if not folders:
        raise ValueError(f"{arguments.data}: holds no SET/NAME/gt.png")

    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    network = checkpoint.load(arguments.checkpoint, device)[0].eval()
    network.set_precision(torch.float16 if device.type == "cuda" else torch.float32)
    print(f"{'preset':<9} {'set':<28} {'EPE':>8} {'Fl':>7} {'trusted':>8}")
    for preset in arguments.preset or PRESETS:
        sets = defaultdict(list)
        for folder in folders:
            scores = score_pair(network, folder, PRESETS[preset], arguments.grey, arguments.enlarge)
            sets[folder.parent.name].append(scores)
            if arguments.pairs:
                print_row(preset, f"{folder.parent.name}/{folder.name}", scores)
        for name, members in sets.items():
            print_row(preset, name, torch.stack(members).mean(0))


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError) as error:
        sys.exit(f"score.py: {error}")
