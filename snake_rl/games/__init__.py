"""Pure rules, as compiled kernels over rows of a state array."""
