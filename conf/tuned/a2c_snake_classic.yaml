# @package _global_
precision: float32  # in bfloat16, one run reached half the score
algo:
  entropy: 0.1  # with less, some seeds settle early on one tour of the board, and starve on it
