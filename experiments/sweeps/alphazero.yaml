# For `wandb sweep` and `wandb agent`, or for `python -m snake_rl.sweep`. See docs/sweeps.md.
name: alphazero
project: snake-rl
program: snake_rl.launch
method: bayes
run_cap: 40
metric: {name: skill, goal: maximize}
command:
  - ${env}
  - ${interpreter}
  - -m
  - ${program}
  - algo=alphazero
  - env=connect4
  - stop.seconds=120
  - ${args_no_hyphens}
parameters:
  algo.lr: {distribution: log_uniform_values, min: 0.0005, max: 0.008}
  algo.simulations: {values: [8, 16, 32]}
  algo.reuse: {distribution: log_uniform_values, min: 1.0, max: 8.0}
  algo.gumbel_scale: {distribution: log_uniform_values, min: 0.05, max: 1.0}
  algo.td_lambda: {distribution: uniform, min: 0.5, max: 1.0}
