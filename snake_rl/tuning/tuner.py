"""Running a sweep's trials on Tune: Optuna proposes them, and ASHA stops the poor ones."""

import logging
import os
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest import mock

import optuna
import ray
from ray import tune
from ray.tune.schedulers import ASHAScheduler
from ray.tune.search.optuna import OptunaSearch

from snake_rl.config.schema import Config
from snake_rl.errors import InputError
from snake_rl.runtime.cluster import connected
from snake_rl.runtime.plan import make_plan
from snake_rl.tuning.ledger import RUNGS, Ledger, Trial, trial_name
from snake_rl.tuning.space import arguments_of
from snake_rl.tuning.trainable import Order, Trainable

_RANDOM_TRIALS = 5  # before Optuna trusts its model; its own 10 would be most of a small sweep
_GPU_SHARE = 0.25
_TUNE = {
    "RAY_AIR_NEW_OUTPUT": "0",
    "TUNE_DISABLE_AUTO_CALLBACK_LOGGERS": "1",
    "TUNE_DISABLE_SIGINT_HANDLER": "1",
    "TUNE_WARN_EXCESSIVE_EXPERIMENT_CHECKPOINT_SYNC_THRESHOLD_S": "0",
    "TUNE_WARN_THRESHOLD_S": "1e9",
}


class _Searcher(OptunaSearch):
    """Keeps the ledger. The trials that it has already are proposed first, in their order."""

    def __init__(
        self, ledger: Ledger, folder: Path, configure: Callable[[list[str]], Config]
    ) -> None:
        seed = len(ledger.trials)  # or a resume would draw the first points again
        super().__init__(
            {key: optuna.distributions.json_to_distribution(v) for key, v in ledger.space.items()},
            metric="merit",
            mode="max",
            sampler=optuna.samplers.TPESampler(n_startup_trials=_RANDOM_TRIALS, seed=seed),
        )
        study: Any = self._ot_study
        for point in [trial.point for trial in ledger.trials] or [ledger.start]:
            study.enqueue_trial(point)
        self._ledger, self._folder, self._configure = ledger, folder, configure
        self._numbers: dict[str, int] = {}

    def suggest(self, trial_id: str) -> dict[str, Any]:
        ledger, point = self._ledger, super().suggest(trial_id) or {}
        number = self._numbers.setdefault(trial_id, len(self._numbers))
        if number == len(ledger.trials):
            ledger.trials.append(Trial(point=point))
            ledger.write(self._folder)
        trial, config = ledger.trials[number], None
        if trial.status == "running":
            try:
                config = self._configure(arguments_of(trial.point))
            except InputError as error:  # each value is allowed, but not with the others
                self._record(
                    trial_id, trial.model_copy(update={"status": "failed", "error": str(error)})
                )
        folder, node = (
            self._folder.resolve() / trial_name(number),
            ray.get_runtime_context().get_node_id(),
        )
        trial = ledger.trials[number]
        return {"order": Order(trial, config, ledger.metric, ledger.minimise, folder, node)}

    def on_trial_result(self, trial_id: str, result: dict[str, Any]) -> None:
        self._record(trial_id, Trial.model_validate_json(result["trial"]))

    def on_trial_complete(
        self, trial_id: str, result: dict[str, Any] | None = None, error: bool = False
    ) -> None:
        trial = self._ledger.trials[self._numbers[trial_id]].model_copy()
        if error or not result:
            trial.status, trial.error = "failed", "its process raised an error, or died."
        else:
            trial = Trial.model_validate_json(result["trial"])
            trial.status = "stopped" if trial.status == "running" else trial.status
        self._record(trial_id, trial)
        super().on_trial_complete(trial_id, result, error)

    def save(self, checkpoint_path: str) -> None:
        """The ledger is all that a resume reads."""
        Path(checkpoint_path).touch()

    def _record(self, trial_id: str, trial: Trial) -> None:
        number = self._numbers[trial_id]
        if (known := self._ledger.trials[number]).status == "running" and trial != known:
            self._ledger.trials[number] = trial
            self._ledger.write(self._folder)
            if trial.status != "running":
                print(described(number, trial), flush=True)


def described(number: int, trial: Trial) -> str:
    result = trial.error or f"{trial.scores[-1]:<8.4g}"
    when = f" at {RUNGS[len(trial.scores) - 1]:.0%}" if trial.status == "stopped" else ""
    settings = " ".join(arguments_of(trial.point))
    return f"{trial_name(number)}  {trial.status + when:<14}  {result}  {settings}"


def run_trials(
    ledger: Ledger, folder: Path, configure: Callable[[list[str]], Config], sample: Config
) -> None:
    """`configure` checks a trial's own arguments, and `sample` is any trial's config."""
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    with (
        connected(actors_print=False),
        tempfile.TemporaryDirectory() as scratch,
        mock.patch.dict(os.environ, _TUNE),
        warnings.catch_warnings(action="ignore"),
    ):
        logging.getLogger("ray.tune").setLevel(logging.ERROR)
        resources, at_once = _demand(sample)
        tune.Tuner(
            tune.with_resources(Trainable, resources),
            tune_config=tune.TuneConfig(
                metric="merit",
                mode="max",
                search_alg=_Searcher(ledger, folder, configure),
                scheduler=ASHAScheduler("rung", max_t=5, grace_period=1, reduction_factor=2),
                num_samples=ledger.wanted,
                max_concurrent_trials=at_once,
                reuse_actors=True,
                trial_name_creator=lambda trial: trial.trial_id,
                trial_dirname_creator=lambda trial: trial.trial_id,
            ),
            run_config=tune.RunConfig(
                "sweep",
                scratch,
                verbose=0,
                failure_config=tune.FailureConfig(sample.faults.retries),
                checkpoint_config=tune.CheckpointConfig(checkpoint_at_end=False),
            ),
        ).fit()


def _demand(config: Config) -> tuple[dict[str, float], int]:
    """What each trial reserves, and how many run at once."""
    cluster = ray.cluster_resources()
    cores = max(1, int(cluster.get("CPU", 0)))
    plan = make_plan(config, cores)
    at_once = max(1, cores // (plan.workers + plan.threads))
    if plan.workers:  # its own actors reserve what they need
        return {"cpu": 0, "memory": 2**20}, at_once
    gpus = _GPU_SHARE * (config.device == "cuda")
    if gpus and not cluster.get("GPU"):
        raise InputError("device=cuda: Ray finds no GPU here.")
    return {"cpu": min(plan.threads, cores), "gpu": gpus}, at_once
