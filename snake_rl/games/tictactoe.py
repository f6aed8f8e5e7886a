"""Three in a row, on a board of three by three."""

from snake_rl.games.lines import LineGame


class TicTacToe(LineGame):
    def dimensions(self) -> tuple[int, int, int]:
        return 3, 3, 3
