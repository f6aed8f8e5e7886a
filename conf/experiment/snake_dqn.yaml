# @package _global_
# DQN on the 10×10 board, in about a minute and a half
defaults:
  - override /algo: dqn
  - override /env: snake
