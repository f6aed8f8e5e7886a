# @package _global_
algo:
  games: 32
  unroll: 8
  window: 100_000
  start: 1000
  batch: 256
  reuse: 8.0
  target_every: 10
  epsilon: 0.3
  epsilon_spread: 1.0
stop:
  default_steps: 1_000_000
