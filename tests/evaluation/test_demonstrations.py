import json

import numpy as np
import pytest

import snake_rl
from snake_rl import InputError
from snake_rl.config.registry import make_game
from snake_rl.evaluate import main
from snake_rl.evaluation.demonstrations import read_demonstrations
from snake_rl.evaluation.episodes import evaluate
from snake_rl.evaluation.matches import match
from snake_rl.evaluation.players import random_player
from snake_rl.runs.recordings import read_recordings, recording

GAME = make_game("tictactoe")
HEADER = '{"format_version": 1, "env": "tictactoe"}'
WIN = '{"moves": [0, 3, 1, 4, 2], "score": 1}'


def read(tmp_path, *lines, end="\n"):
    (file := tmp_path / "games.jsonl").write_bytes(end.join(lines).encode())
    return read_demonstrations(file, GAME)


def test_dqn_plays_well_from_recorded_games_alone_and_resumes_without_them(
    small_run, tmp_path, capsys
):
    file = tmp_path / "my games (1).jsonl"
    arguments = [str(small_run.path), "--episodes", "100", "--record", str(file), "--json"]
    main(arguments)
    result = json.loads(capsys.readouterr().out)
    rollout = read_demonstrations(file, small_run.config.env)
    assert rollout.steps == round(100 * result["mean_length"])
    assert rollout.reward.sum() == pytest.approx(100 * result["mean_return"])
    with pytest.raises(SystemExit, match="2"):
        main(arguments)
    assert "exists already" in capsys.readouterr().err

    settings = ["algo=dqn", "env.size=4", "algo.pretraining=400", "algo.batch=256", "workers=0"]
    settings += ["algo.games=512"]
    settings += [f"algo.demonstrations={file}", "wandb.mode=disabled", f"run_dir={tmp_path}/run"]
    run = snake_rl.train(*settings, "threads=1", "stop.steps=1", "algo.start=17000")
    assert run.summary["updates"] == 400
    assert evaluate(snake_rl.load(run), 200)["mean_score"] > 11
    file.unlink()
    assert "margin_loss" in snake_rl.train(f"resume={run.path}", "stop.steps=20000").summary


def test_a_match_is_recorded_with_its_openings_and_seats(tmp_path):
    with recording(file := tmp_path / "games.jsonl", GAME) as record:
        random = np.random.default_rng(0)
        result = match(GAME, random_player, random_player, 51, random, opening=3, record=record)
    games = list(read_recordings(file, GAME).values())
    assert games[0].moves[:3] == games[1].moves[:3]
    rollout = read_demonstrations(file, GAME)
    assert rollout.steps == sum(len(game.moves[4 - game.seats[0] :: 2]) for game in games)
    own = np.take_along_axis(rollout.reward, rollout.seat[:-1, :, None], axis=2)
    assert own.sum() == result["wins"] - result["losses"]


def test_only_the_named_seat_s_moves_count_and_an_unfinished_game_is_cut(tmp_path):
    rollout = read(tmp_path, HEADER, '{"moves": [0, 3, 1, 4, 2], "seats": [1]}', '{"moves": [8]}')
    assert rollout.action.ravel().tolist() == [3, 4, 8]
    assert rollout.ending.ravel().tolist() == [0, 1, 2]
    assert rollout.reward[:, 0, 1].tolist() == [0, -1, 0]
    assert not rollout.cut_legal[0, 8]


def test_files_as_people_save_and_join_them(tmp_path):
    clean = read(tmp_path, HEADER, WIN, WIN)
    for end in ("\r\n", "\r"):
        lines = ["\ufeff" + HEADER.replace("tictac", "TicTac"), "", f" {WIN} "] * 2
        np.testing.assert_equal(vars(read(tmp_path, *lines, end=end)), vars(clean))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"moves": [0, 0]}', "move 2, 0, is illegal"),
        ('{"moves": [9]}', "move 1, 9, is not from 0 to 8"),
        ('{"moves": [0, 3, 1, 4, 2, 5]}', "move 6, 5, comes after the game has finished"),
        ('{"moves": [0, 3, 1, 4, 2], "score": -1}', "score is -1, but its moves give 1"),
        ('{"moves": [0, 1.5]}', r"moves\[1\]: "),
        ('{"moves": [0], "seats": [2]}', "seats are from 0 to 1"),
        ('{"moves": [0], "sede": 1}', "sede: "),
        ('{"moves": [0', "Invalid JSON"),
        ('{"format_version": 2, "env": "tictactoe"}', "format_version: "),
        ('{"format_version": 1, "env": "snake"}', "these are games of snake"),
    ],
)
def test_a_bad_record_is_named_by_its_line(tmp_path, line, message):
    with pytest.raises(InputError, match=f"line 4: {message}"):
        read(tmp_path, HEADER, WIN, "", line, WIN)


def test_games_of_another_size_are_refused_but_other_rewards_are_not(tmp_path):
    with recording(file := tmp_path / "games.jsonl", make_game("snake", death_reward=-9)):
        pass
    with pytest.raises(InputError, match="holds no games"):
        read_recordings(file, make_game("snake"))
    with pytest.raises(InputError, match=r"line 1: these games have env\.size=10, and this run 8"):
        read_recordings(file, make_game("snake", size=8))
