"""From what a user passes to `agent.act` to a Turn, with each part checked."""

from typing import Any

import numpy as np

from snake_rl.arrays import Array, Bools
from snake_rl.envs.outside import Outside
from snake_rl.envs.table import Turn
from snake_rl.errors import InputError
from snake_rl.games.game import Environment, Spec


def seat_index(spec: Spec, seat: object) -> int:
    """From its name or its place, which for the first two may be `first` and `second`."""
    for names in (spec.seat_names, ("first", "second")[: spec.seats], range(spec.seats)):
        if seat in (known := list(names)):
            return known.index(seat)
    raise InputError(f"seat={seat}: use one of {', '.join(spec.seat_names)}.")


def turn_from(env: Environment, observation: Any, legal: Any, seat: int) -> tuple[Turn, bool]:
    """And whether it was one observation, and not a batch."""
    spec = env.spec
    if isinstance(env, Outside):
        batch, masks, single = _outside(env, observation, seat)
        actions = env.layout.encodings[seat].actions
        if legal is None and masks and masks[0] is not None:
            legal = masks[0] if single else masks
    else:
        if isinstance(observation, dict):  # from the PettingZoo face
            legal = observation.get("action_mask") if legal is None else legal
            observation = observation.get("observation")
        if legal is None:
            raise InputError("give legal too: it is true for each legal move.")
        (batch, single), actions = _bytes(env, np.asarray(observation)), spec.actions
    mask = np.zeros((len(batch), spec.actions), np.bool_)
    shape = (actions,) if single else (len(batch), actions)
    mask[:, :actions] = True if legal is None else _checked_mask(legal, shape)
    return Turn(batch, mask, np.int8(seat).repeat(len(batch))), single


def _checked_mask(legal: Any, shape: tuple[int, ...]) -> Bools:
    mask = np.asarray(legal, np.bool_)
    if mask.shape != shape:
        raise InputError(f"legal has shape {mask.shape}, not {shape}.")
    if not (np.count_nonzero(mask) if mask.ndim == 1 else mask.any(axis=1).all()):
        raise InputError("legal allows no move.")
    return mask


def _bytes(env: Environment, given: Array) -> tuple[Array, bool]:
    shape = env.spec.observation_shape
    single = given.shape == shape
    if not single and given.shape[1:] != shape:
        raise InputError(
            f"the observation has shape {given.shape}; this agent takes {shape}, or a batch of "
            f"them. It was trained on {env!r}."
        )
    if given.dtype != np.uint8:
        with np.errstate(invalid="ignore"):
            if not np.array_equal(given, given := given.astype(np.uint8)):
                raise InputError(
                    "an observation holds whole numbers from 0 to 255, as the game gives."
                )
    return (given if given.flags.carray else given.copy()).reshape(-1, *shape), single


def _outside(env: Outside, observation: Any, seat: int) -> tuple[Array, list[Any], bool]:
    encoding, spec = env.layout.encodings[seat], env.spec
    try:
        single = encoding.is_one(observation)
        parts = [encoding.raw(each) for each in ([observation] if single else observation)]
        given = np.array([raw for raw, _ in parts] or np.empty((0, *encoding.raw_shape)))
        if given.shape[1:] != encoding.raw_shape:
            raise ValueError(f"it has shape {given.shape[1:]}, not {encoding.raw_shape}")
        if not np.isfinite(given).all():
            raise ValueError("it holds a NaN or an infinity")
        if spec.dtype == "uint8" and not np.array_equal(given.astype(np.uint8), given):
            raise ValueError("it should hold whole numbers from 0 to 255")
    except (ValueError, TypeError, KeyError, IndexError) as error:
        raise InputError(f"this is not an observation of {env.id}: {error}.") from None
    batch = np.zeros((len(given), *spec.observation_shape), spec.dtype)
    batch[:, : encoding.shape[0]] = encoding.encoded(given.astype(spec.dtype))
    return batch, [mask for _, mask in parts], single
