"""One step of message passing: a sparse matrix times the nodes' states."""

import warnings
from typing import Any, NamedTuple, Self

import torch
from torch import Tensor


class Propagation(NamedTuple):
    """Node v receives the weighted sum of the states at the heads of its arcs. The weights get no gradient."""

    matrix: Tensor
    transpose: Tensor

    @classmethod
    def along(cls, arcs: Tensor, nodes: int, weights: Tensor | None = None) -> Self:
        """`arcs` is (2, M)."""
        weights = torch.ones(arcs.shape[1], device=arcs.device) if weights is None else weights
        with warnings.catch_warnings(action="ignore"):  # torch calls its CSR tensors beta
            pair = (torch.sparse_coo_tensor(it, weights, (nodes, nodes)) for it in (arcs, arcs.flip(0)))
            return cls(*(it.to_sparse_csr() for it in pair))

    @classmethod
    def of(cls, matrix: Any) -> Self:
        """From a SciPy CSR array, which needs no sorting."""
        with warnings.catch_warnings(action="ignore"):
            pair = matrix, matrix.T.tocsr()
            return cls(*(torch.sparse_csr_tensor(it.indptr, it.indices, it.data, it.shape) for it in pair))

    def __call__(self, states: Tensor) -> Tensor:
        return _Product.apply(*self, states)

    def reversed(self) -> Self:
        return type(self)(self.transpose, self.matrix)

    def to(self, *arguments: Any, **options: Any) -> Self:
        return type(self)(*(it.to(*arguments, **options) for it in self))


class _Product(torch.autograd.Function):
    """Its gradient uses the transpose at hand, which torch would build anew for each layer."""

    @staticmethod
    @torch.amp.custom_fwd(device_type="cuda", cast_inputs=torch.float32)
    def forward(context: Any, matrix: Tensor, transpose: Tensor, states: Tensor) -> Tensor:
        context.transpose = transpose
        return matrix @ states

    @staticmethod
    @torch.amp.custom_bwd(device_type="cuda")
    def backward(context: Any, gradient: Tensor) -> tuple[None, None, Tensor]:
        return None, None, context.transpose @ gradient.contiguous()
