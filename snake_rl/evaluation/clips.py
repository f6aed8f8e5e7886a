"""One game, as a GIF."""

import io
from contextlib import closing

import numpy as np
from PIL import Image

from snake_rl.envs.outside import Outside, open_table
from snake_rl.envs.table import SEEDS, Player
from snake_rl.errors import InputError
from snake_rl.evaluation.limits import evaluation_stream
from snake_rl.evaluation.play import moves_to_make, openings
from snake_rl.games.game import Environment, Game
from snake_rl.runs.checkpoint import Checkpoint

_LAST_FRAME = 2000  # milliseconds
_WIDEST = 480  # pixels


def clip(
    env: Environment,
    player: Player,
    opponent: Player,
    random: np.random.Generator,
    seat: int = 0,
    opening: int = 0,
    most_frames: int = 1500,
) -> bytes:
    """A game too long for `most_frames` shows every second move, or every fourth, and so on."""
    if isinstance(env, Outside):
        env = env.model_copy(update={"kwargs": env.kwargs | {"render_mode": "rgb_array"}})
    seeds = random.integers(SEEDS, size=1)
    opened = openings(env, seeds, opening, random)
    try:
        table = open_table(env, seeds)
        frames, every = [_frame(table.picture(0))], 1
    except Exception as error:  # the user's code may raise anything
        raise InputError(f"this environment cannot draw itself as an rgb_array: {error}") from None
    with closing(table):
        moves = moves_to_make(table, opened, np.array([seat]), player, opponent, random)
        for made, (due, action) in enumerate(moves, start=1):
            table.move(due, action)
            if len(frames) >= most_frames:
                frames, every = frames[::2], 2 * every
            if made % every == 0 or table.ending[0]:
                frames.append(_frame(table.picture(0)))
    return _gif(frames, 500 if env.spec.seats > 1 else 120 if len(frames) < 100 else 40)


def glimpse(checkpoint: Checkpoint) -> bytes | None:
    """A short clip of the bare network. Outside environments get none unasked, since drawing
    those can need other libraries or a screen."""
    if not isinstance(checkpoint.config.env, Game):
        return None
    from snake_rl.evaluation.agent import Agent

    player = Agent(checkpoint).player(0)
    return clip(checkpoint.config.env, player, player, evaluation_stream(0), most_frames=300)


def _frame(picture: np.ndarray) -> Image.Image:
    frame = Image.fromarray(picture)
    frame.thumbnail((_WIDEST, _WIDEST))
    return frame


def _gif(frames: list[Image.Image], milliseconds: int) -> bytes:
    """One palette serves every frame: choosing one for each would be most of the time."""
    samples = np.vstack([np.asarray(frame)[::2, ::2] for frame in frames[:: -1 - len(frames) // 8]])
    palette = Image.fromarray(samples).quantize(method=Image.Quantize.MAXCOVERAGE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    durations = [milliseconds] * len(rest) + [_LAST_FRAME]
    file = io.BytesIO()
    first.save(
        file, "GIF", save_all=True, append_images=rest, duration=durations, loop=0, optimize=False
    )
    return file.getvalue()
