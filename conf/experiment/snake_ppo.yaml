# @package _global_
# PPO on the 10×10 board, in one minute
defaults:
  - override /algo: ppo
  - override /env: snake

stop:
  seconds: 60
