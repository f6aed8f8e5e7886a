import copy
from itertools import pairwise

import numpy as np
import pytest
import torch
from hypothesis import example, given
from hypothesis import strategies as st

from snake_rl.config.compose import compose
from snake_rl.networks import network as networks
from snake_rl.networks.local_predictor import LocalPredictor
from snake_rl.networks.network import new_network
from snake_rl.networks.processor import has
from snake_rl.networks.sparse_mlp import SparsePass
from snake_rl.networks.sparse_predictor import SparsePredictor

with_avx2 = pytest.mark.skipif(not has("avx2"), reason="nothing uses it without AVX2")


def by_torch(x, arrays, slope):
    """The outputs, then the gradients."""
    parameters = [torch.tensor(each, dtype=torch.double, requires_grad=True) for each in arrays]
    x = torch.from_numpy(x / 255)
    for weight, bias in zip(parameters[:-2:2], parameters[1:-2:2], strict=True):
        x = (x @ weight.T + bias).relu()
    outputs = (x @ parameters[-2].T + parameters[-1]).T
    loss = (outputs * torch.from_numpy(slope)).sum()
    return outputs.detach(), *torch.autograd.grad(loss, parameters)


def layers(random, *sizes):
    """Multiples of 1/8, so that with bytes of 0 and 255 no sum is rounded across a ReLU's kink."""
    shapes = [shape for pair in pairwise(sizes) for shape in (pair[::-1], pair[1])]
    return [random.integers(-2, 3, shape).astype(np.float32) / 8 for shape in shapes]


def assert_close(found, expected):
    for ours, theirs in zip(map(np.asarray, found), map(np.asarray, expected), strict=True):
        assert ours.shape == theirs.shape
        assert np.abs(ours - theirs).max() <= 1e-5 * np.abs(theirs).max()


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
    x = np.uint8(255) * (random.random((rows, inputs)) < density)
    parameters = layers(random, inputs, *hidden, outputs)
    slope = random.standard_normal((outputs, rows), np.float32)
    done = SparsePass(x, parameters, threads)
    assert_close([done.outputs, *done.gradients(slope)], by_torch(x, parameters, slope))


def test_a_row_s_outputs_do_not_depend_on_its_batch():
    random = np.random.default_rng(0)
    x, parameters = random.integers(256, size=(300, 70), dtype="u1"), layers(random, 70, 64, 64, 4)
    whole = SparsePass(x, parameters).outputs
    assert np.array_equal(SparsePass(x[7::5], parameters).outputs, whole[:, 7::5])


@pytest.mark.parametrize("index", range(6))
def test_a_nan_reaches_the_outputs(index):
    parameters = [abs(each) + 1 for each in layers(np.random.default_rng(0), 3, 64, 64, 1)]
    parameters[index].flat[0] = np.nan
    assert np.isnan(SparsePass(np.ones((2, 3), np.uint8), parameters).outputs).all()


def test_arrays_of_another_size_are_refused():
    parameters = layers(np.random.default_rng(0), 3, 64, 1)
    with pytest.raises(ValueError, match="takes 3 inputs, not 200"):
        SparsePass(np.ones((2, 200), np.uint8), parameters)
    with pytest.raises(ValueError, match="the outputs are"):
        SparsePass(np.ones((2, 3), np.uint8), parameters).gradients(np.ones((1, 9), np.float32))


@with_avx2
@pytest.mark.parametrize(
    ("settings", "used"),
    [
        ([], True),
        (["env=gomoku6"], True),
        (["model.hidden=[64,100]"], False),
        (["model=residual_mlp"], False),
    ],
)
def test_a_network_and_its_copy_give_what_torch_alone_would(monkeypatch, settings, used):
    config, random, calls = compose(settings), np.random.default_rng(0), []
    monkeypatch.setattr(networks, "SparsePass", lambda *a: calls.append(a) or SparsePass(*a))
    shape, network = config.env.spec.observation_shape, new_network(config.blueprint)
    network.place(torch.device("cpu"), torch.float32)
    observation = random.integers(256, size=(40, *shape), dtype=np.uint8)
    observation.flags.writeable = False  # as Ray's are
    network.outputs(observation, None)
    other = copy.deepcopy(network)
    other.load(new_network(config.model_copy(update={"seed": 1}).blueprint).weights())
    for each in (network, other):
        outputs, backward = each.traced(observation, None)
        slope = random.standard_normal(outputs.shape, np.float32)
        joined = torch.cat(list(each(observation).values()))
        loss = (joined * torch.from_numpy(slope)).sum()
        assert_close([outputs, each.outputs(observation, None)], [joined.detach()] * 2)
        assert_close(backward(slope), torch.autograd.grad(loss, list(each.parameters())))
    assert len(calls) == 5 * used


@with_avx2
@pytest.mark.parametrize("settings", [[], ["algo=dqn", "env=connect4", "model.hidden=[64,128,64]"]])
@pytest.mark.parametrize("rows", [0, 1, 70])
def test_the_predictor_without_torch_gives_the_very_same_outputs(settings, rows):
    blueprint = compose(settings).blueprint
    usual = LocalPredictor(blueprint, "cpu", "float32")
    assert SparsePredictor.can_run(blueprint, "float32")
    assert not SparsePredictor.can_run(blueprint, "bfloat16")
    shape = rows, *blueprint.spec.observation_shape
    observation = np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)
    found = SparsePredictor(blueprint, usual.network.weights())(observation, None)
    np.testing.assert_equal(found, usual(observation, None))


def test_the_processor_s_features_are_those_that_torch_finds():
    names = {"avx2": "avx2", "avx512bf16": "avx512_bf16"}
    found = torch.cpu.get_capabilities()
    assert [has(name) for name in names] == [bool(found.get(name)) for name in names.values()]
