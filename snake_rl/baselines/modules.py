"""Our networks as RLlib's modules, with the mask read from the end of each observation."""

from typing import Any

import torch
from ray.rllib.algorithms.dqn.default_dqn_rl_module import QF_PREDS
from ray.rllib.algorithms.dqn.torch.default_dqn_torch_rl_module import DefaultDQNTorchRLModule
from ray.rllib.core.columns import Columns
from ray.rllib.core.learner.utils import make_target_network
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.rllib.utils.schedules.scheduler import Scheduler
from torch import Tensor

from snake_rl.algorithms.dqn import action_values
from snake_rl.networks.network import new_network


def _outputs(module: Any, network: Any, batch: dict[str, Any]) -> tuple[Any, Tensor]:
    """The heads, and which moves are illegal [batch, actions]."""
    seen, actions = batch[Columns.OBS], int(module.action_space.n)
    return network(seen[:, :-actions]), seen[:, -actions:] == 0


class ActorCritic(TorchRLModule, ValueFunctionAPI):
    def setup(self) -> None:
        settings: Any = self.model_config
        self.network = new_network(settings["blueprint"])

    def _forward(self, batch: dict[str, Any], **_: Any) -> dict[str, Any]:
        outputs, illegal = _outputs(self, self.network, batch)
        return {Columns.ACTION_DIST_INPUTS: outputs["policy"].T.masked_fill(illegal, -1e9)}

    def _forward_train(self, batch: dict[str, Any], **_: Any) -> dict[str, Any]:
        outputs, illegal = _outputs(self, self.network, batch)
        logits = outputs["policy"].T.masked_fill(illegal, -1e9)
        return {Columns.ACTION_DIST_INPUTS: logits, Columns.EMBEDDINGS: outputs["value"][0]}

    def compute_values(self, batch: dict[str, Any], embeddings: Any = None) -> Any:
        if embeddings is None:
            return _outputs(self, self.network, batch)[0]["value"][0]
        return embeddings


class QNetwork(DefaultDQNTorchRLModule):
    """RLlib never explores a move whose value is minus infinity."""

    def setup(self) -> None:
        settings: Any = self.model_config
        self.uses_double_q, self.num_atoms = settings["double_q"], 1
        self.epsilon_schedule = Scheduler(settings["epsilon"], framework="torch")
        self.network = new_network(settings["blueprint"])

    def get_initial_state(self) -> dict[str, Any]:
        return {}

    def get_non_inference_attributes(self) -> list[str]:
        return ["target"]

    def make_target_networks(self) -> None:
        self.target = make_target_network(self.network)

    def get_target_network_pairs(self) -> list[tuple[Any, Any]]:
        return [(self.network, self.target)]

    def compute_q_values(self, batch: dict[str, Any]) -> dict[str, Any]:
        return self._values(self.network, batch)

    def forward_target(self, batch: dict[str, Any]) -> dict[str, Any]:
        return self._values(self.target, batch)

    def _values(self, network: Any, batch: dict[str, Any]) -> dict[str, Any]:
        outputs, illegal = _outputs(self, network, batch)
        values: Any = action_values(outputs)
        # It takes a value of exactly 0 for a masked one too.
        return {QF_PREDS: (values.T + 1e-30).masked_fill(illegal, -torch.inf)}
