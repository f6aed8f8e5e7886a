import pytest

from snake_rl.launch import main
from snake_rl.runs.run import Run
from tests.support import TINY, refusal, same_weights, wandb_records

SHORT = (*TINY, "workers=0", "stop.steps=300")


def test_each_combination_is_a_folder_and_a_wandb_run_in_one_group(tmp_path):
    main(
        ["-m", *SHORT, "wandb.mode=offline", "algo=a2c,ppo", "seed=1,2", f"run_dir={tmp_path}/both"]
    )
    runs = [Run(path) for path in sorted((tmp_path / "both").iterdir())]
    assert [run.path.name for run in runs] == [
        f"algo={algo},seed={seed}" for algo in ("a2c", "ppo") for seed in (1, 2)
    ]
    assert len({run.id for run in runs}) == 4
    for run in runs:
        records = wandb_records(run)
        about, config = records["run"][0], records["run"][0]["config"]["update"]
        assert about["run_group"] == "both"
        assert f"seed={config['seed']}" in run.path.name
        assert ("epochs" in config["algo"]) == ("ppo" in run.path.name)
        assert run.metrics[-1].items() <= records["history"][-2]["item"].items()


def test_failures_stop_no_other_run_and_the_same_command_can_go_on(tmp_path, capsys):
    command = ["-m", *SHORT, f"run_dir={tmp_path}"]
    with pytest.raises(SystemExit, match="1"):
        main([*command, "algo.lr=-1,1e30,0.001"])
    assert "2 of 3 runs failed" in capsys.readouterr().err
    good = Run(tmp_path / "algo.lr=0.001")
    assert good.summary["status"] == "finished"
    assert Run(tmp_path / "algo.lr=1e_30").summary["status"] == "failed"

    assert "already holds a run" in refusal(main, capsys, *command, "algo.lr=0.002,0.001")
    assert not (tmp_path / "algo.lr=0.002").exists()
    metrics = good.metrics
    main([*command, "algo.lr=0.002,0.001", "resume=auto"])
    assert good.metrics == metrics
    assert not same_weights(good, tmp_path / "algo.lr=0.002")


def test_a_run_keeps_its_folder_when_other_settings_come_to_vary(tmp_path):
    def steps_by_folder(*settings):
        main(["-m", *TINY, "workers=0", f"run_dir={tmp_path}", "resume=auto", *settings])
        return {path.name: Run(path).summary["env_steps"] for path in tmp_path.iterdir()}

    steps_by_folder("stop.steps=128", "algo.lr=0.1,0.2", "seed=1")
    assert steps_by_folder("stop.steps=256", "algo.lr=0.1", "seed=1,2") == {
        "algo.lr=0.1": 256,
        "algo.lr=0.2": 128,
        "seed=2": 256,
    }
    folders = steps_by_folder("stop.steps=128,256", "algo.lr=0.1", "seed=2")
    assert (folders["seed=2"], folders["stop.steps=128"], len(folders)) == (256, 128, 4)
    more = steps_by_folder("stop.steps=384,512", "algo.lr=0.1", "seed=2")
    assert more == folders | {"stop.steps=384": 384, "stop.steps=512": 512}


def test_values_that_are_lists_ranges_or_paths(tmp_path):
    board = [each for each in SHORT if "env" not in each] + ["env=tictactoe", "ladder.share=0"]
    main(["-m", *board, "model.hidden=[4,4],[8]", "opponent=random,mcts:2", f"run_dir={tmp_path}"])
    configs = [Run(path).config for path in tmp_path.iterdir()]
    assert sorted((each.model.hidden, each.opponent) for each in configs) == [
        (hidden, opponent) for hidden in ([4, 4], [8]) for opponent in ("mcts:2", "random")
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["seed=1,2"], "add -m"),
        (["-m", "seed=1,2", "algo.lrr=1"], "Did you mean algo.lr?"),
        (["-m", "seed=range(0,1000000000000)"], "over 10,000 runs"),
        (["-m", "seed=range(2,1)"], "gives no value"),
        (["-m", "algo.lr=interval(0.1,1)"], "needs a list"),
        (["-m", "seed=1,2", "resume=somewhere"], "resume=auto"),
    ],
)
def test_what_cannot_work_is_refused_before_anything_is_made(
    tmp_path, monkeypatch, capsys, arguments, message
):
    monkeypatch.chdir(tmp_path)
    assert message in refusal(main, capsys, *arguments)
    assert not list(tmp_path.iterdir())
