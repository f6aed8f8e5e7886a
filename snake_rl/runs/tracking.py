"""A run's config and metrics in wandb, with never a prompt."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, Literal
from unittest import mock

from snake_rl.config.plain import to_plain
from snake_rl.config.schema import Config
from snake_rl.errors import InputError
from snake_rl.runs.run import Run

type Mode = Literal["online", "offline", "disabled"]


@dataclass(frozen=True)
class Tracker:
    log: Callable[[dict[str, Any]], None]
    description: str
    news: list[str] = field(default_factory=list)  # for the user; whoever tells it clears it


def choose_mode(config: Config) -> Mode:
    mode: str = config.wandb.mode
    if mode == "auto":
        mode = os.environ.get("WANDB_MODE", mode)
    if mode == "disabled":
        return "disabled"
    if mode in ("offline", "dryrun"):
        return "offline"
    with _quietly():
        import wandb

        try:
            if wandb.login(prompt=False, verify=False):
                return "online"
        except wandb.Error as error:
            raise InputError(f"wandb: {error} Log in again, or use wandb.mode=offline.") from None
    if config.wandb.mode == "online":
        raise InputError("wandb.mode=online, but nobody is logged in. Run `wandb login`.")
    return "offline"


@contextmanager
def tracking(run: Run, config: Config, mode: Mode) -> Iterator[Tracker]:
    if mode == "disabled":
        yield Tracker(lambda metrics: None, "disabled")
        return
    with _quietly():
        import wandb

        def start(mode: Mode) -> wandb.Run:
            _set_aside_offline_runs(run)
            return wandb.init(
                mode=mode,
                id=run.id,
                resume="allow" if mode == "online" else None,
                reinit="create_new",
                name=run.path.resolve().name,
                dir=run.path.resolve(),  # wandb's service keeps the folder that it started in
                config=to_plain(config),
                project=config.wandb.project,
                entity=config.wandb.entity,
                group=config.wandb.group,
                settings=wandb.Settings(
                    silent=True, console="off", init_timeout=20, finish_timeout=20
                ),
            )

        try:
            tracked = start(mode)
            description = str(tracked.url) if mode == "online" else "offline"
        except wandb.Error as error:
            tracked = start("offline")
            description = f"offline, because going online failed: {error}"
    tracked.define_metric("*", step_metric="env_steps")
    # An online run that is resumed says how far it got, which may be before or after our folder.
    summary: Any = tracked.summary
    reached = summary.get("env_steps", -1), summary.get("updates", -1)

    news: list[str] = []
    broken = False

    def attempt(call: Callable[[], object]) -> None:
        """wandb's service can die: a job that is stopped loses it first. The run goes on."""
        nonlocal broken
        try:
            if not broken:
                call()
        except Exception as error:
            broken = True
            news.append(f"Warning: wandb has stopped ({error}). metrics.jsonl gets every line.")

    def log(line: dict[str, Any]) -> None:
        nonlocal reached
        if (place := (line["env_steps"], line["updates"])) > reached:
            reached = place
            attempt(lambda: tracked.log(line))

    for line in run.metrics:
        log(line)
    exit_code = 1
    try:
        yield Tracker(log, description, news)
        exit_code = 0
    finally:
        attempt(lambda: tracked.finish(exit_code))
        if broken:
            with suppress(Exception):
                wandb.teardown()  # or it raises again when Python exits


def _set_aside_offline_runs(run: Run) -> None:
    """One cannot be added to, and a kill may have cut it short. The next is given every line."""
    for folder in list(run.path.glob("wandb/offline-run-*")):
        (aside := run.path / "wandb" / "superseded").mkdir(exist_ok=True)
        folder.rename(aside / f"{len(list(aside.iterdir()))}-{folder.name}")


def _quietly() -> Any:
    """wandb sends crash reports to its makers by default, even when it is offline."""
    wanted = {"WANDB_ERROR_REPORTING": "false", "WANDB_SILENT": "true"}
    return mock.patch.dict(os.environ, {k: v for k, v in wanted.items() if k not in os.environ})
