"""A predictor that holds its own copy of the network."""

from snake_rl.arrays import Array, Floats, Ints, Weights
from snake_rl.networks.hardware import choose_device, choose_dtype
from snake_rl.networks.models import Blueprint
from snake_rl.networks.network import new_network


class LocalPredictor:
    def __init__(
        self, blueprint: Blueprint, device: str, precision: str, weights: Weights | None = None
    ) -> None:
        self.network = new_network(blueprint).requires_grad_(False)
        place = choose_device(device)
        self.network.place(place, choose_dtype(precision, place, blueprint.spec))
        if weights:
            self.load(weights)

    def load(self, weights: Weights) -> None:
        self.network.load(weights)

    def __call__(self, observation: Array, seat: Ints) -> dict[str, Floats]:
        return self.network.by_head(self.network.outputs(observation, seat))
