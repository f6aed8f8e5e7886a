import re
import subprocess
import sys

import pytest

from snake_rl import InputError
from snake_rl.config.compose import compose
from snake_rl.config.plain import from_plain, to_plain
from snake_rl.runs.request import requested


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("algo.lrr=1", "algo.lrr is not a setting. Did you mean algo.lr?"),
        ("+algo.lrr=1", "algo.lrr is not a setting. Did you mean algo.lr?"),
        ("+stop.step=1", "Did you mean stop.steps?"),
        ("lr=1", "Did you mean algo.lr?"),
        ("Workers=1", "Did you mean workers?"),
        ("+nonsense=1", "nonsense is not a setting"),
        ("workers=-3", "workers=-3: use auto, 0 (no Ray, one process) or more"),
        ("workers=true", "workers=True"),
        ("workers=1.5", "workers=1.5"),
        ("algo=a3c", "algo=a3c: use one of a2c"),
        ("env=../model/mlp", "use one of connect4"),
        ("env.size=33", "env.size=33: it should be less than or equal to 32"),
        ("algo.lr=0", "algo.lr=0: it should be greater than 0"),
        ("algo.lr=nan", "algo.lr=nan"),
        ("algo.discount=1.1", "algo.discount=1.1"),
        ("model.hidden=[64,0]", "model.hidden=0"),
        ("model.hidden=64,64", "needs brackets"),
        ("stop.seconds=-1", "stop.seconds=-1"),
        ("stop=5", "stop"),
        ("device=gpu", "device=gpu"),
        ("wandb.project=a/b", "wandb.project=a/b"),
        ("seed=${nowhere}", "nowhere"),
        ("~seed", "cannot be removed"),
        ("--workers", "Write setting=value"),
        ("workers", "Write setting=value"),
        ("run_dir=", "needs a path"),
        ("resume=no/such/run", "no/such/run is not a run folder"),
        ("algo._target_=os.system", "os.system is not one of"),
    ],
)
def test_bad_input_names_the_cause(argument, message):
    with pytest.raises(InputError, match=re.escape(message)):
        requested([argument])


def test_a_batch_that_would_not_fit_in_memory_is_refused():
    with pytest.raises(InputError, match=r"algo.games × algo.unroll"):
        compose(["algo.games=16384", "algo.unroll=1024"])


def test_tuned_values_apply_to_their_pair_and_yield_to_the_user():
    assert compose([]).algo.discount != compose(["env=snake_classic"]).algo.discount
    assert compose(["algo.discount=0.5"]).algo.discount == 0.5


@pytest.mark.parametrize("text", ["60000000", "60_000_000", "6e7"])
def test_numbers_as_people_type_them(text):
    assert compose([f"stop.steps={text}"]).stop.steps == 60_000_000


@pytest.mark.parametrize("path", ["my runs/a (1), b=2", "2027", "größe", "${oc.env:HOME}", "true"])
def test_paths_are_taken_as_typed(path):
    assert compose([f"run_dir={path}"]).run_dir == compose([f"run_dir='{path}'"]).run_dir == path


def test_a_time_limit_replaces_the_default_step_limit():
    assert compose([]).stop.progress(60_000_000, 1) == 1
    assert compose(["stop.seconds=100"]).stop.progress(10**12, 25) == 0.25
    assert compose(["stop.seconds=100", "stop.steps=10"]).stop.progress(5, 25) == 0.5


def test_a_config_survives_being_stored():
    config = compose(["model=resnet", "env.mask_fatal=false", "stop.seconds=3"])
    assert to_plain(from_plain(to_plain(config))) == to_plain(config)


def test_checking_a_config_loads_neither_torch_nor_ray():
    code = "import snake_rl.driver, sys; from snake_rl.config.compose import compose; compose([]);"
    code += "print({'torch', 'ray'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
