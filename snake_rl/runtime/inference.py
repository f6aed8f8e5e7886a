"""Where workers' networks run: in each worker, or in one place for them all."""

import asyncio
from collections import defaultdict
from typing import TYPE_CHECKING, Protocol

import numpy as np

from snake_rl.arrays import Array, Floats, Ints, Weights
from snake_rl.config.schema import Config
from snake_rl.networks.sparse_predictor import SparsePredictor
from snake_rl.runs.checkpoint import Checkpoint

if TYPE_CHECKING:
    from snake_rl.networks.local_predictor import LocalPredictor

LEARNER, OPPONENT = "learner", "opponent"  # the names of networks

type Outputs = dict[str, Floats]


class Inference(Protocol):
    def predict(self, name: str, observation: Array, seat: Ints) -> Outputs:
        """A Predictor, for the network of that name."""

    def load(self, weights: Weights) -> None:
        """Into the learner's network."""


def needs_torch(config: Config, rival: Checkpoint | None) -> bool:
    """To act on a CPU."""
    configs = [config, rival.config] if rival else [config]
    return not all(SparsePredictor.can_run(each.blueprint, config.precision) for each in configs)


class LocalInference:
    def __init__(
        self, config: Config, rival: Checkpoint | None, device: str, with_torch: bool = True
    ) -> None:
        def predictor(own: Config, weights: Weights | None) -> LocalPredictor | SparsePredictor:
            if not with_torch:
                return SparsePredictor(own.blueprint, weights)
            from snake_rl.networks.local_predictor import LocalPredictor

            return LocalPredictor(own.blueprint, device, config.precision, weights)

        self._predictors = {LEARNER: predictor(config, None)}
        if rival:
            self._predictors[OPPONENT] = predictor(rival.config, rival.weights)

    def predict(self, name: str, observation: Array, seat: Ints) -> Outputs:
        return self._predictors[name](observation, seat)

    def load(self, weights: Weights) -> None:
        self._predictors[LEARNER].load(weights)


class Batcher:
    """Answers all the requests that wait for a network with one call of it. It never waits for
    more: those that come during a call make up the next."""

    def __init__(self, inference: Inference) -> None:
        self._inference = inference
        self._waiting: dict[str, list[tuple[Array, Ints, asyncio.Future[Outputs]]]]
        self._waiting = defaultdict(list)

    async def load(self, weights: Weights) -> None:
        self._inference.load(weights)

    async def predict(self, name: str, observation: Array, seat: Ints) -> Outputs:
        loop = asyncio.get_running_loop()
        if not self._waiting[name]:
            loop.call_soon(self._answer, name)
        self._waiting[name].append((observation, seat, answer := loop.create_future()))
        outputs: Outputs = await answer
        return outputs

    def _answer(self, name: str) -> None:
        observations, seats, answers = zip(*self._waiting.pop(name), strict=True)
        try:
            outputs = self._inference.predict(
                name, np.concatenate(observations), np.concatenate(seats)
            )
        except Exception as error:
            for answer in answers:
                answer.set_exception(error)
            return
        first = 0
        for seat, answer in zip(seats, answers, strict=True):
            own = slice(first, first := first + len(seat))
            answer.set_result({head: output[:, own].copy() for head, output in outputs.items()})
