"""A ReLU network on bytes, by products that skip zeros. About half of a board is empty, and about
half of a layer's units are off."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from snake_rl.arrays import Array, Floats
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
_LEAST_SHARE = 6_000_000  # rows × weights that are worth waking a thread for
_MOST_NARROW = 8  # outputs
_HELPERS = ThreadPoolExecutor(initializer=partial(torch.set_flush_denormal, True))


def suits(layers: Sequence[nn.Linear]) -> bool:
    """Whether this is faster than torch's dense products, for these hidden layers."""
    return (
        bool(torch.cpu.get_capabilities().get("avx2"))
        and layers[0].in_features <= _MOST_INPUTS
        and all(each.out_features in range(LANES, _MOST_WIDTH + 1, LANES) for each in layers)
    )


def sparse_mlp(x: Tensor, parameters: Sequence[Tensor]) -> Tensor:
    """From bytes [batch, inputs] to [outputs, batch]. `parameters` are each layer's weight and
    bias in turn, and the last layer is linear."""
    if torch.is_grad_enabled() and any(each.requires_grad for each in parameters):
        outputs: Tensor = _Differentiable.apply(x, *parameters)
        return outputs
    return _forward(x, parameters)[0]


def load_kernels(parameters: Sequence[Tensor]) -> None:
    """Now, so that it counts as start-up and not as training."""

    def exercise() -> None:
        outputs = sparse_mlp(torch.zeros(1, parameters[0].shape[1], dtype=torch.uint8), parameters)
        if outputs.requires_grad:
            torch.autograd.grad(outputs.sum(), parameters)

    compile_once(f"sparse_mlp-{parameters[0].requires_grad}", exercise)


def _shared[Part](work: Callable[[slice], Part], rows: int, weights: list[Floats]) -> list[Part]:
    """Do `work` on the rows, on as many threads as torch would use."""
    threads = min(
        torch.get_num_threads(), rows * sum(each.size for each in weights) // _LEAST_SHARE
    )
    if threads <= 1:
        return [work(slice(rows))]
    ends = pairwise(rows * part // threads for part in range(threads + 1))
    own, *others = (slice(*each) for each in ends)
    tasks = [(part, _HELPERS.submit(work, part)) for part in others]
    # A helper may be waiting for a core, or be gone after a fork.
    return [work(own), *(work(part) if task.cancel() else task.result() for part, task in tasks)]


def _forward(x: Tensor, parameters: Sequence[Tensor]) -> tuple[Tensor, list[Array]]:
    """The outputs, and what each layer was given."""
    arrays, values = [each.numpy() for each in parameters], [np.ascontiguousarray(x.numpy())]
    (*weights, heads), biases, (rows, inputs) = arrays[::2], arrays[1::2], values[0].shape
    if inputs != weights[0].shape[1]:  # the kernels would read out of bounds
        raise ValueError(f"the network takes {weights[0].shape[1]} inputs, not {inputs}")
    values += [np.empty((rows, len(weight)), np.float32) for weight in weights]

    def work(part: slice) -> None:
        for depth, weight in enumerate(weights):
            relu_layer(values[depth][part], weight, biases[depth][None], values[depth + 1][part])

    _shared(work, rows, weights)
    if len(heads) > _MOST_NARROW:
        features = torch.from_numpy(values[-1].T)
        return torch.addmm(parameters[-1].unsqueeze(1), parameters[-2], features), values
    outputs = np.empty((len(heads), rows), np.float32)
    narrow_layer(values[-1], heads, biases[-1], outputs)
    return torch.from_numpy(outputs), values


def _backward(by_output: Floats, values: list[Array], weights: list[Floats]) -> list[Floats]:
    """The gradients by each of the parameters, from that by the outputs."""
    slope, features = by_output.T.copy(), values[-1]
    found = [np.zeros(weights[-1].shape, np.float32), by_output.sum(axis=1)]
    add_outer_products(slope, features, found[0], np.zeros(features[:1].shape, np.float32))
    for depth in reversed(range(len(weights) - 1)):
        (units, inputs), above, slope = (
            weights[depth].shape,
            slope,
            np.empty_like(values[depth + 1]),
        )
        slope_below(above, weights[depth + 1], values[depth + 1], slope)
        turned, bias = np.zeros((inputs, units), np.float32), np.zeros((1, units), np.float32)
        add_outer_products(values[depth], slope, turned, bias)
        found[:0] = turned.T, bias[0]
    return found


class _Differentiable(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, *parameters: Tensor) -> Tensor:
        outputs, ctx.values = _forward(x, parameters)
        ctx.save_for_backward(*parameters[::2])
        return outputs

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, by_output: Tensor) -> tuple[Tensor | None, ...]:
        slopes, weights = by_output.numpy(), [weight.numpy() for weight in ctx.saved_tensors]

        def work(part: slice) -> list[Floats]:
            return _backward(slopes[:, part], [each[part] for each in ctx.values], weights)

        parts = zip(*_shared(work, slopes.shape[1], weights[:-1]), strict=True)
        return None, *(torch.from_numpy(sum(rest, first)) for first, *rest in parts)
