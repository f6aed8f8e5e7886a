"""Rollouts, and the buffers that turn them into training batches."""
