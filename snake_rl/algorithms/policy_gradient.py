"""The policy's terms of the actor-critic loss, with their gradient in closed form."""

from dataclasses import dataclass

import numpy as np

from snake_rl.arrays import Array, Bools, Floats, Ints

# Added to an illegal move's logit: its probability is 0, but its logarithm stays finite.
_ILLEGAL = np.float32(-1e9)


@dataclass(frozen=True)
class Policy:
    probability: Floats  # [actions, steps]
    log_probability: Floats  # [actions, steps]
    entropy: Floats  # [steps]
    chosen: Bools  # [actions, steps]: the moves that were played

    def of_chosen(self, values: Floats) -> Floats:
        picked: Floats = (values * self.chosen).sum(axis=0)
        return picked

    def gradient(self, weight: Floats, entropy_weight: float) -> Floats:
        """Of `-mean(weight × log π(chosen) + entropy_weight × entropy)`, by the logits."""
        surprise = entropy_weight * (self.log_probability + self.entropy)
        gradient: Floats = self.probability * (weight + surprise) - self.chosen * weight
        gradient /= len(weight)
        return gradient


def masked_policy(logits: Floats, legal: Bools, action: Ints) -> Policy:
    """`logits`: [actions, steps]; `legal`: [steps, actions]; `action`: [steps]."""
    masked: Array = logits + np.ascontiguousarray(~legal.T) * _ILLEGAL
    masked -= masked.max(axis=0)
    odds = np.exp(masked)
    total = odds.sum(axis=0)
    probability, log_probability = odds / total, masked - np.log(total)
    entropy = -(probability * log_probability).sum(axis=0)
    chosen = action == np.arange(len(logits), dtype=action.dtype)[:, None]
    return Policy(probability, log_probability, entropy, chosen)
