"""The app with all its commands. Each module adds its own as it is imported."""

from collections.abc import Sequence
from copy import copy

import typer

from . import advice, books, demo, design, export, games, play, records, serve, simulate, soak  # noqa: F401
from .common import app

__all__ = ["app", "app_for"]


def app_for(arguments: Sequence[str]) -> typer.Typer:
    """The app with only the command that is asked for, since Typer inspects every one that it has before it starts."""
    asked = [one for one in app.registered_commands if arguments and one.name == arguments[0]]
    if not asked:
        return app
    narrowed = copy(app)
    narrowed.registered_commands = asked
    narrowed.callback()(lambda: None)  # Without one, a lone command would not be called by its name.
    return narrowed
