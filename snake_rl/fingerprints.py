"""Recognising an observation that has been seen before, by a 64-bit hash of it."""

import numpy as np

from snake_rl.arrays import Array, Bytes
from snake_rl.compiled import inlined, kernel

# Odd multipliers from SplitMix64 (Steele, Lea and Flood, 2014).
_FIRST, _SECOND = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)


@inlined
def _mixed(bits: np.uint64) -> np.uint64:
    bits = (bits ^ (bits >> np.uint64(30))) * _FIRST
    bits = (bits ^ (bits >> np.uint64(27))) * _SECOND
    return bits ^ (bits >> np.uint64(31))


@kernel
def _fingerprint(words: Array, keys: Array) -> None:
    for index in range(len(words)):
        key = np.uint64(0)
        for place, word in enumerate(words[index]):
            key += _mixed(np.uint64(word) + np.uint64(place + 1) * _FIRST)
        keys[index] = key | np.uint64(1)


def fingerprints(rows: Bytes) -> Array:
    """[rows] of uint64, never 0. `rows`: [rows, size]."""
    keys = np.empty(len(rows), np.uint64)
    width = next(width for width in (8, 4, 2, 1) if rows.shape[1] % width == 0)
    _fingerprint(rows.view(f"u{width}"), keys)
    return keys


def new_table(keys: int) -> Array:
    """An empty hash table that this many keys leave at least half empty."""
    return np.zeros(1 << (2 * keys).bit_length(), np.uint64)


@inlined
def place_in(table: Array, key: np.uint64) -> int:
    """Where the key is, or else the empty place where it belongs."""
    place = np.int64(key >> np.uint64(1)) & (len(table) - 1)
    while table[place] != 0 and table[place] != key:
        place = (place + 1) & (len(table) - 1)
    return int(place)
