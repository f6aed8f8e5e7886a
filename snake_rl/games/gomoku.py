"""Free-style Gomoku: no move is forbidden."""

from typing import Self

from pydantic import Field, model_validator

from snake_rl.games.lines import LineGame


class Gomoku(LineGame):
    size: int = Field(ge=2, le=19)
    in_a_row: int = Field(ge=2)

    @model_validator(mode="after")
    def _a_line_fits(self) -> Self:
        if self.in_a_row > self.size:
            raise ValueError(f"env.in_a_row={self.in_a_row} does not fit on env.size={self.size}")
        return self

    def dimensions(self) -> tuple[int, int, int]:
        return self.size, self.size, self.in_a_row
