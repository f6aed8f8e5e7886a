"""The checkpoint file: a NumPy .npz archive of arrays and one JSON manifest, with no pickle."""

import io
import json
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from snake_rl.arrays import Array, State
from snake_rl.config.plain import from_plain, to_plain
from snake_rl.config.schema import Config
from snake_rl.errors import InputError
from snake_rl.runs.files import replacing

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Checkpoint:
    config: Config
    env_steps: int
    seconds: float
    weights: dict[str, Array]
    state: State  # all else that a resume needs


def write_checkpoint(path: Path, checkpoint: Checkpoint) -> None:
    arrays: dict[str, Any] = {}

    def set_aside(array: Array) -> dict[str, str]:
        arrays[name := f"array{len(arrays)}"] = array
        return {"$array": name}

    content = {"format_version": FORMAT_VERSION, **vars(checkpoint)}
    manifest = json.dumps(content | {"config": to_plain(checkpoint.config)}, default=set_aside)
    with replacing(path) as file:
        np.savez(
            file, allow_pickle=False, manifest=np.frombuffer(manifest.encode(), np.uint8), **arrays
        )


def read_checkpoint(path: Path) -> Checkpoint:
    """Every array is read, so the archive's checksums catch damage anywhere in it."""
    try:
        with zipfile.ZipFile(path) as archive:

            def array(name: str) -> Array:
                with archive.open(f"{name}.npy") as member:
                    return np.lib.format.read_array(io.BytesIO(member.read()), allow_pickle=False)

            content = json.loads(
                array("manifest").tobytes(),
                object_hook=lambda node: array(node["$array"]) if "$array" in node else node,
            )
        require_known_format(content.pop("format_version"), FORMAT_VERSION)
        return Checkpoint(**content | {"config": from_plain(content["config"])})
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except PermissionError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from None
    except Exception as error:  # damage shows up as any of a dozen kinds, from zipfile and NumPy
        raise InputError(
            f"{path} is damaged, or is not a checkpoint ({error}). "
            "Move it away, and its run will use the checkpoint before it."
        ) from error


def require_known_format(version: object, latest: int) -> None:
    if version != latest:
        raise InputError(
            f"it has format version {version}, and this snake-rl reads version {latest}. Upgrade."
        )
