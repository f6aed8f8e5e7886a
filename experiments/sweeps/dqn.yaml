# For `wandb sweep` and `wandb agent`, or for `python -m snake_rl.sweep`. See docs/sweeps.md.
name: dqn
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
  - algo=dqn
  - env=snake
  - stop.steps=10_000_000
  - ${args_no_hyphens}
parameters:
  algo.lr: {distribution: log_uniform_values, min: 0.0003, max: 0.01}
  algo.n_step: {distribution: int_uniform, min: 1, max: 20}
  algo.target_every: {values: [4, 15, 50, 200]}
  algo.epsilon: {distribution: log_uniform_values, min: 0.02, max: 0.9}
  algo.priority_exponent: {distribution: uniform, min: 0.0, max: 0.8}
