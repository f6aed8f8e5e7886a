defaults:
  - _self_
  - override /model@_global_.model: gated

_target_: snake_rl.algorithms.alphazero.AlphaZero

search: gumbel  # in self-play; or puct, which needs more simulations
simulations: 16  # for each move of self-play
candidates: 16  # gumbel: the most moves that are tried at the root
gumbel_scale: 0.2  # gumbel: the weight of the moves' values against their priors
noise_share: 0.25  # puct: of Dirichlet noise in the root's priors
exploration: 1.5  # PUCT's constant, in units of value
untried_penalty: 0.2  # an untried move is valued this far below its position
temperature: 1.2  # flattens the network's priors
games: 512  # that each worker plays at once
unroll: 16  # moves of each game between fresh weights
opening: 14  # a game starts with 0 to this many random moves
discount: 1.0
td_lambda: 0.95  # 0 learns the search's value; 1 learns the result, if the rollout reaches it
window: 1_000_000  # the most steps that replay holds
window_share: 0.25  # of all the steps so far, that it holds until then
reuse: 3.0  # examples that are learned from, for each step played
batch: 1024
lr: 0.002
lr_final_share: 0.02  # of lr, that is left at the run's end
value_weight: 2.0  # of the value loss
value_scale: 1.0  # about the size of a typical return
