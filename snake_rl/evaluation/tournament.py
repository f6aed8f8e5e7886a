"""A round robin of a run's checkpoints, as Elo ratings."""

import itertools
from typing import Any

import numpy as np

from snake_rl.errors import InputError
from snake_rl.evaluation.matches import match
from snake_rl.evaluation.statistics import Z_95, elo_ratings
from snake_rl.runs.checkpoint import read_checkpoint
from snake_rl.runs.run import Run

_MOST_PLAYERS = 10  # spread evenly over the run


def tournament(
    run: Run,
    games: int,
    simulations: int | None,
    opening: int | None,
    random: np.random.Generator,
    device: str,
) -> list[dict[str, Any]]:
    """Each pair plays `games`. The oldest checkpoint is rated 0."""
    if len(paths := run.checkpoints) < 2:
        raise InputError(f"--elo needs a run folder with two checkpoints or more, not {run.path}.")
    picks = np.linspace(0, len(paths) - 1, min(len(paths), _MOST_PLAYERS)).round().astype(int)
    from snake_rl.evaluation.agent import Agent

    agents = [Agent(read_checkpoint(paths[pick]), device) for pick in picks]
    points = np.zeros((len(agents), len(agents)))
    for one, other in itertools.combinations(range(len(agents)), 2):
        players = agents[one].player(simulations), agents[other].player(simulations)
        score = match(agents[0].env, *players, games, random, opening)["score"]
        points[one, other], points[other, one] = games * score, games * (1 - score)
    ratings, errors = elo_ratings(points)
    return [
        {
            "checkpoint": paths[pick].name,
            "env_steps": agent.env_steps,
            "elo": float(rating),
            "elo_interval": (float(rating - Z_95 * error), float(rating + Z_95 * error)),
        }
        for pick, agent, rating, error in zip(picks, agents, ratings, errors, strict=True)
    ]
