"""Mixed precision, where the hardware makes it quicker."""

from functools import cache

import torch
from llvmlite.binding import get_host_cpu_features


def mixed_precision(device: torch.device, wanted: bool) -> torch.autocast:
    # A recorded step cannot use the cache of converted weights.
    return torch.autocast(device.type, torch.bfloat16, wanted and _has_bfloat16(device.type), cache_enabled=False)


@cache
def _has_bfloat16(kind: str) -> bool:
    if kind == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return get_host_cpu_features().get("avx512bf16", False)
