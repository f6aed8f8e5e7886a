"""Growing the trees in rounds, each with one call of the game and one of the guesser."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from snake_rl.arrays import Array, Bools, Bytes, Floats, Ints
from snake_rl.compiled import kernel
from snake_rl.games.game import Game, States, reseed
from snake_rl.search.backup import attach, expand
from snake_rl.search.descent import FREE, descend
from snake_rl.search.tree import (
    NONE,
    ROOT,
    Rule,
    bytes_per_node,
    move_value,
    new_leaves,
    new_trees,
)

MOST_SIMULATIONS = 100_000
_MOST_BYTES = 2**29  # of the trees that grow at once
_MOST_LEAVES = 2048  # in a round

# States and their observations in; logits [games, actions] and values [games] out.
type Guesser = Callable[[States, Bytes], tuple[Floats, Floats]]

MOVE = np.dtype([("visits", "i4"), ("value", "f4"), ("moves_left", "i4"), ("proven", "?")], True)


@dataclass(frozen=True)
class Roots:
    states: States  # unfinished
    legal: Bools  # [games, actions]
    logits: Floats  # [games, actions], with any noise
    guess: Floats  # [games]
    schedules: Ints  # [kinds, simulations]; see `descend`
    kind: Ints  # [games]: the schedule that each follows


def free_schedule(games: int, simulations: int) -> tuple[Ints, Ints]:
    """The last two fields of Roots, for roots that choose as any other node does."""
    return np.full((1, simulations), FREE, np.int32), np.zeros(games, np.int64)


@kernel
def _read_roots(nodes: Array, moves: Array) -> None:
    for tree in range(len(nodes)):
        index = nodes[tree, ROOT].child
        while index != NONE:
            child = nodes[tree, index]
            move = moves[tree, child.action]
            move.visits, move.value = child.visits, move_value(child)
            move.moves_left, move.proven = child.moves_left, child.proven
            index = child.sibling


def simulate(
    game: Game, guesser: Guesser, roots: Roots, rule: Rule, width: int, random: np.random.Generator
) -> Array:
    """What is known of each root's moves afterwards: [games, actions] of MOVE.

    A tree offers up to `width` leaves a round, and stops early if its root is proven.
    """
    games, simulations = len(roots.states), roots.schedules.shape[1]
    moves = np.zeros(roots.legal.shape, MOVE)
    fitting = _MOST_BYTES // (bytes_per_node(game) * (simulations + 1))
    at_once = max(1, min(games, fitting, _MOST_LEAVES // width))
    leaves = new_leaves(game, at_once * width)
    for first in range(0, games, at_once):
        part = slice(first, first + at_once)
        trees = new_trees(game, roots.states[part], simulations)
        if game.has_chance:
            reseed(trees.states[:, ROOT], random)  # or the tree would see the real future
        trees.nodes["pending"][:, ROOT] = 1
        leaves.tree[:], leaves.node[:] = np.arange(len(leaves.tree)), ROOT
        expand(trees, leaves, roots.logits[part], roots.guess[part], roots.legal[part], rule)
        schedule = roots.schedules[roots.kind[part]]
        while count := descend(trees, leaves, width, schedule, rule):
            game.step(leaves.states[:count], leaves.action[:count], leaves.reward[:count])
            if waiting := attach(trees, leaves, count, rule):
                observation, legal = game.look(states := leaves.states[:waiting])
                expand(trees, leaves, *guesser(states, observation), legal, rule)
        _read_roots(trees.nodes, moves[part])
    return moves
