defaults: [gomoku, _self_]

size: 10
in_a_row: 5
