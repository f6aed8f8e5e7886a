"""The actor-critic loss. docs/a2c.md has it in symbols."""

import math

import numpy as np

from snake_rl.algorithms.a2c import A2C
from snake_rl.algorithms.algorithm import Metrics, scheduled
from snake_rl.algorithms.means import means
from snake_rl.algorithms.policy_gradient import masked_policy
from snake_rl.algorithms.returns import generalised_advantages
from snake_rl.arrays import Array, Floats, State
from snake_rl.buffers.rollout import Rollout
from snake_rl.games.game import Spec
from snake_rl.networks.network import Gradients, Networks


class ActorCritic:
    def __init__(self, settings: A2C, spec: Spec) -> None:
        self.settings, self._spec = settings, spec
        self._mean_square = 0.0  # of advantages, over recent batches
        self._weight = 0.0  # of those batches, which is below 1 at first

    def __call__(
        self, network: Networks, batch: Rollout, progress: float
    ) -> tuple[Gradients, Metrics]:
        joined, backward = network.traced(*batch.positions())
        gradient = np.zeros(joined.shape, np.float32)
        with np.errstate(all="ignore"):  # the learner reports a NaN
            outputs = network.by_head(joined)
            metrics = self._differentiate(outputs, network.by_head(gradient), batch, progress)
            return backward(gradient), metrics

    def _differentiate(
        self,
        outputs: dict[str, Floats],
        gradients: dict[str, Floats],
        batch: Rollout,
        progress: float,
    ) -> Metrics:
        """Fill `gradients` with the loss's, by each output of the network."""
        settings, steps = self.settings, batch.steps
        values = outputs["value"][0]
        advantage = generalised_advantages(
            batch, values, settings.discount_at(progress), settings.gae_lambda, self._spec.zero_sum
        ).ravel()
        policy = masked_policy(outputs["policy"], batch.legal[:-1].reshape(steps, -1))
        action = batch.action.flatten()
        ratio = policy.probability(action) / batch.extras["probability"].ravel()
        textbook = settings.loss == "textbook"
        weight = advantage if textbook else self._clipped(self._scaled(advantage), ratio)
        entropy_weight = settings.entropy * scheduled(1, settings.entropy_final_share, progress)

        policy.differentiate(action, weight, entropy_weight, gradients["policy"])
        # The value's error is minus the advantage, since its target is value + advantage.
        value_weight = settings.value_weight / settings.value_scale**2
        gradients["value"][0, :steps] = advantage * (-2 * value_weight / steps)

        def metrics() -> dict[str, float]:
            target = values[:steps] + advantage
            terms = {
                "policy_loss": -weight * policy.log_probability(action),
                "value_loss": advantage**2,
                "entropy": policy.entropy(),
            }
            return means(terms, batch.seat[:-1].ravel(), self._spec) | {
                "explained_variance": float(1 - advantage.var() / (target.var() + 1e-8)),
                "off_policy_share": float(np.mean(np.abs(ratio - 1) > settings.clip)),
            }

        return metrics

    def state(self) -> State:
        return {"mean_square": self._mean_square, "weight": self._weight}

    def restore(self, state: State) -> None:
        self._mean_square, self._weight = state["mean_square"], state["weight"]

    def _scaled(self, advantage: Array) -> Array:
        """Centred, in units of their running standard deviation. Scaled by its own, a batch with a
        rare disaster would count for no more than a quiet one, and the agent would gamble."""
        centred: Array = advantage - advantage.sum() / len(advantage)
        decay = self.settings.advantage_decay
        self._mean_square = decay * self._mean_square + (1 - decay) * float(np.mean(centred**2))
        self._weight = decay * self._weight + (1 - decay)
        centred /= math.sqrt(self._mean_square / self._weight) + 1e-8
        return centred

    def _clipped(self, advantage: Array, ratio: Array) -> Array:
        """The weights on ∇log π that give the gradient of PPO's clipped surrogate (Schulman et
        al., 2017, equation 7): ratio × advantage, or 0 where the policy has already moved further
        than `clip` in the advantage's direction."""
        moved = (ratio - 1) * np.sign(advantage)
        weight: Array = ratio * advantage * (moved <= self.settings.clip)
        return weight
