"""The way down: each simulation follows the tree to a move that has not been tried."""

import math

import numpy as np

from snake_rl.arrays import Array, Floats, Ints
from snake_rl.compiled import inlined, kernel
from snake_rl.search.backup import back_up
from snake_rl.search.tree import (
    GUMBEL,
    NONE,
    ROOT,
    UCT,
    Leaves,
    Node,
    Rule,
    Trees,
    copy_row,
    is_lost,
    likeliest,
    move_value,
)

FREE = -1  # in a schedule: the root chooses as any other node does
GUMBEL_VISITS = 50  # c_visit in Danihelka et al. (2022), equation 8
_UNTRIED = -2  # as a choice of child


@inlined
def _by_upper_bound(nodes: Array, node: Node, priors: Floats, rule: Rule) -> int:
    """PUCT (Rosin, 2011, as AlphaZero uses it), or UCB1 (Kocsis and Szepesvári, 2006).

    All untried moves share one value, so only the likeliest of them can be the best.
    """
    visits = node.visits + node.pending
    bonus = rule.exploration * math.sqrt(math.log(visits) if rule.kind == UCT else visits)
    best, highest = node.child, -np.inf
    if node.untried != NONE:
        if rule.kind == UCT:
            return _UNTRIED
        best, highest = _UNTRIED, node.value - rule.untried_penalty + bonus * priors[node.untried]
    index = node.child
    while index != NONE:
        child = nodes[index]
        value, visits = move_value(child), child.visits + child.pending
        if child.pending:  # a virtual loss sends the round's other simulations elsewhere
            value = value if child.visits else node.value
            value -= rule.exploration * child.pending / (2 * visits)
        share = 1 / math.sqrt(visits) if rule.kind == UCT else child.prior / (1 + visits)
        if value + bonus * share > highest and not is_lost(child, rule):
            best, highest = index, value + bonus * share
        index = child.sibling
    return int(best)


@inlined
def _by_halving(nodes: Array, wanted: int, rule: Rule) -> int:
    """The best of the root's moves that have `wanted` visits. Its priors hold the Gumbel noise.

    A proven move needs no more visits. If that leaves none, the best of the others takes the turn.
    """
    root = nodes[ROOT]
    best, highest = _UNTRIED if root.untried != NONE else root.child, (False, -np.inf)
    weight = rule.gumbel_scale * (GUMBEL_VISITS + wanted)
    index = root.child
    while index != NONE:
        child = nodes[index]
        rank = (
            child.visits == wanted,
            np.float64(math.log(child.prior) + weight * move_value(child)),
        )
        if rank > highest and not child.proven:
            best, highest = index, rank
        index = child.sibling
    return int(best)


@inlined
def _add_child(nodes: Array, parent: int, priors: Floats, index: int) -> None:
    node, child = nodes[parent], nodes[index]
    child.parent, child.sibling, child.action = parent, node.child, node.untried
    child.child = child.untried = NONE
    child.visits = child.pending = child.moves_left = 0
    child.reward = child.discount = child.guess = child.value = 0
    child.prior, child.proven = priors[child.action], False
    priors[child.action] = -1
    node.child, node.untried = index, likeliest(priors)


@inlined
def _walk(trees: Trees, tree: int, wanted: int, rule: Rule) -> int:
    """To a new node, to one whose value is final, or else to NONE: one that waits for its guess."""
    nodes, index = trees.nodes[tree], ROOT
    while True:
        node, priors = nodes[index], trees.priors[tree, index]
        if node.visits == 0:
            return NONE
        if node.proven or node.child == node.untried == NONE:
            return index
        if index == ROOT and wanted == 0 and node.untried != NONE:
            choice = _UNTRIED
        elif index == ROOT and rule.kind == GUMBEL:
            choice = _by_halving(nodes, wanted, rule)
        else:
            choice = _by_upper_bound(nodes, node, priors, rule)
        if choice == _UNTRIED:
            choice = trees.sizes[tree]
            trees.sizes[tree] += 1
            _add_child(nodes, index, priors, choice)
            return int(choice)
        index = choice


@kernel
def descend(trees: Trees, leaves: Leaves, width: int, schedule: Ints, rule: Rule) -> int:
    """Find up to `width` new leaves in each tree, with their parents' states, and count them.

    `schedule` [trees, simulations] has the visits that the root's move must have so far, or FREE.
    """
    count = 0
    for tree in range(len(schedule)):
        nodes, full = trees.nodes[tree], count + width
        root = nodes[ROOT]
        while count < full and not root.proven:
            started = root.visits - 1 + root.pending
            if started == schedule.shape[1]:
                break
            index = above = _walk(trees, tree, schedule[tree, started], rule)
            if index == NONE:
                break
            while above != NONE:
                nodes[above].pending += 1
                above = nodes[above].parent
            node = nodes[index]
            if node.visits:
                back_up(nodes, index, rule)
            else:
                leaves.tree[count], leaves.node[count] = tree, index
                leaves.action[count] = node.action
                copy_row(trees.states[tree, node.parent], leaves.states[count])
                count += 1
    return count
