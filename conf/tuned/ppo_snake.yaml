# @package _global_
defaults: [a2c_snake, _self_]
algo:
  # Fresh steps cost less than a second pass over old ones.
  epochs: 1
  games: 512
  lr: 0.004
  clip: 0.3
