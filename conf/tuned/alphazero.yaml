# @package _global_
stop:
  default_steps: 8_000_000
