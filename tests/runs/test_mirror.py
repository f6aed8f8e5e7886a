"""Mirrors in a real S3 server, and on a disk."""

import re
import shutil
import signal
import uuid

import pytest
from moto.server import ThreadedMotoServer
from pyarrow import fs

import snake_rl
from experiments.faults.launch import Launch, wait_until
from snake_rl import InputError
from snake_rl.runs.mirror import Mirror
from snake_rl.runs.request import requested
from snake_rl.runs.run import Run
from tests.support import TINY_DQN, in_wandb, same_weights

SETTINGS = (*TINY_DQN, "env.size=4", "workers=0", "checkpoint.seconds=0.05", "checkpoint.keep=3")


@pytest.fixture(scope="module")
def s3():
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    endpoint = "{}:{}".format(*server.get_host_and_port())
    with pytest.MonkeyPatch.context() as patch:
        for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
            patch.setenv(name, "test")
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        options = {"endpoint_override": endpoint, "scheme": "http", "region": "us-east-1"}
        fs.S3FileSystem(**options, allow_bucket_creation=True).create_dir("bucket")
        yield "s3://bucket/{}?" + "&".join(f"{key}={value}" for key, value in options.items())
    server.stop()


@pytest.fixture(params=["s3", "disk"])
def uri(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if request.param == "disk":
        return (tmp_path / "mirror").as_uri()
    return request.getfixturevalue("s3").format(uuid.uuid4().hex)


def test_a_job_that_loses_its_disk_goes_on_from_the_mirror(uri, tmp_path):
    command = [*SETTINGS, "stop.steps=20000", "resume=auto", f"upload_to={uri}"]
    command += ["wandb.mode=offline"]
    mirror = Mirror(uri)
    with Launch(*command) as launch:
        wait_until(lambda: sum(bool(re.search(r"step-\d+\.npz$", n)) for n in mirror.names()) > 1)
        launch.process.kill()
    (first,) = map(Run, tmp_path.glob("runs/*"))
    run_id = first.id
    assert first.metrics[-1]["progress"] < 1
    shutil.rmtree("runs")

    run = snake_rl.train(*command)
    assert run.id == run_id
    assert same_weights(run, snake_rl.train(*SETTINGS, "stop.steps=20000", "run_dir=whole"))
    assert [line["env_steps"] for line in in_wandb(run)[1]] == [m["env_steps"] for m in run.metrics]
    stored = [name for name in mirror.names() if name.endswith((".npz", ".wandb", ".json"))]
    assert len(stored) == 3 + 2 + 1 + 2
    assert all(mirror.read(name) == (run.path / name).read_bytes() for name in stored)


def test_a_resume_from_a_uri_and_what_protects_the_mirror(uri):
    old = snake_rl.train(*SETTINGS, "stop.steps=200", f"upload_to={uri}", "run_dir=old")
    new = snake_rl.train(f"resume={uri}", "stop.steps=400", "run_dir=new")
    assert new.metrics[: len(old.metrics)] == old.metrics
    other = snake_rl.train(*SETTINGS, "stop.steps=100", "run_dir=other")
    for arguments, message in [
        (["resume=old", "stop.steps=300"], "is further on than old"),
        ([*SETTINGS, f"upload_to={uri}"], "holds another run"),
        (["resume=other", "stop.steps=300", f"upload_to={uri}"], "holds another run"),
        ([f"resume={uri}", "run_dir=other"], "other holds another run"),
        ([f"resume={uri}", "run_dir=."], "is not empty"),
        ([*SETTINGS, "resume=auto", f"upload_to={uri}", "seed=1"], "seed=1 does not fit"),
    ]:
        with pytest.raises(InputError, match=message):
            snake_rl.train(*arguments)
    assert other.summary["env_steps"] < 200
    assert same_weights(Mirror(uri).bring_back("old"), new)


def test_of_two_launches_with_one_mirror_the_earlier_stops(uri):
    command = [*SETTINGS, "stop.seconds=600", "resume=auto", f"upload_to={uri}"]
    with Launch(*command, "run_dir=one", "checkpoint.seconds=2") as earlier:
        wait_until(lambda: "checkpoints/step-000000000000.npz" in Mirror(uri).names())
        earlier.process.send_signal(signal.SIGSTOP)
        snake_rl.train(*command, "run_dir=two", "stop.steps=100")
        earlier.process.send_signal(signal.SIGCONT)
        assert earlier.finish() == 1
    assert "a later launch has taken over" in earlier.errors


def test_an_outage_of_the_mirror_does_not_stop_training(tmp_path):
    uri = (tmp_path / "mirror").as_uri()
    with Launch(
        *SETTINGS, "stop.seconds=600", f"upload_to={uri}", f"run_dir={tmp_path}/run"
    ) as launch:
        launch.read_until("steps/s")
        launch.process.send_signal(signal.SIGSTOP)
        (tmp_path / "mirror").rename(tmp_path / "away")
        (tmp_path / "mirror").touch()
        launch.process.send_signal(signal.SIGCONT)
        assert "Training goes on" in launch.read_until("cannot upload")
        (tmp_path / "mirror").unlink()  # and it comes back empty
        launch.press_ctrl_c()
        assert launch.finish() == 130
    assert same_weights(Mirror(uri).bring_back(str(tmp_path / "back")), tmp_path / "run")


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("upload_to=somewhere", "is not a URI"),
        ("upload_to=s3://key:secret@bucket/run", "holds a password"),
        ("upload_to=nonsense://x", "cannot use nonsense://x"),
        ("upload_to=file://{}", "is not empty"),
        ("resume=file://{}", "holds no run"),
        ("run_dir=s3://bucket/run", "use upload_to"),
        ("resume=auto", "needs run_dir or upload_to"),
    ],
)
def test_bad_places_are_refused(tmp_path, monkeypatch, argument, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.txt").touch()
    with pytest.raises(InputError, match=message) as caught:
        snake_rl.train(argument.format(tmp_path))
    assert "secret" not in str(caught.value)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_nothing_is_left_in_a_job_s_working_folder(tmp_path, monkeypatch):
    (cache := tmp_path / "ray/runtime_resources/working_dir_files/job").mkdir(parents=True)
    monkeypatch.chdir(cache)
    monkeypatch.setenv("HOME", str(tmp_path))
    run = snake_rl.train(*SETTINGS, "stop.steps=100")
    assert run.path.parent == tmp_path / "snake-rl/runs"
    assert requested([f"resume=runs/{run.path.name}"]).run_dir == str(run.path)
    assert list(cache.iterdir()) == []
    with pytest.raises(InputError, match="is in Ray's cache"):
        requested([f"run_dir={cache}/run"])
