"""Trains the flow network on generated scenes, or continues the training that the checkpoint holds.

SIGINT and SIGTERM stop it after saving. Without a GPU it runs at a toy size, for debugging.
"""

import argparse
import math
import random
import signal
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from threading import Event

import checkpoint
import torch
from camera import Batch, record
from checkpoint import Position
from loss import FIGURES, matching_loss, output_loss, update_loss
from network import Encoding, Network, Pair, Steps
from optimiser import Optimiser
from scenes import Renderer
from torch import Tensor

BATCH_SHAPES = {"cuda": (12, 320, 640), "cpu": (2, 128, 192)}  # pairs, height, width
# Taken in turn, so that one set of weights serves presets with few updates and with many.
UPDATE_COUNTS: tuple[Steps, ...] = ((4, 3, 1), (2, 1, 1), (3, 2, 2))
DEFAULT_STEPS = 40_000
WARM_UP_STEPS = 100  # also after a stop, since a checkpoint holds no momentum
DECAY_SHARE = 0.65  # of the schedule, over which the learning rate falls to nothing
SECONDS_PER_SAVE = 20


class Batches:
    """Renders a step's batch on a second stream, while the step before it trains."""

    def __init__(self, renderer: Renderer, step: int) -> None:
        self.renderer = renderer
        self.streams = torch.get_device_module(renderer.device)
        self.stream = self.streams.Stream()
        self._render(step)
        self.streams.synchronize()
        self.current = Batch(*(tensor.clone() for tensor in self.next))

    def advance(self) -> None:
        """Overwrites `current` in place, where the CUDA graphs expect it."""
        self.streams.current_stream().wait_stream(self.stream)
        torch._foreach_copy_(list(self.current), list(self.next))
        self._render(self.next_step + 1)

    def _render(self, step: int) -> None:
        count, height, width = BATCH_SHAPES[self.renderer.device.type]
        self.stream.wait_stream(self.streams.current_stream())
        with self.streams.stream(self.stream):
            self.next = record(self.renderer.render(step * count, count, height, width))
        self.next_step = step


def encode_pairs(network: Network, batch: Batch) -> tuple[Pair, Tensor]:
    """Gives the pairs, and their matching loss."""
    pixels, stem, contexts, features = network.encoder(batch.luma, batch.chroma)
    first, second = (
        Encoding(pixels[half], stem[half], [x[half] for x in contexts], [x[half] for x in features])
        for half in (slice(len(batch.flow)), slice(len(batch.flow), None))
    )
    pair = network.pair(first, second)
    return pair, matching_loss(pair, network.log_sharpness, batch)


class Trainer:
    def __init__(self, network: Network, batch: Batch, compiled: bool) -> None:
        self.network, self.batch = network, batch
        self.optimiser = Optimiser(network)
        self.figures = batch.flow.new_zeros(len(FIGURES))  # summed over the steps
        self.encode_pairs, self.output_loss = encode_pairs, output_loss
        if compiled:  # in parts, so that an update is compiled once and not for each repetition
            settings = {"dynamic": False, "fullgraph": True, "options": {"unroll_reductions_threshold": 17}}
            self.encode_pairs = torch.compile(encode_pairs, **settings)
            self.output_loss = torch.compile(output_loss, **settings)
            for module in (*network.updates, network.upsampler):
                module.compile(**settings)
        self.variants: list[Callable[[], None]] = [partial(self._step, counts) for counts in UPDATE_COUNTS]
        if batch.flow.is_cuda:
            network.set_precision(torch.bfloat16)
            stream = torch.cuda.Stream()
            self.variants = [captured(variant, stream) for variant in self.variants]
            self.figures.zero_()

    def step(self, number: int, rate: float) -> None:
        self.optimiser.rate.fill_(rate)
        self.variants[number % len(self.variants)]()

    def state(self) -> dict[str, Tensor]:
        return {**self.network.state_dict(), **self.optimiser.precise_weights()}

    def _step(self, counts: Steps) -> None:
        pair, matching = self.encode_pairs(self.network, self.batch)
        estimate = self.network(pair, counts)
        loss, figures = self.output_loss(estimate.flow, estimate.confidence, matching, self.batch)
        self.optimiser.step(loss + update_loss(estimate.updates, self.batch))
        self.figures += figures


def captured(function: Callable[[], None], stream: torch.cuda.Stream) -> Callable[[], None]:
    """The function as a CUDA graph. It runs once beforehand, to compile and tune its kernels."""
    graph = torch.cuda.CUDAGraph()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        function()
    with torch.cuda.graph(graph, stream=stream):
        function()
    replay: Callable[[], None] = graph.replay
    return replay


def train(trainer: Trainer, batches: Batches, start: Position, path: Path, should_stop: Callable[[], bool]) -> None:
    saved, saved_at = start, time.monotonic()
    for step in range(start.step + 1, start.steps + 1):
        warm_up, decay = (step - start.step) / WARM_UP_STEPS, (1 - step / start.steps) / DECAY_SHARE
        batches.advance()
        trainer.step(step, min(warm_up, 1) * min(decay + 0.005, 1))
        last = step == start.steps or should_stop()
        if last or time.monotonic() - saved_at > SECONDS_PER_SAVE:
            means = (trainer.figures / (step - saved.step)).tolist()
            trainer.figures.zero_()
            seconds = time.monotonic() - saved_at
            figures = ", ".join(f"{name} {mean:.3f}" for name, mean in zip(FIGURES, means, strict=True))
            print(f"step {step} of {start.steps}, {1000 * seconds / (step - saved.step):.1f} ms each: {figures}")
            saved, saved_at = Position(step, start.steps, saved.seconds + seconds), saved_at + seconds
            checkpoint.save(path, trainer.state(), saved)
        if last:
            return


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photographs", type=Path, help="a folder of pictures to use as textures")
    parser.add_argument("checkpoint", type=Path, help="the file to write, and to continue from if it exists")
    parser.add_argument("--steps", type=int, help=f"the schedule's length (the checkpoint's, or {DEFAULT_STEPS})")
    parser.add_argument("--seconds", type=float, default=math.inf, help="stop after this long, start-up included")
    parser.add_argument("--no-compile", action="store_true", help="start sooner, and take slower steps")
    arguments = parser.parse_args()
    if arguments.steps is not None and arguments.steps < 1:
        parser.error("--steps must be at least 1")
    if not arguments.checkpoint.parent.is_dir():
        parser.error(f"{arguments.checkpoint.parent}: no such folder")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    deadline = time.monotonic() + arguments.seconds
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    torch.backends.cudnn.benchmark = True
    torch.manual_seed(0)
    if arguments.checkpoint.exists():
        network, position = checkpoint.load(arguments.checkpoint, device)
    else:
        network, position = checkpoint.new_network(device), Position(steps=DEFAULT_STEPS)
    position = position._replace(steps=arguments.steps or position.steps)
    if position.step >= position.steps:
        print(f"{arguments.checkpoint}: has had {position.step} steps; give more --steps to go on")
        return

    torch.manual_seed(position.step)
    random.seed(position.step)
    batches = Batches(Renderer(arguments.photographs, device), position.step)
    trainer = Trainer(network, batches.current, compiled=device.type == "cuda" and not arguments.no_compile)
    interrupted = Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: interrupted.set())
    train(trainer, batches, position, arguments.checkpoint, lambda: interrupted.is_set() or time.monotonic() > deadline)


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError) as error:
        sys.exit(f"train.py: {error}")
