"""From what the simulations found to a move, a policy and a value."""

from dataclasses import dataclass

import numpy as np

from snake_rl.arrays import Array, Bools, Floats, Ints


@dataclass(frozen=True)
class Verdict:
    action: Ints  # [games]
    policy: Floats  # [games, actions]
    value: Floats  # [games], for the seat to move
    proven: Bools  # [games]: the value is exact
    simulations: int  # that were run, in all the games together


def softmax(logits: Array, allowed: Bools) -> Floats:
    masked = np.where(allowed, logits, -np.inf)
    odds: Array = np.exp(masked - masked.max(axis=1, keepdims=True))
    policy: Floats = (odds / odds.sum(axis=1, keepdims=True)).astype(np.float32)
    return policy


def conclude(
    moves: Array, values: Array, merit: Array, noise: Array | float, legal: Bools, has_winner: bool
) -> Verdict:
    """The policy is the softmax of `merit` over the moves that no proof rules out, and the action
    is its best after `noise`. `values` are the moves' own, with a stand-in for the untried."""
    exact = moves["proven"]
    assured = np.where(exact, values, -np.inf).max(axis=1, keepdims=True)
    proven = (exact == legal).all(axis=1) | (has_winner & (assured[:, 0] > 0))
    # A quick win is better than a slow one, and a slow loss than a quick one.
    rank = np.where(
        exact, values - 1e-4 * has_winner * np.sign(values) * moves["moves_left"], -np.inf
    )
    allowed = legal & ~(has_winner & exact & (values < 0))
    # A favourite that looks worse than a proven move gives way to it.
    favourite = np.where(allowed, merit, -np.inf).argmax(axis=1, keepdims=True)
    settled = proven[:, None] | (np.take_along_axis(values, favourite, 1) < assured)
    allowed = np.where(settled, rank == rank.max(axis=1, keepdims=True), allowed)
    policy = softmax(merit, allowed)
    return Verdict(
        action=np.where(allowed, merit + noise, -np.inf).argmax(axis=1).astype(np.int32),
        policy=policy,
        value=np.where(proven, assured[:, 0], (policy * values).sum(axis=1)).astype(np.float32),
        proven=proven,
        simulations=int(moves["visits"].sum()),
    )
