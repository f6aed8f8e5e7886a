"""pgx's Connect Four under mctx's Gumbel search, with a whole move compiled by XLA."""

from typing import Any

import jax
import jax.numpy as jnp
import mctx
import pgx
from pgx.experimental import auto_reset

from experiments.benchmarks.self_play.same_network import forward
from experiments.benchmarks.self_play.task import SIMULATIONS, Play, serve, task
from snake_rl.networks.network import new_network


def play(network: str, seed: int, games: int, precision: str) -> Play:
    env = pgx.make("connect_four")
    guess = forward(new_network(task(network).blueprint).weights(), precision)

    def expand(parameters: Any, key: Any, action: Any, state: Any) -> tuple[Any, Any]:
        after = jax.vmap(env.step)(state, action)
        logits, value = guess(after.observation)
        output = mctx.RecurrentFnOutput(
            reward=after.rewards[jnp.arange(games), state.current_player],
            discount=jnp.where(after.terminated, 0.0, -1.0),
            prior_logits=jnp.where(after.legal_action_mask, logits, -1e9),
            value=jnp.where(after.terminated, 0.0, value),
        )
        return output, after

    @jax.jit
    def move(state: Any, key: Any) -> tuple[Any, Any, Any]:
        key, for_search, for_reset = jax.random.split(key, 3)
        logits, value = guess(state.observation)
        root = mctx.RootFnOutput(prior_logits=logits, value=value, embedding=state)
        found = mctx.gumbel_muzero_policy(
            (), for_search, root, expand, SIMULATIONS, invalid_actions=~state.legal_action_mask
        )
        step = jax.vmap(auto_reset(env.step, env.init))
        state = step(state, found.action, jax.random.split(for_reset, games))
        return state, key, found.action_weights

    key = jax.random.key(seed)
    state = jax.jit(jax.vmap(env.init))(jax.random.split(key, games))
    state, key, _ = move(state, key)  # its result has other weak types, so it compiles again
    while True:
        state, key, _ = jax.block_until_ready(move(state, key))
        yield games * SIMULATIONS, games * (SIMULATIONS + 1), precision


if __name__ == "__main__":
    serve(play)
