"""Torsos, heads, the predictor that runs them and the optimiser that trains them."""

import os

# Torch's idle threads spin 30 times as long by default, which makes it many times slower when
# another program wants a core. This is read when torch is first imported.
os.environ.setdefault("GOMP_SPINCOUNT", "10000")
