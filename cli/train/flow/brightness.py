"""The fixed arithmetic on pixels: contrast normalisation, and a Lucas-Kanade step. Planes are (B, H, W)."""

import torch
import torch.nn.functional as F
from correlation import cell_grid, sample, square
from layers import to_cells
from torch import Tensor

WINDOW = 9
LEAST_CONTRAST = 2 / 255  # keeps a flat frame finite, and its noise small
CELL = 4
DAMPING = 0.01
CUES = 9  # the channels that alignment_cues() gives


def edge_padded(plane: Tensor, margin: int) -> Tensor:
    return F.pad(plane[:, None], (margin,) * 4, mode="replicate")[:, 0]


def local_mean(plane: Tensor) -> Tensor:
    padded = edge_padded(plane, WINDOW // 2)[:, None]
    return F.avg_pool2d(F.avg_pool2d(padded, (1, WINDOW), 1), (WINDOW, 1), 1)[:, 0]


def normalise_contrast(luma: Tensor) -> tuple[Tensor, Tensor]:
    """Each pixel's difference from its surroundings, in units of their contrast, and that contrast."""
    difference = luma - local_mean(luma)
    contrast = local_mean(difference.abs()) + LEAST_CONTRAST
    return (difference / contrast).clamp(-4, 4), contrast


def smoothed(plane: Tensor) -> Tensor:
    """A 3x3 binomial filter."""
    return F.avg_pool2d(F.avg_pool2d(edge_padded(plane, 1)[:, None], 2, 1), 2, 1)[:, 0]


def alignment_cues(first: Tensor, second: Tensor, flow: Tensor) -> Tensor:
    """What the pixels of each 4x4 cell say about its vector, which is in cells.

    That is the cell's structure tensor, then the Lucas-Kanade correction in pixels and the residual: once for the
    vector, and once for no motion.
    """
    padded = edge_padded(first, 1)
    dx = to_cells(padded[:, 1:-1, 2:] - padded[:, 1:-1, :-2], CELL) / 2
    dy = to_cells(padded[:, 2:, 1:-1] - padded[:, :-2, 1:-1], CELL) / 2
    xx, xy, yy = (dx * dx).mean(3) + DAMPING, (dx * dy).mean(3), (dy * dy).mean(3) + DAMPING
    cues = [xx.log() / 2 + 1.5, yy.log() / 2 + 1.5, 2 * xy / (xx + yy)]

    origins = (cell_grid(flow) + flow) * CELL
    points = origins[:, :, :, None] + square(CELL, flow.device)
    for moved in (sample(second[..., None], points)[..., 0], to_cells(second, CELL)):
        residual = to_cells(first, CELL) - moved
        x, y = (dx * residual).mean(3), (dy * residual).mean(3)
        corrections = (yy * x - xy * y, xx * y - xy * x)
        cues += [torch.asinh(3 * correction / (xx * yy - xy * xy)) for correction in corrections]
        cues.append((residual.square().mean(3) + 1e-4).log() / 3 + 1)
    return torch.stack(cues, 3)
