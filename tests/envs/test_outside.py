"""Users' Gymnasium and PettingZoo environments."""

import json
import re

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces

import snake_rl
from snake_rl import InputError
from snake_rl.config.compose import compose
from snake_rl.config.trust import trusted_file
from snake_rl.envs.encoding import Encoding
from snake_rl.evaluate import main
from snake_rl.evaluation.demonstrations import read_demonstrations
from snake_rl.evaluation.episodes import evaluate
from tests.support import local_worker, tiny_run
from tests.toys import Echo

SPACES = {
    "Large": spaces.Box(-1e4, 1e4, (3,)),
    "Small": spaces.Box(-0.01, 0.01, (3,), np.float64),
    "Discrete": spaces.Discrete(4, start=-1),
    "Bits": spaces.MultiBinary(5),
    "Tuple": spaces.Tuple([spaces.Discrete(9), spaces.MultiDiscrete([3, 4])]),
    "Dict": spaces.Dict(place=spaces.Box(-1, 1, (2,)), kind=spaces.Discrete(3)),
    "Image": spaces.Box(0, 255, (13, 14, 3), np.uint8),
}
CARTPOLE = ("env=gymnasium", "env.id=CartPole-v1")


@pytest.mark.parametrize("name", SPACES)
def test_each_kind_of_observation_is_learned_from_and_acted_on(tmp_path, name):
    (space := SPACES[name]).seed(1)
    samples = [space.sample(), space.sample()]
    gymnasium.register(f"Echo{name}-v0", lambda: Echo(space, samples))
    model = "cnn" if name == "Image" else "mlp"
    run = tiny_run(
        tmp_path, "env=gymnasium", f"env.id=Echo{name}-v0", f"model={model}", "stop.steps=8000"
    )
    agent = snake_rl.load(run)
    assert evaluate(agent, 20)["win_rate"] == 1
    assert [agent.act(sample, [1, 1, 0]) for sample in samples] == [5, 6]
    assert agent.act(samples, [[1, 1, 0], [0, 0, 1]]).tolist() == [5, 7]
    with pytest.raises(InputError, match="not an observation of"):
        agent.act(np.zeros((2, 17)))


def test_an_image_s_channels_come_first():
    for shape, axis in (((5, 6, 3), 2), ((3, 5, 6), 0)):
        image = np.random.default_rng(0).integers(2, size=shape, dtype=np.uint8)
        encoding = Encoding(spaces.Box(0, 1, shape, np.int8), spaces.Discrete(2), flat=False)
        assert np.array_equal(encoding.encoded(image[None])[0], 255 * np.moveaxis(image, axis, 0))


def test_a_time_limit_is_a_cut_and_kwargs_arrive():
    worker = local_worker(compose([*CARTPOLE, "env.kwargs.max_episode_steps=3"]), 2)
    rollout = worker.play(None, 0, 4).rollout
    assert rollout.ending[:, 0].tolist() == [0, 0, 2, 0]
    assert not np.array_equal(rollout.cut_observation, rollout.observation[3])


def test_cartpole_is_learned_recorded_and_resumed(tmp_path):
    run = tiny_run(tmp_path / "run", "algo=ppo", *CARTPOLE, "stop.steps=30000")
    snake_rl.train(f"resume={run.path}", "stop.steps=31000")
    main([str(run.path), "--episodes", "5", "--record", str(tmp_path / "games")])
    assert read_demonstrations(tmp_path / "games", run.config.env).steps > 5 * 150


@pytest.mark.parametrize("algo", ["ppo", "dqn"])
def test_seats_that_differ_get_their_own_networks_masks_and_metrics(tmp_path, algo):
    settings = ["env=pettingzoo", "env.id=tests.toys:Signal", "stop.steps=40000"]
    run = tiny_run(tmp_path, f"algo={algo}", *settings)
    agent = snake_rl.load(run)
    words = [agent.act([sign], seat="speaker") for sign in (-1, 1)]
    assert agent.act(words, seat=1).tolist() == [0, 1]
    assert {"speaker/mean_return", "listener/value_loss"} <= run.summary.keys()
    with pytest.raises(InputError, match="give the seat to move: one of speaker, listener"):
        agent.act(0)
    trusted_file().unlink()
    with pytest.raises(InputError, match="would import a module"):
        snake_rl.load(run)


def test_networks_by_seat_learn_one_of_pettingzoo_s_own_games(tmp_path, capsys):
    settings = ["env=pettingzoo", "env.id=pettingzoo.classic.tictactoe_v3", "networks=by_seat"]
    run = tiny_run(tmp_path, "algo=ppo", *settings, "stop.steps=40000")
    capsys.readouterr()
    main([str(run.path), "--episodes", "400", "--json"])
    first, second = json.loads(capsys.readouterr().out)["seats"].values()
    assert first["score"] > 0.85  # random play scores 0.65 and 0.35
    assert second["score"] > 0.55
    for arguments in (["--simulations", "8"], ["--opponent", "mcts:8"], ["--opening", "2"]):
        with pytest.raises(SystemExit, match="2"):
            main([str(run.path), *arguments])
        assert "needs a Game" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (["env=gymnasium"], "env.id has no default"),
        (["env=gymnasium", "env.id=Pendulum-v1"], "its actions are continuous"),
        (["env=gymnasium", "env.id=CartPol-v1"], "Did you mean: `CartPole`"),
        (["env=gymnasium", "env.id=nowhere:Thing-v0"], "No module named 'nowhere'"),
        (["env=pettingzoo", "env.id=builtins:dict"], "not a turn-based AECEnv"),
        ([*CARTPOLE, "env.kwargs.gravity=1"], "unexpected keyword argument 'gravity'"),
        ([*CARTPOLE, "algo=alphazero"], "AlphaZero searches, which needs a Game"),
        ([*CARTPOLE, "model=resnet"], "ResNet needs images"),
        ([*CARTPOLE, "opponent=random"], "needs a game for two"),
        ([*CARTPOLE, "algo.demonstrations=games"], "algo.demonstrations is not a setting"),
        ([*CARTPOLE, "algo=dqn", "algo.demonstrations=nowhere"], "cannot read nowhere"),
        (
            ["algo=dqn", "env=snake_classic", "env.size=32", "algo.window=1e8"],
            "smaller algo.window",
        ),
        (["env=connect4", "opponent=nobody"], "use random, mcts:PLAYOUTS"),
    ],
)
def test_what_cannot_work_is_refused_with_the_reason(tmp_path, settings, message):
    with pytest.raises(InputError, match=re.escape(message)):
        tiny_run(tmp_path / "run", *settings)
    assert not (tmp_path / "run").exists()
