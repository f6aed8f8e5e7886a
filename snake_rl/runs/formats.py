"""The format of run folders and checkpoints, and how older ones are brought up to it."""

from typing import Any

from snake_rl.arrays import State
from snake_rl.errors import InputError

FORMAT_VERSION = 2


def require_known_format(version: object) -> int:
    if type(version) is not int or not 1 <= version <= FORMAT_VERSION:
        raise InputError(
            f"it has format version {version}, and this snake-rl reads up to {FORMAT_VERSION}. "
            "Upgrade."
        )
    return version


def upgraded_config(values: Any, version: int) -> Any:
    """Safe to apply twice: a resume rewrites `config.yaml` before the version beside it."""
    if version < 2 and isinstance(values, dict) and isinstance(values.get("algo"), dict):
        added = {
            "inference": "local",
            "networks": "auto",
            "opponent": None,
            "opponent_seat": "both",
            "upload_to": None,
            "faults": {"patience": 30.0, "retries": 4},
            "ladder": {"share": 0.03, "games": 64},
        }
        values = added | values | {"algo": {"opening": 0} | values["algo"]}
        if isinstance(values.get("checkpoint"), dict):  # such a run was promised all of them
            values["checkpoint"] = {"keep": None} | values["checkpoint"]
    return values


def upgraded_state(state: State, version: int) -> State:
    if version < 2:
        for index, worker in enumerate(state["workers"]):
            worker["id"] = [index, state["incarnation"], 0]
            worker["envs"]["return"] = worker["envs"]["return"][:, None]
    return state
