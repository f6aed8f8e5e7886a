# @package _global_
algo:
  opening: 8
  unroll: 8
  batch: 256
  reuse: 2.0
stop:
  default_steps: 500_000
