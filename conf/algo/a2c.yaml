_target_: snake_rl.algorithms.a2c.A2C

loss: clipped  # or textbook, which has no correction for stale weights
clip: 0.4  # how far a move's probability ratio may leave 1 and still be pushed further
games: 128  # a batch is this many games...
unroll: 32  # ...by this many steps
discount: 0.99
gae_lambda: 0.95
lr: 0.003
lr_final: 0.02  # the share of lr that is left at the run's end
entropy: 0.02  # the weight of the entropy bonus
entropy_final: 1.0  # the share of it that is left at the run's end
value_weight: 2.5  # of the value loss, which is taken in units of value_scale
value_scale: 10.0  # about the size of a typical return
