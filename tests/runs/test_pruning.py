from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

import snake_rl
from snake_rl.runs.pruning import pruned
from tests.support import TINY


@given(st.integers(1, 400), st.integers(5, 30))
def test_what_is_kept_spans_the_run(count, keep):
    kept = []
    for step in range(count):
        kept.append(step)
        gone = pruned(kept, keep)
        kept = [each for each in kept if each not in gone]
    assert len(kept) == min(count, keep)
    assert kept[0] == 0
    assert kept[-2:] == list(range(count))[-2:]
    assert all(after - before <= 1 + 2 * count / (keep - 3) for before, after in pairwise(kept))


def test_a_run_keeps_so_many_or_all(tmp_path):
    settings = [*TINY, "workers=0", "stop.steps=1280", "checkpoint.seconds=0.00001"]
    for keep, count in (("4", 4), ("null", 11)):
        run = snake_rl.train(*settings, f"checkpoint.keep={keep}", f"run_dir={tmp_path / keep}")
        assert len(run.checkpoints) == count
