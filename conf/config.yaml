defaults:
  - _self_
  - model: mlp
  - algo: a2c
  - env: snake
  # Values tuned for one algorithm, for it on a kind of game, and for it on one game.
  - optional tuned@_global_: ${algo}
  - tuned/kind: null  # chosen once the game is known
  - optional tuned: ${algo}_${env}
  - experiment: null

seed: 0
workers: auto  # Ray actors that play; 0 runs everything in one process, with no Ray
max_lag: 11  # the most updates by which a batch's weights may be old; 0 is lock-step
device: auto  # the learner's: auto, cpu or cuda
precision: auto  # auto, float32 or bfloat16
threads: auto  # the learner's CPU threads
inference: local  # each worker runs the network; or central: one predictor runs it for all

networks: auto  # shared by the seats, or by_seat; auto is by_seat where the seats' spaces differ
opponent: null  # in games for two, in place of self-play: random, mcts:PLAYOUTS or a run
opponent_seat: both  # first, second, or both, each in half the games

run_dir: null  # a new or empty folder; by default, a dated one under runs/
resume: null  # a run folder or URI to go on with; or auto: this run, if it has begun
init_from: null  # a run folder or checkpoint whose weights start this new run
upload_to: null  # a URI to mirror the run folder to, as in s3://bucket/runs/first

stop:  # at the first limit reached; both count from the run's start
  steps: null
  seconds: null
  default_steps: 60_000_000  # the limit when neither is set

checkpoint:
  seconds: 60
  keep: 50  # the first, the latest two, and others spread evenly; null keeps all

faults:
  patience: 30  # seconds of silence, or ten of its slowest rollouts, after which a worker is hung
  retries: 4  # replacements in a row, of one worker or of the learner, before the run fails

report:
  seconds: 1  # between lines of metrics.jsonl

ladder:  # of pure-MCTS opponents, in games for two
  share: 0.03  # of the learner's time; 0 turns off the ladder and the best checkpoint
  games: 64  # in each match

optimiser:
  precondition: true  # SOAP; false is plain Adam
  beta1: 0.9
  beta2: 0.99
  max_gradient_norm: 5.0
  refresh: 40  # updates between eigendecompositions
  covariance_decay: 0.995

wandb:
  mode: auto  # online when logged in, else offline; or online, offline, disabled
  project: snake-rl
  entity: null
  group: null
