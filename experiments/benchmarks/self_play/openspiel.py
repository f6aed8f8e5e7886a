"""The search and the cached evaluator of OpenSpiel's Python AlphaZero, as its actors use them."""

from typing import Any

import jax
import numpy as np
import pyspiel
from open_spiel.python.algorithms import mcts
from open_spiel.python.algorithms.alpha_zero.evaluator import AlphaZeroEvaluator

from experiments.benchmarks.self_play.same_network import forward
from experiments.benchmarks.self_play.task import SIMULATIONS, Play, serve, task
from snake_rl.networks.network import new_network


class _Model:
    def __init__(self, network: str) -> None:
        weights = new_network(task(network).blueprint).weights()
        self._guess = (
            forward(weights, library=np) if network == "mlp" else jax.jit(forward(weights))
        )
        self.calls = 0

    def inference(self, observation: Any, mask: Any) -> tuple[float, Any]:
        self.calls += 1
        logits, value = self._guess(observation.reshape(1, 3, 6, 7)[:, :2].transpose(0, 2, 3, 1))
        odds = np.exp(np.asarray(logits)[0]) * mask
        return np.asarray(value).item(), (odds / odds.sum()).tolist()


def play(network: str, seed: int) -> Play:
    game, model = pyspiel.load_game("connect_four"), _Model(network)
    random, opening = np.random.RandomState(seed), task(network).algo.opening
    bot = mcts.MCTSBot(
        game,
        2,
        SIMULATIONS,
        AlphaZeroEvaluator(game, model),
        solve=False,
        random_state=random,
        child_selection_fn=mcts.SearchNode.puct_value,
        dirichlet_noise=(0.25, 1.0),
    )
    while True:
        state, model.calls, simulations = game.new_initial_state(), 0, 0
        for _ in range(random.randint(opening + 1)):
            if not (after := state.child(random.choice(state.legal_actions()))).is_terminal():
                state = after
        while not state.is_terminal():
            root = bot.mcts_search(state)
            simulations += root.explore_count
            state.apply_action(root.best_child().action)
        yield simulations, model.calls, "float32"


if __name__ == "__main__":
    serve(play)
