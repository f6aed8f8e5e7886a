"""Which code this is."""

import hashlib
import shutil
import subprocess
from functools import cache
from importlib import metadata
from pathlib import Path

_PACKAGE = Path(__file__).parent


@cache
def source_hash() -> str:
    sources = sorted(_PACKAGE.rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:16]


@cache
def code_version() -> dict[str, str | None]:
    """The commit is known in a clone, and for an installation from a git URL."""
    installed = metadata.distribution("snake-rl")
    commit = getattr(getattr(installed.origin, "vcs_info", None), "commit_id", None)
    if (_PACKAGE.parent / ".git").exists() and shutil.which("git"):
        command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
        described = subprocess.run(command, cwd=_PACKAGE, capture_output=True, text=True)
        commit = described.stdout.strip() or None
    return {"version": installed.version, "commit": commit, "source_hash": source_hash()}
