# @package _global_
stop:
  default_steps: 30_000_000
