_target_: snake_rl.games.snake.Snake

size: 10  # 4 to 32
mask_fatal: true  # a move that kills at once is illegal, unless all do
death_reward: -5.0
