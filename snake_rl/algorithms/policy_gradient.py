"""A masked softmax policy, and the gradient of the actor-critic loss's terms in it.

Arrays are [actions, steps], and the kernels run along the steps, which the compiler vectorises.
NumPy takes the exponentials, since it vectorises those too.
"""

from dataclasses import dataclass

import numpy as np

from snake_rl.arrays import Array, Bools, Floats, Ints
from snake_rl.compiled import kernel

# An illegal move's logit: its probability is 0, but its logarithm stays finite.
_ILLEGAL = np.float32(-1e9)


@kernel
def _shift(logits: Floats, legal: Bools, top: Floats, shifted: Floats) -> None:
    """So that each step's best legal logit is 0."""
    for move in range(len(shifted)):
        given, allowed = logits[move], legal[move]
        for step in range(len(top)):
            top[step] = given[step] if allowed[step] & (given[step] > top[step]) else top[step]
    for move in range(len(shifted)):
        given, allowed, row = logits[move], legal[move], shifted[move]
        for step in range(len(top)):
            row[step] = given[step] - top[step] if allowed[step] else _ILLEGAL


@kernel
def _gradient(
    shifted: Floats,
    odds: Floats,
    total: Floats,
    action: Ints,
    weight: Floats,
    entropy_weight: np.float32,
    mean: Floats,
    gradient: Floats,
) -> None:
    """A move's log-probability plus the entropy is its logit less the `mean` logit."""
    share = np.float32(1 / len(action))
    for move in range(len(odds)):
        for step in range(len(action)):
            mean[step] += odds[move, step] * shifted[move, step] / total[step]
    for move in range(len(odds)):
        for step in range(len(action)):
            surprise = entropy_weight * (shifted[move, step] - mean[step])
            gradient[move, step] = (
                share * odds[move, step] / total[step] * (weight[step] + surprise)
            )
    for step in range(len(action)):
        gradient[action[step], step] -= share * weight[step]


@dataclass(frozen=True)
class Policy:
    shifted: Floats  # the logits
    odds: Floats  # their exponentials
    total: Floats  # [steps]: of the odds

    def probability(self, action: Ints) -> Floats:
        chosen: Floats = self.odds[action, np.arange(len(action))] / self.total
        return chosen

    def log_probability(self, action: Ints) -> Floats:
        chosen: Floats = self.shifted[action, np.arange(len(action))] - np.log(self.total)
        return chosen

    def entropy(self) -> Floats:
        mean: Array = (self.odds * self.shifted).sum(axis=0) / self.total
        entropy: Floats = np.log(self.total) - mean
        return entropy

    def differentiate(
        self, action: Ints, weight: Floats, entropy_weight: float, out: Floats
    ) -> None:
        """Fill the first columns of `out` with the gradient, by the logits, of
        `-mean(weight × log π(action) + entropy_weight × entropy)`."""
        mean = np.zeros_like(self.total)
        parts = self.shifted, self.odds, self.total
        _gradient(*parts, action, weight, np.float32(entropy_weight), mean, out)


def masked_policy(logits: Floats, legal: Bools) -> Policy:
    """`legal`: [steps, actions]. `logits` may have more columns, which are left out."""
    shifted = np.empty(legal.shape[::-1], np.float32)
    _shift(logits, legal.T.copy(), np.full(len(legal), -np.inf, np.float32), shifted)
    odds = np.exp(shifted)
    return Policy(shifted, odds, odds.sum(axis=0))
