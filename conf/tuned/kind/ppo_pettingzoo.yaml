# @package _global_
defaults: [ppo_gymnasium, _self_]
algo:
  games: 16
  value_scale: 1.0
  entropy: 0.15
  lr: 0.002
