"""Runs the network on two pictures of any size, as one of three presets."""

import math
from typing import NamedTuple

import torch
import torch.nn.functional as F
from layers import channels_first, channels_last
from network import SIZE_MULTIPLE, Encoding, Network, Steps
from torch import Tensor


class Preset(NamedTuple):
    steps: Steps
    zoom: float  # frames are enlarged by this much,
    most_pixels: int  # but to no more than this, and larger ones are reduced


PRESETS = {
    "fast": Preset((2, 1, 1), 1, 960 * 540),
    "balanced": Preset((4, 3, 2), 1, 1280 * 720),
    "best": Preset((6, 5, 2), 1.5, 1920 * 1080),
}


def resized(pictures: Tensor, size: tuple[int, int]) -> Tensor:
    return F.interpolate(pictures, size, mode="bicubic", antialias=True).clamp(0, 1)


def encode(network: Network, picture: Tensor, size: tuple[int, int]) -> Encoding:
    """Takes (3, H, W) of RGB, from 0 to 1."""
    padding = (0, -size[1] % SIZE_MULTIPLE, 0, -size[0] % SIZE_MULTIPLE)
    red, green, blue = F.pad(resized(picture[None], size), padding, mode="replicate").unbind(1)
    luma = 0.299 * red + 0.587 * green + 0.114 * blue
    chroma = F.avg_pool2d(torch.stack([0.564 * (blue - luma), 0.713 * (red - luma)], 1), 2)
    encoding: Encoding = network.encoder(luma, channels_last(chroma))
    return encoding


def estimate(network: Network, first: Tensor, second: Tensor, preset: Preset) -> tuple[Tensor, Tensor]:
    """The flow (H, W, 2) in pixels, and the confidence (H, W) from 0 to 1."""
    height, width = first.shape[1:]
    zoom = min(preset.zoom, math.sqrt(preset.most_pixels / (height * width)))
    size = max(1, round(height * zoom)), max(1, round(width * zoom))
    with torch.no_grad():
        found = network(network.pair(encode(network, first, size), encode(network, second, size)), preset.steps)
    planes = torch.cat([channels_first(found.flow), found.confidence.sigmoid()[:, None]], 1)
    u, v, confidence = F.interpolate(planes[:, :, : size[0], : size[1]], (height, width), mode="bilinear")[0]
    return torch.stack([u * (width / size[1]), v * (height / size[0])], 2), confidence
