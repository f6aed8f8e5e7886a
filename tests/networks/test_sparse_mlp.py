import copy
from itertools import pairwise

import numpy as np
import pytest
import torch
from hypothesis import example, given
from hypothesis import strategies as st

from snake_rl.config.compose import compose
from snake_rl.networks import network as networks
from snake_rl.networks.hardware import computing
from snake_rl.networks.network import new_network
from snake_rl.networks.sparse_mlp import sparse_mlp


def dense_mlp(x, parameters):
    x = x.double() / 255
    for weight, bias in zip(parameters[:-2:2], parameters[1:-2:2], strict=True):
        x = (x @ weight.T + bias).relu()
    return (x @ parameters[-2].T + parameters[-1]).T


def layers(random, *sizes):
    """Multiples of 1/8, so that with bytes of 0 and 255 no sum is rounded across a ReLU's kink."""
    shapes = [shape for pair in pairwise(sizes) for shape in (pair[::-1], pair[1])]
    arrays = [random.integers(-2, 3, shape).astype(np.float32) / 8 for shape in shapes]
    return [torch.from_numpy(array).requires_grad_() for array in arrays]


def assert_close(found, expected):
    assert found.shape == expected.shape
    assert (found - expected).abs().max() <= 1e-5 * expected.abs().max()


@given(
    rows=st.integers(1, 200),
    inputs=st.integers(1, 200),
    hidden=st.lists(st.sampled_from([64, 128, 192]), min_size=1, max_size=3),
    outputs=st.sampled_from([1, 4, 8, 9, 64, 70]),
    density=st.sampled_from([0, 0.05, 0.5, 1]),
    threads=st.just(1),
)
@example(rows=2500, inputs=128, hidden=[64, 64], outputs=4, density=0.4, threads=1)
@example(rows=3500, inputs=100, hidden=[128, 64], outputs=20, density=0.4, threads=3)
def test_outputs_and_gradients_are_those_of_dense_products(
    rows, inputs, hidden, outputs, density, threads
):
    random = np.random.default_rng([rows, inputs])
    x = torch.from_numpy(np.uint8(255) * (random.random((rows, inputs)) < density))
    ours = layers(random, inputs, *hidden, outputs)
    exact = [each.double() for each in ours]
    slope = torch.from_numpy(random.normal(size=(outputs, rows)))
    with computing(threads):
        found = sparse_mlp(x, ours)
        gradients = torch.autograd.grad((found * slope).sum(), ours)
    expected = dense_mlp(x, exact)
    assert_close(found, expected)
    for pair in zip(gradients, torch.autograd.grad((expected * slope).sum(), exact), strict=True):
        assert_close(*pair)


def test_a_row_s_outputs_do_not_depend_on_its_batch():
    random = np.random.default_rng(0)
    x = torch.from_numpy(random.integers(256, size=(300, 70), dtype=np.uint8))
    parameters = layers(random, 70, 64, 64, 4)
    whole = sparse_mlp(x, parameters)
    assert_close(whole, dense_mlp(x, [each.double() for each in parameters]))
    assert torch.equal(sparse_mlp(x[7::5], parameters), whole[:, 7::5])


@pytest.mark.parametrize("index", range(6))
def test_a_nan_reaches_the_outputs(index):
    parameters = [
        each.detach().abs() + 1 for each in layers(np.random.default_rng(0), 3, 64, 64, 1)
    ]
    parameters[index].view(-1)[0] = torch.nan
    assert sparse_mlp(torch.ones(2, 3, dtype=torch.uint8), parameters).isnan().all()


def test_observations_of_another_size_are_refused():
    with pytest.raises(ValueError, match="takes 3 inputs, not 200"):
        sparse_mlp(
            torch.ones(2, 200, dtype=torch.uint8), layers(np.random.default_rng(0), 3, 64, 1)
        )


@pytest.mark.skipif(not torch.cpu.get_capabilities().get("avx2"), reason="it is used with AVX2")
@pytest.mark.parametrize(
    ("settings", "used"),
    [
        ([], True),
        (["env=connect4", "networks=by_seat"], True),
        (["model.hidden=[64,100]"], False),
        (["model=residual_mlp"], False),
    ],
)
def test_a_network_and_its_copy_give_what_torch_alone_would(monkeypatch, settings, used):
    config, random, calls = compose(settings), np.random.default_rng(0), []
    monkeypatch.setattr(networks, "sparse_mlp", lambda *a: calls.append(a) or sparse_mlp(*a))
    spec, network = config.env.spec, new_network(config.blueprint)
    network.place(torch.device("cpu"), torch.float32)
    other = copy.deepcopy(network)
    other.load(new_network(config.model_copy(update={"seed": 1}).blueprint).weights())
    observation = random.integers(256, size=(200, *spec.observation_shape), dtype=np.uint8)
    tensor, seat = torch.tensor(observation), random.integers(spec.seats, size=200)
    observation.flags.writeable = False  # as Ray's are
    for each in (network, other):
        for name, output in each(observation, seat).items():
            assert_close(output, each(tensor, seat)[name])
    assert len(calls) == 2 * spec.seats * used
