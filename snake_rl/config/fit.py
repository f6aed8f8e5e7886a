"""Whether a config fits what a checkpoint holds."""

from collections.abc import Iterable

from snake_rl.config.plain import GROUPS, choice, dotted, to_plain
from snake_rl.config.schema import Config
from snake_rl.errors import InputError


def require_resumable(config: Config, stored: Config) -> None:
    """Limits, workers and learning settings may change; what the state was built on may not."""
    fixed = ["algo._target_", "algo.demonstrations", "env", "model", "seed"]
    _require_same(config, stored, [*fixed, "optimiser.precondition"])
    _require_same_heads(config, stored)


def require_same_network(config: Config, stored: Config) -> None:
    _require_same(config, stored, ["model"])
    if config.env.spec != stored.env.spec:
        _require_same(config, stored, ["env"])
    _require_same_heads(config, stored)


def _require_same_heads(config: Config, stored: Config) -> None:
    if config.by_seat != stored.by_seat:
        _require_same(config, stored, ["networks"])
    new, old = (each.algo.heads(each.env.spec) for each in (config, stored))
    if new != old:
        raise InputError(f"the algo settings give the heads {new}, but the stored run has {old}.")


def _require_same(config: Config, stored: Config, keys: Iterable[str]) -> None:
    new, old = dotted(to_plain(config)), dotted(to_plain(stored))
    for key in keys:
        for name in new:
            if f"{name}.".startswith(f"{key}.") and new[name] != old.get(name):
                group = name.removesuffix("._target_")
                if group in GROUPS:
                    name, now, then = group, choice(config, group), choice(stored, group)
                else:
                    now, then = new[name], str(old.get(name))
                raise InputError(f"{name}={now} does not fit the stored run, which has {then}.")
