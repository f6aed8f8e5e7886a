"""Snake in plain Python, as a list of cells. It is told where food appears."""

from collections import deque

MOVES = [(-1, 0), (0, 1), (1, 0), (0, -1)]  # up, right, down, left


class Referee:
    def __init__(self, size, head, heading, food):
        self.size, self.heading, self.food = size, heading, food
        self.body = deque([head])  # head first
        self.hunger = 0

    def ahead(self, heading):
        return self.body[0][0] + MOVES[heading][0], self.body[0][1] + MOVES[heading][1]

    def on_board(self, cell):
        return 0 <= min(cell) <= max(cell) < self.size

    def kills(self, heading):
        cell = self.ahead(heading)
        return not self.on_board(cell) or cell in list(self.body)[:-1]

    def move(self, heading):
        """One of: died, won, ate, starved, moved."""
        if self.kills(heading):
            return "died"
        self.body.appendleft(self.ahead(heading))
        self.heading = heading
        if self.body[0] == self.food:
            self.hunger = 0
            return "won" if len(self.body) == self.size**2 else "ate"
        self.body.pop()
        self.hunger += 1
        return "starved" if self.hunger >= 2 * self.size**2 else "moved"

    def time_to_live(self):
        return {cell: len(self.body) - age for age, cell in enumerate(self.body)}

    def heading_on_cycle(self):
        """Round a Hamiltonian cycle of an even board: back up column 0, zigzag down the rest."""
        row, column = self.body[0]
        if column == 0:
            return 0 if row else 1
        if row % 2 == 0:
            return 1 if column < self.size - 1 else 2
        return 3 if column > 1 or row == self.size - 1 else 2
