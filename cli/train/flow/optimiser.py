"""Muon (Jordan et al.) for the inner convolutions, and Adam for the rest.

The optimiser holds all weights in one single-precision vector, so that a step is a few large kernels, and the
network may run in a lower precision. Nothing in a step waits for the GPU, so a CUDA graph can hold it.
"""

from collections import defaultdict

import torch
import torch.nn.functional as F
from torch import Tensor, nn

MUON_RATE = 6e-3
MUON_MOMENTUM = 0.95
WEIGHT_DECAY = 1.5e-4  # for each step at the full rate
ADAM_RATE = 1.25e-3
ADAM_MOMENTUM, ADAM_AVERAGING = 0.9, 0.99
LONGEST_GRADIENT = 2.0


def flattened(tensor: Tensor) -> Tensor:
    """A weight or a gradient as a vector, channels last. For the network's own weights that is a view."""
    return (tensor.permute(0, 2, 3, 1) if tensor.ndim == 4 else tensor).flatten()


def orthogonalised(matrices: Tensor) -> Tensor:
    """Brings the singular values of wide matrices near 1, by Newton-Schulz iteration. Zero padding stays zero."""
    x = F.normalize(matrices, dim=(1, 2)).to(torch.bfloat16 if matrices.is_cuda else torch.float32)
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x.float()


def stacked(matrices: list[Tensor], filler: int) -> Tensor:
    rows, columns = (max(matrix.shape[axis] for matrix in matrices) for axis in (0, 1))
    return torch.stack([F.pad(m, (0, columns - m.shape[1], 0, rows - m.shape[0]), value=filler) for m in matrices])


class Optimiser:
    def __init__(self, network: nn.Module) -> None:
        """Takes the network's weights as they are now, so lower its precision afterwards."""
        self.parameters = dict(network.named_parameters())
        self.sizes = [parameter.numel() for parameter in self.parameters.values()]
        weights = torch.cat([flattened(parameter.detach()) for parameter in self.parameters.values()])
        self.weights = F.pad(weights, (0, 1))  # the padding of the stacked matrices points at this last zero
        self.momentum, self.variance, self.muon_scale = (torch.zeros_like(self.weights) for _ in range(3))
        self.count = self.weights.new_zeros(())
        self.rate = self.weights.new_zeros(())  # the share of the full learning rates

        by_height = defaultdict(list)
        positions = torch.arange(len(weights), device=weights.device).split(self.sizes)
        for (name, parameter), position in zip(self.parameters.items(), positions, strict=True):
            if parameter.ndim == 4 and not {"stem", "head"} & set(name.split(".")):
                matrix = position.view(len(parameter), -1)
                rows, columns = matrix.shape
                self.muon_scale[position] = MUON_RATE * max(1, rows / columns) ** 0.5
                by_height[(min(rows, columns) + 47) // 48].append(matrix.T if rows > columns else matrix)
        self.matrices = [stacked(group, len(weights)) for group in by_height.values()]
        self.is_muon = self.muon_scale > 0
        self.forgetting = torch.where(self.is_muon, 1 - MUON_MOMENTUM, 1 - ADAM_MOMENTUM)

    def step(self, loss: Tensor) -> None:
        parameters = list(self.parameters.values())
        parts = [flattened(part) for part in torch.autograd.grad(loss, parameters)]
        gradient = F.pad(torch.cat(parts).float(), (0, 1)).nan_to_num_(0, 0, 0)
        gradient *= (LONGEST_GRADIENT / gradient.norm()).clamp(max=1)

        self.count += 1
        self.momentum.lerp_(gradient, self.forgetting)
        self.variance.lerp_(gradient.square(), 1 - ADAM_AVERAGING)
        deviation = (self.variance / (1 - ADAM_AVERAGING**self.count)).sqrt() + 1e-8
        adam = self.momentum / deviation * (ADAM_RATE / (1 - ADAM_MOMENTUM**self.count))
        muon = gradient.lerp(self.momentum, MUON_MOMENTUM)
        for index in self.matrices:
            muon[index] = orthogonalised(muon[index])
        muon = torch.addcmul(self.weights * WEIGHT_DECAY, muon, self.muon_scale)
        self.weights -= self.rate * torch.where(self.is_muon, muon, adam)

        rounded = self.weights[:-1].to(parameters[0].dtype).split(self.sizes)
        torch._foreach_copy_([flattened(parameter.detach()) for parameter in parameters], rounded)

    def precise_weights(self) -> dict[str, Tensor]:
        parts = self.weights[:-1].split(self.sizes)
        return {
            name: part.as_strided(parameter.shape, parameter.stride())
            for (name, parameter), part in zip(self.parameters.items(), parts, strict=True)
        }
