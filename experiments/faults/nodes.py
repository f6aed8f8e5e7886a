"""A real Ray cluster on one Linux machine. It needs root, and reaches no other network.

Each node has a network, processes and a disk of its own, and a bridge joins them.
"""

import os
import secrets
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import psutil

from experiments.faults.launch import wait_until
from snake_rl.compiled import CACHE

HEAD = "10.77.0.1"


def isolate() -> None:
    """Move this process to a new network, which holds the bridge and nothing else."""
    os.unshare(os.CLONE_NEWNET)
    _ip("link add name bridge0 type bridge")
    _ip("link set bridge0 up")


def _ip(words: str) -> None:
    subprocess.run(["ip", *words.split()], check=True)


class Node:
    def __init__(self, number: int, disk: Path, token: str) -> None:
        self.address, self._disk = f"10.77.0.{number}", disk
        self._variables = {
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
            "HOME": str(disk),
            "TMPDIR": str(disk),
            "NUMBA_CACHE_DIR": str(disk / "kernels"),
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": token,
            "RAY_USAGE_STATS_ENABLED": "0",
        }
        namespaces = ["--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]
        mounts = 'mount -t tmpfs disk "$0" && mount -t tmpfs shm /dev/shm && echo && read _'
        self._process = subprocess.Popen(
            ["unshare", *namespaces, "sh", "-c", mounts, disk],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        assert self._process.stdout
        assert self._process.stdout.readline(), self._process.communicate()[1]
        (self._first,) = psutil.Process(self._process.pid).children()
        _ip(f"link add node{number} type veth peer name eth0 netns {self._first.pid}")
        _ip(f"link set node{number} master bridge0 up")
        for words in (
            "link set lo up",
            f"address add {self.address}/24 dev eth0",
            "link set eth0 up",
        ):
            self.run("ip", *words.split())
        # With this file, Ray asks no cloud for its metadata.
        (self.home / "ray_bootstrap_config.yaml").write_text("{}")
        if CACHE.exists():
            shutil.copytree(CACHE, self.home / "kernels" / CACHE.name)

    @property
    def home(self) -> Path:
        """The node's disk, as seen from outside."""
        return Path(f"/proc/{self._first.pid}/root{self._disk}")

    def start(self, *command: object, **options: Any) -> subprocess.Popen[str]:
        enter = ["nsenter", f"--target={self._first.pid}", "--net", "--mount", "--pid"]
        return subprocess.Popen(
            [*enter, *map(str, command)], env=self._variables, text=True, **options
        )

    def run(self, *command: object) -> str:
        with tempfile.TemporaryFile("w+") as log:  # a pipe would stay open in Ray's daemons
            status = self.start(*command, stdout=log, stderr=log).wait()
            log.seek(0)
            output = log.read()
        assert not status, output
        return output

    def join(self, *resources: str) -> None:
        role = ["--head"] if self.address == HEAD else [f"--address={HEAD}:6379"]
        own = [f"--node-ip-address={self.address}", "--object-store-memory=500000000"]
        self.run("ray", "start", *role, *own, *resources)

    def actors(self, kind: str) -> int:
        return self.run("ps", "-eo", "args").count(f"ray::{kind}Actor")

    def switch_off(self) -> None:
        if self._process.returncode is None:
            self._first.kill()  # and the kernel ends the rest of its namespace
            self._process.communicate()
            wait_until(lambda: not self._first.is_running())


@contextmanager
def nodes(count: int) -> Iterator[list[Node]]:
    """Call `isolate` first. The first node is the head; none has started Ray yet."""
    with ExitStack() as stack:
        # A short path, since Ray's sockets are in it.
        disk = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="n", dir="/var/tmp")))
        token, made = secrets.token_hex(32), []
        for number in range(1, count + 1):
            made.append(Node(number, disk, token))
            stack.callback(made[-1].switch_off)
        yield made
