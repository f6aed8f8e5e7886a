# @package _global_
max_lag: 6
algo:
  games: 32
  unroll: 16
  epochs: 6
  minibatches: 1
  lr: 0.004
  entropy: 0.01
  value_weight: 1.0
stop:
  default_steps: 500_000
