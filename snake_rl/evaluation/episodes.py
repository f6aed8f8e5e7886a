"""Evaluation of one-player games."""

from typing import TYPE_CHECKING, Any

import numpy as np

from snake_rl.envs.episodes import averages
from snake_rl.evaluation.limits import evaluation_stream
from snake_rl.evaluation.play import Record, play
from snake_rl.evaluation.statistics import wilson_interval
from snake_rl.games.game import Ending

if TYPE_CHECKING:
    from snake_rl.evaluation.agent import Agent


def evaluate(
    agent: Agent,
    episodes: int,
    seed: int = 0,
    sample: bool = False,
    simulations: int = 0,
    record: Record | None = None,
) -> dict[str, Any]:

    player = agent.exploring if sample else agent.player(simulations)
    results = play(agent.env, player, episodes, evaluation_stream(seed), record=record)
    wins = results.episodes[results.episodes["won"]]
    return {
        "episodes": episodes,
        **averages(results.episodes),
        "win_rate_interval": wilson_interval(len(wins), episodes),
        "timeout_rate": float(np.mean(results.ending == Ending.TRUNCATED.value)),
        "steps_per_win": float(wins["length"].mean()) if len(wins) else None,
    }
