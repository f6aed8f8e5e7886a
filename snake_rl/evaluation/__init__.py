"""Trained agents, and how well they play."""
