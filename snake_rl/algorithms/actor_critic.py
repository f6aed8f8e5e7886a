"""The actor-critic loss. docs/a2c.md has it in symbols."""

import math

import numpy as np
import torch
from torch import Tensor

from snake_rl.algorithms.a2c import A2C
from snake_rl.algorithms.algorithm import Metrics, scheduled
from snake_rl.algorithms.returns import generalised_advantages
from snake_rl.arrays import Array, State
from snake_rl.buffers.rollout import Rollout
from snake_rl.networks.network import Network

# Added to an illegal move's logit. Finite, so that its probability times its logarithm is 0.
_ILLEGAL = np.float32(-1e9)


class ActorCritic:
    def __init__(self, settings: A2C) -> None:
        self.settings = settings
        self._mean_square = 0.0  # of advantages, over recent batches
        self._weight = 0.0  # of those batches, which is below 1 at first

    def __call__(self, network: Network, batch: Rollout, progress: float) -> tuple[Tensor, Metrics]:
        settings, steps = self.settings, batch.steps
        time, games = batch.action.shape
        positions = steps + games

        def tensor(array: Array) -> Tensor:
            return torch.from_numpy(array).to(network.device)

        # One pass serves the steps, the positions after them, and the episodes that were cut.
        shape = batch.observation.shape
        observation = np.empty((positions + len(batch.cut_at), *shape[2:]), batch.observation.dtype)
        observation[:positions].reshape(shape)[:] = batch.observation
        observation[positions:] = batch.cut_observation
        output = network(tensor(observation))

        values = output["value"].detach().cpu().numpy()[0]
        advantage = generalised_advantages(
            batch.reward.squeeze(2),
            batch.ending,
            values[:positions].reshape(time + 1, games),
            batch.cut_at,
            values[positions:],
            settings.discount_at(progress),
            settings.gae_lambda,
        ).ravel()
        target = values[:steps] + advantage
        value_loss = torch.nn.functional.mse_loss(output["value"][0, :steps], tensor(target))

        mask = np.multiply(~batch.legal[:-1].reshape(steps, -1).T, _ILLEGAL, order="C")
        logits = output["policy"][:, :steps] + tensor(mask)
        log_policy = logits.log_softmax(0)
        entropy = torch.dot(logits.softmax(0).flatten(), log_policy.flatten()) / -steps
        log_chosen = log_policy.gather(0, tensor(batch.action.astype(np.int64).reshape(1, -1)))[0]
        ratio = np.exp(log_chosen.detach().cpu().numpy()) / batch.extras["probability"].ravel()
        weight = (
            advantage
            if settings.loss == "textbook"
            else self._clipped(self._scaled(advantage), ratio)
        )
        policy_loss = torch.dot(log_chosen, tensor(weight / -steps))

        entropy_weight = settings.entropy * scheduled(1, settings.entropy_final_share, progress)
        loss = policy_loss.add(entropy, alpha=-entropy_weight).add(
            value_loss, alpha=settings.value_weight / settings.value_scale**2
        )

        def metrics() -> dict[str, float]:
            return {
                "policy_loss": policy_loss.item(),
                "value_loss": value_loss.item(),
                "entropy": entropy.item(),
                "explained_variance": float(1 - advantage.var() / (target.var() + 1e-8)),
                "off_policy_share": float(np.mean(np.abs(ratio - 1) > settings.clip)),
            }

        return loss, metrics

    def state(self) -> State:
        return {"mean_square": self._mean_square, "weight": self._weight}

    def restore(self, state: State) -> None:
        self._mean_square, self._weight = state["mean_square"], state["weight"]

    def _scaled(self, advantage: Array) -> Array:
        """Centred, in units of their running standard deviation. Scaled by its own, a batch with a
        rare disaster would count for no more than a quiet one, and the agent would gamble."""
        advantage = advantage - advantage.mean()
        decay = self.settings.advantage_decay
        self._mean_square = decay * self._mean_square + (1 - decay) * float(np.mean(advantage**2))
        self._weight = decay * self._weight + (1 - decay)
        return advantage / (math.sqrt(self._mean_square / self._weight) + 1e-8)

    def _clipped(self, advantage: Array, ratio: Array) -> Array:
        """The weights on ∇log π that give the gradient of PPO's clipped surrogate (Schulman et
        al., 2017, equation 7): ratio × advantage, or 0 where the policy has already moved further
        than `clip` in the advantage's direction."""
        moved = (ratio - 1) * np.sign(advantage)
        weight: Array = ratio * advantage * (moved <= self.settings.clip)
        return weight
