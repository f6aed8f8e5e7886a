"""Train an agent.

usage: python -m snake_rl.launch [-m] [SETTING=VALUE ...]

  python -m snake_rl.launch algo=a2c workers=16
  python -m snake_rl.launch experiment=connect4 seed=1
  python -m snake_rl.launch env.size=8 model=resnet stop.seconds=300 run_dir=runs/small
  python -m snake_rl.launch resume=runs/small stop.seconds=600
  python -m snake_rl.launch -m algo=a2c,ppo seed=1,2,3     (a run for each combination)
"""

import sys

from snake_rl.errors import exit_on_error


def main(arguments: list[str]) -> None:
    with exit_on_error():
        if {"-h", "--help"} & set(arguments):
            from snake_rl.config.manual import describe

            print(__doc__, describe(), sep="\n")
        else:
            from snake_rl.job import job_for
            from snake_rl.multirun import run_command

            run_command(arguments, job_for)


if __name__ == "__main__":
    main(sys.argv[1:])
