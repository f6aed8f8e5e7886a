defaults: [gomoku, _self_]

size: 6
in_a_row: 4
