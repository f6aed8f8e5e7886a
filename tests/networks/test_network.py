import numpy as np
import pytest
import torch

from snake_rl.config import registry
from snake_rl.config.compose import compose
from snake_rl.networks.local_predictor import LocalPredictor
from snake_rl.networks.network import new_network


@pytest.mark.parametrize("model", registry.targets("model").values())
@pytest.mark.parametrize("env", ["snake", "snake_classic"])
def test_each_input_matters_and_games_do_not_mix(model, env):
    config = compose([f"model={model}", f"env={env}", "env.size=5"])
    shape = config.env.spec.observation_shape
    inputs = np.prod(shape)
    batch = np.full((inputs + 1, inputs), 100, np.uint8)
    batch[np.arange(inputs), np.arange(inputs)] = 255
    batch = batch.reshape(-1, *shape)
    predictor = LocalPredictor(config.blueprint, "cpu", "float32")
    value = predictor(batch, None)["value"][0]
    assert (np.abs(value[:-1] - value[-1]) > 1e-7).all()
    assert predictor(batch[3:4], None)["value"].item() == pytest.approx(value[3], abs=1e-6)


def test_bfloat16_stays_close_to_float32():
    config = compose([])
    batch, _ = config.env.look(config.env.new_states(32, np.random.default_rng(0)))
    exact, rough = (
        LocalPredictor(config.blueprint, "cpu", p)(batch, None)["value"]
        for p in ("float32", "bfloat16")
    )
    assert rough.dtype == np.float32
    assert 0 < np.abs(exact - rough).max() < 0.05 * np.abs(exact).max()


def test_by_seat_each_observation_goes_through_its_own_seat_s_network():
    config, random = compose(["env=tictactoe", "networks=by_seat"]), np.random.default_rng(0)
    observation = random.integers(256, size=(9, *config.env.spec.observation_shape), dtype="u1")
    predictor = LocalPredictor(config.blueprint, "cpu", "float32")
    each = [network(observation)["policy"].numpy() for network in predictor.network.seats]
    for seat in (random.integers(2, size=9), np.ones(9, int)):
        expected = np.where(seat, each[1], each[0])
        assert predictor(observation, seat)["policy"] == pytest.approx(expected, abs=1e-6)
    assert np.abs(each[0] - each[1]).min() > 1e-6


def test_building_a_network_leaves_the_user_s_random_stream_alone():
    before = torch.get_rng_state()
    new_network(compose([]).blueprint)
    assert torch.equal(before, torch.get_rng_state())
