"""Play a trained agent, and report how well it does."""

import argparse
import json
import sys
from typing import NoReturn

import snake_rl
from snake_rl.display.text import evaluation_report
from snake_rl.errors import InputError, exit_on_error
from snake_rl.evaluation.episodes import evaluate


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See --help.")


def main(arguments: list[str]) -> None:
    parser = _Parser(prog="python -m snake_rl.evaluate", description=__doc__)
    parser.add_argument("run", help="a run folder (its latest checkpoint), or a checkpoint file")
    parser.add_argument("--episodes", type=int, default=1000, help="default: %(default)s")
    parser.add_argument("--seed", type=int, default=0, help="of the games; default: %(default)s")
    parser.add_argument("--sample", action="store_true", help="play as in training, not greedily")
    parser.add_argument("--device", default="cpu", choices=["auto", "cpu", "cuda"])
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    with exit_on_error():
        options = parser.parse_args(arguments)
        agent = snake_rl.load(options.run, options.device)
        result = evaluate(agent, options.episodes, options.seed, options.sample)
        print(json.dumps(result) if options.json else evaluation_report(result))


if __name__ == "__main__":
    main(sys.argv[1:])
