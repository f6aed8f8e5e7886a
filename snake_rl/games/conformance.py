"""A test, by random play, of all that the Game contract promises."""

import numpy as np

from snake_rl.arrays import Array, Bools, Bytes, Floats, Ints
from snake_rl.games.game import ENDING, HEADER, SEAT, Ending, Game, States, reseed
from snake_rl.games.random_play import random_moves

_LONGEST = 100_000  # moves in an episode


def check_game(game: Game, games: int = 64, seed: int = 0) -> None:
    """Raises AssertionError, naming the first promise that the game breaks."""
    random = np.random.default_rng(seed)
    _check_shapes(game)
    start = game.new_states(games, random)
    states, reseeded = start.copy(), start.copy()
    _require(not states[:, ENDING].any(), "a new game is unfinished")
    _checked_look(game, states)
    reseed(reseeded, random)
    _require(_same_view(game, states, reseeded), "an observation does not show the random stream")
    played: list[Ints] = []
    chance = False
    while not states[:, ENDING].all():
        _require(len(played) < _LONGEST, f"random play ends within {_LONGEST} moves")
        _, legal = _checked_look(game, states)
        reseeded = states.copy()
        reseed(reseeded, random)
        played.append(action := random_moves(legal, random))
        reward = _checked_step(game, states, action)
        same_reward = np.array_equal(game.move(reseeded, action), reward)
        chance |= not (same_reward and _same_view(game, states, reseeded))
    _require(game.has_chance or not chance, "has_chance is true if the random stream matters")
    _checked_look(game, states)
    _checked_step(game, states, np.zeros(games, np.int32))
    _require(game.score(states).shape == game.won(states).shape == (games,), "one score a game")
    _require(bool(game.text(states[0])), "text draws the game")
    _require(game.picture(states[0]).shape[2:] == (3,), "a picture is [height, width, 3]")
    _check_reset(game, states)
    if not game.has_chance:
        _check_symmetries(game, start, played)


def _require(kept: bool | np.bool_, promise: str) -> None:
    if not kept:
        raise AssertionError(f"The game breaks this promise: {promise}.")


def _same_view(game: Game, one: States, other: States) -> bool:
    return all(map(np.array_equal, game.look(one), game.look(other), strict=True))


def _check_shapes(game: Game) -> None:
    spec, symmetries = game.spec, game.symmetries()
    size = int(np.prod(spec.observation_shape))
    _require(spec.seats in (1, 2), "there is one seat, or two")
    _require(game.state_size >= HEADER, "a state starts with the header")
    _require(np.prod(spec.planes) <= size, "the planes fit in the observation")
    _require(len(symmetries.observation) == len(symmetries), "each symmetry has both its parts")
    for orders, length in ((symmetries.observation, size), (symmetries.action, spec.actions)):
        identity = np.arange(length)
        _require(np.array_equal(orders[0], identity), "the first symmetry is the identity")
        _require((np.sort(orders) == identity).all(), "each symmetry is a permutation")


def _checked_look(game: Game, states: States) -> tuple[Bytes, Bools]:
    before, looks = states.copy(), []
    for filler in (0, 1):
        observation = np.full((len(states) + 2, *game.spec.observation_shape), filler, np.uint8)
        legal = np.full((len(states) + 2, game.spec.actions), filler, np.bool_)
        game.observe(states, observation[1:-1], legal[1:-1])
        untouched = all((array[[0, -1]] == filler).all() for array in (observation, legal))
        _require(untouched, "observe writes nothing beyond its arrays")
        looks.append((observation[1:-1], legal[1:-1]))
    _require(all(map(np.array_equal, *looks, strict=True)), "observe fills its arrays")
    _require(np.array_equal(states, before), "observe leaves the states as they are")
    _require(looks[0][1].any(axis=1).all(), "some move is legal, in a finished game too")
    return looks[0]


def _checked_step(game: Game, states: States, action: Ints) -> Floats:
    before, over = states.copy(), states[:, ENDING] != Ending.NONE
    reward = np.full((len(states), game.spec.seats), np.nan, np.float32)
    game.step(states, action, reward)
    _require(np.isfinite(reward).all(), "step fills the reward")
    backwards = before[::-1].copy()
    game.move(backwards, action[::-1].copy())
    _require(np.array_equal(backwards[::-1], states), "a row and a move decide the next row")
    _require(np.array_equal(states[over], before[over]), "a finished game stays as it is")
    _require(not reward[over].any(), "a finished game has a reward of 0")
    _require(np.isin(states[:, ENDING], list(Ending)).all(), "ENDING holds an Ending")
    _require(np.isin(states[:, SEAT], range(game.spec.seats)).all(), "SEAT holds a seat")
    if game.spec.seats == 2:
        ended = states[:, ENDING] == Ending.TERMINAL
        _require(not reward[~ended].any(), "two seats are rewarded only at the end")
        _require(np.isin(reward, (-1, 0, 1)).all(), "two seats get -1, 0 or 1")
        _require(not reward.sum(axis=1).any(), "one seat's gain is the other's loss")
        won = game.won(states) == (reward[:, 0] > 0)
        _require(won[~over].all(), "won is true where the first seat was rewarded")
    return reward


def _check_reset(game: Game, finished: States) -> None:
    states, which = finished.copy(), np.arange(len(finished)) % 2 == 0
    game.reset(states, which)
    _require(np.array_equal(states[~which], finished[~which]), "reset leaves the other rows alone")
    _require(not states[which, ENDING].any(), "reset starts a new episode")
    if not game.has_chance:
        fresh = game.new_states(len(states), np.random.default_rng(0))
        _require(_same_view(game, states[which], fresh[which]), "reset leaves nothing behind")


def _check_symmetries(game: Game, start: States, played: list[Ints]) -> None:
    """The image of a game is a game too. Only a symmetry that leaves the start as it is can be
    tested so: four of Othello's eight do."""
    symmetries = game.symmetries()
    for seen, moves in zip(symmetries.observation, symmetries.action, strict=True):

        def image(states: States, seen: Array = seen) -> Array:
            return game.look(states)[0].reshape(len(states), -1)[:, seen]

        states, twin = start.copy(), start.copy()
        if not np.array_equal(image(states).ravel(), game.look(twin)[0].ravel()):
            continue
        for action in played:
            going = states[:, ENDING] == Ending.NONE
            observation, legal = game.look(twin)
            _require(
                np.array_equal(image(states).ravel(), observation.ravel())
                and np.array_equal(game.look(states)[1][going][:, moves], legal[going])
                and np.array_equal(
                    game.move(states, action), game.move(twin, moves.argsort()[action])
                ),
                "a symmetry turns observations, legal moves and results alike",
            )
