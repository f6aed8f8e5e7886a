defaults: [residual_mlp, _self_]

width: 256
blocks: 2
