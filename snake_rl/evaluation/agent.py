"""A trained agent, for use outside training."""

import numpy as np
from numpy.typing import ArrayLike

from snake_rl.arrays import Ints
from snake_rl.errors import InputError
from snake_rl.networks.local_predictor import LocalPredictor
from snake_rl.runs.checkpoint import Checkpoint


class Agent:
    """Computes in float32, whatever it was trained in."""

    def __init__(self, checkpoint: Checkpoint, device: str = "cpu") -> None:
        self.config = config = checkpoint.config
        self.env_steps = checkpoint.env_steps
        self.game = config.env
        self.behaviour = config.algo.behaviour()
        self.predictor = LocalPredictor(config, device, precision="float32")
        self.predictor.network.load(checkpoint.weights)

    def act(self, observation: ArrayLike, legal: ArrayLike) -> int | Ints:
        """The greedy action for one observation, or an array of them for a batch.

        `legal` is true for each legal move, like `info["action_mask"]`.
        """
        spec = self.game.spec
        shape = spec.observation_shape
        given = np.asarray(observation)
        single = given.shape == shape
        if not single and given.shape[1:] != shape:
            raise InputError(
                f"the observation has shape {given.shape}; this agent takes {shape}, or a batch of "
                f"them. It was trained on {self.game!r}."
            )
        with np.errstate(invalid="ignore"):
            batch = np.require(given, np.uint8, ["C", "W"]).reshape(-1, *shape)
        if given.dtype != np.uint8 and not np.array_equal(batch.ravel(), given.ravel()):
            raise InputError("an observation holds whole numbers from 0 to 255, as the game gives.")

        mask_shape = (spec.actions,) if single else (len(batch), spec.actions)
        mask = np.array(legal, np.bool_, order="C")
        if mask.shape != mask_shape:
            raise InputError(f"legal has shape {mask.shape}, not {mask_shape}.")
        mask = mask.reshape(-1, spec.actions)
        if not mask.any(axis=1).all():
            raise InputError("legal allows no move.")
        action = self.behaviour.greedy(self.predictor, batch, mask)
        return int(action[0]) if single else action
