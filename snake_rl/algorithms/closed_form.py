"""For losses whose gradient by the network's outputs is worked out in NumPy.

With few actions and a small network, autograd on the loss itself takes over a tenth of an update.
"""

import torch
from torch import Tensor

from snake_rl.arrays import Array, Floats, Ints
from snake_rl.games.game import Spec


def as_arrays(outputs: dict[str, Tensor]) -> dict[str, Floats]:
    return {name: output.detach().cpu().numpy() for name, output in outputs.items()}


def stand_in(outputs: dict[str, Tensor], gradients: dict[str, Floats]) -> Tensor:
    """A scalar that has these gradients by these outputs. Its value means nothing."""
    first, *rest = (
        torch.dot(output.flatten(), torch.from_numpy(gradients[name]).to(output.device).flatten())
        for name, output in outputs.items()
    )
    return sum(rest, first)


def means(values: dict[str, Array], seat: Ints, spec: Spec) -> dict[str, float]:
    """Of each array over the steps, and over each seat's steps if there are several seats."""
    found = {name: float(each.mean()) for name, each in values.items()}
    for index, owner in enumerate(spec.seat_names if spec.seats > 1 else ()):
        if (own := seat == index).any():
            found |= {f"{owner}/{name}": float(each[own].mean()) for name, each in values.items()}
    return found
