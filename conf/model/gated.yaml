_target_: snake_rl.networks.models.Gated

width: 192
gates: 160  # products in each block
blocks: 2
line_channels: 4  # learned features of each cell's lines, in games that a line of stones wins
