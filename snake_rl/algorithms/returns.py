"""Returns and advantages, as pure functions."""

import numpy as np

from snake_rl.arrays import Array, Floats, Ints
from snake_rl.buffers.rollout import Rollout
from snake_rl.compiled import inlined, kernel
from snake_rl.games.game import Ending


@kernel
def _accumulate(error: Floats, decay: Floats) -> None:
    for time in range(len(error) - 2, -1, -1):
        for game in range(error.shape[1]):
            error[time, game] += decay[time, game] * error[time + 1, game]


# What follows a seat's move: the rewards until its next one, and that one's value and advantage.
_SEQUEL = np.dtype([("reward", "f4"), ("value", "f4"), ("advantage", "f4"), ("known", "?")], True)


@inlined
def _stop_at(sequels: Array, mover: int, value: float, others_known: bool) -> None:
    for seat in range(len(sequels)):
        sequel = sequels[seat]
        sequel["reward"] = sequel["advantage"] = 0
        sequel["value"] = value if seat == mover else -value
        sequel["known"] = seat == mover or others_known


@kernel
def _advantages(
    reward: Floats,
    ending: Ints,
    seat: Ints,
    value: Floats,
    last_seat: Ints,
    last_value: Floats,
    discount: float,
    gae_lambda: float,
    zero_sum: bool,
    sequels: Array,
    advantage: Floats,
) -> None:
    for game in range(len(sequels)):
        _stop_at(sequels[game], seat[-1, game], value[-1, game], zero_sum)
    for time in range(len(ending) - 1, -1, -1):
        for game in range(len(sequels)):
            if ending[time, game]:
                known = zero_sum or ending[time, game] == Ending.TERMINAL
                _stop_at(sequels[game], last_seat[time, game], last_value[time, game], known)
            for each in range(sequels.shape[1]):
                sequels[game, each]["reward"] += reward[time, game, each]
            own = sequels[game, seat[time, game]]
            target = own["reward"] + discount * (own["value"] + gae_lambda * own["advantage"])
            advantage[time, game] = target - value[time, game] if own["known"] else 0
            own["reward"], own["value"], own["known"] = 0, value[time, game], True
            own["advantage"] = advantage[time, game]


def generalised_advantages(
    rollout: Rollout, values: Floats, discount: float, gae_lambda: float, zero_sum: bool
) -> Floats:
    """GAE (Schulman et al., 2016, equation 16) of each step [time, games], for the seat that made
    it. `values` are those of `rollout.positions()`, for the seat to move in each.

    A seat's step lasts until its next move. Where the rollout's end or a time limit comes first,
    its value there is minus the mover's if the game is `zero_sum`; if not, its advantage is 0.
    """
    shape, cuts = rollout.action.shape, tuple(rollout.cut_at.T)
    last_seat, last_value = np.zeros(shape, np.int8), np.zeros(shape, np.float32)
    last_seat[cuts], last_value[cuts] = rollout.cut_seat, values[rollout.seat.size :]
    advantage = np.empty(shape, np.float32)
    _advantages(
        # Copies, as numba would compile again for each layout and for Ray's read-only arrays.
        rollout.reward.copy(),
        rollout.ending.copy(),
        rollout.seat.copy(),
        values[: rollout.seat.size].reshape(rollout.seat.shape),
        last_seat,
        last_value,
        discount,
        gae_lambda,
        zero_sum,
        np.empty(rollout.reward.shape[1:], _SEQUEL),
        advantage,
    )
    return advantage


def search_returns(
    value: Floats, reward: Floats, seat: Ints, ending: Ints, discount: float, trace: Floats
) -> Floats:
    """For the seat to move: the search's `value`, moved by the share `trace` toward the reward
    plus the next step's return, whose sign changes only if the seat does.

    `reward`: [time, games, seats]; `seat`: [time + 1, games]; the rest: [time, games]. Where a
    time limit or the rollout's end hides the next step, the search's value stands.
    """
    goes_on = ending == Ending.NONE.value
    known = ending != Ending.TRUNCATED.value
    known[-1] &= ~goes_on[-1]
    trace = trace * known
    gained = np.take_along_axis(reward, seat[:-1, :, None], axis=2)[..., 0]
    sign = np.where(seat[1:] == seat[:-1], 1, -1)
    returns: Floats = (value + trace * (gained - value)).astype(np.float32)
    _accumulate(returns, (trace * discount * sign * goes_on).astype(np.float32))
    return returns
