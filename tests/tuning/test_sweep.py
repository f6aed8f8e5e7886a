import shlex

import pytest
from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution

from experiments.faults.launch import Launch, wait_until
from snake_rl.config.compose import compose
from snake_rl.config.folders import shipped
from snake_rl.runs.run import Run
from snake_rl.sweep import main
from snake_rl.tuning.ledger import LEDGER, Ledger, Trial, trial_name
from snake_rl.tuning.space import Search, arguments_of, corners, read_search
from tests.support import refusal, wandb_records


def test_twelve_trials_survive_a_kill_and_beat_a_poor_start(tmp_path):
    def ended():
        trials = Ledger.read(tmp_path).trials if (tmp_path / LEDGER).exists() else []
        return {n: trial for n, trial in enumerate(trials) if trial.status != "running"}

    task = ["env.size=4", "stop.steps=50000", "algo.games=32", "algo.unroll=16"]
    task += ["algo.discount=0.9", "algo.discount_final=null", "report.seconds=0.02"]
    search = ["algo.lr=tag(log,interval(1e-7,3e-2))", "--start", "algo.lr=1e-7"]
    with Launch(*task, *search, f"run_dir={tmp_path}", command="sweep") as first:
        wait_until(lambda: len(ended()) >= 4)
        first.process.kill()
        wait_until(lambda: not first.family())
    before = ended()
    assert len(before) < 12
    with Launch(f"resume={tmp_path}", command="sweep") as second:
        assert second.finish() == 0, second.errors
        assert "Traceback" not in second.output + second.errors

    ledger = Ledger.read(tmp_path)
    assert len(ended()) == len({trial.point["algo.lr"] for trial in ledger.trials}) == 12
    assert before.items() <= ended().items()
    assert {trial.status for trial in ledger.trials} == {"finished", "stopped"}
    poor, best = ledger.trials[0], ledger.trials[ledger.best()]
    assert poor.point == {"algo.lr": 1e-7}
    assert best.scores[-1] > poor.scores[-1] + 3
    run = Run(tmp_path / trial_name(ledger.best()))
    assert wandb_records(run)["run"][0]["run_group"] == tmp_path.name
    pasted = shlex.split(second.output.splitlines()[-1].partition("snake_rl.launch")[2])
    assert compose(pasted).algo == run.config.algo


def test_hydra_s_grammar_and_a_wandb_file_give_the_same_space(tmp_path):
    text = """
        metric: {name: value_loss, goal: Minimize}
        command: ["${env}", python, algo=ppo, "${args_no_hyphens}"]

        parameters:
          algo.lr: {distribution: log_uniform_values, min: 1e-4, max: 1e-2}
          algo.epochs: {min: 1, max: 4}
          model.hidden: {values: [[8], [8, 8]]}
          algo.discount_final: {value: null}
    """
    (file := tmp_path / "mine.yaml").write_text(text, "utf-8-sig", newline="\r\n")
    typed = Search(metric="value_loss", minimise=True)
    typed.add(
        ["algo=ppo", "algo.lr=tag(log,interval(1e-4,1e-2))", "algo.epochs=int(interval(1,4))"]
    )
    typed.add(["model.hidden=[8],[8,8]", "algo.discount_final=null"])
    assert read_search(file) == typed
    assert typed.space == {
        "algo.lr": FloatDistribution(1e-4, 1e-2, log=True),
        "algo.epochs": IntDistribution(1, 4),
        "model.hidden": CategoricalDistribution(["[8]", "[8,8]"]),
    }


@pytest.mark.parametrize(
    "file", sorted(shipped("experiments/sweeps").iterdir()), ids=lambda p: p.stem
)
def test_the_ends_of_each_shipped_range_are_allowed(file):
    search = read_search(file)
    configs = [compose([*search.fixed, *arguments_of(point)]) for point in corners(search.space)]
    assert len({config.algo.lr for config in configs}) == 2


def test_the_best_is_among_those_that_got_furthest():
    scores = [[9.0], [1.0, 2.0, 3.0], [1.0, 2.0, 4.0], []]
    trials = [Trial(point={}, scores=each) for each in scores]
    ledger = Ledger(
        fixed=[], space={}, metric=None, minimise=False, wanted=4, start={}, trials=trials
    )
    assert (ledger.best(), ledger.model_copy(update={"minimise": True}).best()) == (2, 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["algo.lrr=interval(0.1,1)"], "Did you mean algo.lr?"),
        (["algo.lr=tag(log,interval(0,1))"], "not a positive rising range"),
        (["algo.lr=0.1,0.2", "--start", "algo.lr=0.3"], "outside what is searched"),
        (["missing.yaml"], "cannot read missing.yaml"),
        (["--trials", "0"], "use 1 to"),
        (["resume=nowhere"], "cannot read nowhere/sweep.json"),
    ],
)
def test_what_cannot_work_is_refused_before_anything_is_made(
    tmp_path, monkeypatch, capsys, arguments, message
):
    monkeypatch.chdir(tmp_path)
    assert message in refusal(main, capsys, *arguments)
    assert not list(tmp_path.iterdir())


def test_a_folder_with_another_sweep_is_left_alone(tmp_path, capsys):
    Ledger(fixed=["seed=1"], space={}, metric=None, minimise=False, wanted=1, start={}).write(
        tmp_path
    )
    before = (tmp_path / LEDGER).read_bytes()
    assert "holds another sweep" in refusal(main, capsys, f"run_dir={tmp_path}")
    assert (tmp_path / LEDGER).read_bytes() == before
