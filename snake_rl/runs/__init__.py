"""The run folder: config, metrics, checkpoints and wandb."""
