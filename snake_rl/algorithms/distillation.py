"""AlphaZero's loss: the network's distance from the search's policy and value."""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, mse_loss

from snake_rl.algorithms.algorithm import Metrics
from snake_rl.arrays import State
from snake_rl.buffers.replay import Lesson
from snake_rl.networks.network import Networks


class Distillation:
    def __init__(self, value_weight: float, value_scale: float, bounded: bool) -> None:
        self._value_weight, self._value_scale, self._bounded = value_weight, value_scale, bounded

    def __call__(self, network: Networks, batch: Lesson, progress: float) -> tuple[Tensor, Metrics]:
        examples = batch.examples
        legal, policy, target = (
            torch.from_numpy(array).to(network.device)
            for array in (examples.legal.T, examples.policy.T, examples.value)
        )
        outputs = network(examples.observation)
        log_policy = outputs["policy"].masked_fill(~legal, -1e9).log_softmax(0)
        policy_loss = -(policy * log_policy).sum(0).mean()
        value = outputs["value"][0]
        if self._bounded:
            # (1 + tanh x) / 2 is the logistic of 2x. Unlike a squared error, this loss keeps its
            # slope where the network is sure and wrong.
            value_loss = binary_cross_entropy_with_logits(2 * value, (1 + target) / 2)
        else:
            value_loss = mse_loss(value, target) / self._value_scale**2

        @torch.no_grad()
        def metrics() -> dict[str, float]:
            error = target - (value.tanh() if self._bounded else value)
            return {
                "policy_loss": float(policy_loss + policy.xlogy(policy).sum(0).mean()),
                "value_loss": float(error.square().mean()),
                "entropy": -float((log_policy.exp() * log_policy).sum(0).mean()),
                "explained_variance": float(
                    1 - error.var(correction=0) / (target.var(correction=0) + 1e-8)
                ),
                "replay_steps": batch.window,
                "replay_positions": batch.positions,
            }

        return policy_loss + self._value_weight * value_loss, metrics

    def state(self) -> State:
        return {}

    def restore(self, state: State) -> None:
        pass
