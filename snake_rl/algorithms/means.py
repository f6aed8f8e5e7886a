"""An objective's metrics, for all the seats and for each."""

from snake_rl.arrays import Array, Ints
from snake_rl.games.game import Spec


def means(values: dict[str, Array], seat: Ints, spec: Spec) -> dict[str, float]:
    """Of each array over the steps, and over each seat's steps if there are several seats."""
    found = {name: float(each.mean()) for name, each in values.items()}
    for index, owner in enumerate(spec.seat_names if spec.seats > 1 else ()):
        if (own := seat == index).any():
            found |= {f"{owner}/{name}": float(each[own].mean()) for name, each in values.items()}
    return found
