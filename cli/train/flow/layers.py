# mypy: allow-subclassing-any
"""The network's building blocks. Tensors are (batch, height, width, channels), as an engine holds them."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn


def channels_first(x: Tensor) -> Tensor:
    return x.permute(0, 3, 1, 2)


def channels_last(x: Tensor) -> Tensor:
    return x.permute(0, 2, 3, 1)


def doubled(x: Tensor) -> Tensor:
    """Repeats each cell 2x2 times."""
    return x[:, :, None, :, None].expand(-1, -1, 2, -1, 2, -1).flatten(3, 4).flatten(1, 2)


def pooled(x: Tensor, side: int) -> Tensor:
    return channels_last(F.avg_pool2d(channels_first(x), side)) if side > 1 else x


def to_cells(plane: Tensor, side: int) -> Tensor:
    """(B, H, W) to (B, H / side, W / side, side * side), with a cell's pixels row by row."""
    return plane.unflatten(2, (-1, side)).unflatten(1, (-1, side)).transpose(2, 3).flatten(3)


def from_cells(cells: Tensor, side: int) -> Tensor:
    """(B, H, W, side * side, ...) to (B, H * side, W * side, ...)."""
    return cells.unflatten(3, (side, side)).transpose(2, 3).flatten(3, 4).flatten(1, 2)


def joined(parts: list[Tensor], convolution: "Conv") -> Tensor:
    """The input of a convolution, filled up with zeros to its number of channels."""
    spare = convolution.in_channels - sum(part.shape[3] for part in parts)
    zeros = parts[0].new_zeros(*parts[0].shape[:3], spare)
    return torch.cat([part.to(convolution.weight.dtype) for part in [*parts, zeros]], 3)


def aligned(channels: int) -> int:
    """Tensor cores take channels in eights."""
    return channels + -channels % 8


class Conv(nn.Conv2d):
    """Odd kernels keep the size. Even ones halve it, which keeps the cells' centres aligned."""

    def __init__(self, inputs: int, outputs: int, kernel: int = 3, bias: bool = True) -> None:
        super().__init__(inputs, outputs, kernel, 2 - kernel % 2, (kernel - 1) // 2, bias=bias)

    def forward(self, x: Tensor) -> Tensor:
        return channels_last(F.conv2d(channels_first(x), self.weight, self.bias, self.stride, self.padding))


class NormedConv(nn.Module):
    """A convolution with batch normalisation, which an engine folds into its weights."""

    def __init__(self, inputs: int, outputs: int, kernel: int = 3) -> None:
        super().__init__()
        self.conv = Conv(inputs, outputs, kernel, bias=False)
        self.scale = nn.Parameter(torch.ones(outputs))
        self.shift = nn.Parameter(torch.zeros(outputs))
        self.register_buffer("mean", torch.zeros(outputs))
        self.register_buffer("variance", torch.ones(outputs))

    def forward(self, x: Tensor) -> Tensor:
        x = channels_first(self.conv(x))
        x = F.batch_norm(x, self.mean, self.variance, self.scale.float(), self.shift.float(), self.training, 0.01)
        return channels_last(x)


class Residual(nn.Module):
    def __init__(self, channels: int, layer: type[Conv | NormedConv] = Conv) -> None:
        super().__init__()
        self.first = layer(channels, channels)
        self.second = layer(channels, channels)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.second(F.relu(self.first(F.relu(x))))
