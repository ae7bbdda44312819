"""Compares the features of two frames. Points are (B, H, W, K, 2): K of x and y, in cells, for each cell."""

from typing import NamedTuple

import torch
from layers import pooled
from torch import Tensor

MOST_ELEMENTS = 2**27  # of a temporary tensor, so that large frames fit in memory


def coordinates(height: int, width: int, device: torch.device) -> Tensor:
    axes = [torch.arange(length, device=device) for length in (width, height)]
    return torch.stack(torch.meshgrid(*axes, indexing="xy"), 2).float()


def cell_grid(like: Tensor) -> Tensor:
    """The x and y of each cell of a map, as (H, W, 2)."""
    return coordinates(like.shape[1], like.shape[2], like.device)


def square(side: int, device: torch.device) -> Tensor:
    """The x and y of a square's cells, row by row."""
    return coordinates(side, side, device).flatten(0, 1)


def window(radius: int, device: torch.device) -> Tensor:
    return square(2 * radius + 1, device) - radius


def bilinear_taps(points: Tensor, height: int, width: int) -> tuple[Tensor, Tensor]:
    """The indices and weights of the four cells around each point. Cells outside the map weigh nothing."""
    corner = torch.arange(4, device=points.device)
    x, y = points[..., :1], points[..., 1:]
    column, row = x.floor() + corner % 2, y.floor() + corner // 2
    inside = (column >= 0) & (column < width) & (row >= 0) & (row < height)
    weight = (1 - (x - column).abs()) * (1 - (y - row).abs()) * inside
    return row.int().clamp(0, height - 1) * width + column.int().clamp(0, width - 1), weight


def sample(source: Tensor, points: Tensor) -> Tensor:
    """Interpolates (B, h, w, C) at the points, to give (B, H, W, K, C) in single precision."""
    batch, height, width, _ = source.shape
    index, weight = bilinear_taps(points, height, width)
    index = index + torch.arange(batch, device=source.device).view(-1, 1, 1, 1, 1) * (height * width)
    rows = source.float().flatten(0, 2)
    corners = (rows.index_select(0, part.flatten()).unflatten(0, part.shape) for part in index.unbind(4))
    return sum(values * weights[..., None] for values, weights in zip(corners, weight.unbind(4), strict=True))


def all_pairs(first: Tensor, second: Tensor) -> Tensor:
    """Each cell's dot product with every cell of the second map, as (B, H, W, h * w)."""
    return (first.flatten(1, 2) @ second.flatten(1, 2).mT).unflatten(1, first.shape[1:3])


def sample_all_pairs(volume: Tensor, points: Tensor, height: int, width: int) -> Tensor:
    index, weight = bilinear_taps(points, height, width)
    return (volume.gather(3, index.flatten(3).long()).view_as(weight) * weight).sum(4)


class Correlation(NamedTuple):
    """The dot products of the first frame's features with the second's, which may be pooled.

    They are computed where they are looked up. Training on small frames is faster with a volume of all pairs, which
    gives the same numbers.
    """

    first: Tensor
    second: Tensor
    volume: Tensor | None


def correlate(first: Tensor, second: Tensor, pooling: int, with_volume: bool) -> Correlation:
    second = pooled(second, pooling)
    return Correlation(first, second, all_pairs(first, second) if with_volume else None)


def look_up(correlation: Correlation, points: Tensor) -> Tensor:
    """The correlations, as (B, H, W, K), at points in the cells of the pooled second map."""
    first, second, volume = correlation
    if volume is not None:
        return sample_all_pairs(volume, points, *second.shape[1:3])
    parts = points.split(max(1, MOST_ELEMENTS // first.numel()), 3)
    return torch.cat([(sample(second, part) * first[:, :, :, None]).sum(4) for part in parts], 3)


class Match(NamedTuple):
    """The result of searching the whole second frame."""

    flow: Tensor  # (B, H, W, 2): to the best match, with a slight preference for near ones
    best: Tensor  # (B, H, W, 1): the highest correlation of each cell of the first frame
    best_reverse: Tensor  # (B, H, W, 1): and of each cell of the second


def global_match(first: Tensor, second: Tensor) -> Match:
    batch, height, width, _ = first.shape
    grid = cell_grid(first)
    cells = grid.flatten(0, 1)
    rows = max(1, MOST_ELEMENTS // (batch * width * len(cells)))
    flows, best, best_reverse = [], [], []
    for features, origins in zip(first.detach().split(rows, 1), grid.split(rows), strict=True):
        scores = all_pairs(features, second.detach()).float()
        distance = torch.hypot(cells[:, 0] - origins[..., :1], cells[:, 1] - origins[..., 1:])
        flows.append(cells[(scores - 0.1 * torch.log1p(distance / 4)).argmax(3)] - origins)
        best.append(scores.amax(3, True))
        best_reverse.append(scores.amax((1, 2)))
    return Match(torch.cat(flows, 1), torch.cat(best, 1), torch.stack(best_reverse).amax(0).view(-1, height, width, 1))
