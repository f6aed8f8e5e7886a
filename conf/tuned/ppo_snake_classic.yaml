# @package _global_
defaults: [a2c_snake_classic]
