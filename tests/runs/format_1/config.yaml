algo:
  _target_: snake_rl.algorithms.a2c.A2C
  lr: 0.004
  lr_final_share: 0.02
  loss: clipped
  clip: 0.4
  advantage_decay: 0.99
  games: 32
  unroll: 32
  discount: 0.98
  discount_final: null
  gae_lambda: 0.95
  entropy: 0.025
  entropy_final_share: 0.3
  value_weight: 10.0
  value_scale: 10.0
env:
  _target_: snake_rl.games.snake.Snake
  size: 4
  death_reward: -5.0
  mask_fatal: true
model:
  _target_: snake_rl.networks.models.MLP
  hidden:
  - 32
seed: 0
workers: 0
max_lag: 11
device: auto
precision: auto
threads: 1
run_dir: format_1
resume: null
init_from: null
stop:
  steps: 500000
  seconds: null
  default_steps: 60000000
checkpoint:
  seconds: 60.0
report:
  seconds: 1.0
optimiser:
  precondition: true
  beta1: 0.9
  beta2: 0.99
  max_gradient_norm: 5.0
  refresh: 40
  covariance_decay: 0.995
wandb:
  mode: disabled
  project: snake-rl
  entity: null
  group: null
