"""The loss has the gradient that docs/a2c.md states, written here in the usual slow way."""

import pytest
import torch
from torch.distributions import Categorical

from snake_rl.algorithms.algorithm import scheduled
from snake_rl.algorithms.returns import generalised_advantages
from snake_rl.config.compose import compose
from snake_rl.networks.network import new_network
from tests.support import random_rollout


def documented_loss(algo, network, batch):
    time, games = batch.action.shape
    output = network(torch.from_numpy(batch.observation).flatten(0, 1))
    value = output["value"].view(time + 1, games)
    cut_value = network(torch.from_numpy(batch.cut_observation))["value"][0]
    advantage = torch.from_numpy(
        generalised_advantages(
            batch,
            torch.cat([value.flatten(), cut_value]).detach().numpy(),
            algo.discount,
            algo.gae_lambda,
            False,
        )
    )
    error = (value[:-1] - (value[:-1].detach() + advantage)) / algo.value_scale
    logits = output["policy"].T.view(time + 1, games, -1)[:-1]
    policy = Categorical(logits=logits.masked_fill(~torch.from_numpy(batch.legal[:-1]), -torch.inf))
    log_probability = policy.log_prob(torch.from_numpy(batch.action))
    if algo.loss == "textbook":
        gain = log_probability * advantage
    else:
        advantage = (advantage - advantage.mean()) / advantage.std(
            correction=0
        )  # the first batch's own
        ratio = log_probability.exp() / torch.from_numpy(batch.extras["probability"])
        assert (ratio > 1 + algo.clip).any()
        assert (ratio < 1 - algo.clip).any()
        gain = torch.min(ratio * advantage, ratio.clamp(1 - algo.clip, 1 + algo.clip) * advantage)
    return (-gain + algo.value_weight * error**2 - algo.entropy * policy.entropy()).mean()


@pytest.mark.parametrize("loss", ["clipped", "textbook"])
def test_the_gradient_is_the_documented_one(loss):
    config = compose([f"algo.loss={loss}", "algo.entropy=0.5"])
    network = new_network(config.blueprint)
    with torch.no_grad():
        network.heads.weight *= 30  # a policy far from uniform, and values far from 0
    batch = random_rollout(12, 9, shape=config.env.spec.observation_shape)
    found, _ = config.algo.objective(config.env.spec)(network, batch, progress=0)
    expected = documented_loss(config.algo, network, batch)
    torch.testing.assert_close(found, torch.autograd.grad(expected, list(network.parameters())))


def test_a_schedule_falls_to_its_floor_and_stays_there():
    assert [scheduled(8, 2, progress) for progress in (0, 0.5, 1, 3)] == [8, 5, 2, 2]


@pytest.mark.parametrize(("decay", "weighs_more"), [(0.99, True), (0, False)])
def test_a_rare_disaster_weighs_more_than_a_quiet_batch(decay, weighs_more):
    config = compose([f"algo.advantage_decay={decay}"])
    network, objective = new_network(config.blueprint), config.algo.objective(config.env.spec)
    quiet = random_rollout(12, 9, shape=config.env.spec.observation_shape)
    quiet.reward[:] = -1
    usual = [objective(network, quiet, 0)[1]()["policy_loss"] for _ in range(100)][-1]
    quiet.reward[:] = -100
    assert (objective(network, quiet, 0)[1]()["policy_loss"] / usual > 5) == weighs_more
