# @package _global_
# DQN on the 10×10 board, in under a minute
defaults:
  - override /algo: dqn
  - override /env: snake
