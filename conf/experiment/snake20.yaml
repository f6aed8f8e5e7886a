# @package _global_
# A2C on the 20×20 board, in about four minutes
defaults:
  - override /algo: a2c
  - override /env: snake

env:
  size: 20
algo:
  games: 256
  discount: 0.9997
  discount_final: 0.99997
stop:
  default_steps: 150_000_000
