# @package _global_
algo:
  opening: 8
  unroll: 8
  lr: 0.005
  reuse: 2.0
stop:
  default_steps: 500_000
