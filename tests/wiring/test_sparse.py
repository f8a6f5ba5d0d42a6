import copy
import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

from netfray import InputError
from netfray.learning.examples import Tensors
from netfray.learning.training import Checkpoint, Schedule, fit
from netfray.wiring import operators, products
from netfray.wiring.costs import count_weights
from netfray.wiring.set_cnn import set_cnn
from netfray.wiring.set_mlp import set_mlp
from netfray.wiring.set_rbm import SparseRBM
from netfray.wiring.sparse import SparseLinear, between_epochs, evolve


@pytest.fixture(autouse=True)
def _seed():
    torch.manual_seed(0)


def places(layer):
    return dict(zip(map(tuple, layer.links.T.tolist()), layer.weight.tolist(), strict=True))


def assert_like_dense(layer, inputs):
    ours, dense = layer(inputs), nn.functional.linear(inputs, layer.to_dense(), layer.bias)
    torch.testing.assert_close(ours, dense)
    gradients = (
        torch.autograd.grad(outputs.sin().sum(), [inputs, layer.weight, layer.bias]) for outputs in (ours, dense)
    )
    torch.testing.assert_close(*gradients)


@given(st.integers(1, 140), st.integers(1, 140), st.floats(0.1, 30), st.lists(st.integers(0, 9), max_size=3))
def test_outputs_and_gradients_are_those_of_the_dense_matrix(inputs, outputs, epsilon, batch):
    layer = SparseLinear(inputs, outputs, epsilon).double()
    assert len(places(layer)) == min(math.ceil(epsilon * (inputs + outputs)), inputs * outputs)
    assert_like_dense(layer, torch.randn(*batch, inputs, dtype=torch.float64, requires_grad=True))


@pytest.mark.parametrize("changes", [{}, {"_has_kernel": lambda _: False}, {"WORK_PER_CALL": 1}])
def test_single_precision_agrees_in_the_kernels_in_threads_and_in_torch(changes, monkeypatch):
    for name, value in {"GATHERED_AT_ONCE": 999, **changes}.items():
        monkeypatch.setattr(operators, name, value)
    monkeypatch.setattr("netfray.compute.cores", lambda: 3)
    monkeypatch.setattr(torch, "get_num_threads", lambda: 3)
    assert_like_dense(SparseLinear(70, 40, 3), torch.randn(70, 75).T.requires_grad_())


def test_second_derivatives_agree_with_finite_differences():
    layer = SparseLinear(5, 4, 1).double()
    arguments = torch.randn(3, 5, dtype=torch.float64, requires_grad=True), layer.weight
    assert torch.autograd.gradgradcheck(lambda *leaves: products.sparse_product(*leaves, *layer.links, 4), arguments)


def test_the_layer_works_in_half_precision_under_autocast_and_on_another_device():
    layer, inputs = SparseLinear(30, 20, 3), torch.randn(4, 30)
    wanted = layer(inputs)
    with torch.autocast("cpu"):
        torch.testing.assert_close(layer(inputs.bfloat16()), wanted, atol=0.1, rtol=0)
    torch.testing.assert_close(layer.bfloat16()(inputs.bfloat16()).float(), wanted, atol=0.1, rtol=0)
    assert layer.float().to("meta")(inputs.to("meta")).shape == (4, 20)


def test_memory_follows_the_links():
    layer = SparseLinear(100_000, 100_000, 0.5)
    layer(torch.randn(2, 100_000)).sum().backward()
    layer.evolve()
    assert sum(tensor.nbytes for tensor in layer.state_dict().values()) == 100_000 * (12 + 4)


@given(st.floats(0, 1), st.floats(0.5, 20))
def test_evolving_moves_the_weights_nearest_zero_on_each_side(zeta, epsilon):
    layer = SparseLinear(30, 20, epsilon)
    before = places(layer)
    layer.evolve(zeta)
    sides = ([place for place in before if (before[place] > 0) == positive] for positive in (True, False))
    kept = [
        place
        for side in sides
        for place in sorted(side, key=lambda place: abs(before[place]))[round(zeta * len(side)) :]
    ]
    after = places(layer)
    assert len(after) == len(before)
    assert {place: after[place] for place in after if after[place]} == {place: before[place] for place in kept}


def test_links_that_stayed_at_zero_move_in_place_of_trained_ones():
    layer = SparseLinear(100, 100, links=[(unit, unit) for unit in range(6)])
    layer.weight.data = torch.tensor([0.0, 0, 1, 2, -1, -2])
    layer.evolve(0.5)
    assert sorted(layer.weight.tolist()) == [-2, 0, 0, 0, 1, 2]


def test_new_links_can_start_with_random_weights():
    layer = SparseLinear(300, 300, 10)
    before = layer.weight.detach().clone()
    layer.evolve(0.5, regrowth_sd=0.01)
    new_weights = layer.weight[~torch.isin(layer.weight, before)]
    assert len(new_weights) == pytest.approx(3000, abs=5)
    assert new_weights.std().item() == pytest.approx(0.01, rel=0.05)


@pytest.mark.parametrize("weight", [math.nan, math.inf])
def test_evolving_does_not_hide_a_training_that_diverged(weight):
    layer = SparseLinear(30, 20, 2)
    layer.weight.data[3] = weight
    with pytest.raises(FloatingPointError, match="NaN or infinite"):
        evolve(layer)


def test_a_state_dict_of_the_first_release_loads():
    layer = SparseLinear(3, 2, links=[(0, 0), (0, 1)])
    links = torch.tensor([[2, 1], [0, 1]], dtype=torch.int32)
    layer.load_state_dict({"weight": torch.tensor([2.0, 3]), "bias": torch.tensor([0.5, 0]), "links": links})
    assert layer(torch.tensor([1.0, 10, 100])).tolist() == [200.5, 30]


@pytest.mark.parametrize("kind", [torch.optim.Adam, torch.optim.RMSprop, torch.optim.Adagrad])
def test_an_optimisers_state_follows_the_links_that_stay_and_is_cleared_for_the_others(kind):
    layer = SparseLinear(30, 20, 2)
    optimiser = kind(layer.parameters())
    layer(torch.randn(5, 30)).square().sum().backward()
    optimiser.step()
    moment = next(state for state in optimiser.state[layer.weight].values() if state.ndim)
    before = dict(zip(places(layer), moment.tolist(), strict=True))
    evolve(nn.Sequential(layer), 0.5, optimiser)
    assert moment.tolist() == [before[place] if weight else 0 for place, weight in places(layer).items()]


def test_a_rewired_layer_survives_its_state_dict_and_a_copy():
    layer, fresh, inputs = SparseLinear(30, 20, 3), SparseLinear(30, 20, 3), torch.randn(4, 30)
    layer.evolve()
    fresh.load_state_dict(layer.state_dict())
    twin, wanted = copy.deepcopy(layer), layer(inputs)
    layer.evolve(0.9)
    assert torch.equal(fresh(inputs), wanted) and torch.equal(twin(inputs), wanted)


def test_a_pruned_dense_layer_becomes_the_same_function():
    dense, inputs = nn.Linear(9, 7), torch.randn(4, 9)
    dense.weight.data[dense.weight.abs() < 0.2] = 0
    layer = SparseLinear.from_dense(dense)
    assert len(layer.weight) == dense.weight.count_nonzero()
    torch.testing.assert_close(layer(inputs), dense(inputs))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: SparseLinear(5, 5)(torch.ones(2, 4)), "expected 5 features"),
        (lambda: SparseLinear(5, 5)(torch.ones(5).double()), "float64"),
        (lambda: SparseLinear(5, 5, links=[[0, 5]]), "outside"),
        (lambda: SparseLinear(5, 5).load_state_dict({"links": torch.full((2, 25), 5)}), "outside"),
        (lambda: SparseLinear(5, 5, 0), "epsilon"),
        (lambda: SparseLinear(10**8, 10**8), "limit"),
        (lambda: SparseLinear(5, 5).evolve(2), "zeta"),
        (lambda: SparseLinear(5, 5).evolve(regrowth_sd=-1), "regrowth_sd"),
        (lambda: set_cnn((1, 4, 4), 2), "8 pixels a side"),
    ],
)
def test_misuse_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()


def train_set(model, inputs, epochs, **options):
    """Only the first five inputs tell the class."""
    optimiser = torch.optim.SGD(model.parameters(), momentum=0.9, weight_decay=1e-2)
    examples = Tensors(inputs, (inputs.flatten(1)[:, :5].sum(1) > 0).long())
    options |= {"optimiser": optimiser, "before_epoch": between_epochs(model, 0.3, optimiser)}
    return fit(
        model, nn.functional.cross_entropy, examples, None, Schedule(epochs, 0.05, 50, decay=False), 0, **options
    )


def test_links_gather_on_the_inputs_that_matter():
    model = set_mlp(50, [60], 2, epsilon=2, dropout=0)
    train_set(model, torch.randn(1000, 50), 50)
    degrees = np.bincount(model[1].links[0].cpu())
    assert degrees[:5].mean() > 1.5 * degrees[5:].mean()


def test_an_evolving_training_resumes_as_if_unbroken(tmp_path):
    inputs, whole = torch.randn(100, 20), set_mlp(20, [20], 2, epsilon=2)
    broken, resumed, checkpoint = copy.deepcopy(whole), copy.deepcopy(whole), Checkpoint(tmp_path / "state", "key")
    train_set(whole, inputs, 4)
    with pytest.raises(ZeroDivisionError):
        train_set(broken, inputs, 4, checkpoint=checkpoint, on_epoch=lambda done: 1 / (done.epoch - 2))
    train_set(resumed, inputs, 4, checkpoint=checkpoint)
    torch.testing.assert_close(resumed.state_dict(), whole.state_dict())


def test_the_cnn_has_a_sparse_head_that_evolves_and_learns():
    model = set_cnn((1, 4, 4), 2, channels=[8], hidden=[40], epsilon=3, dropout=0)
    assert count_weights(model) == 9 * (8 + 8 * 8) + 3 * (8 * 2 * 2 + 40) + 40 * 2
    before, history = places(model[-4]), train_set(model, torch.randn(300, 1, 4, 4), 12)
    assert history[-1].train_loss < history[0].train_loss / 2
    assert places(model[-4]).keys() != before.keys()


def test_the_rbms_gradient_is_contrastive_divergence_at_its_links():
    rbm, visible = SparseRBM(12, 7, 2), torch.rand(9, 12)
    matrix, hidden = rbm.layer.to_dense().detach(), rbm(visible)
    torch.manual_seed(1)
    rbm.loss(hidden, visible).backward()
    torch.manual_seed(1)
    dreamt = torch.sigmoid(torch.bernoulli(hidden) @ matrix)
    update = (hidden.T @ visible - torch.sigmoid(dreamt @ matrix.T).T @ dreamt) / 9
    torch.testing.assert_close(-rbm.layer.weight.grad, update[rbm.layer.links[1], rbm.layer.links[0]])
