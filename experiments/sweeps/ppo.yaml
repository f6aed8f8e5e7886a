# For `wandb sweep` and `wandb agent`, or for `python -m snake_rl.sweep`. See docs/sweeps.md.
name: ppo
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
  - algo=ppo
  - env=snake
  - stop.steps=10_000_000
  - ${args_no_hyphens}
parameters:
  algo.lr: {distribution: log_uniform_values, min: 0.0003, max: 0.02}
  algo.entropy: {distribution: log_uniform_values, min: 0.003, max: 0.2}
  algo.gae_lambda: {distribution: uniform, min: 0.7, max: 1.0}
  algo.clip: {distribution: uniform, min: 0.1, max: 0.4}
  algo.epochs: {values: [1, 2, 4, 6]}
