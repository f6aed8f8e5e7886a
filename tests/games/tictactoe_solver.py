"""Every unfinished position of TicTacToe, by plain minimax that shares no code with the product."""

from functools import cache

LINES = ["012", "345", "678", "036", "147", "258", "048", "246"]


@cache
def solved_positions():
    """For each: moves that lead to it, and the result of each legal move for the seat to move."""
    found = {}

    def value(moves):
        own, other = frozenset(moves[::-1][1::2]), frozenset(moves[::-1][::2])
        if any(all(int(cell) in other for cell in line) for line in LINES):
            return -1
        if len(moves) == 9:
            return 0
        if (own, other) not in found:
            results = {move: -value([*moves, move]) for move in range(9) if move not in moves}
            found[own, other] = (moves, results)
        return max(found[own, other][1].values())

    value([])
    return list(found.values())
