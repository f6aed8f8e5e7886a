"""The speed that a run would have if it did nothing but its network's matrix products."""

import os
import timeit
from functools import cache

import numpy as np
import torch
from torch.utils.flop_counter import FlopCounterMode

from snake_rl.algorithms.alphazero import AlphaZero
from snake_rl.algorithms.dqn import DQN
from snake_rl.config.schema import Config
from snake_rl.networks.hardware import choose_dtype, computing
from snake_rl.networks.network import new_network

_SIDE = 2048


@cache
def peak(dtype: torch.dtype) -> float:
    """Operations a second, in one large product on all the cores."""
    matrix = torch.rand(_SIDE, _SIDE, dtype=dtype)
    with computing(os.process_cpu_count() or 1):
        return 2 * _SIDE**3 / min(timeit.repeat(lambda: matrix @ matrix, number=2, repeat=6)) * 2


def _product(left: torch.Tensor, right: torch.Tensor, **_: object) -> int:
    """Torch's own formula would count a sparse matrix's zeros."""
    entries = left.numel() if left.layout == torch.strided else left.values().numel()
    return 2 * entries * right.shape[1]


_product._get_raw = True  # type: ignore[attr-defined]  # it is given tensors, and not shapes


def operations(config: Config, calls: float) -> float:
    """For each step. `calls` are the observations that acting evaluates for one."""
    spec, algo, network = config.env.spec, config.algo, new_network(config.blueprint)
    with FlopCounterMode(display=False, custom_mapping={torch.ops.aten.mm: _product}) as counter:
        outputs = network(np.zeros((8, *spec.observation_shape), spec.dtype), np.zeros(8, np.int8))
        forward: float = counter.get_total_flops() / 8
        torch.stack([output.sum() for output in outputs.values()]).sum().backward()
        both: float = counter.get_total_flops() / 8
    if isinstance(algo, DQN):
        return calls * forward + algo.reuse * (both + (1 + algo.double) * forward)
    uses: float = algo.reuse if isinstance(algo, AlphaZero) else getattr(algo, "epochs", 1)
    return calls * forward + uses * both


def limit(config: Config, calls: float) -> float:
    """In steps a second."""
    dtype = choose_dtype(config.precision, torch.device("cpu"), config.env.spec)
    return peak(dtype) / operations(config, calls)
