"""The sparse layer, the Boolean network and the spiking integrator, timed on one core beside their peers.

./run python benchmarks/wiring_speed.py [--parts huge layer boolean spiking] [--brian PYTHON]

PYTHON is an interpreter that has Brian2, which the part `spiking` needs. SparseProp joins in if it can be imported.
"""

import argparse
import os
import resource
import subprocess
import tempfile
import warnings
from functools import partial
from importlib.util import find_spec
from pathlib import Path

os.environ.update(OMP_NUM_THREADS="1", MKL_NUM_THREADS="1")

import numpy as np
import torch
from sklearn.datasets import make_classification
from sklearn.tree import DecisionTreeClassifier
from timing import best_time
from torch import nn

from netfray.wiring import spiking
from netfray.wiring.masked import MaskedLinear
from netfray.wiring.self_organizing import SelfOrganizingClassifier
from netfray.wiring.sparse import SparseLinear
from netfray.wiring.topologies import ws_flex


class TorchCSR(nn.Module):
    """torch's quickest sparse products, with the transpose's structure built once."""

    def __init__(self, layer):
        super().__init__()
        self.weight, self.bias = (nn.Parameter(values.detach().clone()) for values in (layer.weight, layer.bias))
        numbered = torch.arange(len(self.weight), dtype=torch.float64)
        self.patterns = [
            torch.sparse_coo_tensor(links, numbered).to_sparse_csr() for links in (layer.links.flip(0), layer.links)
        ]
        self.order = self.patterns[1].values().long()
        self.indices = [(pattern.crow_indices().int(), pattern.col_indices().int()) for pattern in self.patterns]

    def forward(self, inputs):
        return CSRProduct.apply(inputs, self.weight, self) + self.bias


class CSRProduct(torch.autograd.Function):
    @staticmethod
    def forward(context, inputs, weight, layer):
        matrix = torch.sparse_csr_tensor(*layer.indices[0], weight.detach(), layer.patterns[0].shape)
        context.kept = inputs.T.contiguous(), matrix, layer
        return (matrix @ context.kept[0]).T

    @staticmethod
    def backward(context, gradient):
        (inputs, matrix, layer), gradient = context.kept, gradient.T.contiguous()
        transpose = torch.sparse_csr_tensor(*layer.indices[1], matrix.values()[layer.order], layer.patterns[1].shape)
        return (transpose @ gradient).T, torch.sparse.sampled_addmm(matrix, gradient, inputs.T, beta=0).values(), None


def stepper(layer, units, batch):
    """Forward, both gradients, and SGD with momentum."""
    inputs, gradient = torch.randn(batch, units, requires_grad=True), torch.randn(batch, units)
    optimiser = torch.optim.SGD(layer.parameters(), 1e-6, momentum=0.9, fused=True)

    def step():
        layer(inputs).backward(gradient)
        optimiser.step()
        optimiser.zero_grad()
        inputs.grad = None

    step()  # compiles the kernels
    return step, optimiser


def huge_layer(units=100_000):
    layer = SparseLinear(units, units, epsilon=20)
    step, optimiser = stepper(layer, units, 100)
    seconds = best_time(step, 3), best_time(partial(layer.evolve, 0.3, optimiser), 3)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"{layer}: step {seconds[0]:.2f} s, evolve {seconds[1]:.2f} s, the process's peak {peak:.2f} GB")


def sparse_layer(units=4000):
    ours = SparseLinear(units, units, epsilon=20)
    layers = {
        "netfray": ours,
        "masked dense": MaskedLinear((ours.to_dense() != 0).numpy()),
        "torch CSR": TorchCSR(ours),
    }
    if find_spec("sparseprop"):
        from sparseprop.modules import SparseLinear as SparseProp

        layers["SparseProp"] = SparseProp(ours.to_dense().detach(), nn.Parameter(torch.zeros(units)))
    for batch in (32, 100, 128):
        steps = {name: stepper(layer, units, batch)[0] for name, layer in layers.items()}
        # The layers take turns, so that a slow spell of the machine meets them all.
        rounds = [{name: best_time(step, 0.3) for name, step in steps.items()} for _ in range(10)]
        times = {name: min(seconds[name] for seconds in rounds) for name in steps}
        print(
            f"batch {batch}:",
            *(f"{name} {1e3 * seconds:.2f} ms ({seconds / times['netfray']:.1f}x);" for name, seconds in times.items()),
        )


def boolean_network():
    rows = make_classification(10_000, 100, n_informative=20, random_state=0)
    for model in (SelfOrganizingClassifier(), DecisionTreeClassifier(max_depth=3)):
        print(f"{model} on 10,000 x 100: {best_time(partial(model.fit, *rows), 2):.2f} s")


def beside_brian(python, circuit, device):
    with tempfile.TemporaryDirectory() as folder:
        files = Path(folder, "circuit.npz"), Path(folder, "activity.npz")
        np.savez(files[0], **circuit._asdict())
        subprocess.run([python, Path(__file__).with_name("wiring_brian.py"), *files, device], check=True)
        return dict(np.load(files[1]))


def spiking_network(python):
    small = spiking.circuit(ws_flex(20, 6, 0.2), duration=100, strength=0.3)
    ours, theirs = spiking.simulate(small), beside_brian(python, small, "cython")
    alike = np.allclose(ours.rates * 0.1, theirs["spikes"])
    print(
        f"20 neurons: {theirs['spikes'].sum()} spikes, each neuron alike: {alike};",
        f"potentials within {abs(ours.potentials[:-1] - theirs['potentials'][1:]).max():.0e} mV,",
        f"weights within {abs(ours.weights - theirs['weights']).max():.0e}",
    )
    large = spiking.circuit(ws_flex(500, 20, 0.2))
    for device in ("cython", "cpp_standalone"):
        theirs = min((beside_brian(python, large, device) for _ in range(3)), key=lambda run: run["seconds"])
        seconds, rates = best_time(partial(spiking.simulate, large)), spiking.simulate(large).rates
        print(
            f"500 neurons, 1 s: netfray {1e3 * seconds:.0f} ms, {rates.mean():.2f} Hz; Brian2 {device}",
            f"{1e3 * theirs['seconds']:.0f} ms ({theirs['seconds'] / seconds:.1f}x), {theirs['spikes'].mean():.2f} Hz",
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parts = ["huge", "layer", "boolean", "spiking"]
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--brian")
    arguments = parser.parse_args()
    warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta")
    if "huge" in arguments.parts:
        huge_layer()
    if "layer" in arguments.parts:
        sparse_layer()
    if "boolean" in arguments.parts:
        boolean_network()
    if "spiking" in arguments.parts and arguments.brian:
        spiking_network(arguments.brian)
