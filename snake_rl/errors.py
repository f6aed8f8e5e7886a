"""The faults that are reported in one line. Anything else is a bug, and gets a traceback."""

import atexit
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """A setting, file or argument is wrong. Nothing was started and nothing was changed."""


class TrainingError(RuntimeError):
    """A run that had started could not go on. Its checkpoints are as they were."""


class LearnerLostError(TrainingError):
    """Its process is gone. Another can go on from the last checkpoint."""


@contextmanager
def exit_on_error() -> Iterator[None]:
    """For entry points: one line and an exit status in place of a traceback."""
    try:
        yield
    except (InputError, TrainingError) as error:
        print("error:", *str(error).split(), file=sys.stderr)
        atexit.register(gc.freeze)  # or leaving takes a fifth of a second
        sys.exit(2 if isinstance(error, InputError) else 1)
    except KeyboardInterrupt:
        sys.exit(130)
