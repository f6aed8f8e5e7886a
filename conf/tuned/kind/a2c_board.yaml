# @package _global_
defaults:
  - override /model@_global_.model: mlp_medium
algo:
  opening: 4
  games: 256
  unroll: 16
  discount: 1.0
  gae_lambda: 0.8
  lr: 0.002
  entropy: 0.1
  value_weight: 1.0
  value_scale: 1.0
stop:
  default_steps: 20_000_000
