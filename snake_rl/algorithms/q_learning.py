"""DQN's loss. docs/dqn.md has it in symbols."""

import copy

import numpy as np
import torch

from snake_rl.algorithms.algorithm import Metrics, scheduled
from snake_rl.algorithms.dqn import DQN, action_values
from snake_rl.algorithms.means import means
from snake_rl.algorithms.sampling import best_legal
from snake_rl.arrays import Array, Floats, State, Weights
from snake_rl.buffers.experience import Sample
from snake_rl.buffers.steps import Transitions
from snake_rl.games.game import Spec
from snake_rl.networks.network import Gradients, Networks


class QLearning:
    def __init__(self, settings: DQN, spec: Spec) -> None:
        self._settings, self._spec = settings, spec
        self._target: Networks | None = None
        self._restored: Weights | None = None  # the target's, until there is a network to copy
        self._updates = 0

    def __call__(
        self, network: Networks, batch: Sample, progress: float
    ) -> tuple[Gradients, Metrics]:
        now = batch.transitions.now
        with np.errstate(all="ignore"):  # the learner reports a NaN
            target = self._targets(network, batch.transitions)
            joined, backward = network.traced(now.observation, now.seat)
            q = action_values(network.by_head(joined))
            gradient, metrics = self._gradient(q, target, batch, progress)
            if self._settings.dueling:  # the heads are `q`, then `value`
                total = gradient.sum(axis=0, keepdims=True)
                gradient = np.concatenate([gradient - total / len(gradient), total])
            return backward(gradient), metrics

    def _targets(self, network: Networks, steps: Transitions) -> Floats:
        if self._target is None:
            self._target = copy.deepcopy(network).requires_grad_(False)
            if self._restored:
                self._target.load(self._restored)
        if self._updates % self._settings.target_every == 0:
            with torch.no_grad():
                torch._foreach_copy_(list(self._target.parameters()), list(network.parameters()))
        self._updates += 1
        observation, legal, seat, _ = steps.later
        merit = values = action_values(network.by_head(self._target.outputs(observation, seat)))
        # Double Q-learning: one network chooses, and the other judges (van Hasselt et al., 2016).
        if self._settings.double:
            merit = network.by_head(network.outputs(observation, seat))["q"]
        return (
            steps.reward + steps.discount * values[best_legal(merit, legal), np.arange(len(seat))]
        )

    def _gradient(
        self, q: Floats, target: Floats, batch: Sample, progress: float
    ) -> tuple[Floats, Metrics]:
        """Of the loss, by the action values `q` [actions, batch]."""
        settings, steps, shown = self._settings, batch.transitions, batch.demonstrated
        every = np.arange(len(target))
        value = q[steps.action, every]
        error = value - target
        batch.report(error / settings.value_scale)
        weight = batch.priority ** -scheduled(
            settings.importance, settings.importance_final, progress
        )
        gradient = np.zeros_like(q)
        gradient[steps.action, every] = (
            2 * error * weight / (weight.sum() * settings.value_scale**2)
        )

        excess: Array = np.zeros(1)
        if shown:  # the large-margin loss of Hester et al. (2018)
            own, action = every[:shown], steps.action[:shown]
            raised = q[:, :shown] + np.float32(settings.margin * settings.value_scale)
            raised[action, own] = value[:shown]
            rival = best_legal(raised, steps.now.legal[:shown])
            excess = (raised[rival, own] - value[:shown]) / settings.value_scale
            slope = settings.margin_weight / (settings.value_scale * len(target))
            gradient[rival, own] += slope
            gradient[action, own] -= slope

        def metrics() -> dict[str, float]:
            found = means({"value_loss": error**2, "mean_q": value}, steps.now.seat, self._spec)
            found |= {
                "explained_variance": float(1 - error.var() / (target.var() + 1e-8)),
                "epsilon": settings.epsilon_at(progress),
                "replay_steps": batch.stored,
            }
            return found | ({"margin_loss": float(excess.mean())} if shown else {})

        return gradient, metrics

    def state(self) -> State:
        target = self._target.weights() if self._target else self._restored
        return {"updates": self._updates, "target": target}

    def restore(self, state: State) -> None:
        self._updates, self._restored = state["updates"], state["target"]
