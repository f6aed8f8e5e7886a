import numpy as np
import pyspiel
import pytest

from snake_rl import InputError
from snake_rl.config.registry import make_game
from snake_rl.games.game import ENDING, SEAT
from snake_rl.games.move_lists import positions_after
from snake_rl.games.random_play import open_randomly, random_moves


class PlainOthello:
    """A referee for the sizes that OpenSpiel lacks, with OpenSpiel's method names."""

    def __init__(self, size):
        half, self.size, self.seat = size // 2, size, 0
        self.discs = {(half - 1, half): 0, (half, half - 1): 0}
        self.discs |= {(half - 1, half - 1): 1, (half, half): 1}

    def flips(self, move, seat):
        row, column = divmod(move, self.size)
        for down in (-1, 0, 1) if (row, column) not in self.discs else ():
            for right in (-1, 0, 1):
                line, cell = [], (row + down, column + right)
                while self.discs.get(cell) == 1 - seat:
                    line.append(cell)
                    cell = (cell[0] + down, cell[1] + right)
                if self.discs.get(cell) == seat:
                    yield from line

    def placements(self, seat):
        return (move for move in range(self.size**2) if any(self.flips(move, seat)))

    def legal_actions(self):
        return list(self.placements(self.seat)) or [self.size**2]

    def current_player(self):
        return self.seat

    def apply_action(self, move):
        if move < self.size**2:
            cells = [*self.flips(move, self.seat), divmod(move, self.size)]
            self.discs |= dict.fromkeys(cells, self.seat)
        self.seat = 1 - self.seat

    def is_terminal(self):
        return all(next(self.placements(seat), None) is None for seat in (0, 1))

    def returns(self):
        lead = np.sign(sum(1 - 2 * seat for seat in self.discs.values()))
        return [lead, -lead]


def spiel(name):
    return pyspiel.load_game(name).new_initial_state


REFEREES = {
    "tictactoe": spiel("tic_tac_toe"),
    "connect4": spiel("connect_four"),
    "gomoku6": spiel("gomoku(size=6,connect=4)"),
    "gomoku8": spiel("gomoku(size=8,connect=5)"),
    "gomoku10": spiel("gomoku(size=10,connect=5)"),
    "gomoku15": spiel("gomoku(size=15,connect=5)"),
    "othello": spiel("othello"),
    "othello6": lambda: PlainOthello(6),
}


@pytest.mark.parametrize("name", REFEREES)
def test_a_thousand_random_games_agree_with_a_referee_move_for_move(name):
    game, random = make_game(name), np.random.default_rng(0)
    states, referees = game.new_states(1000, random), [REFEREES[name]() for _ in range(1000)]
    while referees:
        _, legal = game.look(states)
        action, seats = random_moves(legal, random), states[:, SEAT].tolist()
        reward = game.move(states, action)
        for index, referee in enumerate(referees):
            assert seats[index] == referee.current_player()
            assert legal[index].nonzero()[0].tolist() == referee.legal_actions()
            referee.apply_action(int(action[index]))
            assert bool(states[index, ENDING]) == (over := referee.is_terminal())
            assert reward[index].tolist() == (referee.returns() if over else [0, 0])
        goes_on = states[:, ENDING] == 0
        states, referees = states[goes_on], [referees[index] for index in goes_on.nonzero()[0]]


@pytest.mark.parametrize("name", ["connect4", "gomoku6", "othello6"])
def test_the_planes_are_the_mover_s_stones_and_then_the_other_s(name):
    game, random = make_game(name), np.random.default_rng(0)
    states = game.new_states(20, random)
    open_randomly(game, states, np.arange(20), random)
    for state, seen in zip(states, game.look(states)[0], strict=True):
        assert np.array_equal(seen[0], 255 * (game.stones(state) == 1 + state[SEAT]))
        assert np.array_equal(seen[1], 255 * (game.stones(state) == 2 - state[SEAT]))


def test_stones_fall():
    game = make_game("connect4")
    (state,) = positions_after(game, [[3, 3, 4]], str)
    assert game.text(state).splitlines()[-2:] == [". . . O . . .", ". . . X X . ."]


def test_all_eight_symmetries_of_othello_keep_cells_and_moves_together():
    game, random = make_game("othello6"), np.random.default_rng(0)
    states = game.new_states(30, random)
    open_randomly(game, states, np.arange(30), random)
    observation, legal = game.look(states)
    symmetries = game.symmetries()
    assert len(np.unique(symmetries.action, axis=0)) == 8
    for seen, moves in zip(symmetries.observation, symmetries.action, strict=True):
        playable = observation.reshape(30, -1)[:, seen].reshape(30, 3, -1)[:, 2] > 0
        assert np.array_equal(playable, legal[:, moves][:, :-1])


def test_a_forced_pass_may_be_given_or_left_out():
    game, referee, random = make_game("othello6"), PlainOthello(6), np.random.default_rng(0)
    moves = []
    while moves[-2:-1] != [game.pass_move] or referee.is_terminal():
        if referee.is_terminal():
            referee, moves = PlainOthello(6), []
        moves.append(int(random.choice(referee.legal_actions())))
        referee.apply_action(moves[-1])
    given, left_out = positions_after(game, [moves, moves[:-2] + moves[-1:]], str)
    assert np.array_equal(game.stones(given), game.stones(left_out))
    assert given[SEAT] == left_out[SEAT] == referee.seat


def test_an_opening_never_ends_the_game():
    game, random = make_game("tictactoe"), np.random.default_rng(0)
    states = game.new_states(500, random)
    open_randomly(game, states, np.full(500, 30), random)
    assert not states[:, ENDING].any()
    assert min(np.count_nonzero(game.stones(state)) for state in states) >= 5


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("gomoku", {"size": 20}, "env.size=20"),
        ("gomoku", {"size": 4}, "in_a_row=5 does not fit on env.size=4"),
        ("othello", {"size": 7}, "4, 6 or 8"),
    ],
)
def test_impossible_boards_are_refused(name, settings, message):
    with pytest.raises(InputError, match=message):
        make_game(name, **settings)
