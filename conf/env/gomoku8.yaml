defaults: [gomoku, _self_]

size: 8
in_a_row: 5
