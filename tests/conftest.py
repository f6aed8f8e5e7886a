import os

# Two files are tested at once, and threads that spin would starve each other.
os.environ["OMP_NUM_THREADS"] = "1"

import pytest
from hypothesis import settings

import snake_rl
from snake_rl.compiled import CACHE

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def _no_accounts_or_clusters(tmp_path_factory):
    """The tests never reach the wandb account or the Ray cluster of whoever runs them."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("WANDB_", "RAY_")):
                patch.delenv(name)
        home = tmp_path_factory.mktemp("home")
        patch.setenv("NUMBA_CACHE_DIR", str(CACHE.parent))
        patch.setenv("HOME", str(home))
        for name in ("NETRC", "XDG_CONFIG_HOME"):
            patch.setenv(name, str(home / name.lower()))
        yield


@pytest.fixture(scope="session")
def small_run(tmp_path_factory):
    """A finished run on a 4×4 board, which has learned to win. Copy it before changing it."""
    folder = tmp_path_factory.mktemp("small") / "run"
    return snake_rl.train(
        "env.size=4",
        "workers=0",
        "threads=1",
        "stop.steps=600000",
        "algo.discount=0.98",
        "algo.discount_final=null",
        "wandb.mode=disabled",
        f"run_dir={folder}",
    )
