_target_: snake_rl.networks.models.ResNet

channels: 16
blocks: 2  # of two 3×3 convolutions each
width: 64  # of the dense layer after them
