#!/usr/bin/env python3
"""Times cuDNN, through PyTorch, on the convolutions that test/bench/network.c lists on standard input.

cuDNN picks its fastest algorithm for each, in half precision with channels last. It is charged for the convolution
alone, whereas vflow's time includes the bias, the residuals and the activations.
"""

import sys
from collections import defaultdict

import torch

REPEATS = 8


def microseconds(layer: tuple[int, ...]) -> float:
    batch, height, width, inputs, outputs, kernel, stride, padding = layer
    x, weights = (
        torch.randn(shape, device="cuda", dtype=torch.float16).contiguous(memory_format=torch.channels_last)
        for shape in ((batch, inputs, height, width), (outputs, inputs, kernel, kernel))
    )
    torch.conv2d(x, weights, None, stride, padding)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for _ in range(REPEATS):
            torch.conv2d(x, weights, None, stride, padding)
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    graph.replay()
    start.record()
    graph.replay()
    end.record()
    end.synchronize()
    return float(1000 * start.elapsed_time(end) / REPEATS)


def main() -> None:
    torch.backends.cudnn.benchmark = True
    layers = defaultdict(list)
    for words in map(str.split, sys.stdin):
        if words[:1] == ["layer"]:
            layers[tuple(map(int, words[1:-1]))].append(float(words[-1]))
    print("batch height width inputs outputs kernel stride padding: uses, us in vflow and in cuDNN")
    ours = theirs = 0.0
    for layer, times in layers.items():
        peer = microseconds(layer)
        ours += sum(times) / layer[0]
        theirs += peer * len(times) / layer[0]
        print(*layer, f": {len(times)} {sum(times) / len(times):.1f} {peer:.1f}", flush=True)
    print(f"us a pair: {ours:.0f} in vflow, {theirs:.0f} in cuDNN")


if __name__ == "__main__":
    main()
