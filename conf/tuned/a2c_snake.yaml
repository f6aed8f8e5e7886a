# @package _global_
algo:
  discount: 0.999
  entropy: 0.04
