# @package _global_
algo:
  games: 32
  unroll: 8
  window: 100_000
  start: 1000
  batch: 256
  reuse: 8.0
  n_step: 20
  discount: 0.995
  target_every: 4
  lr: 0.003
  epsilon: 0.2
  epsilon_final: 0.02
  epsilon_spread: 1.0
stop:
  default_steps: 500_000
