"""Watch a trained agent, or play against it, in a browser."""

import errno
import os
import socket
import sys
import threading
import webbrowser
from pathlib import Path

import snake_rl
from snake_rl.arguments import Parser
from snake_rl.errors import InputError, exit_on_error

_USUAL_PORT = 8642


def _listening(port: int | None) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", _USUAL_PORT if port is None else port))
    except (OSError, OverflowError) as error:
        if port is None and getattr(error, "errno", None) == errno.EADDRINUSE:
            return _listening(0)
        raise InputError(f"cannot listen on port {port}: {error}") from None


def main(arguments: list[str]) -> None:
    parser = Parser("play", __doc__)
    add = parser.add_argument
    add("run", type=Path, help="a run folder (its latest checkpoint), or a checkpoint file")
    add("--port", type=int, help=f"on 127.0.0.1; default: {_USUAL_PORT}, or any that is free")
    add("--record", type=Path, metavar="FILE", help="for saved games; default: RUN/played.jsonl")
    add("--no-browser", action="store_true", help="only print the address")
    with exit_on_error():
        options = parser.parse_args(arguments)
        run, listener = options.run.expanduser(), _listening(options.port)
        agent = snake_rl.load(run)
        from aiohttp import web

        from snake_rl.games.game import Game
        from snake_rl.networks.hardware import computing
        from snake_rl.playing.server import application

        if not isinstance(agent.env, Game):
            raise InputError("the page shows only a Game. For this run, use evaluate --gif.")
        usual = run / "played.jsonl" if run.is_dir() else run.with_suffix(".played.jsonl")
        app = application(agent, run.resolve().name, (options.record or usual).expanduser())
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        print(f"Open {address} to play. Ctrl-C stops.", flush=True)
        # With no screen, Python would start a text browser in this terminal, and wait for it.
        screen = sys.platform == "darwin" or {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ)
        if screen and not options.no_browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        with computing(threads=1):  # more would spin, and a browser is using the cores too
            web.run_app(app, sock=listener, print=None, shutdown_timeout=1)


if __name__ == "__main__":
    main(sys.argv[1:])
