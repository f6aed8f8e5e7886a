"""The trees, as arrays. Each node also describes the edge that leads to it."""

from typing import Any, NamedTuple

import numpy as np

from snake_rl.arrays import Array, Floats, Ints
from snake_rl.compiled import inlined
from snake_rl.games.game import Game, States

ROOT = 0
NONE = -1  # no node, or no move
PUCT, GUMBEL, UCT = range(3)

type Node = Any  # one record of NODE

NODE = np.dtype(
    [
        ("parent", "i4"),
        ("child", "i4"),  # the newest; the others follow through `sibling`
        ("sibling", "i4"),
        ("action", "i4"),
        ("untried", "i4"),  # the likeliest move that has no child yet
        ("visits", "i4"),
        ("pending", "i4"),  # simulations through here whose leaves wait for the network
        ("moves_left", "i4"),  # along the proof
        ("prior", "f4"),
        ("reward", "f4"),  # for the parent's seat
        ("discount", "f4"),  # negative where the seat changes, and 0 where the rules end the game
        ("guess", "f4"),  # the network's value, for the seat to move here
        ("value", "f4"),  # the search's
        ("proven", "?"),  # `value` is exact
    ],
    align=True,
)


class Trees(NamedTuple):
    nodes: Array  # [trees, simulations + 1] of NODE
    priors: Floats  # [trees, simulations + 1, actions]; negative for a move illegal or tried
    states: Array  # [trees, simulations + 1, state_size]
    sizes: Ints  # [trees]


class Leaves(NamedTuple):
    """The new nodes of one round, side by side for the game and the network."""

    tree: Ints
    node: Ints
    action: Ints
    states: States
    reward: Floats  # [leaves, seats]


class Rule(NamedTuple):
    """How simulations choose their moves and what they conclude."""

    kind: int  # PUCT, GUMBEL (at the root, with PUCT below it) or UCT
    exploration: float
    untried_penalty: float  # an untried move is valued this far below its parent
    gumbel_scale: float  # c_scale in Danihelka et al. (2022), equation 8
    discount: float
    proves: bool
    has_winner: bool  # then a proven value above 0 cannot be bettered


def bytes_per_node(game: Game) -> int:
    return NODE.itemsize + 4 * game.spec.actions + 2 * game.state_size


def new_trees(game: Game, roots: States, simulations: int) -> Trees:
    shape = (len(roots), simulations + 1)
    trees = Trees(
        nodes=np.empty(shape, NODE),
        priors=np.empty((*shape, game.spec.actions), np.float32),
        states=np.empty((*shape, game.state_size), np.int16),
        sizes=np.ones(len(roots), np.int32),
    )
    trees.nodes[:, ROOT] = 0
    trees.nodes["parent"][:, ROOT] = trees.nodes["child"][:, ROOT] = NONE
    trees.states[:, ROOT] = roots
    return trees


def new_leaves(game: Game, count: int) -> Leaves:
    tree, node, action = np.zeros((3, count), np.int32)
    states = np.empty((count, game.state_size), np.int16)
    return Leaves(tree, node, action, states, np.empty((count, game.spec.seats), np.float32))


@inlined
def move_value(child: Node) -> float:
    """Of the move that leads to `child`, for the seat that makes it."""
    value: float = child.reward + child.discount * child.value
    return value


@inlined
def is_lost(child: Node, rule: Rule) -> bool:
    return rule.has_winner and child.proven and move_value(child) < 0


@inlined
def likeliest(priors: Floats) -> int:
    best, highest = NONE, np.float32(-0.5)
    for move in range(len(priors)):
        if priors[move] > highest:
            best, highest = move, priors[move]
    return best


@inlined
def copy_row(source: Array, target: Array) -> None:
    for field in range(len(source)):
        target[field] = source[field]
