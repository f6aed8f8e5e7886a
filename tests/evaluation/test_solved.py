import numpy as np
import pytest

from snake_rl import InputError
from snake_rl.config.registry import make_game
from snake_rl.evaluation.solved import read_solved

GAME = make_game("connect4")
# The scores are made up: only the format is under test.
HEADER = "set\tmoves\tscore\ts1\ts2\ts3\ts4\ts5\ts6\ts7\n"
ROWS = (
    "a\t44\t2\t-1\t0\t1\t2\t1\t0\t-1\na\t\t0\t-3\t0\t0\t0\t0\t0\t0\n"
    "b\t777777\t-1\t-1\t-9\t-9\t-9\t-9\t-9\t\n"
)


def read(tmp_path, content, game=GAME):
    path = tmp_path / "positions.tsv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_solved(path, game)


def test_an_error_is_a_worse_sign_and_each_set_weighs_the_same(tmp_path):
    solved = read(tmp_path, HEADER + ROWS)
    assert solved.errors(np.array([2, 1, 5]))["errors"] == 0
    assert solved.errors(np.array([1, 1, 0])) == {
        "positions": 3,
        "errors": 1,
        "error_rate": 0.25,
        "sets": {"a": 0.5, "b": 0},
    }


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\n" + text.replace("\n", "\n\n\t\t\n"),
        lambda text: text.replace(HEADER, HEADER.upper()).rstrip(),
        lambda text: text.replace("\t", " \t ").replace("\n", "\t\n"),
        lambda text: text.replace("\t44\t", '\t"44"\t').replace("-9", "-9.0"),
    ],
)
def test_a_file_as_people_save_it_reads_the_same(tmp_path, saved):
    clean, other = read(tmp_path, HEADER + ROWS), read(tmp_path, saved(HEADER + ROWS))
    np.testing.assert_equal(vars(other), vars(clean))


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("a\t48\t0\t0\t0\t0\t0\t0\t0\t0", "line 5: move 2, 8, is not from 1 to 7"),
        ("a\t40\t0\t0\t0\t0\t0\t0\t0\t0", "line 5: move 2, 0, is not from 1 to 7"),
        ("a\t1111111\t0\t0\t0\t0\t0\t0\t0\t0", "line 5: move 7, 1, is illegal"),
        ("a\t1212121\t0\t0\t0\t0\t0\t0\t0\t0", "line 5: move 7, 1, leaves the game finished"),
        ("a\t2.25E+36\t0\t0\t0\t0\t0\t0\t0\t0", "line 5: moves is '2.25E"),
        ("a\t4\t0\t0\t0\tx\t0\t0\t0\t0", "line 5: s3 is 'x'"),
        ("a\t4\t0\t0\t0", "line 5: s3 is empty, but that move is legal"),
        ("a\t111111\t0\t0\t0\t0\t0\t0\t0\t0", "line 5: s1 is for an illegal move"),
        ("a\t4\t5\t0\t0\t0\t0\t0\t0\t0", "line 5: score is 5, but the best move has 0"),
        ("a\t4\t0\t0\t0\t0\t0\t0\t0\t0\t0", "line 5: it has more cells"),
        ('a\t"4\t0', "line 5: unexpected end"),
    ],
)
def test_a_malformed_row_is_named(tmp_path, row, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, HEADER + ROWS + row)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (HEADER, "holds no positions"),
        ((HEADER + ROWS).replace("\t", ","), "separated by tabs"),
        ((HEADER + ROWS).encode("utf-16"), "not UTF-8"),
        (HEADER.replace("s7", "s7\ts8") + ROWS, "this game has 7 moves"),
    ],
)
def test_a_file_of_another_kind_is_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


def test_a_game_with_more_than_nine_moves_separates_them(tmp_path):
    game = make_game("gomoku", size=4, in_a_row=3)
    header = "\t".join(["moves", *(f"s{move}" for move in range(1, 17))])
    solved = read(tmp_path, f"{header}\n16 1\t\t" + "0\t" * 14, game)
    assert game.stones(solved.states[0]).diagonal().tolist() == [2, 0, 0, 1]
