"""The way up: new leaves get their edges and values, and their ancestors learn of them."""

import numpy as np

from snake_rl.arrays import Array, Bools, Floats
from snake_rl.compiled import inlined, kernel
from snake_rl.games.game import ENDING, SEAT, Ending
from snake_rl.search.tree import (
    NONE,
    Leaves,
    Node,
    Rule,
    Trees,
    copy_row,
    is_lost,
    likeliest,
    move_value,
)


@inlined
def _revalue(nodes: Array, node: Node, rule: Rule) -> None:
    """A node's value is the mean of its own guess and its moves' values, weighted by visits.

    A move that is proven lost would never be played, so its visits do not count. It only takes its
    prior's share of the guess. Proofs follow Winands, Björnsson and Saito (2008), with draws.
    """
    total, weight, trust = 0.0, 1, 1.0
    assured, moves_left, all_proven = -np.inf, 0, node.untried == NONE
    index = node.child
    while index != NONE:
        child = nodes[index]
        value = move_value(child)
        if is_lost(child, rule):
            total += child.prior * value
            trust -= child.prior
        else:
            total += child.visits * value
            weight += child.visits
        if not child.proven:
            all_proven = False
        elif value > assured or (value == assured < 0 and child.moves_left >= moves_left):
            assured, moves_left = value, child.moves_left + 1
        index = child.sibling
    node.proven = all_proven or (rule.has_winner and assured > 0)
    node.value = assured if node.proven else max(assured, (total + trust * node.guess) / weight)
    node.moves_left = moves_left


@inlined
def back_up(nodes: Array, index: int, rule: Rule) -> None:
    """End a simulation at this node."""
    while index != NONE:
        node = nodes[index]
        node.visits += 1
        node.pending -= 1
        if node.child != NONE and not node.proven:
            _revalue(nodes, node, rule)
        index = node.parent


@kernel
def attach(trees: Trees, leaves: Leaves, count: int, rule: Rule) -> int:
    """Record what the moves led to. Leaves that need a guess move to the front, and are counted."""
    waiting = 0
    for leaf in range(count):
        tree, index, state = leaves.tree[leaf], leaves.node[leaf], leaves.states[leaf]
        node = trees.nodes[tree, index]
        seat = trees.states[tree, node.parent, SEAT]
        node.reward = leaves.reward[leaf, seat]
        if state[ENDING] == Ending.TERMINAL:
            node.proven = rule.proves
            back_up(trees.nodes[tree], index, rule)
            continue
        node.discount = rule.discount if state[SEAT] == seat else -rule.discount
        copy_row(state, trees.states[tree, index])
        if waiting < leaf:
            copy_row(state, leaves.states[waiting])
        leaves.tree[waiting], leaves.node[waiting] = tree, index
        waiting += 1
    return waiting


@inlined
def _softmax(logits: Floats, legal: Bools, priors: Floats) -> None:
    top, total = np.float32(-np.inf), np.float32(0)
    for move in range(len(legal)):
        top = max(top, logits[move] if legal[move] else top)
    for move in range(len(legal)):
        if legal[move]:
            below = logits[move] - top
            priors[move] = np.exp(below if below > -60 else np.float32(-60))  # never 0 or NaN
            total += priors[move]
    for move in range(len(legal)):
        priors[move] = priors[move] / total if legal[move] else -1


@kernel
def expand(
    trees: Trees, leaves: Leaves, logits: Floats, guess: Floats, legal: Bools, rule: Rule
) -> None:
    """`logits` and `legal`: [leaves, actions]."""
    for leaf in range(len(guess)):
        tree, index = leaves.tree[leaf], leaves.node[leaf]
        node, priors = trees.nodes[tree, index], trees.priors[tree, index]
        node.guess = node.value = guess[leaf]
        if trees.states[tree, index, ENDING] == Ending.NONE:  # nothing follows a time limit
            _softmax(logits[leaf], legal[leaf], priors)
            node.untried = likeliest(priors)
        back_up(trees.nodes[tree], index, rule)
