_target_: snake_rl.envs.from_gymnasium.Gymnasium

id: ???  # as in CartPole-v1, or my_package:MyEnv-v0 to import that package first
kwargs: {}  # for gymnasium.make, as in env.kwargs.is_slippery=false
time_limit: 10_000  # steps, for an environment that has no limit of its own
