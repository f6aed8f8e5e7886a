"""Self-play speed on Connect Four: snake-rl, pgx + mctx and OpenSpiel."""
