"""Reads and writes the weights: half-precision safetensors, with the training's position in the metadata."""

import os
from pathlib import Path
from typing import NamedTuple

import torch
from network import Network
from safetensors import SafetensorError, safe_open
from safetensors.torch import save as serialise
from torch import Tensor

FORMAT = "vflow-flow-network"
VERSION = "1"


class Position(NamedTuple):
    step: int = 0  # steps done
    steps: int = 0  # the length of the schedule
    seconds: float = 0  # spent on those done


def new_network(device: torch.device) -> Network:
    network = Network()
    network.to(device, memory_format=torch.channels_last)
    return network


def load(path: Path, device: torch.device) -> tuple[Network, Position]:
    network = new_network(device)
    try:
        with safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
            if (metadata.get("format"), metadata.get("version")) != (FORMAT, VERSION):
                raise ValueError(f"not version {VERSION} of {FORMAT}")
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (the file is no dict)
        if shapes(tensors) != shapes(network.state_dict()):
            raise ValueError("its tensors are not the network's")
        check_finite(tensors)
        position = Position(int(metadata["step"]), int(metadata["steps"]), float(metadata["seconds"]))
    except KeyError as error:
        raise ValueError(f"{path}: its metadata lack {error}") from error
    except (OSError, SafetensorError, ValueError) as error:
        raise ValueError(f"{path}: {error}") from error
    network.load_state_dict(tensors)
    return network, position


def save(path: Path, tensors: dict[str, Tensor], position: Position) -> None:
    """Replaces the file in one step, and never with weights that have diverged."""
    halves = {name: tensor.half().cpu().contiguous() for name, tensor in tensors.items()}
    check_finite(halves)
    metadata = {name: str(round(value)) for name, value in position._asdict().items()}
    temporary = path.with_name(path.name + ".part")
    with temporary.open("wb") as file:
        file.write(serialise(halves, {"format": FORMAT, "version": VERSION, **metadata}))
        file.flush()
        os.fsync(file.fileno())
    temporary.replace(path)


def shapes(tensors: dict[str, Tensor]) -> dict[str, torch.Size]:
    return {name: tensor.shape for name, tensor in tensors.items()}


def check_finite(tensors: dict[str, Tensor]) -> None:
    for name, tensor in tensors.items():
        if not tensor.isfinite().all():
            raise ValueError(f"{name} is not finite in half precision")
