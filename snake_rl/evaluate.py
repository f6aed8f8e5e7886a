"""Play a trained agent, and report how well it does."""

import argparse
import json
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import snake_rl
from snake_rl.arguments import Parser
from snake_rl.display import reports
from snake_rl.envs.table import Player, Turn
from snake_rl.errors import InputError, exit_on_error
from snake_rl.evaluation.clips import clip
from snake_rl.evaluation.episodes import evaluate
from snake_rl.evaluation.limits import evaluation_stream
from snake_rl.evaluation.matches import match, opening_of
from snake_rl.evaluation.opponents import saved_opponent
from snake_rl.evaluation.play import Record
from snake_rl.evaluation.players import built_in_player
from snake_rl.evaluation.questions import seat_index
from snake_rl.evaluation.solved import read_solved
from snake_rl.evaluation.tournament import tournament
from snake_rl.games.game import Environment
from snake_rl.runs.files import save
from snake_rl.runs.recordings import recording
from snake_rl.runs.run import Run

if TYPE_CHECKING:
    from snake_rl.evaluation.agent import Agent

# Each kind of evaluation, with the options that it takes of those that not all do.
_KINDS = {
    "a game for one": {"episodes", "sample", "record", "gif"},
    "a match": {"episodes", "opponent", "opening", "seat", "record", "gif"},
    "--elo": {"episodes", "elo", "opening"},
    "--positions": {"positions"},
}


def _parser() -> Parser:
    parser = Parser("evaluate", __doc__)
    add = parser.add_argument
    add("run", help="a run folder (its latest checkpoint), or a checkpoint file")
    add("--episodes", type=int, help="default: 1000, or 100 for each pair with --elo")
    add("--simulations", type=int, help="of search for a move; default: as in training")
    add("--seed", type=int, default=0, help="of the games; default: %(default)s")
    add("--device", default="cpu", choices=["auto", "cpu", "cuda"])
    add("--record", type=Path, metavar="FILE", help="save the games in this new file")
    add("--gif", type=Path, metavar="FILE", help="save a clip of one game")
    add("--json", action="store_true", help="print one JSON object")
    add = parser.add_argument_group("games for one").add_argument
    add("--sample", action="store_true", default=None, help="play as in training, not greedily")
    add = parser.add_argument_group("games for two").add_argument
    add("--opponent", help="random (the default), mcts:PLAYOUTS, or a run or checkpoint")
    add("--opening", type=int, help="random moves that start a game; default: 4, or fewer")
    add("--seat", help="the agent's: first, second or a name; default: each in turn")
    add("--elo", action="store_true", default=None, help="rate the run's checkpoints")
    add("--positions", type=Path, metavar="FILE", help="count errors on solved positions")
    return parser


def _kind(agent: Agent, options: argparse.Namespace) -> str:
    if agent.env.spec.seats == 1:
        kind = "a game for one"
    else:
        kind = "--positions" if options.positions else "--elo" if options.elo else "a match"
    for name in sorted(set.union(*_KINDS.values()) - _KINDS[kind]):
        if getattr(options, name) is not None:
            raise InputError(f"--{name} does not go with {kind}.")
    if options.sample and options.simulations is not None:
        raise InputError("--sample plays as in training, so --simulations does not go with it.")
    return kind


def _opponent(name: str, agent: Agent, simulations: int, device: str) -> Player:
    from snake_rl.evaluation.agent import Agent

    player = built_in_player(name, agent.env)
    return player or Agent(saved_opponent(name, agent.env), device).player(simulations)


def _save_clip(
    options: argparse.Namespace, env: Environment, player: Player, opponent: Player, seat: int = 0
) -> None:
    if options.gif:
        if options.gif.suffix.lower() != ".gif":
            raise InputError(f"--gif {options.gif}: give a name that ends in .gif.")
        random, opening = evaluation_stream(options.seed), opening_of(env, options.opening)
        save(options.gif, clip(env, player, opponent, random, seat, opening))


def _evaluated(
    agent: Agent, options: argparse.Namespace, record: Record | None
) -> tuple[dict[str, Any], str]:
    kind, env, random = _kind(agent, options), agent.env, evaluation_stream(options.seed)
    simulations = agent.simulations(options.simulations)
    episodes = (100 if options.elo else 1000) if options.episodes is None else options.episodes
    result: dict[str, Any] = {"simulations": simulations, "env_steps": agent.env_steps}
    if kind == "a game for one":
        player = agent.exploring if options.sample else agent.player(simulations)
        _save_clip(options, env, player, player)
        result |= evaluate(agent, episodes, options.seed, bool(options.sample), simulations, record)
        return result, reports.episodes_report(result)
    if kind == "--positions":
        solved = read_solved(options.positions.expanduser(), agent.game)
        result |= solved.errors(
            agent.player(simulations)(Turn.of(agent.game, solved.states), random)
        )
        return result, reports.positions_report(result)
    if kind == "--elo":
        run = Run(Path(options.run).expanduser())
        result["elo"] = tournament(
            run, episodes, simulations, options.opening, random, options.device
        )
        return result, reports.elo_report(result)
    result["opponent"] = options.opponent or "random"
    opponent = _opponent(result["opponent"], agent, simulations, options.device)
    seats = [seat_index(env.spec, options.seat)] if options.seat else None
    player = agent.player(simulations)
    _save_clip(options, env, player, opponent, *seats or [])
    result |= match(env, player, opponent, episodes, random, options.opening, seats, record)
    return result, reports.match_report(result)


def main(arguments: list[str]) -> None:
    with exit_on_error():
        options = _parser().parse_args(arguments)
        agent = snake_rl.load(options.run, options.device)
        with recording(options.record, agent.env) if options.record else nullcontext() as record:
            result, report = _evaluated(agent, options, record)
        print(json.dumps(result) if options.json else report)


if __name__ == "__main__":
    main(sys.argv[1:])
