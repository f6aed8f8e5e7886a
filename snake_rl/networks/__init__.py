"""Torsos, heads, the predictor that runs them and the optimiser that trains them."""
