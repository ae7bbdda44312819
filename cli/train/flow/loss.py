"""What the training minimises."""

import torch
import torch.nn.functional as F
from camera import Batch
from correlation import all_pairs, cell_grid, sample_all_pairs
from network import LEVELS, Pair
from torch import Tensor

LEVEL_WEIGHTS = (1.0, 1.3, 0.7)
OUTPUT_WEIGHT = 1.4
MATCHING_WEIGHT = 0.15
CONFIDENCE_WEIGHT = 0.2
FIGURES = ("loss", "matching", "confidence", "EPE", "% over 1 px", "% over 3 px")


def at_centres(pixels: Tensor, stride: int) -> Tensor:
    """The mean of the four pixels at the centre of each cell."""
    middle = slice(stride // 2 - 1, stride // 2 + 1)
    return pixels.unflatten(2, (-1, stride)).unflatten(1, (-1, stride))[:, :, middle, :, middle].mean((2, 4))


def end_point_error(flow: Tensor, truth: Tensor) -> Tensor:
    return ((flow - truth).square().sum(-1) + 1e-4).sqrt()


def robust(error: Tensor, stride: int) -> Tensor:
    """Grows slower than the error, so that hopeless pixels do not drown the precision of the others."""
    return (error + 0.03 + stride / 16) ** 0.55


def update_loss(updates: list[list[Tensor]], batch: Batch) -> Tensor:
    """Scores the flow after every update, the later ones of a level more."""
    total = 0
    for level, weight, flows in zip(LEVELS, LEVEL_WEIGHTS, updates, strict=True):
        error = end_point_error(torch.stack(flows) * level.stride, at_centres(batch.flow, level.stride))
        losses = (robust(error, level.stride) * at_centres(batch.scored, level.stride)).mean((1, 2, 3))
        shares = 1.3 ** torch.arange(len(flows), device=losses.device)
        total = total + weight * (losses * shares).sum() / shares.sum()
    return total


def matching_loss(pair: Pair, log_sharpness: Tensor, batch: Batch) -> Tensor:
    """The cross-entropy of finding a visible cell's true match among all cells of the second frame, at 1/16 and 1/8."""
    total = 0
    for i, level in enumerate(LEVELS[:2]):
        first, second, _ = pair.levels[i].correlations[0]
        height, width = second.shape[1:3]
        every = 2**i  # a quarter of the cells at 1/8 are enough
        targets = cell_grid(first) + at_centres(batch.flow, level.stride) / level.stride
        visible = at_centres(batch.visible, level.stride)[:, ::every, ::every] > 0.9
        scores = all_pairs(first[:, ::every, ::every], second)
        true = sample_all_pairs(scores, targets[:, ::every, ::every, None], height, width)[..., 0]
        sharpness = log_sharpness[i].float().exp()
        total = total + (((scores.float() * sharpness).logsumexp(3) - true * sharpness) * visible).mean()
    return total


def output_loss(flow: Tensor, confidence: Tensor, matching: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
    """All of the loss but that of the updates, and the FIGURES."""
    error = end_point_error(flow, batch.flow)
    calibration = F.binary_cross_entropy_with_logits(confidence, (error < 1).float(), batch.scored)
    total = (
        OUTPUT_WEIGHT * (robust(error, 1) * batch.scored).mean()
        + MATCHING_WEIGHT * matching
        + CONFIDENCE_WEIGHT * calibration
    )
    errors = [(measure * batch.scored).mean() for measure in (error, 100 * (error > 1), 100 * (error > 3))]
    return total, torch.stack([total, matching, calibration, *errors]).detach()
