"""Train RLlib's PPO, IMPALA or DQN on our game and network, into a run folder like ours.

usage: python -m snake_rl.baseline [-m] [SETTING=VALUE ...]

  python -m snake_rl.baseline algo=ppo env=snake stop.seconds=60
  python -m snake_rl.baseline algo=impala env=connect4 rllib.vtrace_clip_rho_threshold=2
  python -m snake_rl.baseline -m algo=ppo,dqn seed=1,2,3 stop.seconds=60

Settings are those of snake_rl.launch, where RLlib has them. rllib.NAME sets one of RLlib's own.
"""

import sys

from snake_rl.errors import exit_on_error


def main(arguments: list[str]) -> None:
    with exit_on_error():
        if {"-h", "--help"} & set(arguments):
            print(__doc__)
        else:
            from snake_rl.baselines.request import baseline_job
            from snake_rl.multirun import run_command

            run_command(arguments, baseline_job)


if __name__ == "__main__":
    main(sys.argv[1:])
