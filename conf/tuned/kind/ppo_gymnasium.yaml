# @package _global_
max_lag: 4
algo:
  games: 32
  unroll: 16
  epochs: 4
  minibatches: 1
  lr: 0.002
  entropy: 0.01
  value_weight: 1.0
stop:
  default_steps: 1_000_000
