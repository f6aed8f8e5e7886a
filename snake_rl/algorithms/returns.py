"""Returns and advantages, as pure functions."""

import numpy as np

from snake_rl.arrays import Floats, Ints
from snake_rl.compiled import kernel
from snake_rl.games.game import Ending


@kernel
def _accumulate(error: Floats, decay: Floats) -> None:
    for time in range(len(error) - 2, -1, -1):
        for game in range(error.shape[1]):
            error[time, game] += decay[time, game] * error[time + 1, game]


def generalised_advantages(
    reward: Floats,
    ending: Ints,
    value: Floats,
    cut_at: Ints,
    cut_value: Floats,
    discount: float,
    gae_lambda: float,
) -> Floats:
    """GAE (Schulman et al., 2016, equation 16). Add `value[:-1]` for the λ-returns.

    `reward`, `ending` and the result: [time, games]. `value`: [time + 1, games]. Where a time limit
    cut an episode, `cut_at` [cuts, 2] has the time and game, and `cut_value` [cuts] the value of
    its last observation.
    """
    goes_on = ending == Ending.NONE.value
    next_value = value[1:] * goes_on
    next_value[cut_at[:, 0], cut_at[:, 1]] = cut_value
    advantage: Floats = reward + np.float32(discount) * next_value - value[:-1]
    _accumulate(advantage, np.float32(discount * gae_lambda) * goes_on)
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
