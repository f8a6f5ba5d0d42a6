import numpy as np
import pytest
import torch
from torch import nn

from netfray import InputError
from netfray.learning.checkpoints import load_tensors, save_tensors
from netfray.learning.training import Checkpoint, Schedule, best_epoch, fit

WEIGHTS = np.arange(18, dtype=np.float32).reshape(2, 3, 3) / 18


class Linear:
    """Images, and a linear function of each."""

    def __init__(self, seed, sign=1):
        self.inputs = np.random.default_rng(seed).standard_normal((64, 2, 3, 3), np.float32)
        self.targets = sign * (self.inputs * WEIGHTS).sum(axis=(1, 2, 3))[:, None]

    def __len__(self):
        return 64

    def batch(self, indices):
        return self.inputs[indices], self.targets[indices]


def new_model(dropout=0.0):
    torch.manual_seed(0)
    layers = nn.Sequential(nn.Dropout(dropout), nn.Conv2d(2, 1, 3), nn.Flatten())
    return layers.to(memory_format=torch.channels_last)


def train(model, schedule, validation=None, **options):
    return fit(model, nn.MSELoss(), Linear(1), validation or Linear(2), schedule, 0, **options)


def test_training_recovers_a_linear_function():
    train(model := new_model(), Schedule(60, 0.05, 8, 60))
    np.testing.assert_allclose(model[1].weight.detach().cpu()[0], WEIGHTS, atol=0.01)


def test_training_stops_early_and_keeps_the_best_epoch():
    contrary = Linear(2, sign=-1)
    history = train(model := new_model(), Schedule(50, 0.01, 8, 3), contrary)
    assert (len(history), best_epoch(history).epoch) == (4, 1)
    outputs = model.cpu()(torch.from_numpy(contrary.inputs)).detach().numpy()
    assert np.mean((outputs - contrary.targets) ** 2) == pytest.approx(history[0].validation_loss, rel=1e-4)


def test_a_resumed_training_ends_as_an_unbroken_one(tmp_path):
    def interrupt(epoch):
        if epoch.epoch == 3:
            raise KeyboardInterrupt

    schedule, checkpoint = Schedule(5, 0.05, 8, 5), Checkpoint(tmp_path / "resume", "key")
    expected = train(unbroken := new_model(0.2), schedule)
    with pytest.raises(KeyboardInterrupt):
        train(new_model(0.2), schedule, checkpoint=checkpoint, on_epoch=interrupt)
    resumed, passes, heard = new_model(0.2), [], []
    resumed.register_forward_hook(lambda module, *_: passes.append(module.training))
    assert train(resumed, schedule, checkpoint=checkpoint, on_epoch=heard.append) == expected == heard
    assert sum(passes) == 2 * 8
    assert torch.equal(resumed[1].weight, unbroken[1].weight)


def test_a_checkpoint_of_other_settings_is_ignored(tmp_path):
    train(new_model(), Schedule(2, 0.5, 8, 5), checkpoint=Checkpoint(tmp_path / "resume", "old"))
    schedule = Schedule(2, 0.01, 8, 5)
    assert train(new_model(), schedule, checkpoint=Checkpoint(tmp_path / "resume", "new")) == train(
        new_model(), schedule
    )


def test_a_loss_that_is_no_number_is_an_error():
    with pytest.raises(FloatingPointError, match="epoch 1"):
        train(new_model(), Schedule(2, 1e30, 8, 5))


def test_a_damaged_or_newer_file_is_refused_by_name(tmp_path):
    save_tensors(path := tmp_path / "weights", {"a": torch.ones(100)}, {"netfray_format": 99})
    with pytest.raises(InputError, match="format 99"):
        load_tensors(path)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(InputError, match="weights is damaged"):
        load_tensors(path)


def test_the_error_is_measured_over_all_validation_examples_and_decides_nothing():
    schedule, validation = Schedule(3, 0.05, 24), Linear(2)  # the last batch is smaller
    history = train(model := new_model(), schedule, error=nn.L1Loss())
    outputs = model(torch.from_numpy(validation.inputs)).detach().numpy()
    assert best_epoch(history).validation_error == pytest.approx(abs(outputs - validation.targets).mean(), rel=1e-5)
    assert [epoch[:3] for epoch in history] == [epoch[:3] for epoch in train(new_model(), schedule)]
