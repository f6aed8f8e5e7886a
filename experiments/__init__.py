"""Measurements of the package. They are not part of it."""
