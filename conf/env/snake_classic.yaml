_target_: snake_rl.games.snake_classic.SnakeClassic

size: 10  # 4 to 32
death_reward: -1.0
