"""The `advice` command: the bot's choice, and the doctrine behind it."""

from typing import Annotated

import typer

from kwdsl.record.entries import Edit

from .common import AsJson, RecordFile, command, opened, say, say_json
from .games import At


@command()
def advice(
    file: RecordFile,
    action: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ACTION]", help="Default: the bot's choice; with --at, what was played."),
    ] = None,
    at: At = None,
    as_json: AsJson = False,
) -> None:
    """Say what the bot would do and why, or what its doctrine makes of an action."""
    game = opened(file)
    played = game.actions[at] if at is not None and -len(game.actions) <= at < len(game.actions) else None
    if isinstance(played, Edit):
        played = None
    found = game.advice(" ".join(action) if action else played, at=at)
    say_json(found) if as_json else say(found)
