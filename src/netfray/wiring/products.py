"""A batch times a sparse matrix that is given as links, with derivatives of any order.

`spread` and `correlate` are linear in their first two arguments, and their derivatives are again one of the two.
`torch.func` accepts derivatives only from an `autograd.Function`, and an exported program holds only the operators. So
each operator has such a class, whose formulas are also registered with the operator itself.
"""

from typing import Any

import torch
from torch import Tensor

from netfray.wiring.operators import correlate, spread, spread_backward


@torch.compiler.allow_in_graph  # or `torch.compile` would refuse a Function that has a `jvp`
def sparse_product(inputs: Tensor, weights: Tensor, tails: Tensor, heads: Tensor, units: int) -> Tensor:
    """Compute (..., units) outputs: each link adds its weight times the input at its tail to the output at its head."""
    return _Spread.apply(inputs, weights, tails, heads, units)


class _Spread(torch.autograd.Function):
    generate_vmap_rule = True

    @staticmethod
    def forward(source: Tensor, weights: Tensor, tails: Tensor, heads: Tensor, units: int) -> Tensor:
        return spread(source, weights, tails, heads, units)

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
        *tensors, ctx.units = inputs
        ctx.save_for_backward(*tensors)
        ctx.save_for_forward(*tensors)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        source, weights, tails, heads = ctx.saved_tensors
        needs_source, needs_weights = ctx.needs_input_grad[:2]
        if needs_source and needs_weights:
            return *_SpreadBackward.apply(gradient, source, weights, tails, heads), None, None, None
        by_source = _Spread.apply(gradient, weights, heads, tails, source.shape[-1]) if needs_source else None
        by_weights = _Correlate.apply(source, gradient, tails, heads) if needs_weights else None
        return by_source, by_weights, None, None, None

    @staticmethod
    def jvp(ctx: Any, source_tangent: Tensor, weights_tangent: Tensor, *_: Any) -> Tensor:
        source, weights, tails, heads = ctx.saved_tensors
        through_source = _Spread.apply(source_tangent, weights, tails, heads, ctx.units)
        return through_source + _Spread.apply(source, weights_tangent, tails, heads, ctx.units)


class _Correlate(torch.autograd.Function):
    generate_vmap_rule = True

    @staticmethod
    def forward(source: Tensor, target: Tensor, tails: Tensor, heads: Tensor) -> Tensor:
        return correlate(source, target, tails, heads)

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Tensor, ...], output: Tensor) -> None:
        ctx.save_for_backward(*inputs)
        ctx.save_for_forward(*inputs)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        source, target, tails, heads = ctx.saved_tensors
        by_source = _Spread.apply(target, gradient, heads, tails, source.shape[-1])
        by_target = _Spread.apply(source, gradient, tails, heads, target.shape[-1])
        return by_source, by_target, None, None

    @staticmethod
    def jvp(ctx: Any, source_tangent: Tensor, target_tangent: Tensor, *_: Any) -> Tensor:
        source, target, tails, heads = ctx.saved_tensors
        through_source = _Correlate.apply(source_tangent, target, tails, heads)
        return through_source + _Correlate.apply(source, target_tangent, tails, heads)


class _SpreadBackward(torch.autograd.Function):
    generate_vmap_rule = True
    setup_context = staticmethod(_Correlate.setup_context)

    @staticmethod
    def forward(
        gradient: Tensor, source: Tensor, weights: Tensor, tails: Tensor, heads: Tensor
    ) -> tuple[Tensor, Tensor]:
        return spread_backward(gradient, source, weights, tails, heads)

    @staticmethod
    def backward(ctx: Any, like_source: Tensor, like_weights: Tensor) -> tuple[Tensor | None, ...]:
        gradient, source, weights, tails, heads = ctx.saved_tensors
        by_gradient = _Spread.apply(like_source, weights, tails, heads, gradient.shape[-1])
        by_gradient = by_gradient + _Spread.apply(source, like_weights, tails, heads, gradient.shape[-1])
        return by_gradient, *_SpreadBackward.apply(gradient, like_source, like_weights, tails, heads), None, None

    @staticmethod
    def jvp(ctx: Any, gradient_tangent: Tensor, source_tangent: Tensor, weights_tangent: Tensor, *_: Any) -> Any:
        gradient, source, weights, tails, heads = ctx.saved_tensors
        through_gradient = _SpreadBackward.apply(gradient_tangent, source, weights, tails, heads)
        through_the_rest = _SpreadBackward.apply(gradient, source_tangent, weights_tangent, tails, heads)
        return tuple(map(torch.add, through_gradient, through_the_rest))


spread.register_autograd(_Spread.backward, setup_context=_Spread.setup_context)
correlate.register_autograd(_Correlate.backward, setup_context=_Correlate.setup_context)
spread_backward.register_autograd(_SpreadBackward.backward, setup_context=_SpreadBackward.setup_context)
