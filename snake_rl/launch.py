"""Train an agent.

usage: python -m snake_rl.launch [SETTING=VALUE ...]

  python -m snake_rl.launch algo=a2c workers=16
  python -m snake_rl.launch env.size=8 model=resnet stop.seconds=300 run_dir=runs/small
  python -m snake_rl.launch resume=runs/small stop.seconds=600
"""

import sys

import snake_rl
from snake_rl.config.manual import describe
from snake_rl.errors import exit_on_error


def main(arguments: list[str]) -> None:
    with exit_on_error():
        if {"-h", "--help"} & set(arguments):
            print(__doc__, describe(), sep="\n")
        else:
            snake_rl.train(*arguments)


if __name__ == "__main__":
    main(sys.argv[1:])
