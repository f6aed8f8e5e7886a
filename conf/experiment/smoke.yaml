# @package _global_
# A few seconds of 4×4 Snake in one process, to check an installation
defaults:
  - override /algo: a2c
  - override /env: snake

workers: 0
env:
  size: 4
stop:
  default_steps: 600_000
