"""A predictor that holds its own copy of the network."""

from snake_rl.arrays import Array, Floats, Ints, Weights
from snake_rl.config.schema import Config
from snake_rl.networks.hardware import choose_device, choose_dtype
from snake_rl.networks.network import new_network


class LocalPredictor:
    def __init__(
        self, config: Config, device: str, precision: str, weights: Weights | None = None
    ) -> None:
        self.network = new_network(config).requires_grad_(False)
        place = choose_device(device)
        self.network.place(place, choose_dtype(precision, place, config.env.spec))
        if weights:
            self.network.load(weights)

    def __call__(self, observation: Array, seat: Ints) -> dict[str, Floats]:
        outputs = self.network.forward(observation, seat)
        return {name: output.cpu().numpy() for name, output in outputs.items()}
