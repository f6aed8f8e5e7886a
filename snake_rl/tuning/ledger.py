"""A sweep's own file: what it searches, and how each trial has done. A resume needs no other."""

import json
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from snake_rl.errors import InputError
from snake_rl.runs.files import save, text_of

LEDGER = "sweep.json"
RUNGS = (0.25, 0.5, 1.0)  # shares of a trial's limit, at which it is scored


class Trial(BaseModel):
    point: dict[str, Any]
    scores: list[float] = []  # at each rung so far
    status: Literal["running", "finished", "stopped", "failed"] = "running"
    error: str | None = None


class Ledger(BaseModel):
    format_version: int = Field(default=1, ge=1, le=1)
    fixed: list[str]
    space: dict[str, str]  # as Optuna writes distributions
    metric: str | None  # None: play games to find out
    minimise: bool
    wanted: int  # trials
    start: dict[str, Any]  # the first trial's point, or part of it
    trials: list[Trial] = []

    @staticmethod
    def read(folder: Path) -> Ledger:
        try:
            return Ledger.model_validate_json(text_of(folder / LEDGER, 10**8))
        except ValidationError as error:
            problem = error.errors()[0]
            where = ".".join(map(str, problem["loc"]))
            raise InputError(f"cannot use {folder / LEDGER}: {where} {problem['msg']}.") from None

    def write(self, folder: Path) -> None:
        save(folder / LEDGER, json.dumps(self.model_dump(), indent=1).encode() + b"\n")

    def searches_as(self, other: Ledger) -> bool:
        same = {"space", "metric", "minimise"}
        alike = self.model_dump(include=same) == other.model_dump(include=same)
        return alike and sorted(self.fixed) == sorted(other.fixed)

    def best(self) -> int | None:
        """Of the trials that got furthest."""
        sign = -1 if self.minimise else 1
        ranks = {
            number: (len(trial.scores), sign * trial.scores[-1])
            for number, trial in enumerate(self.trials)
            if trial.scores and trial.status != "failed"
        }
        return max(ranks, key=ranks.__getitem__, default=None)


def trial_name(number: int) -> str:
    return f"trial-{number + 1:03}"
