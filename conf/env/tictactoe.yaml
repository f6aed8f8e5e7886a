_target_: snake_rl.games.tictactoe.TicTacToe
