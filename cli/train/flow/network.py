# mypy: allow-subclassing-any
"""The flow network: an encoder for each frame, a global match at 1/16, and recurrent updates at 1/16, 1/8 and 1/4.

Convolutions run in the precision of the weights. Vectors, and all that is computed from them, are single precision.
"""

from dataclasses import dataclass
from typing import NamedTuple

import torch
import torch.nn.functional as F
from brightness import CUES, alignment_cues, normalise_contrast, smoothed
from correlation import Correlation, Match, cell_grid, correlate, global_match, look_up, sample, window
from layers import (
    Conv,
    NormedConv,
    Residual,
    aligned,
    channels_first,
    channels_last,
    doubled,
    from_cells,
    joined,
    to_cells,
)
from torch import Tensor, nn

SIZE_MULTIPLE = 64  # divides a frame's sides
RING = [(x, y) for y in (-1, 0, 1) for x in (-1, 0, 1) if x or y]

Steps = tuple[int, int, int]  # the number of updates at each level


@dataclass(frozen=True)
class Level:
    stride: int  # pixels to a cell
    context: int  # channels of the encoder
    features: int  # channels that are correlated
    hidden: int  # channels of the recurrent state
    depth: int  # halvings in the update's U-Net
    radii: tuple[int, ...]  # of the windows of correlations, with the second frame pooled 1, 2 and 4 times
    rings: tuple[tuple[int, int], ...]  # of candidates: (a, b) is 2 flow[a cells away] - flow[b cells away]
    tested_rings: int  # how many of those have their correlations looked up


WIDE_RINGS = ((1, 1), (2, 2), (4, 4), (8, 8), (2, 4))
LEVELS = (
    Level(16, 128, 128, 160, 2, (3, 2, 2), WIDE_RINGS, 5),
    Level(8, 96, 64, 96, 2, (3, 2), WIDE_RINGS, 5),
    Level(4, 48, 32, 64, 1, (1,), ((2, 2), (1, 1), (4, 4)), 1),
)
COARSE, MIDDLE, FINE = LEVELS
STEM_CHANNELS = 32


class Encoding(NamedTuple):
    """All that is kept of a frame. It serves both of the frame's pairs."""

    pixels: Tensor  # normalised and smoothed luma
    stem: Tensor  # at 1/2
    contexts: list[Tensor]  # for each level
    features: list[Tensor]  # for each level, of unit length


class Evidence(NamedTuple):
    """What the updates of one level read."""

    context: Tensor
    correlations: list[Correlation]
    match: Match
    pixels: tuple[Tensor, Tensor]


class Pair(NamedTuple):
    levels: list[Evidence]
    hidden: Tensor  # the first recurrent state
    detail: Tensor  # for the upsampler


class Estimate(NamedTuple):
    flow: Tensor  # (B, H, W, 2), in pixels
    confidence: Tensor  # (B, H, W): the log-odds that a vector is within a pixel of the truth
    updates: list[list[Tensor]]  # each level's flow after each update, in cells


class Encoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        widths = [STEM_CHANNELS, FINE.context, MIDDLE.context, COARSE.context, 160]
        self.stem = NormedConv(16, STEM_CHANNELS)
        self.down = nn.ModuleList(
            nn.Sequential(NormedConv(inputs, outputs, 4), *[Residual(outputs, NormedConv) for _ in range(blocks)])
            for inputs, outputs, blocks in zip(widths[:-1], widths[1:], (1, 1, 2, 1), strict=True)
        )
        self.up = nn.ModuleList(Conv(widths[-1 - i], level.context, 1) for i, level in enumerate(LEVELS))
        self.context = nn.ModuleList(NormedConv(level.context, level.context) for level in LEVELS)
        self.features = nn.ModuleList(Conv(level.context, level.features, 1) for level in LEVELS)

    def forward(self, luma: Tensor, chroma: Tensor) -> Encoding:
        """Takes luma (B, H, W) from 0 to 1, and Cb and Cr (B, H / 2, W / 2, 2) around 0. Grey frames have zeros."""
        pixels, contrast = normalise_contrast(luma)
        log_contrast = to_cells(contrast, 2).mean(3, True).log() + 3.5
        inputs = [to_cells(pixels, 2), to_cells(luma, 2) * 4 - 2, chroma * 10, log_contrast]
        x = stem = F.relu(self.stem(joined(inputs, self.stem.conv)))
        skips = []
        for down in self.down:
            x = F.relu(down(x))
            skips.append(x)
        contexts, features = [], []
        for i in range(len(LEVELS)):
            x = F.relu(self.context[i](doubled(self.up[i](x)) + skips[-2 - i]))
            contexts.append(x)
            features.append(F.normalize(self.features[i](x).float(), dim=3, eps=1e-4).to(x.dtype))
        return Encoding(smoothed(pixels), stem, contexts, features)


def neighbours(flow: Tensor, offsets: Tensor) -> Tensor:
    """The vectors at K offsets from each cell, as (B, H, W, K, 2). The edges are repeated."""
    height, width = flow.shape[1:3]
    rows = (torch.arange(height, device=flow.device)[:, None, None] + offsets[:, 1]).clamp(0, height - 1)
    columns = (torch.arange(width, device=flow.device)[:, None] + offsets[:, 0]).clamp(0, width - 1)
    return flow[:, rows, columns]


class Update(nn.Module):
    """One recurrent step. A small U-Net weighs candidate vectors for each cell, and corrects their mean.

    The candidates are: no motion, at 1/16 the global match, the rings of neighbours, and the cell's own vector.
    """

    def __init__(self, level: Level, previous_channels: int) -> None:
        super().__init__()
        self.level = level
        offsets = [[(x * ring[end], y * ring[end]) for ring in level.rings for x, y in RING] for end in (0, 1)]
        self.register_buffer("offsets", torch.tensor([[*part, (0, 0)] for part in offsets]), persistent=False)
        special = 2 if level == COARSE else 1
        self.candidates = special + len(RING) * len(level.rings) + 1
        self.tested = special + len(RING) * level.tested_rings
        costs = sum((2 * radius + 1) ** 2 for radius in level.radii) + self.tested
        cues = {COARSE: 3, MIDDLE: 1, FINE: CUES}[level]

        channels = level.hidden
        self.start = Conv(previous_channels, channels, 1)
        self.context = Conv(level.context, channels, 1)
        self.read = Conv(aligned(costs + cues + 2 * self.candidates), channels, 1)
        self.spread = Conv(channels, channels)
        self.down = nn.ModuleList(
            nn.Sequential(Conv(channels, channels, 2), Residual(channels)) for _ in range(level.depth)
        )
        self.body = Residual(channels)
        self.gate = Conv(channels, 2 * channels, 1)
        self.head = Conv(channels, aligned(self.candidates + 4))
        with torch.no_grad():  # an untrained update mostly keeps the cell's own vector
            self.head.weight.zero_()
            self.head.bias.zero_()
            self.head.bias[0] = -2
            self.head.bias[self.candidates - 1] = 3

    def forward(self, hidden: Tensor, flow: Tensor, evidence: Evidence) -> tuple[Tensor, Tensor]:
        special = [torch.zeros_like(flow), *([evidence.match.flow] if self.level.stride == COARSE.stride else [])]
        nearby = 2 * neighbours(flow, self.offsets[0]) - neighbours(flow, self.offsets[1])
        candidates = torch.cat([torch.stack(special, 3), nearby], 3)
        differences = candidates - flow[:, :, :, None]
        inputs = [*self._measure(flow, candidates, evidence), torch.asinh(2 * differences.flatten(3)) / 2]

        x = self.spread(F.relu(self.read(joined(inputs, self.read)))) + hidden + evidence.context
        skips = []
        for down in self.down:
            skips.append(x)
            x = down(F.relu(x))
        for skip in reversed(skips):
            x = doubled(x) + skip
        gate, proposal = self.gate(F.relu(self.body(x))).chunk(2, 3)
        hidden = torch.lerp(hidden, torch.tanh(proposal), torch.sigmoid(gate + 1))

        out = self.head(hidden).float()
        logits, short, long, _ = out.tensor_split([self.candidates + i for i in (0, 2, 4)], 3)
        weights = logits.softmax(3)
        correction = (short + torch.sinh(long.clamp(-6, 6) / 2)) / 4
        # Choosing no motion also turns the correction off, so that still scenes come out still.
        return hidden, flow + (differences * weights[..., None]).sum(3) + correction * (1 - weights[..., :1])

    def _measure(self, flow: Tensor, candidates: Tensor, evidence: Evidence) -> list[Tensor]:
        """How well the frames agree around each cell's vector, and at its candidates."""
        grid = cell_grid(flow)[:, :, None]
        target = grid + flow[:, :, :, None]
        costs = []
        for i, radius in enumerate(self.level.radii):
            points = (target + 0.5) / 2**i - 0.5 + window(radius, flow.device)
            if i == 0:
                points = torch.cat([points, grid + candidates[:, :, :, : self.tested]], 3)
            costs.append(3 * look_up(evidence.correlations[i], points))
        if self.level.stride == FINE.stride:
            return [*costs, alignment_cues(*evidence.pixels, flow)]

        # A target that has a better match elsewhere suggests an occlusion.
        match = evidence.match
        target = (target + 0.5) * (self.level.stride / COARSE.stride) - 0.5
        if self.level.stride == COARSE.stride:
            costs.append(3 * match.best)
            target = torch.cat([target, grid + match.flow[:, :, :, None]], 3)
        return [*costs, 3 * sample(match.best_reverse, target)[..., 0]]


class Upsampler(nn.Module):
    """Gives each pixel a convex combination of the 3x3 vectors around its cell, and a confidence."""

    def __init__(self) -> None:
        super().__init__()
        self.detail = Conv(STEM_CHANNELS, FINE.hidden, 2)
        self.body = Conv(FINE.hidden, 96)
        self.head = Conv(96, (9 + 1) * FINE.stride**2, 1)

    def forward(self, hidden: Tensor, flow: Tensor, detail: Tensor) -> tuple[Tensor, Tensor]:
        out = self.head(F.relu(self.body(hidden + detail))).float().unflatten(3, (9 + 1, -1))
        around = neighbours(flow * FINE.stride, window(1, flow.device).long())
        pixels = (out[:, :, :, :9].softmax(3)[..., None] * around[:, :, :, :, None]).sum(3)
        return from_cells(pixels, FINE.stride), from_cells(out[:, :, :, 9], FINE.stride)


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoder = Encoder()
        previous = (COARSE.context, COARSE.hidden, MIDDLE.hidden)
        self.updates = nn.ModuleList(Update(*arguments) for arguments in zip(LEVELS, previous, strict=True))
        self.upsampler = Upsampler()
        self.log_sharpness = nn.Parameter(torch.full((2,), 2.7))  # only the matching loss reads it

    def set_precision(self, dtype: torch.dtype) -> None:
        """Converts the weights, and leaves the statistics of batch normalisation in single precision."""
        for parameter in self.parameters():
            parameter.data = parameter.data.to(dtype)

    def pair(self, first: Encoding, second: Encoding) -> Pair:
        """The work that is done once for a pair."""
        match = global_match(first.features[0], second.features[0])
        levels = []
        for i, level in enumerate(LEVELS):
            with_volume = self.training and level.stride > FINE.stride
            correlations = [
                correlate(first.features[i], second.features[i], 2**octave, with_volume)
                for octave in range(len(level.radii))
            ]
            context = self.updates[i].context(first.contexts[i])
            levels.append(Evidence(context, correlations, match, (first.pixels, second.pixels)))
        return Pair(levels, torch.tanh(self.updates[0].start(first.contexts[0])), self.upsampler.detail(first.stem))

    def forward(self, pair: Pair, steps: Steps) -> Estimate:
        hidden, flow = pair.hidden, pair.levels[0].match.flow
        flows: list[list[Tensor]] = []
        for update, evidence, count in zip(self.updates, pair.levels, steps, strict=True):
            if flows:
                hidden = doubled(torch.tanh(update.start(hidden)))
                flow = 2 * channels_last(F.interpolate(channels_first(flow.detach()), scale_factor=2, mode="bilinear"))
            flows.append([])
            for _ in range(count):
                hidden, flow = update(hidden.contiguous(), flow.detach().contiguous(), evidence)
                flows[-1].append(flow)
        flow, confidence = self.upsampler(hidden, flow, pair.detail)
        return Estimate(flow, confidence, flows)
