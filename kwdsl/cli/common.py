"""What every command shares: the app, its options, output, and errors without tracebacks.

The referee is slow to import, and `check` does without it, so only `opened` imports it.
"""

import json
import os
import shlex
import sys
from collections.abc import Callable, Sequence
from copy import copy
from functools import wraps
from importlib import import_module
from inspect import getdoc
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ParamSpec

import typer
from pydantic import BaseModel

from kwdsl.record.disk import RecordError
from kwdsl.record.errors import ForceNeeded, UndoRefused
from kwdsl.referee.errors import DoubtfulEdit, IllegalAction, RulebookError, UsageError
from kwdsl.text import CONTROL

if TYPE_CHECKING:
    from kwdsl import Game

P = ParamSpec("P")

FAILED, BAD_USAGE = 1, 2

GameName = Annotated[str, typer.Argument(metavar="GAME", help="A bundled game's id, a rulebook folder, or a .kw file.")]
RecordFile = Annotated[Path, typer.Argument(metavar="FILE", help="A game record.")]
Variants = Annotated[list[str] | None, typer.Option("--variant", help="A variant file. Repeat to stack them.")]
Scenario = Annotated[str | None, typer.Option(help="See `kwdsl list`.")]
Options = Annotated[list[str] | None, typer.Option("--option", metavar="NAME=VALUE", help="NAME alone means yes.")]
Side = Annotated[str | None, typer.Option(help="Answer as this side, or `referee`. Default: the side to act.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


app = typer.Typer(
    help="Referee board wargames from their rulebooks, and explain every ruling.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def app_for(arguments: Sequence[str]) -> typer.Typer:
    """The app with only the command that is asked for, since Typer inspects every one that it has before it starts.

    The commands that are run most often are looked for first, which spares them the imports of all the others.
    """
    name = arguments[0] if arguments else ""
    for module in ("designing.books", "games", "app") if name.isalpha() else ("app",):
        import_module(f"kwdsl.cli.{module}")
        if asked := [one for one in app.registered_commands if one.name == name]:
            narrowed = copy(app)
            narrowed.registered_commands = asked
            narrowed.callback()(lambda: None)  # Without one, a lone command would not be called by its name.
            return narrowed
    return _listing() if list(arguments) in ([], ["--help"]) else app


def _listing() -> typer.Typer:
    """The app with commands that have only their names and descriptions, which are all that its own help shows."""
    listing = copy(app)
    listing.registered_commands = []
    for one in app.registered_commands:
        summary = (one.help or getdoc(one.callback) or "").partition("\n\n")[0]
        # A `short_help` is wrapped, where a `help` would be cut off at the end of the line.
        listing.command(one.name, short_help=" ".join(summary.split()), hidden=one.hidden)(lambda: None)
    return listing


def say(text: object = "", *, error: bool = False) -> None:
    """Text from a file or a user never reaches the terminal as a control code."""
    safe = CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", str(text))
    print(safe, file=sys.stderr if error else sys.stdout, flush=True)


def invoked_as() -> str:
    """How a suggested command begins: with the `run` script, if that started this one."""
    return shlex.quote(os.environ.get("_RUN_SCRIPT") or "kwdsl")


def say_json(data: object) -> None:
    def dumped(model: object) -> Any:
        return model.model_dump(mode="json") if isinstance(model, BaseModel) else str(model)

    print(json.dumps(data, indent=1, default=dumped))


def command(name: str | None = None) -> Callable[[Callable[P, None]], Callable[P, None]]:
    """Adds a command, and gives each of our errors its message and exit status."""

    def add(function: Callable[P, None]) -> Callable[P, None]:
        @wraps(function)
        def guarded(*args: P.args, **kwargs: P.kwargs) -> None:
            try:
                function(*args, **kwargs)
            except IllegalAction as error:
                say_json(error.explanation) if kwargs.get("as_json") else say(error)
                raise typer.Exit(FAILED) from None
            except (RulebookError, RecordError, UsageError, UndoRefused) as error:
                if kwargs.get("as_json"):
                    say_json({"error": str(error), "diagnostics": getattr(error, "diagnostics", [])})
                else:
                    say(f"{error} Add --force." if isinstance(error, ForceNeeded | DoubtfulEdit) else error, error=True)
                is_check = name in ("check", "test") and isinstance(error, RulebookError) and was_read(error)
                raise typer.Exit(
                    FAILED if is_check or isinstance(error, UndoRefused | DoubtfulEdit) else BAD_USAGE
                ) from None
            except (OSError, MemoryError) as error:
                cause = _system_refusal(error)
                say_json({"error": cause, "diagnostics": []}) if kwargs.get("as_json") else say(cause, error=True)
                raise typer.Exit(BAD_USAGE) from None

        app.command(name or function.__name__)(guarded)
        return function

    return add


def _system_refusal(error: OSError | MemoryError) -> str:
    if isinstance(error, MemoryError):
        return "This needs more memory than there is."
    cause = error.strerror or error
    return f"{error.filename}: This cannot be used: {cause}." if error.filename else f"The system refused: {cause}."


def was_read(error: RulebookError) -> bool:
    """Whether the faults are in a rulebook's text, and not in finding it."""
    return any(os.path.isfile(diagnostic.file) for diagnostic in error.diagnostics)


def chosen(options: list[str] | None) -> dict[str, str]:
    return {name.strip(): value.strip() or "yes" for name, _, value in (one.partition("=") for one in options or ())}


def opened(path: Path) -> "Game":
    from kwdsl.api.state import turn_of
    from kwdsl.record.format import Damaged
    from kwdsl.record.game import Game, playthrough_of
    from kwdsl.referee.edits import breaches

    try:
        game = Game.open(path)
    except Damaged as error:
        hint = "\n`kwdsl salvage` copies the good part to a new record." if error.remains else ""
        raise RecordError(f"{error}{hint}") from None
    if game.notice:
        say(f"Note: {game.notice}", error=True)
    if playthrough_of(game).edits:
        for breach in breaches(turn := turn_of(game.state), turn.viewer(game.viewer())):
            say(f"Note: {breach}", error=True)
    return game
