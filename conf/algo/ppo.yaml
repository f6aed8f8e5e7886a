defaults: [a2c, _self_]

_target_: snake_rl.algorithms.ppo.PPO

epochs: 2  # passes over each batch
minibatches: 2  # groups of its games, each of which is one update in each pass
clip: 0.2
games: 256
lr: 0.003
