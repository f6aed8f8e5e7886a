"""The baseline that a command line asks for. Nothing here imports RLlib until it has to."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from snake_rl.config.overrides import parse
from snake_rl.config.plain import dotted, to_plain
from snake_rl.config.schema import Config
from snake_rl.errors import InputError
from snake_rl.job import Job
from snake_rl.runs.request import requested
from snake_rl.runtime.cluster import connected
from snake_rl.runtime.inputs import Inputs
from snake_rl.runtime.runtime import Runtime

_COMMON = {"games", "unroll", "opening", "discount", "lr", "lr_final_share", "value_scale"}
_POLICY = {*_COMMON, "entropy", "value_weight", "minibatches"}
# For each of RLlib's algorithms: ours whose settings it takes, and those of them that it has.
ALGORITHMS = {
    "ppo": ("ppo", {*_POLICY, "clip", "epochs", "gae_lambda"}),
    "impala": ("ppo", _POLICY),
    "dqn": (
        "dqn",
        {*_COMMON, "double", "dueling", "n_step", "target_every", "priority_exponent"}
        | {
            "importance",
            "epsilon",
            "epsilon_final",
            "epsilon_share",
            "window",
            "start",
            "reuse",
            "batch",
        },
    ),
}
_OURS_ALONE = ("max_lag", "precision", "threads", "inference", "optimiser", "opponent", "resume")


def baseline_job(arguments: Sequence[str]) -> Job:
    algo, own, others = "ppo", {}, []
    for argument in arguments:
        key, _, text = argument.partition("=")
        if key == "algo":
            algo = text.lower()
        elif key.startswith("rllib."):
            own[key.removeprefix("rllib.")] = parse(argument).value()
        else:
            others.append(argument)
    if algo not in ALGORITHMS:
        raise InputError(f"algo={algo}: use one of {', '.join(ALGORITHMS)}.")
    ours, shared = ALGORITHMS[algo]

    def unused(key: str) -> bool:
        group, _, name = key.partition(".")
        lacking = group in _OURS_ALONE or (group == "algo" and name not in shared)
        return lacking and name not in ("_target_", "max_gradient_norm")

    for key in (argument.partition("=")[0] for argument in others):
        if unused(key):
            raise InputError(
                f"RLlib's {algo} has no {key}. It takes algo.{', algo.'.join(sorted(shared))}, "
                "and its own settings as rllib.NAME."
            )
    config = requested([*others, f"algo={ours}"])
    if config.by_seat or config.opponent:
        raise InputError("a baseline plays every seat with one network: give networks=shared.")
    if config.algo.opening and config.env.spec.seats == 1:
        raise InputError("a baseline has algo.opening only in games for two.")
    from snake_rl.baselines.settings import rllib_config

    rllib_config(config, algo, own)
    about: dict[str, Any] = {"library": "rllib", "algo": algo, "settings": own}
    about["unused"] = list(filter(unused, dotted(to_plain(config))))
    return Job(config, runtimes=partial(_runtimes, algo, own), baseline=about)


@contextmanager
def _runtimes(
    algo: str, own: dict[str, Any], config: Config
) -> Iterator[Callable[[Inputs], Runtime]]:
    from snake_rl.baselines.rllib_runtime import RLlibRuntime

    with connected(actors_print=False), warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*Overriding environment rllib")
        yield partial(RLlibRuntime, config, algo, own)
