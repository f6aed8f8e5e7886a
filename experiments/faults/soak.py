"""Memory over a long run whose learner is stopped for nine tenths of the time."""

import argparse
import re
import tempfile
import time

import psutil

from experiments.faults.launch import Launch

_STORE = re.compile(r"/dev/shm/plasma|/tmp/.*plasma")


def in_use(launch: Launch) -> tuple[float, float]:
    """Megabytes that the processes have allocated, and of the object store's pages in use."""
    rest = store = 0
    for process in launch.family():
        for region in process.memory_maps():
            if _STORE.match(region.path):
                store += region.pss
            else:
                rest += region.anonymous
    return rest / 1e6, store / 1e6


def slow_down(learner: psutil.Process, seconds: float) -> None:
    for _ in range(round(2 * seconds)):
        learner.suspend()
        time.sleep(0.45)
        learner.resume()
        time.sleep(0.05)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=10)
    parser.add_argument("settings", nargs="*", default=["algo=a2c", "workers=4"])
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        Launch(*options.settings, "stop.seconds=1e6", f"run_dir={folder}") as launch,
    ):
        launch.read_until("steps/s")
        (learner,) = launch.family("ray::LearnerActor")
        readings = []
        for minute in range(1, options.minutes + 1):
            slow_down(learner, 60)
            readings.append(in_use(launch))
            print(
                "minute {}: {:.0f} MB, and {:.0f} MB of object store".format(minute, *readings[-1])
            )
        launch.press_ctrl_c()
        assert launch.finish() == 130, launch.errors
    for early, late in zip(readings[len(readings) // 5], readings[-1], strict=True):
        assert late <= 1.05 * early + 10, "memory grew"


if __name__ == "__main__":
    main()
