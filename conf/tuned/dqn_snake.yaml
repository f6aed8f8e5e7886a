# @package _global_
algo:
  discount: 0.997
  n_step: 12
  double: false  # after twelve real moves little bias is left; true won fewer games
  # One random move can lose a long snake its game, and long targets would learn from that.
  epsilon: 0.1
  epsilon_final: 0.002
  # Fresh steps cost less than updates.
  reuse: 0.5
  games: 1024
  unroll: 32
  batch: 2048
  lr: 0.003
  target_every: 25
