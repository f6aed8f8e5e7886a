_target_: snake_rl.games.connect4.ConnectFour
