"""The learner's side of the workers, wherever they are."""

from collections.abc import Callable
from functools import partial
from typing import Any, Protocol

from snake_rl.arrays import Weights
from snake_rl.runtime.worker import Worker


class Crew(Protocol):
    def call(self, worker: int, method: str, *arguments: Any) -> Callable[[], Any]:
        """Ask for a method of a Worker. Call the result, once and in order, to wait for it."""

    def serve(self, weights: Weights) -> Weights | None:
        """What to send with a request to play: nothing, if workers hold no network."""


class LocalCrew:
    """One worker in this process. It works while it is waited for."""

    def __init__(self, worker: Worker) -> None:
        self._worker = worker

    def call(self, worker: int, method: str, *arguments: Any) -> Callable[[], Any]:
        return partial(getattr(self._worker, method), *arguments)

    def serve(self, weights: Weights) -> Weights:
        return weights
