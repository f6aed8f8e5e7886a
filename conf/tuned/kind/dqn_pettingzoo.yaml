# @package _global_
defaults: [dqn_gymnasium, _self_]
algo:
  value_scale: 1.0
  n_step: 1
  epsilon: 0.8
  epsilon_final: 0.2
