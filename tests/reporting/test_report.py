import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy import stats

from snake_rl.report import main
from snake_rl.reporting.curves import estimate
from tests.support import refusal

STORED = Path(__file__).parents[1] / "runs"


def made_up(folder, scores, finished=True, **changes):
    """A run whose lines are 100 steps and 2 seconds apart."""
    folder.mkdir(parents=True)
    shutil.copy(STORED / "format_1/run.json", folder)
    config = yaml.safe_load((STORED / "format_1/config.yaml").read_text())
    config["seed"] = changes.pop("seed", 0)
    config["algo"] |= changes
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    lines = [
        {"env_steps": 100 * n, "seconds": 2 * n, "mean_score": s} for n, s in enumerate(scores, 1)
    ]
    (folder / "metrics.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    if finished:
        (folder / "summary.json").write_text(json.dumps(lines[-1] | {"status": "finished"}))
    return folder


def tables(tmp_path, *arguments):
    main([*map(str, arguments), f"--out={tmp_path}/c.csv", f"--scores={tmp_path}/s.csv"])
    return [
        list(csv.DictReader((tmp_path / n).read_text().splitlines())) for n in ("c.csv", "s.csv")
    ]


@given(st.integers(2, 12), st.integers(0, 1000))
def test_the_estimate_is_the_interquartile_mean_within_its_interval(runs, seed):
    values = np.random.default_rng(seed).normal(size=(runs, 3))
    values[0, 2] = np.nan
    found = estimate(values)
    expected = [stats.trim_mean(column[~np.isnan(column)], 0.25) for column in values.T]
    np.testing.assert_allclose(found.centre, expected)
    assert found.runs.tolist() == [runs, runs, runs - 1]
    assert (
        values[:, 0].min() <= found.low[0] < found.centre[0] < found.high[0] <= values[:, 0].max()
    )


def test_seeds_are_grouped_and_a_killed_run_counts_only_as_far_as_it_got(tmp_path):
    for seed, last in enumerate([0, 10, 20, 1000]):
        made_up(tmp_path / f"all/slow{seed}", [1, 2, last], seed=seed, lr=0.5, clip=0.1)
    killed = made_up(tmp_path / "all/deep/killed", [1, 2], False, seed=9, lr=0.5, clip=0.1)
    with (killed / "metrics.jsonl").open("a") as file:
        file.write('{"env_steps": 300, "mean_sc')
    made_up(tmp_path / "all/fast", [7], lr=0.25, clip=0.2)
    made_up(tmp_path / "all/empty", [], False, lr=0.25, clip=0.2)
    curves, scores = tables(tmp_path, tmp_path / "all", killed, f"--out={tmp_path}/r.html")
    slow = [row for row in curves if (row["group"], row["axis"]) == ("algo.clip=0.1", "env_steps")]
    assert [(r["x"], r["iqm"], r["runs"]) for r in (slow[0], slow[-1])] == [
        ("100", "1", "5"),
        ("300", "15", "4"),
    ]
    assert {row["group"] for row in scores} == {"algo.clip=0.1", "algo.clip=0.2"}
    assert sorted(r["run"] for r in scores if r["status"] == "unfinished") == [
        "deep/killed",
        "empty",
    ]


def test_a_file_saved_by_an_editor_reads_the_same_and_damage_is_named(tmp_path, capsys):
    file = made_up(tmp_path / "run", [1, 2, 3]) / "metrics.jsonl"
    clean = tables(tmp_path, file.parent)
    file.write_text(file.read_text().replace("\n", "\n\n").strip(), "utf-8-sig", newline="\r\n")
    assert tables(tmp_path, file.parent) == clean
    file.write_text('{"env_steps": 1}\nrubbish\n')
    assert f"line 2 of {file} is damaged" in refusal(main, capsys, file.parent)


def test_a_name_that_looks_like_a_formula_stays_text(tmp_path):
    _, (row,) = tables(tmp_path, made_up(tmp_path / "=1+1", [-3]))
    assert (row["run"], row["skill"]) == ("'=1+1", "-3")


def test_a_report_opens_in_a_browser(tmp_path, page, small_run, connect4_run):
    odd = made_up(tmp_path / "odd", [1], loss="<script>alert(1)</script> $^$")
    runs = [small_run.path, connect4_run.path, odd, *STORED.glob("format_*")]
    main([*map(str, runs), *(f"--out={tmp_path}/report.{kind}" for kind in ("html", "png", "svg"))])
    assert Image.open(tmp_path / "report.png").width == 2000
    for width in (1200, 375):
        page.set_viewport_size({"width": width, "height": 800})
        page.goto((tmp_path / "report.html").as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") == width
    text = page.inner_text("main")
    assert connect4_run.path.name in text
    assert "<script>alert(1)</script>" in text
    assert page.locator(".replays img").count() >= 2
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere"], "nowhere does not exist"),
        (["."], "holds no run"),
        ([STORED, "--out", "report.docx"], "end the name in"),
        ([STORED, "--metric", "entropi"], "no run has it"),
    ],
)
def test_bad_input_is_named(tmp_path, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(tmp_path)
    assert message in refusal(main, capsys, *arguments)
    assert not list(tmp_path.iterdir())
