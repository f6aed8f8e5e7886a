_target_: snake_rl.networks.models.CNN

channels: [16, 32, 32]  # of each convolution
width: 256  # of the dense layer after them
