"""A ReLU network on bytes, by products that skip zeros. About half of a board is empty, and about
half of a layer's units are off."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise

import numpy as np
import torch

from snake_rl.arrays import Array, Bytes, Floats
from snake_rl.compiled import compile_once
from snake_rl.lanes import LANES
from snake_rl.networks.sparse_products import (
    add_outer_products,
    narrow_layer,
    relu_layer,
    slope_below,
)

FEWEST_ROWS = 16  # with fewer, copying the weights to tiles costs more than is saved
_MOST_INPUTS, _MOST_WIDTH = 1024, 256
_MOST_NARROW = 8  # outputs
_LEAST_SHARE = 6_000_000  # rows × weights that are worth waking a thread for
_HELPERS = ThreadPoolExecutor(initializer=partial(torch.set_flush_denormal, True))


def suits(inputs: int, hidden: Sequence[int]) -> bool:
    """Whether this is faster than torch's dense products, on this processor."""
    return (
        bool(torch.cpu.get_capabilities().get("avx2"))
        and inputs <= _MOST_INPUTS
        and all(width % LANES == 0 and width <= _MOST_WIDTH for width in hidden)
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
    """From `x` [batch, inputs] to `outputs` [outputs, batch]. `parameters` are each layer's weight
    and bias in turn, and the last layer is linear."""

    def __init__(self, x: Bytes, parameters: Sequence[Floats]) -> None:
        (*hidden, last), biases = parameters[::2], parameters[1::2]
        if x.shape[1] != hidden[0].shape[1]:  # the kernels would read out of bounds
            raise ValueError(f"the network takes {hidden[0].shape[1]} inputs, not {x.shape[1]}")
        self._weights, self._size = parameters[::2], sum(each.size for each in hidden)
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
        if len(last) <= _MOST_NARROW:
            self.outputs: Floats = np.empty((len(last), len(x)), np.float32)
            narrow_layer(values[-1], last, biases[-1], self.outputs)
        else:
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
        """Do `work` on the rows, on as many threads as torch would use."""
        rows = len(self._values[0])
        threads = min(torch.get_num_threads(), rows * self._size // _LEAST_SHARE)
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
