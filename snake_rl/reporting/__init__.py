"""Runs side by side: as a page, as a figure, and as tables."""
