# @package _global_
faults:
  patience: 600  # on a CPU, its first rollout takes hours
