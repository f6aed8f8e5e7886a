# @package _global_
# A2C on the 6×6 board, in under a minute
defaults:
  - override /algo: a2c
  - override /env: snake

env:
  size: 6
stop:
  default_steps: 20_000_000
