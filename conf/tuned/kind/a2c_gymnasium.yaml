# @package _global_
max_lag: 1
algo:
  games: 16
  unroll: 16
  lr: 0.005
  entropy: 0.01
  value_weight: 1.0
stop:
  default_steps: 500_000
