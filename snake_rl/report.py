"""Compare runs: curves, final scores, the settings that differ, and a replay.

python -m snake_rl.report runs/first runs/second
python -m snake_rl.report runs/compare --out report.html --out figure.svg --out curves.csv
"""

import sys
from collections.abc import Sequence
from pathlib import Path

from snake_rl.arguments import Parser
from snake_rl.errors import InputError, exit_on_error
from snake_rl.runs.files import save

_KINDS = ("html", "png", "svg", "pdf", "csv")


def write_report(
    runs: Sequence[Path],
    out: Sequence[Path],
    metrics: Sequence[str] = (),
    scores: Path | None = None,
) -> None:
    kinds = {path: path.suffix[1:].lower() for path in out}
    for path, kind in kinds.items():
        if kind not in _KINDS:
            raise InputError(f"--out {path}: end the name in one of .{', .'.join(_KINDS)}.")
    if scores and scores.suffix.lower() != ".csv":
        raise InputError(f"--scores {scores}: end the name in .csv.")
    from snake_rl.reporting import figures, groups, histories, page, tables

    found = histories.read_histories(runs, metrics)
    for metric in metrics:
        if not any(history.has(metric) for history in found):
            known = sorted({"skill", *(key for line in found[0].run.metrics[-1:] for key in line)})
            raise InputError(f"--metric {metric}: no run has it. Use one of {', '.join(known)}.")
    sections = groups.sections(found, metrics)
    drawn = [(section, figures.charts(section)) for section in sections]
    for path, kind in kinds.items():
        make = {"html": page.page, "csv": tables.curves_table}.get(kind)
        save(path, make(drawn) if make else figures.whole_figure(drawn, kind))
    if scores:
        save(scores, tables.scores_table(sections))


def main(arguments: list[str]) -> None:
    parser = Parser("report", __doc__)
    add = parser.add_argument
    add("runs", nargs="+", type=Path, metavar="RUN", help="a run folder, or a folder of them")
    kinds = ".html (default: report.html), a .png, .svg or .pdf figure, or the curves as .csv"
    add("--out", type=Path, action="append", metavar="FILE", help=f"{kinds}; may be repeated")
    add("--scores", type=Path, metavar="FILE", help="each run's final scores, as .csv")
    add("--metric", action="append", default=[], help="draw this in place of the usual ones")
    with exit_on_error():
        options = parser.parse_intermixed_args(arguments)
        out = options.out or [Path("report.html")]
        write_report(options.runs, out, options.metric, options.scores)
        print("Wrote", *out, *filter(None, [options.scores]))


if __name__ == "__main__":
    main(sys.argv[1:])
