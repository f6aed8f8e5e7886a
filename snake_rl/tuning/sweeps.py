"""A sweep from its command line to its best settings."""

from collections.abc import Sequence
from pathlib import Path

from optuna.distributions import distribution_to_json, json_to_distribution

from snake_rl.config.compose import compose
from snake_rl.config.folders import shipped
from snake_rl.config.overrides import parse, read_overrides, written
from snake_rl.config.plain import choice, dotted, to_plain
from snake_rl.config.schema import Config
from snake_rl.display.text import command
from snake_rl.errors import InputError, TrainingError
from snake_rl.runs.places import dated_folder, run_folder
from snake_rl.runs.writer import locked, require_empty
from snake_rl.tuning.ledger import LEDGER, Ledger
from snake_rl.tuning.space import Search, arguments_of, corners, place_in, read_search

_USUAL_TRIALS = 12
_MOST_TRIALS = 10_000
# Many trials at once use the cores best. Frequent lines let each be scored close to its rung.
_TRIAL = ("workers=0", "threads=1", "device=cpu", "report.seconds=0.25")


def sweep(
    arguments: Sequence[str],
    trials: int | None = None,
    start: Sequence[str] = (),
    metric: str | None = None,
    minimise: bool = False,
) -> Ledger:
    placing = [each for each in arguments if each.startswith(("run_dir=", "resume=", "upload_to="))]
    settings = [each for each in arguments if each not in placing]
    places = read_overrides(placing).paths
    if places.get("upload_to"):
        raise InputError("a sweep has no upload_to: its trials are gathered in its own folder.")
    if trials is not None and not 1 <= trials <= _MOST_TRIALS:
        raise InputError(f"--trials {trials}: use 1 to {_MOST_TRIALS:,}.")
    if (resume := places.get("resume")) and resume != "auto":
        if settings or start or metric or minimise:
            raise InputError("a resumed sweep has its own settings. Only --trials may change.")
        ledger = Ledger.read(folder := run_folder(resume))
    else:
        ledger = _planned(settings, start, metric, minimise)
        folder = run_folder(named) if (named := places.get("run_dir")) else dated_folder("sweep")
    with locked(folder):
        if not (folder / LEDGER).exists():
            require_empty(folder)
        elif not ledger.searches_as(ledger := Ledger.read(folder)):
            raise InputError(
                f"{folder} holds another sweep. Use resume={folder}, or change run_dir."
            )
        ledger.wanted = max(trials or ledger.wanted, len(ledger.trials))
        ledger.write(folder)
        _carry_out(ledger, folder)
    return ledger


def _planned(
    settings: Sequence[str], start: Sequence[str], metric: str | None, minimise: bool
) -> Ledger:
    files = [each for each in settings if "=" not in each]
    if len(files) > 1:
        raise InputError(f"give one sweep file, not {' and '.join(files)}.")
    search = read_search(Path(files[0]).expanduser()) if files else Search()
    search.add(typed := [each for each in settings if each not in files])
    if not files and not search.space:
        usual = shipped("experiments/sweeps") / f"{choice(compose(search.fixed), 'algo')}.yaml"
        search = Search(space=read_search(usual).space if usual.exists() else {})
        search.add(typed)
    if not search.space:
        raise InputError(
            "there is nothing to search. Give a range, as in 'algo.lr=interval(0.001,0.01)'."
        )
    configs = _allowed(search)
    given = {key: parse(each).value() for each in start for key in [each.partition("=")[0]]}
    for key, value in given.items():
        if key not in search.space or place_in(search.space[key], value) is None:
            raise InputError(f"--start {key}={value} is outside what is searched.")
    values = _usual_values(search, configs[0]) | given
    first = {key: place_in(each, values.get(key)) for key, each in search.space.items()}
    return Ledger(
        fixed=search.fixed,
        space={key: distribution_to_json(each) for key, each in search.space.items()},
        metric=metric or search.metric,
        minimise=minimise or (search.minimise and not metric),
        wanted=_USUAL_TRIALS,
        start={key: value for key, value in first.items() if value is not None},
    )


def _allowed(search: Search) -> list[Config]:
    """Some points of the space may be refused, but not all."""
    configs, errors = [], []
    for point in corners(search.space):
        try:
            configs.append(compose([*_TRIAL, *search.fixed, *arguments_of(point)]))
        except InputError as error:
            errors.append(error)
    if not configs:
        raise errors[0]
    return configs


def _usual_values(search: Search, otherwise: Config) -> dict[str, object]:
    try:
        return dotted(to_plain(compose(search.fixed)))
    except InputError:  # a setting that has no default is searched
        return dotted(to_plain(otherwise))


def _carry_out(ledger: Ledger, folder: Path) -> None:
    from snake_rl.tuning.tuner import described, run_trials

    def configure(own: list[str]) -> Config:
        return compose(
            [*_TRIAL, written("wandb.group", folder.resolve().name), *ledger.fixed, *own]
        )

    ended = sum(trial.status != "running" for trial in ledger.trials)
    print(
        f"Sweeping {', '.join(ledger.space)} in {folder}: {ended} of {ledger.wanted} trials done."
    )
    print(f"If it is cut short: {command('sweep', f'resume={folder}')}", flush=True)
    if ended < ledger.wanted:
        space = {key: json_to_distribution(each) for key, each in ledger.space.items()}
        run_trials(ledger, folder, configure, _allowed(Search(ledger.fixed, space))[0])
    if (best := ledger.best()) is None:
        raise TrainingError(f"no trial gave a score. In the first, {ledger.trials[0].error}")
    own = arguments_of(ledger.trials[best].point)
    where = (
        [] if any(each.startswith("workers=") for each in [*ledger.fixed, *own]) else [_TRIAL[0]]
    )
    print(f"The best: {described(best, ledger.trials[best])}")
    print(f"Compare them: {command('report', folder)}")
    print(f"Train with it: {command('launch', *where, *ledger.fixed, *own)}")
