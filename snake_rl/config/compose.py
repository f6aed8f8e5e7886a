"""From command-line overrides to a Config: over `conf/` for a new run, or over a stored config."""

import os
from collections.abc import Sequence
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

import hydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, Quote, QuotedString
from hydra.errors import HydraException
from omegaconf import MISSING, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from snake_rl.config import registry
from snake_rl.config.plain import GROUPS, choice, dotted, from_plain, to_plain
from snake_rl.config.schema import Config
from snake_rl.errors import InputError
from snake_rl.runs.mirror import Mirror
from snake_rl.runs.places import is_uri, lasting
from snake_rl.runs.run import IDENTITY, Run

_PATHS = ("run_dir", "resume", "init_from", "upload_to", "opponent", "algo.demonstrations")


def compose(arguments: Sequence[str]) -> Config:
    # Paths are taken as typed: Hydra's grammar has uses for spaces, brackets and commas.
    paths: dict[str, str | None] = {}
    overrides = []
    for argument in arguments:
        key, equals, text = argument.partition("=")
        if key in _PATHS and equals:
            paths[key] = _path(key, text)
        else:
            overrides.append(_parse(argument))
    if run_dir := paths.get("run_dir"):
        if is_uri(run_dir):
            raise InputError(f"run_dir is a folder. To keep the run at {run_dir}, use upload_to.")
        paths["run_dir"] = str(lasting(run_dir))
    if (resume := paths.get("resume")) and resume != "auto":
        return _resumed(resume, paths, overrides)
    values = _composed(overrides)
    _assign(values, paths)
    config = from_plain(values, typed=True)
    return _resumed_if_begun(config) if resume else config


def _resumed_if_begun(config: Config) -> Config:
    folder = config.run_dir
    if not folder and not config.upload_to:
        raise InputError("resume=auto needs run_dir or upload_to, to know which run is meant.")
    if config.upload_to and (mirror := Mirror(config.upload_to)).run_id():
        folder = str(mirror.bring_back(folder))
    begun = folder and Path(folder, IDENTITY).exists()
    return config.model_copy(update={"run_dir": folder, "resume": folder if begun else None})


def _assign(values: dict[str, Any], changes: dict[str, Any]) -> None:
    known = dotted(values)
    for key, value in changes.items():
        if key not in known:
            raise registry.unknown_setting(key, known)
        *groups, name = key.split(".")
        reduce(getitem, groups, values)[name] = value


def _path(key: str, text: str) -> str | None:
    if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"":
        text = text[1:-1]
    if not text.strip():
        raise InputError(f"{key}= needs a path.")
    return None if text == "null" else os.path.expanduser(text)  # noqa: PTH111


def _parse(argument: str) -> Override:
    if argument.startswith("env.kwargs."):  # they are the environment's, so any name will do
        argument = f"++{argument}"
    try:
        override = OverridesParser.create().parse_override(argument)
    except HydraException:
        raise InputError(
            f"cannot read {argument!r}. Write setting=value, as in stop.seconds=60; put text "
            "with special characters in inner quotes, as in \"wandb.group='a (b)'\"."
        ) from None
    if override.is_sweep_override():
        raise InputError(f"{argument}: give one value. A list needs brackets, as in [64,64].")
    if override.is_delete():
        raise InputError(f"{argument}: settings cannot be removed, only changed.")
    return override


def _composed(overrides: list[Override]) -> Any:
    choices = [override for override in overrides if override.key_or_group in GROUPS]
    for override in choices:
        registry.defaults(override.key_or_group, str(override.value()))
    try:
        values = _hydra(overrides)
        algo = next((str(o.value()) for o in choices[::-1] if o.key_or_group == "algo"), "a2c")
        _require_given(values)
        tuned = f"{algo}_{registry.build('env', values['env'], typed=True).kind}"
        if tuned in registry.names("tuned/kind"):
            values = _hydra([_parse(f"tuned/kind={tuned}"), *overrides])
        return values
    except (HydraException, OmegaConfBaseException) as error:
        known = dotted(_hydra([o for o in choices if not o.is_add()]))
        for override in overrides:
            _require_known(override.key_or_group, known)
        raise InputError(str(error).splitlines()[0]) from None


def _hydra(overrides: list[Override]) -> Any:
    lines = [str(override.input_line) for override in overrides]
    if folder := registry.users_conf():
        path = QuotedString(f"file://{folder}", Quote.single).with_quotes()
        lines.append(f"hydra.searchpath=[{path}]")
    with hydra.initialize_config_dir(str(registry.CONF)):
        return OmegaConf.to_container(hydra.compose("config", lines), resolve=True)


def _require_given(values: dict[str, Any]) -> None:
    for key, value in dotted(values).items():
        if value == MISSING:
            raise InputError(f"{key} has no default: give it, as in {key}=VALUE.")


def _require_known(key: str, known: dict[str, Any]) -> None:
    if key.startswith("env.kwargs"):
        return
    if key not in known and not any(name.startswith(f"{key}.") for name in known):
        raise registry.unknown_setting(key, [*known, *GROUPS]) from None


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
    _assign(values, paths | {"run_dir": folder, "resume": folder})
    if any(override.key_or_group in ("stop.steps", "stop.seconds") for override in overrides):
        values["stop"] |= {"steps": None, "seconds": None}  # new limits replace both old ones
    for override in overrides:
        key, value = override.key_or_group, override.value()
        if key in GROUPS:
            named = registry.defaults(key, str(value))
            if value != (stored_choice := choice(stored, key)) and named != values[key]:
                raise InputError(f"{key}={value}: this run was made with {key}={stored_choice}.")
        else:
            _assign(values, {key: value})
    return from_plain(values)
