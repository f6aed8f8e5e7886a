"""Batches of games, ours or another library's."""
