import pytest
import ray

from experiments.faults.launch import wait_until
from snake_rl import InputError
from snake_rl.config.compose import compose
from snake_rl.runtime import on_ray
from snake_rl.runtime.cluster import connected
from snake_rl.runtime.inputs import Inputs
from snake_rl.runtime.placement import place
from tests.support import TINY


def placed(nodes, *settings, elastic=True):
    nodes = [{"NodeID": str(index), "Resources": each} for index, each in enumerate(nodes)]
    plan, placement = place(compose(settings), nodes, "0", elastic)
    return plan.threads, placement.cpus, placement.gpus, placement.node


@pytest.mark.parametrize(
    ("nodes", "settings", "expected"),
    [
        ([{"CPU": 8}, {"CPU": 8}], [], (4, 4, 0, "0")),
        ([{}, {"CPU": 2}, {"CPU": 2}, {"CPU": 2}], [], (2, 2, 0, None)),  # it must fit on a node
        ([{"CPU": 1}], [], (1, 0, 0, "0")),  # and leave a core for a worker
        ([{}], [], (1, 0, 0, "0")),
        ([{"CPU": 16}, {"CPU": 1, "GPU": 1}], [], (1, 1, 1, None)),
        ([{"CPU": 16}, {"CPU": 1, "GPU": 1}], ["inference=central"], (1, 1, 0.5, None)),
        ([{"CPU": 16}, {"CPU": 1, "GPU": 1}], ["device=cpu"], (4, 4, 0, "0")),
        ([{"CPU": 16}], ["device=cuda"], (1, 0, 1, None)),  # an autoscaler may bring one
    ],
)
def test_the_learner_asks_for_what_a_node_can_give(nodes, settings, expected):
    assert placed(nodes, *settings) == expected


def test_one_machine_reserves_no_cores_and_waits_for_no_gpu():
    assert placed([{"CPU": 2}], "workers=16", elastic=False) == (1, 0, 0, None)
    with pytest.raises(InputError, match="no GPU"):
        placed([{"CPU": 2}], "device=cuda", elastic=False)


def test_a_run_says_what_it_waits_for_and_starts_when_cores_come_free(monkeypatch):
    monkeypatch.setattr(on_ray, "_QUIET", 0.5)
    monkeypatch.setattr(on_ray, "named_cluster", lambda: True)
    with connected():
        cores = int(ray.cluster_resources()["CPU"])
        other_job = ray.util.placement_group([{"CPU": cores}])
        ray.get(other_job.ready())
        runtime = on_ray.OnRay(compose([*TINY, "workers=1", "device=cpu"]), Inputs())
        told = []

        def waiting(news):
            told.extend(news)
            if news:
                ray.util.remove_placement_group(other_job)

        runtime.ready(waiting)
        assert "Waiting for " in told[0]
        assert f"has 0 of {cores} CPU" in told[0]
        wait_until(lambda: runtime.advance(0.1) or runtime.report())
