"""What the driver is given. Checking it imports little, so bad settings are refused soon."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from snake_rl.config.schema import Config
from snake_rl.runs.request import requested

if TYPE_CHECKING:
    from snake_rl.runtime.runtime import Runtimes


@dataclass(frozen=True)
class Job:
    config: Config
    again: bool = False  # the command may have been run before, even to its end
    runtimes: Runtimes | None = None  # another library's, in place of ours
    baseline: dict[str, Any] | None = None  # as `Run.baseline`, in that case
    quiet: bool = False


def job_for(arguments: Sequence[str]) -> Job:
    return Job(requested(arguments), again="resume=auto" in arguments)
