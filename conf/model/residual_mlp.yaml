_target_: snake_rl.networks.models.ResidualMLP

width: 128
blocks: 2  # of two layers each
