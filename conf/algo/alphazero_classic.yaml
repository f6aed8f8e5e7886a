defaults:
  - alphazero
  - _self_
  - override /model@_global_.model: resnet_large

search: puct
simulations: 600
temperature: 1.0
games: 256
td_lambda: 1.0
lr: 0.001
