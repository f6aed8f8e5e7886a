"""Workers on Ray, which may come late, die, hang or raise, and are then replaced."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import ray
from ray.exceptions import GetTimeoutError, RayError

from snake_rl.arrays import State, Weights
from snake_rl.buffers.buffer import Pace
from snake_rl.config.schema import Faults
from snake_rl.errors import TrainingError
from snake_rl.runtime.crew import Roll
from snake_rl.runtime.worker import Played

_SLICE = 0.25  # seconds of waiting, after which the run can report or stop
_SLOWER = 10  # than its slowest rollout, that a worker may be
_OVERDUE = 4  # times that rollout, and at least a second, after which a cluster goes on without it
_FIRST_PATIENCE = 20  # times the usual, while there is no rollout to judge by
_PROBATION = 60.0  # seconds that a worker must last, for its errors to be forgotten


@dataclass(frozen=True)
class Failure:
    """A worker answers with this instead of raising, which Ray would print each time."""

    text: str
    raised: bool = True  # and was not killed or hung
    final: bool = False  # another try cannot help


_HUNG = Failure("it hung: no answer came. If it is only slow, raise faults.patience.", raised=False)


@dataclass(eq=False)
class _Post:
    """A place for a worker, which outlasts those who hold it."""

    index: int
    actor: Any
    awaited: Any = None  # the call that will show it to be ready, or to be back
    since: float = 0.0  # when it was hired
    deadline: float = math.inf  # for that call
    failures: int = 0  # in a row
    raised: bool = False  # in the latest of them


@dataclass(eq=False)
class _Request:
    post: _Post
    call: Any
    asked: float
    waited: float = 0.0
    played: Played | None = None


class RayCrew:
    """A call is never sent twice, so no rollout can count twice. One that is lost is forgotten."""

    def __init__(
        self,
        hire: Callable[[], Any],
        pace: Pace,
        faults: Faults,
        elastic: bool,
        publish: Callable[[Weights], None] | None = None,
    ) -> None:
        """`elastic` workers may have to wait for a core, so training starts with the first.
        With `publish`, the weights go there and not to the workers."""
        self._hire, self._pace, self._faults = hire, pace, faults
        self._elastic, self._publish = elastic, publish
        self._posts = [_Post(index, hire()) for index in range(len(pace.games))]
        self._in_flight: list[_Request] = []
        self._news: list[str] = []
        self._turn = self.incarnation = 0
        self._slowest = 0.0

    def begin(self, incarnation: int, states: Sequence[State | None]) -> None:
        self.incarnation = incarnation
        for post, state in zip(self._posts, states, strict=True):
            self._begin(post, state)

    def roll(self) -> Roll:
        present = len(self._present())
        news, self._news = self._news, []
        return Roll(present >= (1 if self._elastic else len(self._posts)), present, news)

    def ask(self, weights: Callable[[], Weights], version: int, progress: float) -> None:
        present = self._present()
        if self._pace.together > 1:
            busy = {request.post for request in self._in_flight}
            posts = [post for post in present if post not in busy]
        else:
            wanted = min(self._pace.in_flight, 2 * len(present)) - len(self._in_flight)
            posts = [self._next_of(present) for _ in range(wanted)]
        if not posts:
            return
        sent: Weights | None = weights()
        if self._publish and sent:
            self._publish(sent)
            sent = None
        for post in posts:
            call = post.actor.call.remote("play", sent, version, self._pace.time, progress)
            self._in_flight.append(_Request(post, call, time.monotonic()))

    def collect(self) -> list[Played]:
        due = self._in_flight[: self._pace.together]
        if len(due) < self._pace.together:
            time.sleep(_SLICE / 5)  # for a worker that is starting
            return []
        if not all(request.played or self._receive(request) for request in due):
            return []
        del self._in_flight[: len(due)]
        due.sort(key=lambda request: request.post.index)
        return [request.played for request in due if request.played]

    def states(self, hurry: bool) -> list[State | None]:
        wait = _SLICE if hurry and self._elastic else 1.0  # a job that is stopped has 3 s in all
        calls = {post: post.actor.call.remote("state") for post in self._present()}
        done, _ = ray.wait(list(calls.values()), num_returns=len(calls), timeout=wait)
        answers = {post: _answer(call) for post, call in calls.items() if call in done}
        return [state if isinstance(state := answers.get(p), dict) else None for p in self._posts]

    def _next_of(self, present: list[_Post]) -> _Post:
        post = next((post for post in present if post.index >= self._turn), present[0])
        self._turn = post.index + 1
        return post

    def _receive(self, request: _Request) -> bool:
        post, answer = request.post, _answer(request.call)
        if isinstance(answer, Played):
            request.played, self._slowest = answer, max(self._slowest, answer.seconds)
            if not post.raised or time.monotonic() - post.since > _PROBATION:
                post.failures = 0
            return True
        request.waited += _SLICE
        now = time.monotonic()
        if isinstance(answer, Failure):
            self._replace(post, answer)
        elif request.waited > self._patience():
            self._replace(post, _HUNG)
        elif (
            self._elastic
            and self._slowest
            and now - request.asked > max(1, _OVERDUE * self._slowest)
        ):
            # Ray takes many seconds to declare a machine dead, and the others need not wait.
            post.awaited, post.deadline = self._withdraw(post)[-1].call, now + self._patience()
        return False

    def _patience(self) -> float:
        usual = self._faults.patience
        return max(usual, _SLOWER * self._slowest) if self._slowest else _FIRST_PATIENCE * usual

    def _withdraw(self, post: _Post) -> list[_Request]:
        own = [request for request in self._in_flight if request.post is post]
        self._in_flight = [request for request in self._in_flight if request.post is not post]
        return own

    def _present(self) -> list[_Post]:
        """The workers that can play, after a look at those that are starting or overdue."""
        if awaited := {post.awaited: post for post in self._posts if post.awaited}:
            done, _ = ray.wait(list(awaited), num_returns=len(awaited), timeout=0)
            for call, post in awaited.items():
                if call not in done:
                    if time.monotonic() > post.deadline:
                        self._replace(post, _HUNG)
                elif isinstance(answer := _answer(call), Failure):
                    self._replace(post, answer)
                else:
                    post.awaited = None
                    if isinstance(answer, Played):  # too late to use, but the next will not be
                        self._slowest = max(self._slowest, answer.seconds)
        return [post for post in self._posts if not post.awaited]

    def _replace(self, post: _Post, failure: Failure) -> None:
        if failure.final:
            raise TrainingError(failure.text)
        post.failures, post.raised = post.failures + 1, failure.raised
        if post.failures > self._faults.retries:
            raise TrainingError(
                f"worker {post.index} failed {post.failures} time(s) in a row: {failure.text}"
            )
        # An error's text waits for the run's end, if it comes to that, so as to be shown once.
        what = failure.text.partition(":")[0]
        self._news.append(f"Worker {post.index} failed ({what}). Replacing it.")
        ray.kill(post.actor)
        self._withdraw(post)
        post.actor = self._hire()
        self.incarnation += 1
        self._begin(post, None)

    def _begin(self, post: _Post, state: State | None) -> None:
        games, stream = self._pace.games[post.index], (post.index, self.incarnation)
        post.awaited = post.actor.call.remote("begin", games, stream, len(self._posts), state)
        post.since = time.monotonic()
        wait = math.inf if self._elastic else _FIRST_PATIENCE * self._faults.patience
        post.deadline = post.since + wait


def _answer(call: Any) -> object:
    """None, if there is none yet."""
    try:
        return ray.get(call, timeout=_SLICE)
    except GetTimeoutError:
        return None
    except RayError:
        return Failure("it died: it was killed, lost its machine or ran out of memory.", False)
