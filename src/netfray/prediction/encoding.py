"""From networks to the arrays that a model takes."""

from pkgutil import resolve_name
from typing import Any

import numpy as np

from netfray.errors import InputError
from netfray.networks.network import Network
from netfray.prediction.catalogue import INPUTS
from netfray.prediction.own_code import as_written, blaming, is_own, own_function

PADDING = -1


def encode(kind: str, net: Network, keywords: dict[str, Any]) -> np.ndarray:
    """Make one kind of input for a network. `kind` is a key of INPUTS, or names a user's function."""
    if not is_own(kind):
        return resolve_name(INPUTS[kind].encoder)(net, **keywords)
    function = own_function(kind, ["net"])
    with blaming(as_written(kind)):
        array = np.asarray(function(net))
        if array.ndim == 0 or array.dtype.kind not in "biuf" or not np.isfinite(array).all():
            raise InputError("expected an array of finite numbers")
    return array.astype(np.float32)


def stacked(arrays: list[np.ndarray]) -> np.ndarray:
    """Make a batch of inputs. Those that are shorter than the longest are padded."""
    longest = max(arrays, key=len)
    batch = np.full((len(arrays), *longest.shape), PADDING, longest.dtype)
    for padded, array in zip(batch, arrays, strict=True):
        if array.shape[1:] != longest.shape[1:]:
            raise InputError(f"inputs may differ only in their first axis, unlike {array.shape} and {longest.shape}")
        padded[: len(array)] = array
    return batch
