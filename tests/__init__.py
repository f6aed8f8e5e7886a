"""A regular package, so that the `tests` which pgx installs does not shadow it."""
