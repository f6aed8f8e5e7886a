algo:
  _target_: snake_rl.algorithms.dqn.DQN
  lr: 0.005
  lr_final_share: 0.02
  opening: 4
  double: true
  dueling: true
  n_step: 1
  target_every: 50
  priority_exponent: 0.5
  importance: 0.5
  importance_final: 1.0
  epsilon: 0.8
  epsilon_final: 0.3
  epsilon_share: 0.2
  epsilon_spread: 2.0
  games: 64
  unroll: 8
  window: 2000
  start: 500
  reuse: 2.0
  batch: 128
  discount: 0.99
  value_scale: 1.0
  demonstrations: null
  pretraining: 2000
  demonstration_share: 0.25
  margin: 0.02
  margin_weight: 1.0
env:
  _target_: snake_rl.games.tictactoe.TicTacToe
model:
  _target_: snake_rl.networks.models.MLP
  hidden:
  - 24
seed: 0
workers: 0
max_lag: 11
device: auto
precision: auto
threads: 1
inference: local
networks: auto
opponent: null
opponent_seat: both
run_dir: format_2
resume: null
init_from: null
upload_to: null
stop:
  steps: 100000
  seconds: null
  default_steps: 10000000
faults:
  patience: 30.0
  retries: 4
checkpoint:
  seconds: 60.0
  keep: 50
report:
  seconds: 5.0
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
ladder:
  share: 0.03
  games: 64
