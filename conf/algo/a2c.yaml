_target_: snake_rl.algorithms.a2c.A2C

loss: clipped  # or textbook, which has no correction for stale weights
clip: 0.4  # how far a move's probability ratio may leave 1 and still be pushed further
advantage_decay: 0.99  # of the running scale that advantages are divided by; 0 is per batch
games: 128  # a batch is this many games...
unroll: 32  # ...by this many steps
opening: 0  # a game starts with 0 to this many random moves
discount: 0.99
discount_final: null  # the discount at the run's end; null keeps it level
gae_lambda: 0.95
lr: 0.004
lr_final_share: 0.02  # of lr, that is left at the run's end
entropy: 0.025  # the weight of the entropy bonus
entropy_final_share: 0.3  # of entropy, that is left at the run's end
value_weight: 10.0  # of the value loss, which is taken in units of value_scale
value_scale: 10.0  # about the size of a typical return
