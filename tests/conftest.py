import os

# Two files are tested at once, and threads that spin would starve each other.
os.environ["OMP_NUM_THREADS"] = "1"

import shutil

import pytest
from hypothesis import settings

import snake_rl
from snake_rl.compiled import CACHE
from tests.support import tiny_run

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


@pytest.fixture(scope="session")
def connect4_run(tmp_path_factory):
    """Barely trained, and with a name that must stay text."""
    folder = tmp_path_factory.mktemp("board") / "<img src=x onerror=alert(1)> & $a$"
    settings = ["algo=alphazero", "env=connect4", "algo.games=32", "algo.batch=64"]
    return tiny_run(folder, *settings, "stop.steps=1000", "ladder.games=2")


@pytest.fixture(scope="module")  # no longer, since it keeps an event loop running
def chromium():
    from playwright.sync_api import sync_playwright

    path = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    if not path:
        pytest.skip("there is no chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(chromium):
    """The test fails if the page logs an error, opens a dialog or asks for anything outside."""
    page, problems = chromium.new_page(), []
    local = ("http://127.0.0.1:", "file:", "data:")
    page.set_default_timeout(120_000)
    page.on("console", lambda m: problems.append(m.text) if m.type == "error" else None)
    page.on("pageerror", lambda error: problems.append(error))
    page.on("dialog", lambda dialog: (problems.append(dialog), dialog.dismiss()))
    page.on("request", lambda r: None if r.url.startswith(local) else problems.append(r.url))
    yield page
    page.close()
    assert problems == []
