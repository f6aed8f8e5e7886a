"""The page's server. It answers only its own page, on this machine."""

import re
import secrets
from collections.abc import Callable
from pathlib import Path
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from snake_rl.config.overrides import written
from snake_rl.config.plain import choice
from snake_rl.display.text import command, count
from snake_rl.envs.table import SEEDS
from snake_rl.errors import InputError
from snake_rl.evaluation.agent import Agent
from snake_rl.playing.sitting import Sitting
from snake_rl.playing.views import layout_of
from snake_rl.runs.recordings import add_recording

MOST_BYTES = 4096  # of a request's body
_MOST_SITTINGS = 64  # after which the one left longest is forgotten
_MOST_SIMULATIONS = 20_000  # for one request
_PAGE = Path(__file__).parent / "page"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class _Asked(BaseModel):
    """The body of any request. Each verb reads its own fields."""

    model_config = ConfigDict(strict=True, extra="forbid")

    person: int | None = Field(None, ge=0)
    seed: int | None = Field(None, ge=0, lt=SEEDS)
    action: int = -1
    direction: int | None = Field(None, ge=0, le=3)
    simulations: int = Field(0, ge=0, le=_MOST_SIMULATIONS)
    steps: int = Field(1, ge=1, le=500)


class _Api:
    """Handlers never yield between two uses of the agent, so they need no lock."""

    def __init__(self, agent: Agent, name: str, record: Path) -> None:
        self._agent, self._name, self._record = agent, name, record
        self._sittings: dict[str, Sitting] = {}

    async def about(self, request: web.Request) -> web.Response:
        config = self._agent.config
        about = {
            "name": self._name,
            "env": choice(config, "env"),
            "algo": choice(config, "algo"),
            "steps": count(self._agent.env_steps),
        }
        return web.json_response(about | layout_of(self._agent.game))

    async def deal(self, request: web.Request) -> web.Response:
        asked = _Asked.model_validate_json(await request.read())
        seed = secrets.randbelow(SEEDS) if asked.seed is None else asked.seed
        sitting = self._sittings[key := secrets.token_hex(8)] = Sitting(
            self._agent, seed, asked.person
        )
        for old in list(self._sittings)[:-_MOST_SITTINGS]:
            del self._sittings[old]
        return web.json_response({"id": key, "view": sitting.view()})

    async def act(self, request: web.Request) -> web.Response:
        asked = _Asked.model_validate_json(await request.read())
        if (key := request.match_info["id"]) not in self._sittings:
            raise web.HTTPNotFound(text="This game is no longer open. Start a new one.")
        sitting = self._sittings[key] = self._sittings.pop(key)
        verbs: dict[str, Callable[[], Any]] = {
            "move": lambda: sitting.move(asked.action),
            "steer": lambda: sitting.steer(asked.direction),
            "answer": lambda: _answers(sitting, asked),
            "undo": sitting.undo,
            "hints": lambda: sitting.hints(asked.simulations),
            "save": lambda: self._save(sitting),
        }
        if (verb := request.match_info["verb"]) not in verbs:
            raise web.HTTPNotFound
        return web.json_response({"result": verbs[verb](), "view": sitting.view()})

    def _save(self, sitting: Sitting) -> dict[str, Any]:
        game = self._agent.game
        games = add_recording(self._record, game, sitting.recorded())
        own = [written(f"env.{key}", value) for key, value in game.model_dump().items()]
        env = f"env={choice(self._agent.config, 'env')}"
        learn = command("launch", "algo=dqn", env, *own, f"algo.demonstrations={self._record}")
        return {"games": games, "file": str(self._record), "command": learn}


def _answers(sitting: Sitting, asked: _Asked) -> list[dict[str, Any]]:
    if asked.steps * asked.simulations > _MOST_SIMULATIONS:
        raise InputError(f"a request may take {_MOST_SIMULATIONS:,} simulations in all.")
    thoughts = [sitting.answer(asked.simulations)]
    while len(thoughts) < asked.steps and sitting.agents_turn:
        thoughts.append(sitting.answer(asked.simulations))
    return thoughts


@web.middleware
async def _guard(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Another site's page can send requests here, or point a name of its own at this address."""
    host = request.headers.get("Host", "").lower()
    if not re.fullmatch(r"(127\.0\.0\.1|localhost)(:[0-9]+)?", host):  # a tunnel has its own port
        raise web.HTTPForbidden(text="Open this page at 127.0.0.1 or localhost.")
    if request.headers.get("Origin", f"http://{host}").lower() != f"http://{host}":
        raise web.HTTPForbidden(text="Only the page itself may ask.")
    if (request.content_length or 0) > MOST_BYTES:
        raise web.HTTPRequestEntityTooLarge(MOST_BYTES, request.content_length or 0)
    try:
        response = await handler(request)
    except InputError as error:
        raise web.HTTPBadRequest(text=str(error)[0].upper() + str(error)[1:]) from None
    except ValidationError as error:
        problem = error.errors()[0]
        where = "".join(f"{part}: " for part in problem["loc"])
        raise web.HTTPBadRequest(text=where + problem["msg"]) from None
    response.headers.update(_HEADERS)
    return response


def application(agent: Agent, name: str, record: Path) -> web.Application:
    """Games that a person saves are added to `record`."""
    rehearsal = Sitting(agent, 0, None)
    rehearsal.answer(2)  # loads the kernels, so that the first move is as quick as the rest

    async def index(request: web.Request) -> web.FileResponse:
        return web.FileResponse(_PAGE / "index.html")

    api = _Api(agent, name, record)
    app = web.Application(middlewares=[_guard], client_max_size=MOST_BYTES)
    app.add_routes(
        [
            web.get("/", index),
            web.static("/page", _PAGE),
            web.get("/api/about", api.about),
            web.post("/api/games", api.deal),
            web.post("/api/games/{id}/{verb}", api.act),
        ]
    )
    return app
