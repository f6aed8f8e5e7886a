"""Random numbers from the stream that each row of a state array carries."""

import numpy as np

from snake_rl.compiled import inlined
from snake_rl.games.game import ENDING, RANDOM, Row


@inlined
def draw(state: Row, below: int) -> int:
    """An integer from 0 to `below - 1`, by SplitMix64 (Steele, Lea and Flood, 2014)."""
    counter = np.uint64(0)
    for field in range(RANDOM, ENDING):
        counter = (counter << np.uint64(16)) | np.uint64(np.uint16(state[field]))
    counter += np.uint64(0x9E3779B97F4A7C15)
    for field in range(RANDOM, ENDING):
        state[field] = np.int16(counter >> np.uint64(16 * (ENDING - 1 - field)))
    bits = (counter ^ (counter >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return int(np.int64((bits ^ (bits >> np.uint64(31))) % np.uint64(below)))
