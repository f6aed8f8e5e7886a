import itertools

import numpy as np
import pytest
import torch

from snake_rl.buffers.buffer import Feed
from snake_rl.buffers.experience import Sample
from snake_rl.buffers.steps import Transitions
from snake_rl.config.compose import compose
from snake_rl.envs.table import Turn
from snake_rl.networks.network import new_network
from tests.support import TINY_DQN, local_worker, random_rollout


def values(network, turn):
    output = network(turn.observation)
    q = output["q"].T
    return q - q.mean(1, keepdim=True) + output["value"].T if "value" in output else q


def documented_loss(algo, network, target, batch):
    steps, shown = batch.transitions, batch.demonstrated
    action = torch.from_numpy(steps.action).long()[:, None]
    with torch.no_grad():
        merit = values(network if algo.double else target, steps.later)
        best = merit.masked_fill(~torch.from_numpy(steps.later.legal), -torch.inf).argmax(1, True)
        later = values(target, steps.later).gather(1, best)[:, 0].numpy()
    q = values(network, steps.now) / algo.value_scale
    goal = torch.from_numpy(steps.reward + steps.discount * later) / algo.value_scale
    error = q.gather(1, action)[:, 0] - goal
    weight = torch.from_numpy(batch.priority) ** -algo.importance
    raised = q + algo.margin * (action != torch.arange(3))
    rival = raised.masked_fill(~torch.from_numpy(steps.now.legal), -torch.inf).amax(1)
    margin = (rival - q.gather(1, action)[:, 0])[:shown].sum() / len(q)
    return (weight * error**2).sum() / weight.sum() + algo.margin_weight * margin, error


@pytest.mark.parametrize(("double", "dueling"), list(itertools.product([True, False], repeat=2)))
def test_the_gradient_is_the_documented_one(double, dueling):
    config = compose(["algo=dqn", f"algo.double={double}", f"algo.dueling={dueling}"])
    rollout = random_rollout(2, 40, shape=config.env.spec.observation_shape)
    now, later = (Turn(rollout.observation[t], rollout.legal[t], rollout.seat[t]) for t in (0, 1))
    discount, priority = rollout.extras["probability"]
    steps = Transitions(now, rollout.action[0], rollout.reward[0, :, 0], later, discount)
    errors = []
    batch = Sample(steps, 15, priority, errors.append, 0, 0)
    target, network = (
        new_network(config.model_copy(update={"seed": seed}).blueprint) for seed in (1, 2)
    )
    with torch.no_grad():
        target.heads.weight *= 30
        network.heads.weight *= 30
    objective = config.algo.objective(config.env.spec)
    objective(target, batch, 0)  # from which it copies its target network
    found, _ = objective(network, batch, 0)
    expected, error = documented_loss(config.algo, network, target, batch)
    torch.testing.assert_close(found, torch.autograd.grad(expected, list(network.parameters())))
    assert errors[-1] == pytest.approx(error.detach().numpy(), abs=1e-5)


def test_exploration_differs_by_worker_and_falls_over_the_run():
    config = compose(
        ["algo=dqn", "env=snake_classic", "algo.epsilon=0.8", "algo.epsilon_final=0.2"]
    )

    def share_explored(index, progress):
        worker = local_worker(config, 500, (index, 0), workers=100)
        rollout = worker.play(None, 0, 10, progress).rollout
        q = new_network(config.blueprint)(rollout.observation[:-1].reshape(5000, -1))["q"]
        return np.mean(q.argmax(0).numpy() != rollout.action.ravel()) / 0.75

    power = 1 + config.algo.epsilon_spread
    found = [share_explored(0, 0), share_explored(99, 0), share_explored(0, 1)]
    assert found == pytest.approx([0.8, 0.8**power, 0.2], abs=0.04)


@pytest.mark.parametrize("workers", [0, 3, 16])
def test_the_replay_ratio_holds_for_any_number_of_workers(workers):
    config = compose([*TINY_DQN, "algo.reuse=1.5", "algo.start=20"])
    feed = Feed(workers, 2, config.max_lag)
    pace, buffer = config.algo.pace(feed), config.algo.buffer(config.env, feed, 0)
    worker = local_worker(config, pace.games[0])
    rollouts = [worker.play(None, 0, pace.time).rollout for _ in range(40)]
    updates = sum(len(list(buffer.batches([rollout]))) for rollout in rollouts)
    assert updates == 1.5 * (40 * rollouts[0].steps - 20) // 16
