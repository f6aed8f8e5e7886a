"""DQN that explores by drawing from the softmax of its action values."""

from pydantic import Field

from snake_rl.algorithms.algorithm import Behaviour
from snake_rl.algorithms.dqn import DQN
from snake_rl.algorithms.sampling import Sampling
from snake_rl.arrays import Array, Floats, Ints
from snake_rl.games.game import Environment
from snake_rl.networks.predictor import Predictor


class BoltzmannDQN(DQN):
    temperature: float = Field(gt=0)

    def behaviour(self, env: Environment, predictor: Predictor) -> Behaviour:
        def as_policy(observation: Array, seat: Ints) -> dict[str, Floats]:
            return {"policy": predictor(observation, seat)["q"] / self.temperature}

        return Sampling(as_policy)
