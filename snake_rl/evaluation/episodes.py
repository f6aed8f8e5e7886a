"""Evaluation of one-player games."""

from typing import TYPE_CHECKING, Any

import numpy as np

from snake_rl.arrays import Array
from snake_rl.envs.envs import Envs
from snake_rl.envs.episodes import averages
from snake_rl.evaluation.limits import AT_ONCE, MOST_EPISODES, evaluation_stream, require_within
from snake_rl.evaluation.statistics import wilson_interval
from snake_rl.games.game import Ending

if TYPE_CHECKING:
    from snake_rl.evaluation.agent import Agent


def evaluate(
    agent: Agent, episodes: int, seed: int = 0, sample: bool = False, simulations: int = 0
) -> dict[str, Any]:
    """Each game plays exactly one episode: counting the first to finish would favour short ones."""
    require_within("episodes", episodes, 1, MOST_EPISODES)
    random = evaluation_stream(seed)
    batches = [
        _play_out(agent, min(AT_ONCE, episodes - first), random, sample, simulations)
        for first in range(0, episodes, AT_ONCE)
    ]
    played = np.concatenate([finished for finished, _ in batches])
    wins = played[played["won"]]
    return {
        "episodes": episodes,
        **averages(played),
        "win_rate_interval": wilson_interval(len(wins), episodes),
        "timeout_rate": sum(timeouts for _, timeouts in batches) / episodes,
        "steps_per_win": float(wins["length"].mean()) if len(wins) else None,
    }


def _play_out(
    agent: Agent, games: int, random: np.random.Generator, sample: bool, simulations: int
) -> tuple[Array, int]:
    """The episodes, and how many of them a time limit ended."""
    envs = Envs(agent.game, games, random)
    episodes, timeouts = [], 0
    while len(envs):
        observation, legal = agent.game.look(envs.states)
        if sample:
            action, _ = agent.behaviour.explore(envs.states, observation, legal, random)
        elif simulations:
            action = agent.search.best(envs.states, simulations, random).action
        else:
            action = agent.behaviour.greedy(observation, legal)
        reward = np.empty((len(envs), envs.spec.seats), np.float32)
        ending = np.empty(len(envs), np.int8)
        if finished := envs.step(action, reward, ending):
            episodes.append(finished.episodes)
            timeouts += int(np.sum(ending == Ending.TRUNCATED.value))
            envs.keep(ending == Ending.NONE.value)
    return np.concatenate(episodes), timeouts
