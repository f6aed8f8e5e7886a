"""The run that a command line asks for: a new one, or a stored one to go on with."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hydra.core.override_parser.types import Override

from snake_rl.config import registry
from snake_rl.config.compose import compose
from snake_rl.config.overrides import assign, read_overrides
from snake_rl.config.plain import GROUPS, choice, from_plain, to_plain
from snake_rl.config.schema import Config
from snake_rl.errors import InputError
from snake_rl.runs.mirror import Mirror
from snake_rl.runs.places import is_uri, lasting, run_folder
from snake_rl.runs.run import IDENTITY, Run


def requested(arguments: Sequence[str]) -> Config:
    overrides = read_overrides(arguments)
    paths = overrides.paths
    if run_dir := paths.get("run_dir"):
        paths["run_dir"] = str(run_folder(run_dir))
    if (resume := paths.get("resume")) and resume != "auto":
        return _resumed(resume, paths, overrides.others)
    config = compose(arguments)
    if config.run_dir:
        config = config.model_copy(update={"run_dir": str(run_folder(config.run_dir))})
    return _resumed_if_begun(config) if resume else config


def _resumed_if_begun(config: Config) -> Config:
    folder = config.run_dir
    if not folder and not config.upload_to:
        raise InputError("resume=auto needs run_dir or upload_to, to know which run is meant.")
    if config.upload_to and (mirror := Mirror(config.upload_to)).run_id():
        folder = str(mirror.bring_back(folder))
    begun = folder and Path(folder, IDENTITY).exists()
    return config.model_copy(update={"run_dir": folder, "resume": folder if begun else None})


def _resumed(folder: str, paths: dict[str, str | None], overrides: list[Override]) -> Config:
    if paths.get("init_from"):
        raise InputError("init_from starts a new run and resume goes on with one: give only one.")
    if is_uri(folder):
        paths = {"upload_to": folder} | paths
        folder = str(Mirror(folder).bring_back(paths.get("run_dir")))
    folder = str(lasting(folder))
    if (run_dir := paths.get("run_dir")) and Path(run_dir).resolve() != Path(folder).resolve():
        raise InputError("a resumed run stays in its folder: drop run_dir, or use init_from.")
    stored = Run(Path(folder)).config
    values: dict[str, Any] = to_plain(stored)
    assign(values, paths | {"run_dir": folder, "resume": folder})
    if any(override.key_or_group in ("stop.steps", "stop.seconds") for override in overrides):
        values["stop"] |= {"steps": None, "seconds": None}  # new limits replace both old ones
    for override in overrides:
        key, value = override.key_or_group, override.value()
        if key == "experiment":
            raise InputError(f"a resumed run has its own settings: drop experiment={value}.")
        if key in GROUPS:
            named = registry.defaults(key, str(value))
            if value != (stored_choice := choice(stored, key)) and named != values[key]:
                raise InputError(f"{key}={value}: this run was made with {key}={stored_choice}.")
        else:
            assign(values, {key: value})
    return from_plain(values)
