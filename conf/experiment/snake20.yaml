# @package _global_
# A2C on the 20×20 board, in about a quarter of an hour
defaults:
  - override /algo: a2c
  - override /env: snake

env:
  size: 20
algo:
  games: 256
  discount: 0.999
  discount_final: 0.99997
stop:
  default_steps: 300_000_000
