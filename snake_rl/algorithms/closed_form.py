"""For losses whose gradient by the network's outputs is worked out in NumPy.

With few actions and a small network, autograd on the loss itself takes over a tenth of an update.
"""

import torch
from torch import Tensor

from snake_rl.arrays import Array, Floats, Ints
from snake_rl.games.game import Spec


def as_array(joined: Tensor) -> Floats:
    return joined.detach().cpu().numpy()


def stand_in(joined: Tensor, gradient: Floats) -> Tensor:
    """A scalar that has this gradient by these outputs. Its value means nothing."""
    return torch.dot(joined.view(-1), torch.from_numpy(gradient.ravel()).to(joined.device))


def means(values: dict[str, Array], seat: Ints, spec: Spec) -> dict[str, float]:
    """Of each array over the steps, and over each seat's steps if there are several seats."""
    found = {name: float(each.mean()) for name, each in values.items()}
    for index, owner in enumerate(spec.seat_names if spec.seats > 1 else ()):
        if (own := seat == index).any():
            found |= {f"{owner}/{name}": float(each[own].mean()) for name, each in values.items()}
    return found
