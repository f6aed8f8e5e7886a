# @package _global_
precision: float32  # in bfloat16, one run reached half the score
