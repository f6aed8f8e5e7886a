# @package _global_
# AlphaZero plays near-perfect Connect Four, in 15 minutes
defaults:
  - override /algo: alphazero
  - override /env: connect4

stop:
  seconds: 900
