"""A game, a network and an algorithm from outside snake-rl. See docs/extending.md."""
