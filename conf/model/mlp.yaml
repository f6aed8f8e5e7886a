_target_: snake_rl.networks.models.MLP

hidden: [64, 64]  # the width of each layer
