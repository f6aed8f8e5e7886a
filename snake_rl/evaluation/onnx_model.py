"""An agent's network as an ONNX model. docs/export.md has its inputs and outputs."""

import logging
import math
import warnings
from typing import Any

import numpy as np
import onnxruntime
import torch
from torch import Tensor, nn

from snake_rl.envs.outside import Outside
from snake_rl.errors import InputError
from snake_rl.evaluation.agent import Agent


class _Exported(nn.Module):
    """One seat's network, from observations as the environment gives them."""

    def __init__(self, agent: Agent, seat: int) -> None:
        super().__init__()
        env, networks = agent.env, agent.predictor.network
        self.network: Any = networks.get_submodule(f"seats.{seat}" if agent.config.by_seat else "")
        self._spec, self._guidance = env.spec, agent.config.algo.guidance(env.spec)
        self._encoding = env.layout.encodings[seat] if isinstance(env, Outside) else None
        self.shape = self._encoding.raw_shape if self._encoding else env.spec.observation_shape

    def forward(self, observation: Tensor) -> dict[str, Tensor]:
        actions = self._spec.actions
        if self._encoding:
            seen, actions = (
                self._encoding.encoded(observation, torch).flatten(1),
                self._encoding.actions,
            )
            padding = math.prod(self._spec.observation_shape) - seen.shape[1]
            observation = nn.functional.pad(seen, (0, padding)) if padding else seen
        outputs = self.network(observation)
        if read := self._guidance.action_values:
            values: Any = read(outputs)
            return {"q": values[:actions].T}
        value = outputs["value"][0]
        return {
            "logits": outputs["policy"][:actions].T,
            "value": value.tanh() if self._guidance.bounded else value,
        }


def onnx_model(agent: Agent, seat: int = 0) -> bytes:
    """It is checked in onnxruntime, at another batch size than it was traced with."""
    module = _Exported(agent, seat).eval()
    sample = np.random.default_rng(0).integers(2, size=(5, *module.shape))
    full = 255 if agent.env.spec.dtype == "uint8" and not isinstance(agent.env, Outside) else 1
    batch = (sample * full).astype(agent.env.spec.dtype)
    expected = module(torch.from_numpy(batch))
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)  # or it lists what else it could use
    try:
        with warnings.catch_warnings(action="ignore"):
            program: Any = torch.onnx.export(
                module,
                (torch.from_numpy(batch[:3]),),
                input_names=["observation"],
                output_names=list(expected),
                dynamic_shapes=[{0: "batch"}],
                verbose=False,
            )
        model = program.model_proto
        for part in (model.graph, *model.graph.node, *model.graph.value_info, *model.graph.input):
            del part.metadata_props[:]  # stack traces, with the user's paths in them
        content: bytes = model.SerializeToString()
        found = onnxruntime.InferenceSession(content).run(None, {"observation": batch})
        for output, wanted in zip(found, expected.values(), strict=True):
            np.testing.assert_allclose(output, wanted, rtol=1e-3, atol=1e-3)
    except Exception as error:  # a user's own torso may do what ONNX cannot
        reason = str(error.__cause__ or error).strip()[:400]
        raise InputError(f"this network cannot be exported: {reason}") from error
    return content
