"""A ReLU network on bytes, by products that skip zeros. About half of a board is empty, and about
half of a layer's units are off."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np

from snake_rl.arrays import Array, Bytes, Floats
from snake_rl.compiled import compile_once
from snake_rl.games.game import Spec
from snake_rl.lanes import LANES
from snake_rl.networks.models import MLP, Model
from snake_rl.networks.processor import has
from snake_rl.networks.sparse_products import (
    add_outer_products,
    narrow_layer,
    relu_layer,
    slope_below,
)

_MOST_INPUTS, _MOST_WIDTH = 1024, 256
MOST_NARROW = 8  # outputs; torch multiplies more
_LEAST_SHARE = 6_000_000  # rows × weights that are worth waking a thread for


def _flush_denormals() -> None:
    import torch

    torch.set_flush_denormal(True)


_HELPERS = ThreadPoolExecutor(initializer=_flush_denormals)


def suits(model: Model, spec: Spec) -> bool:
    """Whether this is faster than torch's dense products, on this processor."""
    return (
        type(model) is MLP
        and spec.dtype == "uint8"
        and has("avx2")
        and math.prod(spec.observation_shape) <= _MOST_INPUTS
        and all(width % LANES == 0 and width <= _MOST_WIDTH for width in model.hidden)
    )


def load_kernels(learning: bool) -> None:
    """Now, so that it counts as start-up and not as training."""

    def exercise() -> None:
        layer = [_zeros(LANES, LANES), _zeros(LANES)]
        done = SparsePass(np.zeros((1, LANES), np.uint8), [*layer * 2, _zeros(1, LANES), _zeros(1)])
        if learning:
            done.gradients(done.outputs)

    compile_once(f"sparse_mlp-{learning}", exercise)


class SparsePass:
    """From `x` [batch, ...] to `outputs` [outputs, batch]. `parameters` are each layer's weight
    and bias in turn, and the last layer is linear."""

    def __init__(self, x: Bytes, parameters: Sequence[Floats], threads: int = 1) -> None:
        x = x.reshape(len(x), math.prod(x.shape[1:]))
        (*hidden, last), biases = parameters[::2], parameters[1::2]
        if x.shape[1] != hidden[0].shape[1]:  # the kernels would read out of bounds
            raise ValueError(f"the network takes {hidden[0].shape[1]} inputs, not {x.shape[1]}")
        self._weights, size = parameters[::2], len(x) * sum(each.size for each in hidden)
        self._threads = min(threads, size // _LEAST_SHARE)
        # numba would compile again for another layout, or for Ray's read-only arrays.
        values: list[Array] = [x if x.flags.c_contiguous and x.flags.writeable else x.copy()]
        values += [np.empty((len(x), len(weight)), np.float32) for weight in hidden]
        self._values = values  # that each layer is given

        def work(rows: slice) -> None:
            for depth, weight in enumerate(hidden):
                relu_layer(
                    values[depth][rows], weight, biases[depth][None], values[depth + 1][rows]
                )

        self._shared(work)
        if len(last) <= MOST_NARROW:
            self.outputs: Floats = np.empty((len(last), len(x)), np.float32)
            narrow_layer(values[-1], last, biases[-1], self.outputs)
        else:
            import torch

            parts = map(torch.from_numpy, (biases[-1][:, None], last, values[-1].T))
            self.outputs = torch.addmm(*parts).numpy()

    def gradients(self, by_output: Floats) -> list[Floats]:
        """By each of the parameters, from that by the outputs."""
        if by_output.shape != self.outputs.shape:
            raise ValueError(f"the outputs are {self.outputs.shape}, not {by_output.shape}")

        def work(rows: slice) -> list[Floats]:
            values, weights = [each[rows] for each in self._values], self._weights
            slope = by_output[:, rows].T.astype(np.float32, order="C")
            found = [_zeros(*weights[-1].shape), by_output[:, rows].sum(axis=1)]
            add_outer_products(slope, values[-1], found[0], _zeros(1, values[-1].shape[1]))
            for depth in reversed(range(len(weights) - 1)):
                above, slope = slope, np.empty_like(values[depth + 1])
                slope_below(above, weights[depth + 1], values[depth + 1], slope)
                turned, bias = _zeros(*weights[depth].T.shape), _zeros(1, slope.shape[1])
                add_outer_products(values[depth], slope, turned, bias)
                found[:0] = turned.T, bias[0]
            return found

        return [sum(rest, first) for first, *rest in zip(*self._shared(work), strict=True)]

    def _shared[Part](self, work: Callable[[slice], Part]) -> list[Part]:
        """Do `work` on the rows, a share on each thread."""
        rows, threads = len(self._values[0]), self._threads
        if threads <= 1:
            return [work(slice(rows))]
        ends = pairwise(rows * part // threads for part in range(threads + 1))
        own, *others = (slice(*each) for each in ends)
        tasks = [(part, _HELPERS.submit(work, part)) for part in others]
        # A helper may be waiting for a core, or be gone after a fork.
        return [
            work(own),
            *(work(part) if task.cancel() else task.result() for part, task in tasks),
        ]


def _zeros(*shape: int) -> Floats:
    return np.zeros(shape, np.float32)
