"""A club's own site, with the table mounted under /games/ and the games kept in SQLite.

uvicorn club:site
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import FastAPI
from fastapi.responses import HTMLResponse, RedirectResponse
from sqlite_storage import SqliteStorage

import kwdsl.asgi

storage = SqliteStorage("club.db")
games = kwdsl.asgi.app(storage, rules=[Path(__file__).parent.parent / "skirmish"])


@asynccontextmanager
async def lifespan(site: FastAPI) -> AsyncIterator[None]:
    yield
    games.close()  # A bot may be about to save, so this comes before the database is closed.
    storage.close()


site = FastAPI(lifespan=lifespan)
site.mount("/games", games)


@site.get("/", response_class=HTMLResponse)
def home() -> str:
    return '<!doctype html><title>Club</title><form method="post" action="play"><button>Play the bot</button></form>'


@site.post("/play")
def play() -> RedirectResponse:
    """A real site would also store `seats.sides` and `seats.referee` beside its own users."""
    seats = games.create("skirmish", players={"red": "bot", "blue": "link"})
    return RedirectResponse(f"games/#seat={seats.sides['blue']}", status_code=303)
