"""A predictor that holds its own copy of the network."""

import torch

from snake_rl.arrays import Bytes, Floats
from snake_rl.config.schema import Config
from snake_rl.networks.hardware import choose_device, choose_dtype
from snake_rl.networks.network import new_network


class LocalPredictor:
    def __init__(self, config: Config, device: str, precision: str) -> None:
        self.network = new_network(config).requires_grad_(False)
        place = choose_device(device)
        self.network.place(place, choose_dtype(precision, place))

    def __call__(self, observation: Bytes) -> dict[str, Floats]:
        outputs = self.network.forward(torch.from_numpy(observation).to(self.network.device))
        return {name: output.cpu().numpy() for name, output in outputs.items()}
