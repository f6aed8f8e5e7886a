# @package _global_
# A2C fills the 10×10 board, in about a minute and a half
defaults:
  - override /algo: a2c
  - override /env: snake

stop:
  default_steps: 60_000_000
