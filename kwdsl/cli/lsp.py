"""The command that an editor starts."""

from typing import Annotated

import typer

from .app import command


@command()
def lsp(
    stdio: Annotated[bool, typer.Option("--stdio", hidden=True, help="Some editors always pass this.")] = True,
) -> None:
    """Serve an editor, by the Language Server Protocol on standard input and output."""
    from kwdsl.lsp.server import RulebookServer  # Importing pygls would slow every other command.

    RulebookServer().start_io()
