"""Evaluation of one-player games."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from snake_rl.arrays import Array
from snake_rl.envs.envs import Envs
from snake_rl.envs.episodes import averages
from snake_rl.errors import InputError
from snake_rl.games.game import Ending

if TYPE_CHECKING:
    from snake_rl.evaluation.agent import Agent

MOST_EPISODES = 10_000_000
_AT_ONCE = 2048


def evaluate(agent: Agent, episodes: int, seed: int = 0, sample: bool = False) -> dict[str, Any]:
    """Each game plays exactly one episode: counting the first to finish would favour short ones."""
    if not 1 <= episodes <= MOST_EPISODES:
        raise InputError(f"episodes={episodes}: use 1 to {MOST_EPISODES}.")
    if seed < 0:
        raise InputError(f"seed={seed}: use 0 or more.")
    # The spawn key keeps these games apart from those of a training run with the same seed.
    random = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=[0xE7A1]))
    batches = [
        _play_out(agent, min(_AT_ONCE, episodes - first), random, sample)
        for first in range(0, episodes, _AT_ONCE)
    ]
    played = np.concatenate([finished for finished, _ in batches])
    wins = played[played["won"]]
    return {
        "episodes": episodes,
        **averages(played),
        "win_rate_interval": wilson_interval(len(wins), episodes),
        "timeout_rate": sum(timeouts for _, timeouts in batches) / episodes,
        "steps_per_win": float(wins["length"].mean()) if len(wins) else None,
        "env_steps": agent.env_steps,
    }


def _play_out(
    agent: Agent, games: int, random: np.random.Generator, sample: bool
) -> tuple[Array, int]:
    """The episodes, and how many of them a time limit ended."""
    envs = Envs(agent.game, games, random)
    episodes, timeouts = [], 0
    while len(envs):
        observation, legal = agent.game.look(envs.states)
        if sample:
            action, _ = agent.behaviour.explore(agent.predictor, observation, legal, random)
        else:
            action = agent.behaviour.greedy(agent.predictor, observation, legal)
        reward = np.empty((len(envs), envs.spec.seats), np.float32)
        ending = np.empty(len(envs), np.int8)
        if finished := envs.step(action, reward, ending):
            episodes.append(finished.episodes)
            timeouts += int(np.sum(ending == Ending.TRUNCATED.value))
            envs.keep(ending == Ending.NONE.value)
    return np.concatenate(episodes), timeouts


def wilson_interval(successes: int, trials: int) -> tuple[float, float]:
    """The 95% score interval for a rate (Wilson, 1927)."""
    z = 1.959964
    centre = successes + z**2 / 2
    reach = z * math.sqrt(successes * (trials - successes) / trials + z**2 / 4)
    return max(0, (centre - reach) / (trials + z**2)), min(1, (centre + reach) / (trials + z**2))
