# @package _global_
algo:
  # A short horizon first, to learn to hunt; a long one last, to stop taking risky short cuts.
  # Long from the start, the snake can settle into circling, and its values then drift upward.
  discount: 0.997
  discount_final: 0.9999
  lr_final_share: 0.005  # the last deaths go only when the weights are nearly still
