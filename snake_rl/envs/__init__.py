"""Batches of games that restart themselves, and their Gymnasium faces."""
