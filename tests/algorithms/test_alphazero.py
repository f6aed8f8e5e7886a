"""AlphaZero from end to end: training, resuming, and what users do with the run."""

import json
import shutil

import numpy as np
import pytest

import snake_rl
from experiments.benchmarks import error_curve
from snake_rl import InputError
from snake_rl.config.compose import compose
from snake_rl.evaluate import main
from snake_rl.evaluation.ladder import Ladder
from snake_rl.runs.checkpoint import buffer_file
from snake_rl.runs.run import Run, open_checkpoint
from tests.games.tictactoe_solver import solved_positions
from tests.support import TINY_ALPHAZERO, same_weights


def train(folder, *overrides):
    return snake_rl.train(*TINY_ALPHAZERO, "workers=0", f"run_dir={folder}", *overrides)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tictactoe") / "run"
    settings = [
        "workers=0",
        "threads=1",
        "stop.steps=60000",
        "model.width=64",
        "model.gates=64",
        "algo.batch=256",
        "wandb.mode=disabled",
    ]
    return snake_rl.train("algo=alphazero", "env=tictactoe", *settings, f"run_dir={folder}")


@pytest.fixture(scope="module")
def agent(run):
    return snake_rl.load(run)


def command(capsys, path, *arguments):
    main([str(path), *map(str, arguments)])
    assert capsys.readouterr().out.startswith("agent")
    main([str(path), *map(str, arguments), "--json"])
    return json.loads(capsys.readouterr().out)


def test_self_play_teaches_the_bare_network_tictactoe(run, agent):
    solved = solved_positions()
    assert len(solved) == 4520

    def errors(agent):
        found = zip(solved, agent.analyse([moves for moves, _ in solved], 0), strict=True)
        return sum(results[each.action] < max(results.values()) for (_, results), each in found)

    assert errors(snake_rl.load(run.checkpoints[0])) > 1000
    assert errors(agent) < 45
    values = [each.value for each in agent.analyse([moves for moves, _ in solved], 0)]
    assert np.corrcoef(values, [max(results.values()) for _, results in solved])[0, 1] > 0.9


@pytest.mark.parametrize("env", ["othello6", "snake"])
def test_it_trains_with_puct_too(tmp_path, env):
    run = train(tmp_path, f"env={env}", "algo.search=puct", "stop.steps=64", "ladder.share=0")
    assert run.summary["updates"] > 0
    assert run.summary["simulations_per_second"] > 0
    assert not same_weights(run.checkpoints[0], run)


def test_the_classic_preset_is_the_large_network_with_puct():
    config = compose(["algo=alphazero_classic", "env=connect4"])
    assert (config.model.blocks, config.model.channels) == (10, 128)
    assert (config.algo.search, config.algo.simulations) == ("puct", 600)


@pytest.mark.parametrize("env", ["connect4", "snake"])
def test_a_resume_gives_the_weights_and_replay_of_an_unbroken_run(tmp_path, env):
    run = train(tmp_path / "run", f"env={env}", "stop.steps=600", "checkpoint.seconds=0.0001")
    whole = Run(shutil.copytree(run.path, tmp_path / "whole"))
    assert sorted(run.path.glob("*/buffer-*")) == [buffer_file(p) for p in run.checkpoints[-2:]]
    run.latest.unlink()
    snake_rl.train(f"resume={run.path}")
    assert same_weights(run, whole)
    np.testing.assert_equal(*(dict(np.load(buffer_file(each.latest))) for each in (run, whole)))


def test_a_resume_without_its_replay_is_refused_but_the_agent_still_loads(run, tmp_path):
    copy = Run(shutil.copytree(run.path, tmp_path / "copy"))
    buffer_file(copy.latest).write_bytes(b"rubbish")
    with pytest.raises(InputError, match=rf"buffer-\d+.npz is damaged.* Move {copy.latest.name}"):
        snake_rl.train(f"resume={copy.path}", "stop.steps=1e6")
    buffer_file(copy.latest).unlink()
    with pytest.raises(InputError, match="is missing, and a resume needs it"):
        snake_rl.train(f"resume={copy.path}", "stop.steps=1e6")
    assert snake_rl.load(copy).env_steps == run.summary["env_steps"]


def test_the_ladder_climbs_and_only_a_stronger_network_becomes_the_best(run):
    assert all("ladder_score" in line for line in run.metrics)
    assert same_weights(run.path / "checkpoints/best.npz", run)
    weak, strong = (open_checkpoint(run.checkpoints[index]).weights for index in (0, -1))
    ladder = Ladder(run.config)
    for steps, (weights, best) in enumerate([(weak, 0), (strong, 1), (weak, 1)]):
        ladder.challenge(weights, steps, 0.0, last=True)
        assert ladder.best["env_steps"] == best
    rungs = [ladder.climb(lambda w=w: w, 1e9)["ladder_playouts"] for w in (weak, strong, strong)]
    assert rungs == [8, 8, 16]
    assert ladder.climb(lambda: pytest.fail("its time is spent"), 0.0)["ladder_playouts"] == 16


def test_analyse(agent):
    winning, start = agent.analyse([np.array([0, 3, 1, 4]), []], simulations=600)
    assert (winning.action, winning.value, winning.proven) == (2, 1, True)
    assert abs(start.value) < 0.3
    (bare,) = agent.analyse([[0, 3, 1]], simulations=0)
    assert bare.action == bare.policy.argmax() == 2
    assert bare.policy[[0, 1, 3]].tolist() == [0, 0, 0]
    assert agent.analyse([]) == []


@pytest.mark.parametrize(
    ("games", "simulations", "message"),
    [
        ([[], [4, 4]], 1, r"games\[1\]: move 2, 4, is illegal"),
        ([[9]], 1, "move 1, 9, is not from 0 to 8"),
        ([[-1]], 1, "move 1, -1, is not from 0 to 8"),
        ([[0, 3, 1, 4, 2]], 1, "move 5, 2, leaves the game finished"),
        ([3, 4], 1, "give a list of games"),
        ([[1.5]], 1, "give a list of games"),
        ([[]], -1, "simulations=-1"),
        ([[]], 2.5, "simulations=2.5"),
    ],
)
def test_analyse_names_bad_input(agent, games, simulations, message):
    with pytest.raises(InputError, match=message):
        agent.analyse(games, simulations)


def test_matches_from_the_command_line(run, capsys):
    random = command(capsys, run.path, "--episodes", 200)
    assert (random["episodes"], random["losses"]) == (200, 0)
    assert random["mean_return"] == random["win_rate"] > 0.7
    mcts = command(capsys, run.path, "--episodes", 40, "--opponent", "MCTS:500", "--seat", "second")
    assert mcts["seats"]["second"]["draws"] > 35
    older = ["--opponent", run.checkpoints[0], "--simulations", 0]
    assert command(capsys, run.path, *older)["score"] > 0.8


def test_the_elo_table(run, capsys):
    first, *_, last = command(capsys, run.path, "--elo", "--simulations", 0)["elo"]
    assert first["elo"] == 0
    assert 200 < last["elo_interval"][0] < last["elo"] < last["elo_interval"][1]


def test_solved_positions_from_the_command_line(run, tmp_path, capsys):
    rows = [["moves", *(f"s{move + 1}" for move in range(9))]]
    for moves, results in solved_positions():
        scores = (str(results.get(move, "")) for move in range(9))
        rows.append(["".join(str(move + 1) for move in moves), *scores])
    (file := tmp_path / "all.tsv").write_text("\n".join(map("\t".join, rows)))
    untrained = command(capsys, run.checkpoints[0], "--positions", file, "--simulations", 0)
    assert untrained["error_rate"] == untrained["errors"] / 4520 > 0.2
    assert command(capsys, run.path, "--positions", file, "--simulations", 200)["errors"] == 0
    *_, curve = error_curve.table(run, file, [0], every=1).columns
    assert next(iter(curve.cells)) == f"{untrained['error_rate']:.2%}"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--opponent", "mcts"], "use random, mcts:PLAYOUTS"),
        (["--opponent", "mcts:0"], "playouts=0"),
        (["--opponent", "{snake}"], "plays Snake"),
        (["--positions", "nowhere.tsv"], "cannot read nowhere.tsv"),
        (["--elo", "--opponent", "random"], "--opponent does not go with --elo"),
        (["--sample"], "--sample does not go with a match"),
        (["--opening", "-1"], "opening=-1"),
    ],
)
def test_the_command_names_bad_input(run, small_run, arguments, message, capsys):
    with pytest.raises(SystemExit, match="2"):
        main([str(run.path), *(each.format(snake=small_run.path) for each in arguments)])
    assert message in capsys.readouterr().err


def test_search_improves_an_actor_critic_agent(small_run, capsys):
    untrained = small_run.checkpoints[0]
    bare, searching = (
        command(capsys, untrained, "--episodes", 50, "--simulations", n) for n in (0, 50)
    )
    assert searching["mean_score"] > bare["mean_score"] + 3
    assert command(capsys, small_run.path, "--episodes", 50, "--simulations", 8)["win_rate"] > 0.7


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["algo=alphazero", "env=connect4", "opponent=random"], "takes no opponent"),
        (["algo=alphazero", "algo.window=100"], "cannot hold one rollout"),
        (["algo=alphazero", "env=gomoku", "env.size=19", "algo.window=1e8"], "smaller algo.window"),
    ],
)
def test_settings_that_cannot_work_are_refused(tmp_path, overrides, message):
    with pytest.raises(InputError, match=message):
        snake_rl.train(*overrides, f"run_dir={tmp_path}/run")
    assert not (tmp_path / "run").exists()
