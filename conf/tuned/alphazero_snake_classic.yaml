# @package _global_
defaults: [alphazero_snake]
