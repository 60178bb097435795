"""The command that makes a static site of a game."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from kwdsl.cli.common import GameName, command, say


@command()
def publish(
    game: GameName,
    folder: Annotated[Path, typer.Argument(help="A new or empty folder, or a site to publish again.")],
    variants: Annotated[
        list[str] | None, typer.Option("--variant", help="A variant to offer, already ticked. Repeat for more.")
    ] = None,
    map_picture: Annotated[
        bool, typer.Option("--map-picture", help="Include your picture of the printed map. Every visitor gets a copy.")
    ] = False,
) -> None:
    """Make a web site on which anyone can play a game, with no install and no server.

    It needs Node.js. The first time, it fetches Pyodide with npm and some Python packages with pip.
    """
    from kwdsl.publish import site

    size = site.publish(game, variants or [], folder, map_picture=map_picture, say=say)
    say(f"The site is in {folder} ({size / 1e6:.0f} MB). Put that folder on any host of static web pages.")
    say("To try it first, run this and open http://localhost:8000")
    say(f"    python3 -m http.server --bind 127.0.0.1 --directory {shlex.quote(str(folder))}")
