"""Joining a Ray cluster, or starting a private one that stays on loopback."""

import logging
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any
from unittest import mock

import psutil

from snake_rl.errors import InputError

_AGENT = re.compile(r"^ray::\w+Agent|ray/\S*agent(/main)?\.py")


def joins_cluster() -> bool:
    """Only when asked to, by `RAY_ADDRESS` or by the caller's own `ray.init`."""
    return _caller_started_ray() or named_cluster()


def named_cluster() -> bool:
    """A job that is submitted to Ray is given this variable too."""
    return os.environ.get("RAY_ADDRESS", "local") not in ("", "local")


def _caller_started_ray() -> bool:
    return "ray" in sys.modules and bool(sys.modules["ray"].is_initialized())


def _families(heads: Iterable[psutil.Process]) -> list[psutil.Process]:
    members = []
    for head in heads:
        with suppress(psutil.Error):
            members += [head, *head.children(recursive=True)]
    return members


@contextmanager
def _sharing_our_fate(started: set[psutil.Process]) -> Iterator[None]:
    """Leaves nothing of the private Ray that these processes are.

    If this process is killed, Ray's end with it, but for two agents that spend a minute trying to
    report that. So a shell waits on a pipe from here, and ends them if the pipe just closes.
    """
    import ray

    agents = []
    for process in _families(started):
        with suppress(psutil.Error):
            if _AGENT.search(" ".join(process.cmdline()[:3])):
                agents.append(str(process.pid))
    command = ["sh", "-c", 'read _ || kill -KILL "$@"', "sh", *agents]
    with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as watcher:
        try:
            yield
        finally:
            watcher.communicate(b"\n")
            everyone = _families(started)
            ray.shutdown(wait_for_processes=True)
            for process in everyone:  # Ray does not wait for an actor that is on its way out
                with suppress(psutil.Error):
                    process.kill()
                    _await_end(process)


def _await_end(process: psutil.Process) -> None:
    """An orphan stays a zombie until the system collects it, so `wait` might never return."""
    deadline = time.monotonic() + 5
    while process.status() != psutil.STATUS_ZOMBIE and time.monotonic() < deadline:
        time.sleep(0.01)


@contextmanager
def connected(actors_print: bool = True) -> Iterator[None]:
    if _caller_started_ray():
        yield
        return
    import ray
    from ray._private import node, ray_constants, utils

    options: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": actors_print}
    with ExitStack() as stack:
        # Under `uv run`, Ray would otherwise copy the working folder and install it for each actor.
        stack.enter_context(
            mock.patch.object(ray_constants, "RAY_ENABLE_UV_RUN_RUNTIME_ENV", False)
        )
        stack.callback(ray.shutdown, wait_for_processes=True)
        if joins_cluster():
            try:
                ray.init(**options)
            except ConnectionError as error:
                raise InputError(f"RAY_ADDRESS={os.environ['RAY_ADDRESS']}: {error}") from None
        else:
            # Despite its name this is what binds Ray to loopback, on Linux too. Ray's own processes
            # read the variable; this one read it when Ray was imported.
            private = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}
            # By default Ray lowers its actors' priority so far that any busy program starves them.
            private["RAY_worker_niceness"] = "0"
            stack.enter_context(mock.patch.dict(os.environ, private))
            stack.enter_context(mock.patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False))
            others = set(psutil.Process().children())
            # Without a dashboard, this process's only job is usage reports, for which it asks three
            # cloud metadata addresses even when they are off. Ray has no switch for it.
            with (
                mock.patch.object(node.Node, "start_api_server"),
                # And its agent on the node then starts no servers, which only a dashboard reads.
                mock.patch.object(utils, "get_dashboard_dependency_error", ImportError),
            ):
                ray.init(address="local", include_dashboard=False, **options)
            stack.enter_context(_sharing_our_fate(set(psutil.Process().children()) - others))
        yield
