# @package _global_
# As snake, but nothing keeps the agent from a fatal move
defaults: [snake, _self_]

env:
  mask_fatal: false
