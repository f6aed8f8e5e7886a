"""The page in a real browser, and its server through a plain client."""

import http.client
import json
import re
from contextlib import contextmanager
from urllib.parse import urlsplit

import psutil
import pytest
from playwright.sync_api import expect

from experiments.faults.launch import Launch
from snake_rl.evaluation.demonstrations import read_demonstrations

ENDED = re.compile("Won|Crashed|Starved")
expect.set_options(timeout=60_000)


@contextmanager
def served(run, record):
    with Launch(
        run.path, "--port=0", "--no-browser", f"--record={record}", command="play"
    ) as launch:
        address = launch.read_until("http://").split()[1]
        sockets = psutil.Process(launch.process.pid).net_connections()
        assert [each.laddr.ip for each in sockets] == ["127.0.0.1"]
        yield address


@pytest.fixture(scope="module")
def connect4(connect4_run, tmp_path_factory):
    record = tmp_path_factory.mktemp("played") / "games.jsonl"
    with served(connect4_run, record) as address:
        yield address, record


def post(address, path, body, **headers):
    connection = http.client.HTTPConnection(urlsplit(address).netloc)
    connection.request("POST", path, json.dumps(body) if isinstance(body, dict) else body, headers)
    response = connection.getresponse()
    text = response.read().decode()
    return response.status, json.loads(text) if response.status == 200 else text


def test_a_whole_game_of_connect_four(page, connect4, connect4_run):
    address, record = connect4
    page.goto(address)
    status, stones = page.locator("#status"), page.locator(".cell.first, .cell.second")
    expect(page.locator("h1")).to_have_text(connect4_run.path.name)
    page.select_option("#side", "1")
    expect(stones).to_have_count(1)
    page.check("#hints")
    expect(page.locator(".cell span")).to_have_count(7)
    page.locator(".cell:enabled").first.click()
    expect(stones).to_have_count(3)
    page.click("#undo")
    expect(stones).to_have_count(1)
    page.uncheck("#hints")

    settled = "!document.getElementById('status').textContent.includes('thinking')"
    while page.wait_for_function(f"() => {settled}") and status.inner_text() == "Your move":
        page.locator(".cell:enabled").first.click()
    expect(status).to_have_text("The agent wins")
    page.click("#save")
    expect(page.locator("#note")).to_contain_text("Saved as game 1")
    shown = read_demonstrations(record, connect4_run.config.env)
    assert (shown.steps, shown.reward[-1, 0, 1]) == (page.locator(".cell.second").count(), -1)
    page.set_viewport_size({"width": 340, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 340


def test_watching_snake_and_playing_it_with_the_keys(page, small_run, tmp_path):
    with served(small_run, tmp_path / "games.jsonl") as address:
        page.goto(address)
        status = page.locator("#status")
        expect(page.locator("#bars div")).to_have_count(3)
        page.fill("#speed", "9")
        expect(page.locator("#rate")).to_have_text("512")
        status.filter(has_text=ENDED).wait_for()

        page.select_option("#side", "0")
        expect(status).to_have_text("Press an arrow key to start")
        # Until it has made a move that can be saved: a snake may start facing a wall.
        while True:
            page.keyboard.press("ArrowUp")
            status.filter(has_text="Crashed").wait_for()
            if not status.inner_text().endswith(" 1 moves"):
                break
            page.click("#new")
            expect(status).to_have_text("Press an arrow key to start")
        page.click("#save")
        expect(page.locator("#command")).to_contain_text("algo=dqn env=snake env.size=4")
    assert read_demonstrations(tmp_path / "games.jsonl", small_run.config.env).steps >= 1


def test_the_server_refuses_what_its_page_would_not_send(connect4):
    address, _ = connect4
    game = f"/api/games/{post(address, '/api/games', {'person': 0})[1]['id']}"
    for body in (
        {"action": 7},
        {"action": -1},
        {"action": "3"},
        {"action": True},
        {},
        "[",
        {"x": 1},
    ):
        assert post(address, f"{game}/move", body)[0] == 400
    for verb in ("answer", "undo", "save", "steer"):
        assert post(address, f"{game}/{verb}", {})[0] == 400
    assert post(address, f"{game}/hints", {"simulations": 10**6})[0] == 400
    assert post(address, "/api/games", {"person": 2})[0] == 400
    assert post(address, "/api/games/none/move", {"action": 3})[0] == 404
    for headers in ({"Host": "example.test"}, {"Host": "localhost.example.test"}):
        assert post(address, f"{game}/move", {"action": 3}, **headers)[0] == 403
    for origin in ("http://example.test", "null", "http://127.0.0.1:1"):
        assert post(address, f"{game}/move", {"action": 3}, Origin=origin)[0] == 403
    padded = '{"action": 3}' + " " * 5000
    assert post(address, f"{game}/move", padded)[0] == 413
    assert post(address, f"{game}/move", iter([padded.encode()]))[0] == 413  # with no length

    assert post(address, f"{game}/move", {"action": 3})[1]["view"]["moves"] == 1
    assert post(address, f"{game}/move", {"action": 3}) == (400, "It is not your turn.")
