"""Batches of games, ours or another library's, and the faces that other libraries use."""
