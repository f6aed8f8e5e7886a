import pytest

from snake_rl import InputError
from snake_rl.config.compose import compose
from snake_rl.runtime.placement import place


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
