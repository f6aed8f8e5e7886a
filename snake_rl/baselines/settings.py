"""Our settings in RLlib's terms."""

import logging
import os
from typing import Any

import numpy as np
from ray.rllib.algorithms.dqn import DQNConfig
from ray.rllib.algorithms.impala import IMPALAConfig
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.rl_module.rl_module import RLModuleSpec

from snake_rl.algorithms.dqn import DQN
from snake_rl.algorithms.ppo import PPO
from snake_rl.baselines.modules import ActorCritic, QNetwork
from snake_rl.config.registry import unknown_setting
from snake_rl.config.schema import Config
from snake_rl.errors import InputError
from snake_rl.faces.rllib_faces import Batch, Seats
from snake_rl.games.game import Game
from snake_rl.networks.hardware import choose_device

ENV = "snake_rl/baseline"
_SHARED = "shared"  # the one module that plays every seat
_MOST_DEFAULT_RUNNERS = 8


def make_env(config: Config, options: dict[str, Any]) -> Batch | Seats:
    if isinstance(game := config.env, Game):  # loading its kernels is start-up, as it is for us
        states = game.new_states(1, np.random.default_rng(0))
        game.move(states, game.look(states)[1].argmax(axis=1))
    if config.env.spec.seats > 1:
        return Seats(config.env, floats=False, opening=config.algo.opening, episodes=[])
    return Batch(config.env, options["num_envs"], floats=False, episodes=[])


def rllib_config(config: Config, algo: str, own: dict[str, Any]) -> Any:
    """`own` are RLlib's settings, which have the last word."""
    for name in ("ray.rllib", "ray._common.deprecation"):
        logging.getLogger(name).setLevel(logging.ERROR)
    ours, cores = config.algo, min(os.process_cpu_count() or 1, _MOST_DEFAULT_RUNNERS)
    assert isinstance(ours, PPO | DQN)
    runners = min(cores if config.workers == "auto" else config.workers, ours.games)
    games, stop = ours.games // max(1, runners), config.stop
    # RLlib's schedules go by steps, so under a limit of time alone its rate stays level.
    steps = stop.steps or (None if stop.seconds else stop.default_steps)
    if isinstance(ours, DQN):
        rllib = _dqn(ours, steps or stop.default_steps, config.env.spec.seats > 1)
    else:
        rllib = _ppo(ours) if algo == "ppo" else _impala(ours)
    module = RLModuleSpec(QNetwork if algo == "dqn" else ActorCritic)
    rllib.rl_module(rl_module_spec=module, model_config={"blueprint": config.blueprint})
    rllib.environment(ENV, disable_env_checking=True)
    # Runners that reserve a missing core would wait for ever.
    rllib.env_runners(
        num_env_runners=runners, num_envs_per_env_runner=games, num_cpus_per_env_runner=0
    )
    if config.env.spec.seats > 1:
        rllib.multi_agent(policies={_SHARED}, policy_mapping_fn=lambda *_, **__: _SHARED)
    else:
        rllib.env_runners(gym_env_vectorize_mode="vector_entry_point")
    rate = [[0, ours.lr], [steps, ours.lr * ours.lr_final_share]] if steps else ours.lr
    rllib.training(lr=rate, gamma=ours.discount, grad_clip=config.optimiser.max_gradient_norm)
    # A learner of its own would open a port for torch.distributed, on every address.
    rllib.learners(
        num_learners=0, num_gpus_per_learner=int(choose_device(config.device).type == "cuda")
    )
    rllib.fault_tolerance(restart_failed_env_runners=False)
    rllib.reporting(min_time_s_per_iteration=0, min_sample_timesteps_per_iteration=0)
    rllib.debugging(seed=config.seed % 2**30, log_level="ERROR", log_sys_usage=False)
    known = [name for name in dir(rllib) if not callable(getattr(type(rllib), name, None))]
    for name in own.keys() - set(known):
        raise unknown_setting(f"rllib.{name}", (f"rllib.{each}" for each in known))
    try:
        rllib.update_from_dict(own).validate()
    except (ValueError, TypeError, AttributeError) as error:
        raise InputError(f"RLlib refuses these settings: {str(error).splitlines()[0]}") from None
    return rllib


def _ppo(ours: PPO) -> Any:
    batch = ours.games * ours.unroll
    return PPOConfig().training(
        train_batch_size_per_learner=batch,
        minibatch_size=batch // ours.minibatches,
        num_epochs=ours.epochs,
        clip_param=ours.clip,
        lambda_=ours.gae_lambda,
        entropy_coeff=ours.entropy,
        vf_loss_coeff=ours.value_weight / ours.value_scale**2,
        vf_clip_param=1e9,
        use_kl_loss=False,
    )


def _impala(ours: PPO) -> Any:
    rllib: Any = IMPALAConfig().env_runners(rollout_fragment_length=ours.unroll)
    return rllib.training(
        train_batch_size_per_learner=ours.games * ours.unroll // ours.minibatches,
        entropy_coeff=ours.entropy,
        vf_loss_coeff=ours.value_weight / ours.value_scale**2,
    )


def _dqn(ours: DQN, steps: int, several: bool) -> Any:
    rllib: Any = DQNConfig().env_runners(rollout_fragment_length=max(ours.unroll, ours.n_step))
    kind = "MultiAgent" * several + "Prioritized" * bool(ours.priority_exponent)
    replay = {"type": f"{kind}EpisodeReplayBuffer", "capacity": ours.window}
    return rllib.training(
        train_batch_size_per_learner=ours.batch,
        training_intensity=ours.reuse,
        num_steps_sampled_before_learning_starts=ours.start,
        replay_buffer_config=replay | {"alpha": ours.priority_exponent, "beta": ours.importance},
        target_network_update_freq=round(ours.target_every * ours.batch / ours.reuse),
        epsilon=[
            [0, ours.epsilon],
            [max(1, round(ours.epsilon_share * steps)), ours.epsilon_final],
        ],
        n_step=ours.n_step,
        double_q=ours.double,
        dueling=ours.dueling,
    )
