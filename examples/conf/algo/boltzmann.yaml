defaults: [dqn, _self_]

_target_: my_project.boltzmann.BoltzmannDQN

temperature: 1.0
n_step: 1
value_scale: 1.0
target_every: 10
