import numpy as np
import pytest

import snake_rl
from snake_rl import InputError
from snake_rl.config.compose import compose
from snake_rl.evaluation.agent import Agent
from snake_rl.networks.network import new_network
from snake_rl.playing.sitting import Sitting
from snake_rl.playing.views import layout_of
from snake_rl.runs.checkpoint import Checkpoint
from tests.support import GAMES


def untrained(*settings):
    config = compose(settings)
    return Agent(Checkpoint(config, 0, 0, new_network(config.blueprint).weights()))


@pytest.mark.parametrize("env", GAMES)
def test_any_game_is_played_to_its_end_and_undone_to_its_start(env):
    agent = untrained(f"env={env}")
    assert layout_of(agent.game)["kind"] != "text"
    sitting = Sitting(agent, seed=3, person=0)
    start, random = sitting.view(), np.random.default_rng(0)
    while not (view := sitting.view())["over"]:
        sitting.move(int(random.choice(view["legal"]))) if view["yours"] else sitting.answer(0)
    with pytest.raises(InputError, match="has finished"):
        sitting.move(0)
    while sitting.view()["can_undo"]:
        sitting.undo()
    assert sitting.view() == start


def test_hints_are_for_the_seat_to_move_and_a_full_column_is_refused(connect4_run):
    sitting = Sitting(snake_rl.load(connect4_run), 0, person=0)
    for column in (6, 6, 6, 6, 6, 6, 0, 1, 0, 1, 0, 1):
        sitting._make(column)
    hints = {hint["action"]: (hint["value"], hint["proven"]) for hint in sitting.hints(100)}
    assert (hints[0], hints[3], 6 in hints) == ((1, True), (-1, True), False)
    with pytest.raises(InputError, match="illegal"):
        sitting.move(6)


@pytest.mark.parametrize("env", ["snake", "snake_classic"])
def test_an_arrow_key_means_the_same_whichever_way_the_snake_faces(env):
    agent, moved = untrained(f"env={env}", "env.size=32"), set()
    for seed in range(12):
        sitting = Sitting(agent, seed, person=0)
        for direction in (1, 0):  # even if the first points back, the second cannot
            before = sitting.view()["body"][0]
            sitting.steer(direction)
            if sitting.view()["over"]:
                break
        else:
            moved.add(tuple(np.subtract(sitting.view()["body"][0], before).tolist()))
    assert moved == {(-1, 0)}
