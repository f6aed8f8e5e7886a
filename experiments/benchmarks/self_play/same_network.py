"""Our two networks, with our weights, for peers that do not use torch."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from snake_rl.arrays import Weights

# Boards [batch, 6, 7, 2], with the mover's stones first, to logits [batch, 7] and values [batch].
type Forward = Callable[[Any], tuple[Any, Any]]


def forward(weights: Weights, precision: str = "float32", library: Any = jnp) -> Forward:
    """The MLP also runs on NumPy as its `library`, which is faster for one board at a time."""
    arrays = {
        name.removeprefix("torso."): library.asarray(
            np.ascontiguousarray(array.transpose(2, 3, 1, 0) if array.ndim == 4 else array.T),
            precision,
        )
        for name, array in weights.items()
    }

    def layer(name: str, x: Any) -> Any:
        weight, bias = arrays[f"{name}.weight"], arrays[f"{name}.bias"]
        if weight.ndim == 2:
            return x @ weight + bias
        axes = ("NHWC", "HWIO", "NHWC")
        return jax.lax.conv_general_dilated(x, weight, (1, 1), "SAME", None, None, axes) + bias

    def relu(x: Any) -> Any:
        return library.maximum(x, 0)

    def flat(x: Any) -> Any:
        return x.transpose(0, 3, 1, 2).reshape(len(x), -1)

    blocks = sum(name.endswith("first.weight") for name in arrays)

    def run(boards: Any) -> tuple[Any, Any]:
        x = boards.astype(precision)
        if blocks:
            x = relu(layer("stem", x))
            for block in range(blocks):
                x = relu(
                    x + layer(f"blocks.{block}.second", relu(layer(f"blocks.{block}.first", x)))
                )
            x = relu(layer("dense", flat(relu(layer("summary", x)))))
        else:
            x = relu(layer("layers.1", relu(layer("layers.0", flat(x)))))
        output = layer("heads", x).astype("float32")
        return output[:, :-1], library.tanh(output[:, -1])

    return run
