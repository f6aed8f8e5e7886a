"""Search for good settings with Ray Tune: Optuna proposes trials, and ASHA stops the poor ones.

python -m snake_rl.sweep algo=ppo stop.steps=3e6          (the usual ranges for the algorithm)
python -m snake_rl.sweep 'algo.lr=tag(log,interval(1e-4,1e-2))' algo.games=64,128 stop.seconds=20
python -m snake_rl.sweep experiments/sweeps/dqn.yaml --trials 40 run_dir=runs/search
python -m snake_rl.sweep resume=runs/search
"""

import sys

from snake_rl.arguments import Parser, require_extra
from snake_rl.errors import exit_on_error


def main(arguments: list[str]) -> None:
    parser = Parser("sweep", __doc__)
    add = parser.add_argument
    add("settings", nargs="*", help="SETTING=VALUE, a list or range of values, or a sweep file")
    add("--trials", type=int, help="default: 12")
    first = "for the first trial, in place of the default"
    add("--start", action="append", default=[], metavar="SETTING=VALUE", help=first)
    add("--metric", help="score trials by this metric; default: by playing games")
    add("--minimise", "--minimize", action="store_true", help="lower scores are better")
    with exit_on_error():
        options = parser.parse_intermixed_args(arguments)
        require_extra("sweep", "optuna")
        from snake_rl.tuning.sweeps import sweep

        sweep(options.settings, options.trials, options.start, options.metric, options.minimise)


if __name__ == "__main__":
    main(sys.argv[1:])
