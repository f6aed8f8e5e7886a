"""`python -m snake_rl`: what there is."""

import sys
import textwrap

from snake_rl.config.folders import names
from snake_rl.config.manual import experiments
from snake_rl.errors import InputError, exit_on_error

COMMANDS = {
    "launch": "Train an agent, or with -m one for each combination of values",
    "evaluate": "Play a trained agent, and report how well it does",
    "play": "Watch it, or play against it, in a browser",
    "report": "Compare runs in an HTML page, a figure or a table",
    "sweep": "Search for good settings with Ray Tune",
    "baseline": "Train RLlib's PPO, IMPALA or DQN on the same game",
    "export": "Write an agent as ONNX",
}


def main(arguments: list[str]) -> None:
    with exit_on_error():
        if arguments and arguments[0] not in ("-h", "--help"):
            name = arguments[0] if arguments[0] in COMMANDS else "launch"
            raise InputError(f"a command follows a dot, as in python -m snake_rl.{name}.")
        print("Commands, as python -m snake_rl.NAME; each has --help:")
        print(*(f"  {name:<16}{about}" for name, about in COMMANDS.items()), sep="\n")
        for title, group in (("Algorithms", "algo"), ("Games", "env"), ("Networks", "model")):
            print(f"\n{title}, as {group}=NAME:")
            print(textwrap.indent(textwrap.fill(", ".join(names(group)), 90), "  "))
        print(f"\n{experiments()}")


if __name__ == "__main__":
    main(sys.argv[1:])
