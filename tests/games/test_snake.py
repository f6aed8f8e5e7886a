import textwrap
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from snake_rl.config.registry import make_game
from snake_rl.games.game import ENDING, Ending
from snake_rl.games.snake_rules import FOOD, GRID, HEAD, HEADING, HUNGER, LENGTH, MARGIN
from tests.games.referee import MOVES, Referee

LEFT, AHEAD, RIGHT = range(3)
DEATH = -7.0
OUTCOMES = {
    "moved": (0, Ending.NONE),
    "ate": (1, Ending.NONE),
    "won": (1, Ending.TERMINAL),
    "died": (DEATH, Ending.TERMINAL),
    "starved": (0, Ending.TRUNCATED),
}


def place(game, index):
    row, column = divmod(int(index), game.size + 2 * MARGIN)
    return row - MARGIN, column - MARGIN


def step(game, states, action):
    reward = np.empty((1, 1), np.float32)
    game.step(states, np.array([action], np.int32), reward)
    return reward.item(), states[0, ENDING]


def expected_view(referee):
    """The observation of `snake`, worked out from the referee's list of cells."""
    size, length, lives = referee.size, len(referee.body), referee.time_to_live()
    forward, right = np.array(MOVES[referee.heading]), np.array(MOVES[(referee.heading + 1) % 4])
    view = []
    for down in range(-4, 5):
        for across in range(-4, 5):
            cell = tuple(referee.body[0] - down * forward + across * right)
            body = 160 + 95 * lives[cell] / length if cell in lives else 0
            view.append(body if referee.on_board(cell) else 255)

    def turned(cell):
        board = np.zeros((size, size))
        board[cell] = 1
        return np.argwhere(np.rot90(board, referee.heading))[0]

    def hot(index, of):
        return 255 * np.eye(of)[index]

    head, food = turned(referee.body[0]), turned(referee.food)
    parts = [
        view,
        *(hot(offset + 3, 7) for offset in np.clip(food - head, -3, 3)),
        *(hot(cell % 2 @ [2, 1], 4) for cell in (food, head)),
        [255 * length / size**2, 255 * referee.hunger / (2 * size**2)],
        *(hot(index, size) for index in head),
    ]
    return np.pad(flat := np.concatenate(parts), (0, -len(flat) % 8))


def expected_planes(referee):
    planes = np.zeros((3, referee.size, referee.size))
    planes[(0, *referee.body[0])] = 255
    for cell, life in referee.time_to_live().items():
        planes[(1, *cell)] = 128 + 127 * life / len(referee.body)
    planes[(2, *referee.food)] = 255 * (referee.food not in referee.body)
    return planes


def play_beside_referee(name, size, seed, choose):
    """`choose(referee, headings, random)` picks one of the headings that the game offers."""
    game, random = make_game(name, size=size, death_reward=DEATH), np.random.default_rng(seed)
    states = game.new_states(1, random)
    state = states[0]
    referee = Referee(size, place(game, state[HEAD]), state[HEADING], place(game, state[FOOD]))
    outcome = "ate"
    while True:
        if outcome == "ate":
            referee.food = place(game, state[FOOD])
            assert referee.on_board(referee.food)
            assert referee.food not in referee.body
        (observation,), (legal,) = game.look(states)
        if name == "snake":
            headings = [(referee.heading + turn) % 4 for turn in (-1, 0, 1)]
            safe = [not referee.kills(heading) for heading in headings]
            assert list(legal) == (safe if any(safe) else [True] * 3)
            assert np.abs(observation - expected_view(referee)).max() <= 1
        else:
            headings = [0, 1, 2, 3]
            assert legal.all()
            assert np.abs(observation - expected_planes(referee)).max() <= 1
        assert game.score(states) == len(referee.body) - 1
        assert game.won(states) == (outcome == "won")
        if outcome in ("died", "won", "starved"):
            return outcome
        heading = choose(referee, headings, random)
        outcome = referee.move(heading)
        assert step(game, states, headings.index(heading)) == OUTCOMES[outcome]


def mostly_safe(referee, headings, random):
    safe = [heading for heading in headings if not referee.kills(heading)]
    return random.choice(safe if safe and random.random() < 0.99 else headings)


def round_the_cycle(referee, headings, random):
    wanted = referee.heading_on_cycle()
    return wanted if wanted in headings else next(h for h in headings if not referee.kills(h))


games = st.sampled_from(["snake", "snake_classic"])
seeds = st.integers(0, 2**32)


@given(games, st.integers(4, 32), seeds)
def test_random_games_agree_with_the_referee(name, size, seed):
    assert play_beside_referee(name, size, seed, mostly_safe) in ("died", "starved", "won")


@pytest.mark.parametrize("name", ["snake", "snake_classic"])
def test_crowded_boards_agree_with_the_referee(name):
    outcomes = Counter(play_beside_referee(name, 4, seed, mostly_safe) for seed in range(100))
    assert outcomes["died"] > 0
    assert outcomes["starved"] > 0


@pytest.mark.parametrize("name", ["snake", "snake_classic"])
@pytest.mark.parametrize("size", [4, 6, 10])
def test_full_boards_agree_with_the_referee(name, size):
    assert play_beside_referee(name, size, size, round_the_cycle) == "won"


def test_the_largest_board_can_be_filled():
    game = make_game("snake_classic", size=32)
    states = game.new_states(1, np.random.default_rng(0))
    guide = Referee(32, None, 0, None)
    while not states[0, ENDING]:
        guide.body[0] = place(game, states[0, HEAD])
        step(game, states, guide.heading_on_cycle())
    assert game.score(states) == 1023


def board(picture, heading, **settings):
    """Digits are the body, counting from the tail; `*` is the food."""
    rows = [line.split() for line in textwrap.dedent(picture).strip().splitlines()]
    game = make_game("snake", size=len(rows), death_reward=DEATH, **settings)
    states = game.new_states(1, np.random.default_rng(0))
    state = states[0]
    state[LENGTH], state[HEADING] = 0, "^>v<".index(heading)
    for (row, column), mark in np.ndenumerate(rows):
        index = (row + MARGIN) * (game.size + 2 * MARGIN) + column + MARGIN
        state[GRID + index] = life = int(mark) if mark.isdigit() else 0
        if mark == "*":
            state[FOOD] = index
        if life > state[LENGTH]:
            state[LENGTH], state[HEAD] = life, index
    return game, states


COILED = """
    1 4 . .
    2 3 . .
    . . . .
    . . . *
"""


def test_the_cell_that_the_tail_is_leaving_is_free():
    game, states = board(COILED, heading="^")
    assert game.look(states)[1].tolist() == [[True, False, True]]
    assert step(game, states, LEFT) == (0, Ending.NONE)
    assert game.text(states[0]) == "< o . .\no o . .\n. . . .\n. . . *\n"


def test_every_move_is_legal_when_all_kill():
    game, states = board(
        """
        6 5 . .
        3 4 . .
        2 1 . .
        . . . *
        """,
        heading="<",
    )
    assert game.look(states)[1].all()


def test_the_mask_can_be_turned_off():
    game, states = board(COILED, heading="^", mask_fatal=False)
    assert game.look(states)[1].all()


@pytest.mark.parametrize(
    ("move", "result"), [(AHEAD, (DEATH, Ending.TERMINAL)), (RIGHT, (0, Ending.TRUNCATED))]
)
def test_death_beats_the_time_limit(move, result):
    game, states = board(COILED, heading="^")
    states[0, HUNGER] = 2 * 16 - 1
    assert step(game, states, move) == result


def test_heads_and_food_land_on_every_cell_equally_often():
    game = make_game("snake", size=4)
    states = game.new_states(48_000, np.random.default_rng(0))
    pairs = Counter(zip(states[:, HEAD], states[:, FOOD], strict=True))
    assert len(pairs) == 16 * 15
    assert 140 < min(pairs.values()) < max(pairs.values()) < 260  # 200 ± 4 standard deviations
