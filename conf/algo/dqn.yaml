_target_: snake_rl.algorithms.dqn.DQN

double: true  # the network chooses the next move, and the target network values it
dueling: true  # an action value is a position's value plus a move's advantage
n_step: 5  # moves whose rewards a target sums
target_every: 50  # updates between copies to the target network; 1 is the same as having none
priority_exponent: 0.5  # a step is drawn in proportion to this power of its error; 0 is uniform
importance: 0.5  # how far the loss makes up for that, from 0 to 1...
importance_final: 1.0  # ...and at the run's end
epsilon: 0.5  # the chance of a random move, in the game that explores most...
epsilon_final: 0.05  # ...and after...
epsilon_share: 0.2  # ...this share of the run
epsilon_spread: 2.0  # the game that explores least has epsilon to the power 1 + this
games: 512  # that the workers play at once; each holds at least a quarter
unroll: 16  # moves of each game between fresh weights
opening: 0  # a game starts with 0 to this many random moves
window: 500_000  # the steps that replay holds
start: 10_000  # steps before learning starts
reuse: 2.0  # the replay ratio: steps that are learned from, for each step played
batch: 1024
discount: 0.99
lr: 0.002
lr_final_share: 0.02  # of lr, that is left at the run's end
value_scale: 10.0  # about the size of a typical return
demonstrations: null  # a file of recorded games
pretraining: 2000  # updates on those alone, before any play
demonstration_share: 0.25  # of each later batch
margin: 0.02  # in units of value_scale, by which a demonstrated move should lead the others
margin_weight: 1.0  # of that loss
