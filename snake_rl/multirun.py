"""`-m`: a run for each combination of values, in one folder and one wandb group."""

import itertools
import math
import re
import sys
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path

from snake_rl.config.overrides import PATHS, parse, read_overrides, written
from snake_rl.display.text import command, score
from snake_rl.errors import InputError, TrainingError
from snake_rl.job import Job
from snake_rl.runs.places import dated_folder, run_folder
from snake_rl.runs.run import IDENTITY, Run

_MOST_RUNS = 10_000
_PLACES = ("run_dir", "resume", "upload_to")
_FLAGS = ("-m", "--multirun")


def run_command(arguments: Sequence[str], prepare: Callable[[Sequence[str]], Job]) -> None:
    """`prepare` checks the settings of one run."""
    settings = [argument for argument in arguments if argument not in _FLAGS]
    if len(settings) == len(arguments):
        _driven(prepare(settings))
    else:
        multirun(settings, prepare)


def multirun(arguments: Sequence[str], prepare: Callable[[Sequence[str]], Job]) -> None:
    """Raises TrainingError at the end, if any run failed or was refused."""
    placing = [each for each in arguments if each.partition("=")[0] in _PLACES]
    runs = _combinations([each for each in arguments if each not in placing])
    places = read_overrides(placing).paths
    if (resume := places.get("resume")) and not (resume == "auto" and places.get("run_dir")):
        raise InputError("to go on with -m, repeat its command with resume=auto and its run_dir.")
    problems = _refused(runs, prepare)
    folder = run_folder(named) if (named := places.get("run_dir")) else dated_folder("multirun")
    for path in [folder] if resume else [folder, *(folder / name for name in runs)]:
        if (path / IDENTITY).exists():
            raise InputError(f"{path} already holds a run. Add resume=auto, or change run_dir.")
    results = {}
    for number, (name, settings) in enumerate(runs.items(), start=1):
        if name in problems:
            continue
        print(f"Run {number} of {len(runs)}: {name}", flush=True)
        own = [f"run_dir={folder / name}", *["resume=auto"] * bool(resume)]
        if uri := places.get("upload_to"):
            root, mark, query = uri.partition("?")
            own.append(f"upload_to={root.rstrip('/')}/{name}{mark}{query}")
        try:
            run = _driven(prepare([written("wandb.group", folder.resolve().name), *settings, *own]))
            results[name] = score(run.summary)
        except Exception as error:
            if not isinstance(error, InputError | TrainingError):
                traceback.print_exc()
            problems[name] = _told(name, error)
    width = max(map(len, runs))
    print("", *(f"{name:<{width}}  {(results | problems)[name]}" for name in runs), sep="\n")
    print(f"Compare them: {command('report', folder)}")
    if problems:
        raise TrainingError(f"{len(problems)} of {len(runs)} runs failed.")


def _driven(job: Job) -> Run:
    from snake_rl.driver import drive

    return drive(job)


def _combinations(arguments: Sequence[str]) -> dict[str, list[str]]:
    """Each run's arguments, by the name of its folder."""
    each = [choices(argument) for argument in arguments]
    if math.prod(map(len, each)) > _MOST_RUNS:
        raise InputError(f"that is over {_MOST_RUNS:,} runs.")
    runs: dict[str, list[str]] = {}
    taken: set[str] = set()
    for settings in itertools.product(*each):
        varied = [one for one, among in zip(settings, each, strict=True) if len(among) > 1]
        name = re.sub(r"[^\w.,=-]+", "_", ",".join(varied), flags=re.ASCII)[:200] or "run"
        name += f"-{len(runs) + 1}" * (name.lower() in taken)
        taken.add(name.lower())
        runs[name] = list(settings)
    return runs


def choices(argument: str) -> list[str]:
    """An argument for each value that this one lists."""
    key, _, text = argument.partition("=")
    if key in PATHS:
        values = [text] if Path(text).exists() else text.split(",")
    elif not (override := parse(argument)).is_sweep_override():
        return [argument]
    elif override.is_discrete_sweep():
        values = list(itertools.islice(override.sweep_string_iterator(), _MOST_RUNS + 1))
    else:
        raise InputError(
            f"{argument}: -m needs a list of values. An interval is for snake_rl.sweep."
        )
    if not values:
        raise InputError(f"{argument} gives no value.")
    return [f"{key}={value}" for value in dict.fromkeys(values)]


def _refused(runs: dict[str, list[str]], prepare: Callable[[Sequence[str]], Job]) -> dict[str, str]:
    """Bad settings are told of now, and not when their turn comes."""
    errors = {}
    for name, settings in runs.items():
        try:
            prepare(settings)
        except InputError as error:
            errors[name] = error
    if len(errors) == len(runs):
        raise next(iter(errors.values()))
    return {name: _told(name, error) for name, error in errors.items()}


def _told(name: str, error: Exception) -> str:
    reason = " ".join(str(error).split())
    print(f"error: {name}: {reason}", file=sys.stderr, flush=True)
    return f"failed: {reason}"
