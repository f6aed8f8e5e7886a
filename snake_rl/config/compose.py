"""From command-line overrides to a new run's Config, over the files in `conf/`."""

from collections.abc import Sequence
from typing import Any

import hydra
from hydra.core.override_parser.types import Override, Quote, QuotedString
from hydra.errors import HydraException
from omegaconf import MISSING, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from snake_rl.config import folders, registry
from snake_rl.config.overrides import assign, parse, read_overrides
from snake_rl.config.plain import GROUPS, dotted, from_plain
from snake_rl.config.schema import Config
from snake_rl.errors import InputError

CHOICES = (*GROUPS, "experiment")


def compose(arguments: Sequence[str]) -> Config:
    overrides = read_overrides(arguments)
    values = _composed(overrides.others)
    assign(values, overrides.paths)
    return from_plain(values, typed=True)


def _composed(overrides: list[Override]) -> Any:
    choices = [override for override in overrides if override.key_or_group in CHOICES]
    for override in choices:
        registry.defaults(override.key_or_group, str(override.value()))
    try:
        values, algo = _hydra(overrides)
        _require_given(values)
        tuned = f"{algo}_{registry.build('env', values['env'], typed=True).kind}"
        if tuned in folders.names("tuned/kind"):
            values, _ = _hydra([parse(f"tuned/kind={tuned}"), *overrides])
        return values
    except (HydraException, OmegaConfBaseException) as error:
        reason = str(error).splitlines()[0]
    plain_choices = [override for override in choices if not override.is_add()]
    try:
        known = dotted(_hydra(plain_choices)[0])
    except HydraException, OmegaConfBaseException:  # a file of the user's is at fault
        raise InputError(reason) from None
    for override in overrides:
        _require_known(override.key_or_group, known)
    raise InputError(reason)


def _hydra(overrides: list[Override]) -> tuple[Any, str]:
    """The values, and the name of the algorithm."""
    lines = [str(override.input_line) for override in overrides]
    if folder := folders.users_conf():
        path = QuotedString(f"file://{folder}", Quote.single).with_quotes()
        lines.append(f"hydra.searchpath=[{path}]")
    with hydra.initialize_config_dir(str(folders.CONF)):
        composed = hydra.compose("config", lines, return_hydra_config=True)
    own = OmegaConf.masked_copy(composed, [str(key) for key in composed if key != "hydra"])
    return OmegaConf.to_container(own, resolve=True), composed.hydra.runtime.choices.algo


def _require_given(values: dict[str, Any]) -> None:
    for key, value in dotted(values).items():
        if value == MISSING:
            raise InputError(f"{key} has no default: give it, as in {key}=VALUE.")


def _require_known(key: str, known: dict[str, Any]) -> None:
    if key.startswith("env.kwargs") or key in CHOICES:
        return
    if key not in known and not any(name.startswith(f"{key}.") for name in known):
        raise registry.unknown_setting(key, [*known, *CHOICES])
