"""A network's guesses, remembered so that no observation is evaluated twice."""

import numpy as np

from snake_rl.arrays import Array, Bytes, Floats, Ints
from snake_rl.compiled import kernel
from snake_rl.fingerprints import fingerprints, new_table, place_in
from snake_rl.games.game import SEAT, Game, States
from snake_rl.networks.predictor import Predictor
from snake_rl.search.guidance import Guidance

_MOST_ENTRIES = 2**18 - 1
_MOST_LOGITS = 2**24
_AT_ONCE = 4096


@kernel
def _look_up(keys: Array, table: Array, entries: Ints, used: int, found: Ints, new: Ints) -> int:
    """Give each key an entry in `found`. Those that had none are listed in `new`, and counted."""
    count = 0
    for index, key in enumerate(keys):
        place = place_in(table, key)
        if table[place] != key:
            table[place], entries[place], new[count] = key, used + count, index
            count += 1
        found[index] = entries[place]
    return count


def _rounded_up(batch: int) -> int:
    """By up to 3%. oneDNN and cuDNN prepare a kernel for each size of batch, so few must occur."""
    step = 1 << max(0, batch.bit_length() - 6)
    return -(-batch // step) * step


class CachedGuesser:
    """It starts afresh when it is full. Call `forget` when the weights change."""

    def __init__(self, game: Game, predictor: Predictor, guidance: Guidance) -> None:
        self._game, self._predictor, self._guidance = game, predictor, guidance
        actions = game.spec.actions
        size = max(_AT_ONCE, min(_MOST_ENTRIES, _MOST_LOGITS // actions))
        self._logits = np.empty((size, actions), np.float32)
        self._values = np.empty(size, np.float32)
        self._table = new_table(size)
        self._entries = np.empty(len(self._table), np.int32)
        self._used = 0
        self.calls = 0  # observations that the network has evaluated

    def forget(self) -> None:
        self._table.fill(0)
        self._used = 0

    def __call__(self, states: States, observation: Bytes) -> tuple[Floats, Floats]:
        count = len(observation)
        if count > _AT_ONCE:
            slices = [slice(first, first + _AT_ONCE) for first in range(0, count, _AT_ONCE)]
            parts = [self(states[each], observation[each]) for each in slices]
            return np.vstack([part[0] for part in parts]), np.hstack([part[1] for part in parts])
        if self._used + count > len(self._values):
            self.forget()
        found, new = np.empty(count, np.int64), np.zeros(_rounded_up(count), np.int64)
        # Seats may have networks of their own. A key stays odd, and so is never 0.
        keys = fingerprints(observation.reshape(count, -1)) + 2 * states[:, SEAT].astype(np.uint64)
        if missed := _look_up(keys, self._table, self._entries, self._used, found, new):
            try:
                logits, value = self._guess(states, observation, new[: _rounded_up(missed)])
            except BaseException:
                self.forget()  # after Ctrl-C in a notebook, the new keys would point at nothing
                raise
            entries = slice(self._used, self._used + missed)
            np.divide(logits[:missed], self._guidance.temperature, out=self._logits[entries])
            self._values[entries] = value[:missed]
            self._used += missed
            self.calls += missed
        return self._logits.take(found, axis=0), self._values.take(found)

    def _guess(self, states: States, observation: Bytes, rows: Ints) -> tuple[Floats, Floats]:
        outputs = self._predictor(observation.take(rows, axis=0), states[rows, SEAT])
        if read := self._guidance.action_values:
            values, legal = read(outputs).T, self._game.look(states[rows])[1]
            return values, values.max(axis=1, where=legal, initial=-np.inf)
        value = outputs["value"][0]
        return outputs["policy"].T, np.tanh(value) if self._guidance.bounded else value
