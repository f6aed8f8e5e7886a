"""`-m`: a run for each combination of values, in one folder and one wandb group."""

import itertools
import json
import math
import re
import sys
import traceback
from collections import defaultdict
from collections.abc import Callable, Container, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from snake_rl.config.overrides import PATHS, parse, read_overrides, written
from snake_rl.config.plain import dotted, to_plain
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
    jobs, problems = _checked(runs, prepare)
    folder = run_folder(named) if (named := places.get("run_dir")) else dated_folder("multirun")
    if resume:
        names = _earlier_names(folder, jobs, taken=runs)
        runs = {names.get(name, name): settings for name, settings in runs.items()}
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


def _checked(
    runs: dict[str, list[str]], prepare: Callable[[Sequence[str]], Job]
) -> tuple[dict[str, Job], dict[str, str]]:
    """Bad settings are told of now, and not when their turn comes."""
    jobs, errors = {}, {}
    for name, settings in runs.items():
        try:
            jobs[name] = prepare(settings)
        except InputError as error:
            errors[name] = error
    if len(errors) == len(runs):
        raise next(iter(errors.values()))
    return jobs, {name: _told(name, error) for name, error in errors.items()}


def _earlier_names(folder: Path, jobs: dict[str, Job], taken: Container[str]) -> dict[str, str]:
    """For runs that were begun under another name. A name has only the settings that vary, in the
    order typed, so it changes when `seed=1` becomes `seed=1,2`."""
    spare = {}
    for path in sorted(file.parent for file in folder.glob(f"*/{IDENTITY}")):
        with suppress(InputError):  # a run that cannot be read is none of these
            if path.name not in taken and not Run(path).baseline:
                spare[path.name] = Run(path).settings
    names = {}
    # Exact matches first. Then those that differ in their limits, unless limits are being compared.
    for exact in (True, False):
        waiting = defaultdict(list)
        for name, settings in spare.items():
            waiting[_essence(name, settings, exact)].append(name)
        for name, job in jobs.items():
            if name in names or job.baseline or (folder / name / IDENTITY).exists():
                continue
            if alike := waiting[_essence(name, dotted(to_plain(job.config)), exact)]:
                names[name] = alike.pop(0)
                del spare[names[name]]
    return names


def _essence(name: str, settings: dict[str, Any], exact: bool) -> str:
    groups = [*_PLACES, "wandb"] if exact or "stop." in name else [*_PLACES, "wandb", "stop"]
    kept = {key: value for key, value in settings.items() if key.partition(".")[0] not in groups}
    return json.dumps(kept, sort_keys=True)


def _told(name: str, error: Exception) -> str:
    reason = " ".join(str(error).split())
    print(f"error: {name}: {reason}", file=sys.stderr, flush=True)
    return f"failed: {reason}"
