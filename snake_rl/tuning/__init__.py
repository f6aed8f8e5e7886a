"""Searching for settings with Ray Tune."""
