"""The table and its calls as an ASGI application, to mount in another. docs/embedding.md describes it."""

import asyncio
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal

from starlette.types import Message, Receive, Scope, Send

from kwdsl import UsageError
from kwdsl.record.disk import Conflict
from kwdsl.service import CALLS, Refusal, Service
from kwdsl.service.files import checked_rules, made_folder
from kwdsl.service.messages import REMOTE, Failure, Player, Seats
from kwdsl.service.storage import Stamp, Storage
from kwdsl.web.app import make_app
from kwdsl.web.background import Background
from kwdsl.web.origins import origins_of
from kwdsl.web.signals import end_at_signals

__all__ = ["App", "Conflict", "Failure", "Refusal", "Seats", "Stamp", "Storage", "app"]

_Where = str | os.PathLike[str]


class App:
    """Get one from `app`. A mounted application is never told that its server has started, so bots start on first use.

    Any thread may use its methods. They block, so call them from a `def` route rather than an `async def` one.
    """

    def __init__(self, service: Service, origins: tuple[str, ...]) -> None:
        self._service, self._background = service, Background(service)
        self._http = make_app(service, names=None, origins=origins)

    @property
    def key(self) -> str:
        """The host's key. With `#key=` and this after its address, the start page lists and starts games."""
        return self._service.store.key

    def create(
        self,
        game: str,
        *,
        variants: Iterable[str] = (),
        scenario: str | None = None,
        options: Mapping[str, str | bool] | None = None,
        players: Mapping[str, Player] | None = None,
        seed: int | None = None,
        dice: Literal["auto", "manual"] = "auto",
        strength: Literal["quick", "normal", "strong"] = "normal",
    ) -> Seats:
        """Starts a game, as the call of this name does. Raises `Refusal`."""
        listed = [variants] if isinstance(variants, str) else list(variants)
        settings = {"scenario": scenario, "options": options or {}, "seed": seed, "dice": dice, "strength": strength}
        return Seats(**self.call("create", game=game, variants=listed, players=players or {}, **settings))

    def call(self, name: str, /, **fields: object) -> dict[str, Any]:
        """Makes any call with the host's key, and gives the data that HTTP would. Raises `Refusal`."""
        self._background.start()
        if name in CALLS and "key" in CALLS[name].request.model_fields:
            fields.setdefault("key", self.key)
        return self._service.call(name, fields).model_dump(mode="json", context=REMOTE)

    def close(self) -> None:
        """Ends the event streams, and stops the bots once their actions are saved. Any later use starts them again."""
        self._http.state.streams.end()
        self._background.stop()
        self._http.state.dispatcher.drain()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_once_closed(message: Message) -> None:
            if message["type"] == "lifespan.shutdown.complete":
                await asyncio.to_thread(self.close)
            await send(message)

        if scope["type"] == "http":
            self._background.start()
            if scope["path"].endswith("/v1/watch"):
                end_at_signals(self._http.state.streams)
        await self._http(scope, receive, send_once_closed if scope["type"] == "lifespan" else send)


def app(
    games: _Where | Storage,
    *,
    rules: Iterable[_Where] = (),
    allow_origins: Iterable[str] = (),
    anyone_may_start: bool = False,
) -> App:
    """`games` is the folder or the storage that keeps them. `rules` and `allow_origins` are as for `kwdsl serve`.

    Unless `anyone_may_start`, a request to start a game needs the host's key. Raises `UsageError`.
    """
    if not isinstance(games, str | os.PathLike | Storage):
        raise UsageError("Games are kept in a folder, or in an instance of a subclass of `kwdsl.asgi.Storage`.")
    origins = origins_of(allow_origins)
    places = checked_rules(map(Path, [rules] if isinstance(rules, str | os.PathLike) else rules))
    kept = games if isinstance(games, Storage) else made_folder(Path(games))
    return App(Service(kept, places, trust="new" if anyone_may_start else "none"), origins)
