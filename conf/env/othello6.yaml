defaults: [othello, _self_]

size: 6
