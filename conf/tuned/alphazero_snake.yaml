# @package _global_
algo:
  simulations: 8
  opening: 0
  discount: 0.997
  td_lambda: 0.95
  unroll: 32
  games: 256
  window_share: 0.1
  reuse: 2.0
  value_weight: 10.0
  value_scale: 10.0
