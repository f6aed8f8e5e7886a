"""The page on which a person watches an agent, or plays against it."""
