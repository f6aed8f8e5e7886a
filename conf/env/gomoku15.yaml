defaults: [gomoku, _self_]

size: 15
in_a_row: 5
