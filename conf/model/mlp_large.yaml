defaults: [mlp, _self_]

hidden: [256, 256]
