import itertools

import numpy as np
import pytest
import torch

from snake_rl.config.compose import compose
from snake_rl.games.random_play import open_randomly
from snake_rl.networks.gated import lines_of
from snake_rl.networks.network import new_network


def boards(game, count):
    random = np.random.default_rng(0)
    states = game.new_states(count, random)
    open_randomly(game, states, random.integers(25, size=count), random)
    return torch.from_numpy(game.look(states)[0])


@pytest.mark.parametrize(("shape", "count"), [((3, 3, 3), 8), ((6, 7, 4), 69), ((15, 15, 5), 572)])
def test_a_board_has_its_known_number_of_lines(shape, count):
    lines = lines_of(*shape)
    assert len(lines.unique(dim=0)) == len(lines) == count
    assert (lines.sum(1) == shape[2]).all()


def test_each_cell_sums_the_table_s_entries_for_the_lines_through_it():
    config = compose(["algo=alphazero", "env=connect4"])
    reader = new_network(config.blueprint).torso.reader.requires_grad_(False)
    planes = boards(config.env, 5).flatten(2) / 255
    expected = torch.zeros(5, 4, 42)
    for board, line in itertools.product(range(5), lines_of(6, 7, 4)):
        own, other = (planes[board] @ line).long()
        expected[board] += reader.table[:, own + 5 * other, None] * line
    torch.testing.assert_close(reader(planes.flatten(1)), expected.relu().flatten(1))


def test_the_table_s_gradient_survives_bfloat16():
    config, gradients = compose(["algo=alphazero", "env=connect4"]), []
    for dtype in (torch.float32, torch.bfloat16):
        network = new_network(config.blueprint)
        network.place(torch.device("cpu"), dtype)
        network(boards(config.env, 1024))["value"].sum().backward()
        gradients.append(network.torso.reader.table.grad.float())
    exact, rough = gradients
    assert (exact - rough).norm() < 0.05 * exact.norm()
