"""Turns rendered pairs into what a video holds: soft or sharpened, noisy, letterboxed, compressed and 8 bits deep.

Pictures here are (pairs, planes, height, width), and each pair draws its own settings.
"""

import math
import random
from typing import NamedTuple

import torch
import torch.nn.functional as F
from network import SIZE_MULTIPLE
from torch import Tensor

BLOCK = 8
LONGEST_FLOW = 400  # pixels; longer vectors are not scored


class Batch(NamedTuple):
    luma: Tensor  # (2 N, H, W): the first frames, then the second ones
    chroma: Tensor  # (2 N, H / 2, W / 2, 2)
    flow: Tensor  # (N, H, W, 2)
    visible: Tensor  # (N, H, W): 1 where the point can be matched in the second frame
    scored: Tensor  # (N, H, W): 1 where the flow counts


def uniform(like: Tensor, low: float, high: float) -> Tensor:
    return like.new_empty(len(like), 1, 1, 1).uniform_(low, high)


def log_uniform(like: Tensor, low: float, high: float) -> Tensor:
    return uniform(like, math.log(low), math.log(high)).exp()


def chance(like: Tensor, probability: float) -> Tensor:
    return uniform(like, 0, 1) < probability


def blurred(pictures: Tensor) -> Tensor:
    """A 3x3 binomial filter."""
    return F.avg_pool2d(F.avg_pool2d(F.pad(pictures, (1, 1, 1, 1), mode="replicate"), 2, 1), 2, 1)


def with_noise(pictures: Tensor, deviation: Tensor) -> Tensor:
    """Demosaicing and scaling make a sensor's noise coarser than a pixel."""
    noise = torch.randn_like(pictures)
    noise = torch.where(chance(pictures, 0.35), blurred(noise) * 2, noise)
    return torch.addcmul(pictures, noise, deviation)


def black_bars(like: Tensor) -> Tensor:
    """A mask of bars above and below the picture, or to its sides, or both."""
    masks = []
    for length, probability in zip(like.shape[2:], (0.08, 0.04), strict=True):
        position = torch.arange(length, device=like.device) / length
        present = chance(like, probability)
        masks.append(present & ((position < uniform(like, 0, 0.27)) | (position > uniform(like, 0.73, 1))))
    return masks[0].mT | masks[1]


def compressed(pictures: Tensor, step: Tensor) -> Tensor:
    """Quantises the DCT of blocks, as a video codec does. A second frame's block may be predicted from the first."""
    pairs, planes, height, width = pictures.shape
    index = torch.arange(BLOCK, device=pictures.device)
    basis = F.normalize(torch.cos((index + 0.5) * index[:, None] * (math.pi / BLOCK)), dim=1)
    transform = torch.kron(basis, basis)
    steps = step * (1 + (index + index[:, None]).flatten() * uniform(pictures, 0, 0.2))

    def quantised(coefficients: Tensor, rounding: float) -> Tensor:
        return (coefficients.abs() / steps + rounding).floor().copysign(coefficients) * steps

    shift = (random.randrange(BLOCK), random.randrange(BLOCK))  # cropping and scaling move the blocks' grid
    blocks = F.pixel_unshuffle(pictures.roll(shift, (2, 3)), BLOCK).view(pairs, planes, BLOCK**2, -1).mT
    first, second = (blocks @ transform.T).chunk(2, 1)
    first = quantised(first, 0.4)
    change = second - first
    predicted = chance(pictures, 0.7) & (change.abs().sum(3, True) <= second[..., 1:].abs().sum(3, True))
    second = torch.where(predicted, first + quantised(change, 0.2), quantised(second, 0.4))
    blocks = (torch.cat([first, second], 1) @ transform).mT.reshape(pairs, -1, height // BLOCK, width // BLOCK)
    decoded = F.pixel_shuffle(blocks, BLOCK).roll((-shift[0], -shift[1]), (2, 3))
    return torch.lerp(decoded, blurred(decoded), uniform(pictures, 0, 0.7))  # deblocking


def edge_repeated(pictures: Tensor, height: Tensor, width: Tensor) -> Tensor:
    """Replaces what lies beyond a size by the last row and column, as padding does."""
    rows, columns = (torch.arange(length, device=pictures.device) for length in pictures.shape[2:])
    pictures = pictures.gather(2, torch.minimum(rows[:, None], height - 1).expand_as(pictures))
    return pictures.gather(3, torch.minimum(columns, width - 1).expand_as(pictures))


def record(planes: Tensor) -> Batch:
    """Takes the planes of scenes.Renderer."""
    height, width = planes.shape[2:]
    luma = planes[:, 0:6:3]
    chroma = F.avg_pool2d(torch.cat([planes[:, 1:3], planes[:, 4:6]], 1), 2)

    contrast = torch.where(chance(luma, 0.05), log_uniform(luma, 0.04, 0.4), 1)
    luma = torch.lerp(uniform(luma, 0.1, 0.8), luma, contrast)
    soft = blurred(luma)
    luma = torch.where(chance(luma, 0.12), blurred(soft), torch.lerp(luma, soft, uniform(luma, -0.9, 1)))
    deviation = log_uniform(luma, 0.4 / 255, 8 / 255) * chance(luma, 0.65) * contrast.sqrt()
    luma = with_noise(luma, deviation)
    chroma = with_noise(chroma * contrast, deviation * uniform(luma, 0, 0.7))

    bars = black_bars(luma)
    luma = torch.where(bars, uniform(luma, -0.07, 0.07).relu(), luma)
    chroma = chroma * ~(bars[..., ::2, ::2] | chance(luma, 0.35))

    lossy, step = chance(luma, 0.3), log_uniform(luma, 3 / 255, 24 / 255) * contrast.sqrt()
    luma = (torch.where(lossy, compressed(luma, step), luma).clamp(0, 1) * 255).round() / 255
    chroma = (torch.where(lossy, compressed(chroma, step), chroma) * 255).round() / 255

    padded = chance(luma, 0.2)
    rows, columns = (length - (uniform(luma, 0, SIZE_MULTIPLE) * padded).long() for length in (height, width))
    luma, chroma = edge_repeated(luma, rows, columns), edge_repeated(chroma, rows // 2, columns // 2)
    inside = (torch.arange(height, device=luma.device)[:, None] < rows) & (
        torch.arange(width, device=luma.device) < columns
    )

    flow = planes[:, 6:8] * ~bars
    return Batch(
        luma.transpose(0, 1).flatten(0, 1).contiguous(),
        chroma.unflatten(1, (2, 2)).permute(1, 0, 3, 4, 2).flatten(0, 1).contiguous(),
        flow.clamp(-LONGEST_FLOW, LONGEST_FLOW).permute(0, 2, 3, 1).contiguous(),
        (planes[:, 8:] * (inside & ~bars))[:, 0],
        (inside & (flow.abs().amax(1, True) < LONGEST_FLOW))[:, 0].float(),
    )
