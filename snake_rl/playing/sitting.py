"""One game on the page. Every rule is applied here, and none in the browser."""

from typing import Any

import numpy as np

from snake_rl.arrays import Ints
from snake_rl.envs.table import GameTable
from snake_rl.errors import InputError
from snake_rl.evaluation.agent import Agent
from snake_rl.games.game import ENDING, SEAT, Ending, States
from snake_rl.games.snake_rules import SnakeRules
from snake_rl.playing.views import view_of
from snake_rl.runs.recordings import Recorded

_HINT_SIMULATIONS = 4000  # shared among the moves


class Sitting:
    def __init__(self, agent: Agent, seed: int, person: int | None) -> None:
        """`person` is the seat that the agent does not hold, if there is one."""
        if person is not None and person >= agent.game.spec.seats:
            raise InputError(f"this game has no seat {person}.")
        self._agent, self._game, self._seed, self._person = agent, agent.game, seed, person
        self._random = np.random.default_rng(seed)
        self._states = self._dealt()
        self._moves: list[int] = []
        self._choices: list[int] = []  # where among the moves the person had one to make
        self._masked = False  # the last move was, and lost the game

    @property
    def agents_turn(self) -> bool:
        return not self._states[0, ENDING] and int(self._states[0, SEAT]) != self._person

    def view(self) -> dict[str, Any]:
        state = self._states[0]
        return view_of(self._game, state, self._moves[-1] if self._moves else None) | {
            "moves": len(self._moves),
            "seat": int(state[SEAT]),
            "yours": not (state[ENDING] or self.agents_turn),
            "legal": self._legal().tolist(),
            "over": bool(state[ENDING]),
            "timed_out": int(state[ENDING]) == Ending.TRUNCATED,
            "score": int(self._game.score(self._states)[0]),
            "won": bool(self._game.won(self._states)[0]),
            "can_undo": bool(self._choices),
        }

    def move(self, action: int) -> None:
        self._require_turn(person=True)
        if action not in self._legal():
            raise InputError(f"move {action} is illegal here.")
        self._choose(action)

    def steer(self, direction: int | None) -> None:
        """A person may run into a wall, which the mask keeps an agent from."""
        if not isinstance(self._game, SnakeRules):
            raise InputError("only a snake is steered.")
        self._require_turn(person=True)
        action = self._game.steer(self._states[0], direction)
        self._masked = action not in self._legal()
        self._choose(action)

    def answer(self, simulations: int) -> dict[str, Any]:
        """The agent moves. Returns the view from before, with what it thought."""
        self._require_turn(person=False)
        verdict = self._agent.search.best(self._states, simulations, self._random)
        before = self.view() | {
            "policy": verdict.policy[0].tolist(),
            "value": float(verdict.value[0]),
        }
        self._make(int(verdict.action[0]))
        return before

    def undo(self) -> None:
        """Back to before the person's last move."""
        if not self._choices:
            raise InputError("there is no move to take back.")
        kept = self._moves[: self._choices.pop()]
        self._states, self._moves, self._masked = self._dealt(), [], False
        for action in kept:
            self._make(action)

    def hints(self, simulations: int) -> list[dict[str, Any]]:
        """Each legal move's value for the seat to move, from a search of what it leads to."""
        if self._game.spec.seats != 2:
            raise InputError("hints are for games for two.")
        legal, seat = self._legal(), self._states[0, SEAT]
        after = self._states.repeat(len(legal), axis=0)
        value = self._game.move(after, legal)[:, seat]
        proven = after[:, ENDING] != Ending.NONE
        if (going := ~proven).any():
            each = min(simulations, _HINT_SIMULATIONS // len(legal))
            verdict = self._agent.search.best(after[going], each, self._random)
            value[going] = np.where(after[going, SEAT] == seat, verdict.value, -verdict.value)
            proven[going] = verdict.proven
        rows = zip(legal.tolist(), value.tolist(), proven.tolist(), strict=True)
        return [dict(zip(("action", "value", "proven"), row, strict=True)) for row in rows]

    def recorded(self) -> Recorded:
        """Without a masked last move, which no agent could copy."""
        if self._person is None or len(self._choices) <= self._masked:
            raise InputError("you have made no move to save.")
        moves = self._moves[: len(self._moves) - self._masked]
        return Recorded(seed=self._seed, moves=moves, seats=[self._person])

    def _dealt(self) -> States:
        return GameTable(self._game, np.array([self._seed])).states

    def _legal(self) -> Ints:
        return np.flatnonzero(self._game.look(self._states)[1][0] & (not self._states[0, ENDING]))

    def _require_turn(self, person: bool) -> None:
        if self._states[0, ENDING]:
            raise InputError("the game has finished.")
        if self.agents_turn == person:
            raise InputError(f"it is not {'your' if person else "the agent's"} turn.")

    def _choose(self, action: int) -> None:
        self._choices.append(len(self._moves))
        self._make(action)

    def _make(self, action: int) -> None:
        self._game.move(self._states, np.array([action]))
        self._moves.append(action)
