"""What an algorithm tells a search about its network."""

from collections.abc import Callable
from dataclasses import dataclass

from snake_rl.arrays import Floats


@dataclass(frozen=True)
class Guidance:
    """How to read a network's outputs, and how far to trust them."""

    discount: float
    bounded: bool  # the value is the tanh of its head
    exploration: float  # PUCT's constant, in units of value
    untried_penalty: float
    temperature: float  # of the priors
    # For a network without the heads `policy` and `value`: from its outputs to [actions, batch].
    # These then serve as the logits, and the best legal one as the value.
    action_values: Callable[[dict[str, Floats]], Floats] | None = None
