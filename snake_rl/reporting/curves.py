"""The interquartile mean of several runs, with a bootstrap interval (Agarwal et al., 2021)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from snake_rl.arrays import Array, Ints
from snake_rl.reporting.histories import History

_POINTS = 200
_RESAMPLES = 1000


@dataclass(frozen=True)
class Estimate:
    centre: Array  # [points]
    low: Array  # of the 95% interval; NaN where there is one run
    high: Array
    runs: Ints  # that have a value there


def estimate(values: Array) -> Estimate:
    """`values`: [runs, points], with NaN where a run has none."""
    known = np.isfinite(values)
    centre, low, high = np.full((3, values.shape[1]), np.nan)
    for present in np.unique(known, axis=1).T:
        points = (present == known.T).all(axis=1)
        sample = values[present][:, points].T
        if present.any():
            centre[points] = _interquartile_mean(sample)
        if present.sum() > 1:
            low[points], high[points] = stats.bootstrap(
                [sample],
                _interquartile_mean,
                n_resamples=_RESAMPLES,
                batch=max(1, 2**22 // sample.size),
                axis=-1,
                method="percentile",
                rng=0,
            ).confidence_interval
    return Estimate(centre, low, high, known.sum(axis=0))


def _interquartile_mean(sample: Array, axis: int = -1) -> Array:
    # Sorted first, since NumPy's vectorised sort is several times as fast as a partition.
    ordered = np.sort(np.moveaxis(sample, axis, -1))
    cut = ordered.shape[-1] // 4
    mean: Array = ordered[..., cut : ordered.shape[-1] - cut].mean(axis=-1)
    return mean


def curve(runs: Sequence[History], metric: str, axis: str) -> tuple[Array, Estimate]:
    """From where all but stragglers have begun, for as long as half the runs go on."""
    pairs = [_known(run.columns[axis], run.columns[metric]) for run in runs]
    if not (pairs := [(x, y) for x, y in pairs if len(x)]):
        return np.empty(0), estimate(np.empty((1, 0)))
    last = sorted((x[-1] for x, _ in pairs), reverse=True)[(len(pairs) - 1) // 2]
    starts = [x[0] for x, _ in pairs]
    first = max(start for start in starts if start - min(starts) <= (last - min(starts)) / 4)
    grid = np.unique(np.linspace(first, last, _POINTS))
    return grid, estimate(np.array([_resampled(x, y, grid) for x, y in pairs]))


def _known(x: Array, y: Array) -> tuple[Array, Array]:
    known = np.isfinite(x) & np.isfinite(y)
    return x[known], y[known]


def _resampled(x: Array, y: Array, grid: Array) -> Array:
    """Lines that are closer than the grid's points are averaged, and not skipped."""
    inside = (grid >= x[0]) & (grid <= x[-1])
    nearest = np.searchsorted((grid[1:] + grid[:-1]) / 2, x)
    if len(x) > len(grid) > 1:
        count = np.bincount(nearest)
        x, y = (np.bincount(nearest, each)[count > 0] / count[count > 0] for each in (x, y))
    return np.where(inside, np.interp(grid, x, y), np.nan)
