"""Replaying a training step as one CUDA graph. With small batches, launching its kernels costs more than they do."""

from collections.abc import Callable

import torch
from torch import Tensor

type Step = Callable[[Tensor, Tensor], Tensor]

WARM_UP_STEPS = 3  # in which cuDNN and the optimiser allocate their state


class Recorded:
    """`step` must not wait for the GPU. Batches of another shape than the first run the ordinary way."""

    def __init__(self, step: Step) -> None:
        self.step, self.calls = step, 0
        self.graph, self.stream = torch.cuda.CUDAGraph(), torch.cuda.Stream()

    def __call__(self, inputs: Tensor, targets: Tensor) -> Tensor:
        if not self.calls:
            self.inputs, self.targets = torch.empty_like(inputs), torch.empty_like(targets)
        self.calls += inputs.shape == self.inputs.shape
        if self.calls <= WARM_UP_STEPS or inputs.shape != self.inputs.shape:
            self.stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(self.stream):
                loss = self.step(inputs, targets)
            torch.cuda.current_stream().wait_stream(self.stream)
            return loss
        if self.calls == WARM_UP_STEPS + 1:
            with torch.cuda.graph(self.graph, stream=self.stream):
                self.loss = self.step(self.inputs, self.targets)
        self.inputs.copy_(inputs)
        self.targets.copy_(targets)
        self.graph.replay()
        return self.loss
