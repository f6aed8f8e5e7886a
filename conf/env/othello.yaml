_target_: snake_rl.games.othello.Othello

size: 8  # 4, 6 or 8
