defaults: [mlp, _self_]

hidden: [128, 128]
