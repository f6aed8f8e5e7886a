"""Write a trained agent's network as ONNX, with a free batch size."""

import re
import sys
from pathlib import Path

import snake_rl
from snake_rl.arguments import Parser, require_extra
from snake_rl.errors import InputError, exit_on_error
from snake_rl.runs.files import save


def export(run: Path, out: Path | None = None) -> list[Path]:
    """Seats that differ, or have their own networks, get a file each."""
    require_extra("export", "onnx", "onnxruntime", "onnxscript")
    run = run.expanduser()
    out = out or (run / "agent.onnx" if run.is_dir() else run.with_suffix(".onnx"))
    if out.suffix.lower() != ".onnx":
        raise InputError(f"--out {out}: end the name in .onnx.")
    agent = snake_rl.load(run)
    from snake_rl.evaluation.onnx_model import onnx_model

    paths = [out]
    if agent.config.by_seat or not agent.env.spec.alike:
        names = (re.sub(r"\W", "_", name) for name in agent.env.spec.seat_names)
        paths = [out.with_stem(f"{out.stem}-{seat}-{name}") for seat, name in enumerate(names)]
    for seat, path in enumerate(paths):
        save(path, onnx_model(agent, seat))
    return paths


def main(arguments: list[str]) -> None:
    parser = Parser("export", __doc__)
    add = parser.add_argument
    add("run", type=Path, help="a run folder (its latest checkpoint), or a checkpoint file")
    add("--out", type=Path, metavar="FILE", help="default: agent.onnx in the run folder")
    with exit_on_error():
        options = parser.parse_args(arguments)
        print("Wrote", *export(options.run, options.out))


if __name__ == "__main__":
    main(sys.argv[1:])
