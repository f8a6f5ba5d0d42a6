"""Dense layers of which a mask leaves only some links. They are quickest where a tenth or more of the links exist."""

import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn
from torch.nn import functional


class MaskedLinear(nn.Linear):
    """`mask` is (outputs, inputs). A full mask gives `nn.Linear`, down to its initial weights."""

    mask: Tensor

    def __init__(self, mask: ArrayLike, bias: bool = True) -> None:
        mask = torch.tensor(mask, dtype=torch.bool)
        super().__init__(mask.shape[1], mask.shape[0], bias)
        _wear(self, mask)

    def forward(self, input: Tensor) -> Tensor:
        return functional.linear(input, self.weight * self.mask, self.bias)


class MaskedConv2d(nn.Conv2d):
    """`mask` is (output channels, input channels). The other arguments are those of `nn.Conv2d`, without groups."""

    mask: Tensor

    def __init__(
        self,
        mask: ArrayLike,
        kernel_size: int | tuple[int, int],
        stride: int | tuple[int, int] = 1,
        padding: int | tuple[int, int] | str = 0,
        dilation: int | tuple[int, int] = 1,
        bias: bool = True,
    ) -> None:
        mask = torch.tensor(mask, dtype=torch.bool)
        super().__init__(mask.shape[1], mask.shape[0], kernel_size, stride, padding, dilation, bias=bias)
        _wear(self, mask[:, :, None, None])

    def forward(self, input: Tensor) -> Tensor:
        return self._conv_forward(input, self.weight * self.mask, self.bias)


@torch.no_grad()
def _wear(layer: nn.Linear | nn.Conv2d, mask: Tensor) -> None:
    """A unit with fewer links starts with larger weights, so that its variance is that of a dense unit."""
    layer.register_buffer("mask", mask.to(layer.weight))  # a Boolean one would be converted in every step
    layer.weight.mul_(mask * (mask.shape[1] / mask.sum(1, keepdim=True).clamp(min=1)).sqrt())
