# @package _global_
algo:
  discount: 0.9997
