import numpy as np
import onnxruntime
import pytest
from PIL import Image

import snake_rl
from snake_rl import evaluate, export
from snake_rl.config.compose import compose
from snake_rl.envs.table import GameTable
from snake_rl.games.game import SEAT
from snake_rl.games.random_play import open_randomly
from snake_rl.networks.network import new_network
from snake_rl.runs.checkpoint import Checkpoint, write_checkpoint
from tests.support import refusal


def stored(folder, *settings):
    """With noise in every weight, since some layers start at 0."""
    config, random = compose(settings), np.random.default_rng(0)
    weights = new_network(config.blueprint).weights()
    noisy = {n: w + random.normal(0, 0.05, w.shape).astype("f4") for n, w in weights.items()}
    write_checkpoint(path := folder / "agent.npz", Checkpoint(config, 0, 0, noisy))
    return path


def outputs_of(path, observation):
    session = onnxruntime.InferenceSession(path)
    names = [output.name for output in session.get_outputs()]
    return dict(zip(names, session.run(None, {"observation": observation}), strict=True))


@pytest.mark.parametrize(
    "settings",
    [
        "algo=a2c model=residual_mlp",
        "algo=a2c env=snake_classic model=cnn",
        "algo=ppo env=tictactoe model=mlp networks=by_seat",
        "algo=dqn env=othello6 model=resnet",
        "algo=alphazero env=connect4 model=gated",
    ],
)
def test_onnxruntime_gives_the_agent_s_own_outputs(tmp_path, settings):
    paths = export.export(checkpoint := stored(tmp_path, *settings.split()))
    agent, random = snake_rl.load(checkpoint), np.random.default_rng(0)
    assert len(paths) == 1 + agent.config.by_seat
    for seat, path in enumerate(paths):
        assert b".py" not in path.read_bytes()
        for batch in (1, 33):
            states = GameTable(agent.game, np.arange(batch)).states
            open_randomly(agent.game, states, np.full(batch, 4), random)
            states[:, SEAT] = seat
            observation, legal = agent.game.look(states)
            found = outputs_of(path, observation)
            merit = np.where(legal, found.get("logits", found.get("q")), -np.inf)
            assert np.array_equal(merit.argmax(axis=1), agent.act(observation, legal, seat))
            verdict, odds = agent.search.best(states, 0, random), np.exp(merit)
            np.testing.assert_allclose(odds / odds.sum(1)[:, None], verdict.policy, atol=1e-4)
            np.testing.assert_allclose(found.get("value", merit.max(1)), verdict.value, atol=1e-4)


def test_a_gymnasium_model_takes_observations_as_the_environment_gives_them(tmp_path):
    checkpoint = stored(tmp_path, "algo=dqn", "env=gymnasium", "env.id=CartPole-v1")
    export.main([str(checkpoint), "--out", f"{tmp_path}/pole.onnx"])
    observation = np.random.default_rng(0).normal(0, 20, (500, 4)).astype("f4")
    action = snake_rl.load(checkpoint).act(observation)
    assert 0 < action.mean() < 1
    assert np.array_equal(outputs_of(tmp_path / "pole.onnx", observation)["q"].argmax(1), action)


def test_an_export_never_takes_the_place_of_a_checkpoint(small_run, capsys):
    assert ".onnx" in refusal(export.main, capsys, small_run.path, "--out", small_run.latest)


@pytest.mark.parametrize(
    "settings", ["env.size=4", "env=tictactoe", "env=gymnasium env.id=CartPole-v1"]
)
def test_a_clip_shows_a_game(tmp_path, monkeypatch, settings):
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    checkpoint = stored(tmp_path, *settings.split())
    evaluate.main([str(checkpoint), "--episodes=2", f"--gif={tmp_path}/game.gif"])
    assert Image.open(tmp_path / "game.gif").n_frames > 3
