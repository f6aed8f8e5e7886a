# For `wandb sweep` and `wandb agent`, or for `python -m snake_rl.sweep`. See docs/sweeps.md.
name: a2c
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
  - algo=a2c
  - env=snake
  - stop.steps=10_000_000
  - ${args_no_hyphens}
parameters:
  algo.lr: {distribution: log_uniform_values, min: 0.0003, max: 0.02}
  algo.entropy: {distribution: log_uniform_values, min: 0.003, max: 0.2}
  algo.gae_lambda: {distribution: uniform, min: 0.7, max: 1.0}
  algo.unroll: {values: [16, 32, 64]}
