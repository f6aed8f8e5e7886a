"""Nested data as a NumPy .npz archive of arrays and one JSON manifest, with no pickle."""

import io
import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from snake_rl.arrays import Array, State
from snake_rl.errors import InputError
from snake_rl.runs.files import replacing
from snake_rl.runs.formats import FORMAT_VERSION, require_known_format


def write_archive(path: Path, content: State) -> None:
    arrays: dict[str, Any] = {}

    def set_aside(array: Array) -> dict[str, str]:
        arrays[name := f"array{len(arrays)}"] = array
        return {"$array": name}

    manifest = json.dumps({"format_version": FORMAT_VERSION, **content}, default=set_aside)
    with replacing(path) as file:
        np.savez(
            file, allow_pickle=False, manifest=np.frombuffer(manifest.encode(), np.uint8), **arrays
        )


@contextmanager
def reading_archive(path: Path, checkpoint: Path) -> Iterator[tuple[State, int]]:
    """The content and its format version. What fails while it is used counts as damage too.

    Every array is read, so the archive's checksums catch damage anywhere in it.
    """
    try:
        with zipfile.ZipFile(path) as archive:

            def array(name: str) -> Array:
                with archive.open(f"{name}.npy") as member:
                    return np.lib.format.read_array(io.BytesIO(member.read()), allow_pickle=False)

            content = json.loads(
                array("manifest").tobytes(),
                object_hook=lambda node: array(node["$array"]) if "$array" in node else node,
            )
        yield content, require_known_format(content.pop("format_version"))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except PermissionError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from None
    except Exception as error:  # damage shows up as any of a dozen kinds, from zipfile and NumPy
        raise InputError(
            f"{path} is damaged, or is not a checkpoint ({error}). "
            f"Move {checkpoint.name} away, and its run will use the checkpoint before it."
        ) from error
