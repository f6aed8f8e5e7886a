"""From another library's spaces to arrays that a network can read. docs/environments.md lists
the rules."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from snake_rl.arrays import Array
from snake_rl.errors import InputError

MOST_ACTIONS = 65_536
MOST_INPUTS = 2**22
_MASK, _CONTENT = "action_mask", "observation"


class Encoding:
    """Of one seat. `raw` is done for each observation, and `encoded` for a batch of its results."""

    def __init__(self, seen: spaces.Space[Any], moves: spaces.Space[Any], flat: bool) -> None:
        """`flat` asks for one row of floats, whatever the space."""
        if not isinstance(moves, spaces.Discrete):
            kind = "continuous" if isinstance(moves, spaces.Box) else "not one choice"
            raise InputError(f"its actions are {kind}: {moves}. Only Discrete ones can be learned")
        self.actions, self.first_action = int(moves.n), int(moves.start)
        self._keys: list[str] | None = None  # of all but the mask, if that is in the observation
        if isinstance(seen, spaces.Dict) and _MASK in seen.spaces:
            self._keys = [key for key in seen if key != _MASK]
            rest = {key: seen[key] for key in self._keys}
            seen = seen[_CONTENT] if self._keys == [_CONTENT] else spaces.Dict(rest)
        if isinstance(seen, spaces.MultiBinary):
            seen = spaces.Box(0, 1, seen.shape, np.uint8)
        self._space = seen
        box = seen if isinstance(seen, spaces.Box) else _flattened(seen)
        self._boxed = box is seen
        if self.actions > MOST_ACTIONS or math.prod(box.shape) > MOST_INPUTS:
            raise InputError(f"it has over {MOST_ACTIONS:,} actions or {MOST_INPUTS:,} inputs")

        self.raw_shape: tuple[int, ...] = box.shape
        whole = box.low.dtype.kind in "biu" and box.low.min() >= 0 and box.high.max() <= 255
        self.dtype = "uint8" if whole and not flat else "float32"
        self._scale: Array
        if self.dtype == "uint8":
            self._scale = np.array(255 // max(1, int(box.high.max())), np.uint8)
        else:
            reach = np.maximum(abs(box.low.astype(float)), abs(box.high.astype(float)))
            self._scale = (1 / np.where((reach > 0) & (reach < 1), reach, 1)).astype(np.float32)
        self._channels_last = len(box.shape) == 3 and box.shape[0] >= min(box.shape[1:])
        self.shape: tuple[int, ...] = (math.prod(box.shape),)
        if len(box.shape) in (2, 3) and not flat:
            self.shape = (*box.shape[2:], *box.shape[:2]) if self._channels_last else box.shape
            self.shape = (1, *self.shape)[-3:]

    def raw(self, observation: Any) -> tuple[Any, Any]:
        """What fits an array of `raw_shape`, and the mask if the observation has one."""
        mask = None
        if self._keys is not None:
            mask = observation[_MASK]
            observation = observation[_CONTENT] if self._keys == [_CONTENT] else observation
        return observation if self._boxed else spaces.flatten(self._space, observation), mask

    def encoded(self, raw: Any, library: Any = np) -> Any:
        """[batch, *raw_shape] to [batch, *shape], both of `dtype`. `library` is NumPy or torch."""
        scaled = raw * library.asarray(self._scale)
        if self.dtype == "float32":
            # Any range then suits a network, with no running statistics to share or store.
            scaled = library.sign(scaled) * library.log1p(abs(scaled))
        if self._channels_last:
            scaled = library.moveaxis(scaled, 3, 1)
        return scaled.reshape(raw.shape[0], *self.shape)

    def is_one(self, observation: Any) -> bool:
        """As opposed to a list or array of observations."""
        if self._keys is not None or self._space.shape is None:
            return isinstance(observation, dict | tuple)
        return bool(np.ndim(observation) <= len(self._space.shape))


def encodings(seats: Sequence[tuple[spaces.Space[Any], spaces.Space[Any]]]) -> list[Encoding]:
    """For each seat's observation and action spaces. Seats that see alike share a form."""
    flat = any(seen != seats[0][0] for seen, _ in seats)
    return [Encoding(seen, moves, flat) for seen, moves in seats]


def _flattened(space: spaces.Space[Any]) -> spaces.Box:
    box = spaces.flatten_space(space) if space.is_np_flattenable else None
    if not isinstance(box, spaces.Box):
        raise InputError(f"its observations have no fixed size: {space}")
    return box
