# @package _global_
defaults:
  - override /model@_global_.model: mlp_medium
algo:
  opening: 4
  n_step: 1
  discount: 0.99
  epsilon: 0.8
  epsilon_final: 0.3
  value_scale: 1.0
  lr: 0.001
stop:
  default_steps: 10_000_000
