"""Four in a row, with stones that fall down seven columns of six."""

from typing import ClassVar

from snake_rl.games.lines import LineGame


class ConnectFour(LineGame):
    stones_fall: ClassVar[bool] = True

    def dimensions(self) -> tuple[int, int, int]:
        return 6, 7, 4
