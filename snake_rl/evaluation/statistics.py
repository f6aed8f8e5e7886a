"""Intervals and ratings."""

import math

import numpy as np

from snake_rl.arrays import Array

Z_95 = 1.959964
_ELO = 400 / math.log(10)  # for one unit of log-odds


def wilson_interval(successes: float, trials: int) -> tuple[float, float]:
    """The 95% score interval for a rate (Wilson, 1927). With draws as halves, it errs wide."""
    z = Z_95
    centre = successes + z**2 / 2
    reach = z * math.sqrt(successes * (trials - successes) / trials + z**2 / 4)
    return max(0, (centre - reach) / (trials + z**2)), min(1, (centre + reach) / (trials + z**2))


def elo_ratings(points: Array) -> tuple[Array, Array]:
    """The Bradley-Terry ratings, with the first player's at 0, and their standard errors.

    `points[i, j]` is what i scored against j. One more draw for each pair that met keeps the
    rating of a player who never scored finite.
    """
    points = points + 0.5 * (points + points.T > 0)
    games, strength = points + points.T, np.zeros(len(points))
    for _ in range(100):  # Newton's method
        expected = 1 / (1 + np.exp(strength - strength[:, None]))
        spread = games * expected * expected.T
        covariance = np.linalg.inv((np.diag(spread.sum(axis=1)) - spread)[1:, 1:])
        strength[1:] += np.clip(covariance @ (points - games * expected).sum(axis=1)[1:], -1, 1)
    return _ELO * strength, _ELO * np.sqrt(np.append(0, covariance.diagonal()))
