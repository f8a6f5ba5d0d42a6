"""Mixed precision, where the hardware makes it quicker."""

from functools import cache

import torch
from llvmlite.binding import get_host_cpu_features


def mixed_precision(device: torch.device, wanted: bool) -> torch.autocast:
    """Make a context that computes in bfloat16, if that is wanted and the device has instructions for it."""
    enabled = wanted and _has_bfloat16(device.type)
    return torch.autocast(device.type, torch.bfloat16, enabled)


@cache
def _has_bfloat16(device_type: str) -> bool:
    if device_type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return get_host_cpu_features().get("avx512bf16", False)
