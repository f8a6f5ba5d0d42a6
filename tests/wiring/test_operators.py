"""The sparse layer under torch's transforms, against the same layer as a dense matrix."""

import io

import pytest
import torch
from torch import func, nn

from netfray import InputError
from netfray.wiring import operators
from netfray.wiring.sparse import SparseLinear


@pytest.fixture
def layer():
    torch.manual_seed(0)
    return SparseLinear(7, 5, 1.5).double()


def rows(*shape):
    return torch.randn(*shape, dtype=torch.float64)


def gradients(model, inputs):
    inputs = inputs.clone().requires_grad_()
    return torch.autograd.grad(model(inputs).sin().sum(), [inputs, *model.parameters()])


def test_the_operators_pass_torchs_own_checks(layer):
    source, target = rows(2, 3, 7).requires_grad_(), rows(2, 3, 5).requires_grad_()
    torch.library.opcheck(operators.spread, (source, layer.weight, *layer.links, 5))
    torch.library.opcheck(operators.correlate, (source, target, *layer.links))
    torch.library.opcheck(operators.spread_backward, (target, source, layer.weight, *layer.links))


TRANSFORMS = {
    "grad": lambda loss: func.grad(loss, (0, 1)),
    "jacrev": lambda loss: func.jacrev(loss, (0, 1)),
    "jacfwd": lambda loss: func.jacfwd(loss, (0, 1)),
    "hessian": lambda loss: func.hessian(loss, (0, 1)),
    "jacrev twice": lambda loss: func.jacrev(func.jacrev(loss, (0, 1)), (0, 1)),
    "hessian by the weights": func.hessian,
    "jacrev twice by the weights": lambda loss: func.jacrev(func.jacrev(loss)),
    "vmap": lambda loss: func.vmap(loss, (None, 1)),
    "gradient per sample": lambda loss: func.vmap(func.grad(loss), (None, 0)),
    "gradient of vmap": lambda loss: func.grad(lambda *leaves: func.vmap(loss, (None, 0))(*leaves).sum()),
}


@pytest.mark.parametrize("transform", TRANSFORMS.values(), ids=TRANSFORMS)
def test_a_transform_gives_what_it_gives_on_the_dense_matrix(layer, transform):
    def sparse_loss(weight, inputs):
        return func.functional_call(layer, {"weight": weight}, inputs).sin().sum()

    def dense_loss(weight, inputs):
        matrix = weight.new_zeros(7, 5).index_put(tuple(layer.links), weight)
        return (inputs @ matrix + layer.bias).sin().sum()

    arguments = layer.weight.detach(), rows(3, 2, 7)
    torch.testing.assert_close(transform(sparse_loss)(*arguments), transform(dense_loss)(*arguments))


def test_vmap_runs_an_ensemble_whose_members_have_different_links(layer):
    members, inputs = [SparseLinear(7, 5, 1.5).double() for _ in range(3)], rows(4, 7)
    outputs = func.vmap(lambda state: func.functional_call(layer, state, inputs))(func.stack_module_state(members))
    torch.testing.assert_close(outputs, torch.stack([inputs @ member.to_dense().T for member in members]))


@pytest.mark.parametrize("strict", [False, True])
def test_an_exported_model_is_saved_takes_any_batch_and_trains(layer, strict):
    model, file = nn.Sequential(layer, nn.Tanh()), io.BytesIO()
    program = torch.export.export(model, (rows(4, 7),), dynamic_shapes=[{0: torch.export.Dim("batch")}], strict=strict)
    torch.export.save(program, file)
    loaded, inputs = torch.export.load(file).module(), rows(70, 7)
    torch.testing.assert_close(loaded(inputs), model(inputs))
    torch.testing.assert_close(gradients(loaded, inputs), gradients(model, inputs))


def test_a_compiled_layer_is_one_graph_and_follows_its_evolving_links(layer):
    compiled, inputs = torch.compile(layer, fullgraph=True, backend="aot_eager"), rows(4, 7)
    for _ in range(2):
        torch.testing.assert_close(gradients(compiled, inputs), gradients(layer, inputs))
        layer.evolve(0.5)


def test_the_gradient_is_the_same_on_any_number_of_threads(monkeypatch):
    layer, inputs = SparseLinear(30, 20, 3), torch.randn(200, 30)
    monkeypatch.setattr(operators, "WORK_PER_CALL", 1)
    monkeypatch.setattr("netfray.compute.cores", lambda: 3)
    results = []
    for threads in (1, 3):
        monkeypatch.setattr(torch, "get_num_threads", lambda threads=threads: threads)
        results.append(gradients(layer, inputs))
    torch.testing.assert_close(*results, atol=0, rtol=0)


@pytest.mark.parametrize(
    ("state", "message"),
    [
        ({"links": torch.full((2, 18), 5)}, "outside"),
        ({"links": torch.full((2, 18), -1)}, "outside"),
        ({"weight": rows(19)}, "for each link"),
    ],
)
def test_links_that_no_layer_has_checked_are_refused(layer, state, message):
    with pytest.raises(InputError, match=message):
        func.functional_call(layer, state, rows(4, 7))
