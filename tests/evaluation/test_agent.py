import json
import subprocess
import sys

import gymnasium
import numpy as np
import pytest

import snake_rl
from snake_rl import InputError
from snake_rl.evaluate import main
from snake_rl.evaluation.episodes import evaluate


@pytest.fixture(scope="module")
def agent(small_run):
    return snake_rl.load(small_run)


def test_evaluate_agrees_with_play_through_gymnasium(agent):
    env, scores = gymnasium.make("snake_rl/Snake-v0", size=4), []
    for seed in range(200):
        (observation, info), over = env.reset(seed=seed), False
        while not over:
            observation, _, *ended, info = env.step(agent.act(observation, info["action_mask"]))
            over = any(ended)
        scores.append(info["score"])
    result = evaluate(agent, 3000)
    assert np.mean(scores) == pytest.approx(result["mean_score"], abs=0.7)
    assert np.mean(np.equal(scores, 15)) == pytest.approx(result["win_rate"], abs=0.1)


def test_a_batch_gives_the_same_actions_in_any_form(agent):
    observation, legal = agent.game.look(agent.game.new_states(50, np.random.default_rng(0)))
    expected = [agent.act(*each) for each in zip(observation, legal, strict=True)]
    assert len(set(expected)) == 3
    for form in (np.asarray, np.asfortranarray, np.float32, np.ndarray.tolist):
        assert agent.act(form(observation), form(legal)).tolist() == expected
    assert agent.act(observation[:0], legal[:0]).tolist() == []
    assert set(agent.act(observation, np.tile([0, 0, 1], (50, 1)))) == {2}


def test_act_refuses_what_it_cannot_use(agent):
    (observation,), _ = agent.game.look(agent.game.new_states(1, np.random.default_rng(0)))
    for arguments, message in [
        ((observation[:-1], [1, 1, 1]), "has shape"),
        ((observation / 256, [1, 1, 1]), "whole numbers"),
        ((observation, [1, 1]), "legal has shape"),
        ((observation, [0, 0, 0]), "allows no move"),
    ]:
        with pytest.raises(InputError, match=message):
            agent.act(*arguments)


def test_loading_imports_no_ray(small_run):
    code = "import snake_rl, sys; snake_rl.load(sys.argv[1]); print('ray' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code, small_run], text=True) == "False\n"


def test_the_command_prints_json_or_a_table(small_run, agent, capsys):
    main([str(small_run.path), "--episodes", "50", "--json", "--sample"])
    result = json.loads(capsys.readouterr().out)
    assert result["episodes"] == 50
    assert result["mean_return"] == evaluate(agent, 50, sample=True)["mean_return"]
    main([str(small_run.path), "--episodes", "50"])
    assert f"{evaluate(agent, 50)['win_rate']:.1%}" in capsys.readouterr().out


@pytest.mark.parametrize("arguments", [["--episodes", "0"], ["--seed", "-1"], ["--episodes", "x"]])
def test_the_command_s_errors_are_one_line(small_run, arguments, capsys):
    with pytest.raises(SystemExit, match="2"):
        main([str(small_run.path), *arguments])
    assert len(capsys.readouterr().err.splitlines()) == 1
