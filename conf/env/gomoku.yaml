_target_: snake_rl.games.gomoku.Gomoku

size: 8  # 2 to 19
in_a_row: 5  # 2 to size; a longer line wins too
