"""A run in wandb, with never a prompt and never a wait."""

import io
import os
import queue
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from snake_rl.config.plain import to_plain
from snake_rl.config.schema import Config
from snake_rl.errors import InputError
from snake_rl.runs.run import Run
from snake_rl.runs.skill import skill
from snake_rl.version import code_version

type Mode = Literal["online", "offline", "disabled"]

_PATIENCE = 20  # seconds, for going online and again for finishing


def choose_mode(config: Config) -> Mode:
    mode: str = config.wandb.mode
    if mode == "auto":
        mode = os.environ.get("WANDB_MODE", mode)
    if mode == "disabled":
        return "disabled"
    # wandb sends crash reports to its makers by default, even when it is offline.
    os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
    if mode in ("offline", "dryrun"):
        return "offline"
    import wandb

    try:
        wandb.setup(wandb.Settings(silent=True))
        if wandb.login(prompt=False, verify=False):
            return "online"
    except wandb.Error as error:
        raise InputError(f"wandb: {error} Log in again, or use wandb.mode=offline.") from None
    if config.wandb.mode == "online":
        raise InputError("wandb.mode=online, but nobody is logged in. Run `wandb login`.")
    return "offline"


class Tracker:
    """Every call to wandb is made by a thread of its own, so no outage can hold up training."""

    def __init__(self, run: Run, config: Config, mode: Mode) -> None:
        self.mode = mode
        self._run, self._config = run, config
        self._calls: queue.SimpleQueue[Callable[[], object] | None] = queue.SimpleQueue()
        self._news: list[str] = []
        self._reached = -1, -1
        self._settled = threading.Event()  # the run has been opened, or cannot be
        self._thread = threading.Thread(target=self._work, daemon=True)
        if mode != "disabled":
            import wandb  # here, or it would compete with training for the interpreter

            self._wandb: Any = wandb
            self._thread.start()
            self._later(self._start)
            for line in run.metrics:
                self.log(line)
            if mode == "offline":  # which waits for no server, and so can be part of start-up
                self._settled.wait(_PATIENCE)

    def __enter__(self) -> Tracker:
        return self

    def __exit__(self, kind: type | None, *_: object) -> None:
        if self.mode != "disabled":
            self._later(lambda: self._tracked.finish(int(kind is not None)))
            self._calls.put(None)
            self._thread.join(3 * _PATIENCE)

    def log(self, line: dict[str, Any]) -> None:
        def send() -> None:
            if (place := (line["env_steps"], line["updates"])) > self._reached:
                self._reached, level = place, skill(line)
                self._tracked.log(line if level is None else line | {"skill": level})

        self._later(send)

    def keep(self, checkpoint: Path, clip: bytes | None) -> None:
        """The run's last checkpoint, and a GIF of it at play."""

        def send() -> None:
            artifact = self._wandb.Artifact(f"checkpoint-{self._run.id}", type="model")
            # Without these two options, wandb keeps two more copies in the user's home.
            artifact.add_file(str(checkpoint.resolve()), skip_cache=True, policy="immutable")
            self._tracked.log_artifact(artifact)
            if clip:
                video = self._wandb.Video(io.BytesIO(clip), format="gif")
                self._tracked.log({"clip": video, "env_steps": self._reached[0]})

        self._later(send)

    def news(self) -> list[str]:
        """For the user, since the last call."""
        return [self._news.pop(0) for _ in range(len(self._news))]

    def _later(self, call: Callable[[], object]) -> None:
        if self._thread.is_alive():
            self._calls.put(call)

    def _work(self) -> None:
        try:
            while call := self._calls.get():
                call()
                self._settled.set()
        except Exception as error:  # wandb's service can die: a job that is stopped loses it first
            self._settled.set()
            self._news.append(
                f"Warning: wandb has stopped ({error}). metrics.jsonl gets every line."
            )
            with suppress(Exception):
                self._wandb.teardown()  # or it raises again when Python exits

    def _start(self) -> None:
        try:
            self._tracked = self._opened(self.mode)
            self._news += [f"wandb: {self._tracked.url}"] if self.mode == "online" else []
        except self._wandb.Error as error:
            self._tracked = self._opened("offline")
            self._news.append(f"wandb: offline, because going online failed: {error}")
        # Or a launch started from here would share our service, where a kill leaves its id in use.
        os.environ.pop("WANDB_SERVICE", None)
        self._tracked.define_metric("*", step_metric="env_steps")
        # A resumed online run says how far it got, which may be before or after our folder.
        summary = self._tracked.summary
        self._reached = summary.get("env_steps", -1), summary.get("updates", -1)

    def _opened(self, mode: Mode) -> Any:
        run, config = self._run, self._config
        _set_aside_offline_runs(run)
        about: dict[str, Any] = {"code": code_version()}
        about |= {"baseline": run.baseline} if run.baseline else {}
        where = {"id": run.id, "project": config.wandb.project, "entity": config.wandb.entity}
        return self._wandb.init(
            mode=mode,
            **({} if os.environ.get("WANDB_SWEEP_ID") else where),  # its agent has said where
            resume="allow" if mode == "online" else None,
            reinit="create_new",
            name=run.path.resolve().name,
            dir=run.path.resolve(),  # wandb's service keeps the folder that it started in
            config=to_plain(config) | about,
            group=config.wandb.group,
            settings=self._wandb.Settings(
                silent=True, console="off", init_timeout=_PATIENCE, finish_timeout=_PATIENCE
            ),
        )


def _set_aside_offline_runs(run: Run) -> None:
    """One cannot be added to, and a kill may have cut it short. The next is given every line."""
    for folder in list(run.path.glob("wandb/offline-run-*")):
        (aside := run.path / "wandb" / "superseded").mkdir(exist_ok=True)
        folder.rename(aside / f"{len(list(aside.iterdir()))}-{folder.name}")
