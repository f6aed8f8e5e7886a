_target_: snake_rl.envs.from_pettingzoo.PettingZoo

id: ???  # as in classic/tictactoe-v3, or my_package:env for a function that makes one
kwargs: {}  # for that function, as in env.kwargs.board_size=9
time_limit: 10_000  # moves
zero_sum: false  # of two seats, one gains what the other loses; true lets A2C and PPO use that
