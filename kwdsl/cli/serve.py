"""Commands for other front ends: serve, engine and lsp."""

import ipaddress
import socket
import sys
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from .common import command, say

Rules = Annotated[
    list[Path] | None,
    typer.Option("--rules", help="A rulebook or variant to offer, or a folder of them. Repeat for more."),
]


@command()
def serve(
    folder: Annotated[Path, typer.Argument(help="Where games are kept. Its variants are offered too.")] = Path(),
    rules: Rules = None,
    host: Annotated[str, typer.Option(help="The address to listen on. 0.0.0.0 lets other machines in.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8038,
    names: Annotated[list[str] | None, typer.Option("--name", help="A host name that players reach it by.")] = None,
    browser: Annotated[bool, typer.Option("--browser/--no-browser", help="Open the table.")] = True,
    origins: Annotated[
        list[str] | None,
        typer.Option(
            "--allow-origin",
            metavar="ORIGIN",
            help="A site, such as https://example.org, that may make calls and frame the table. Repeat for more.",
        ),
    ] = None,
) -> None:
    """Serve the browser table and the HTTP interface."""
    from kwdsl.service import Service
    from kwdsl.service.files import checked_rules, made_folder
    from kwdsl.web.origins import origins_of
    from kwdsl.web.server import Server, listen

    admitted, places = origins_of(origins or ()), checked_rules(rules or ())
    with listen(host, port) as listener:
        bound, port = listener.getsockname()[:2]
        address = ipaddress.ip_address(bound)
        is_private = address.is_loopback and not names
        service = Service(made_folder(folder), places, trust="new" if is_private else "none")
        shown = names[0] if names else socket.gethostname() if address.is_unspecified else host
        link = f"http://{f'[{shown}]' if ':' in shown else shown}:{port}/#key={service.store.key}"
        say(f"The table is at {link}\nGames are kept in {folder.resolve()}. Stop with Ctrl-C.")
        if names and address.is_loopback:
            say(f"Through an HTTPS proxy, it is at https://{names[0]}/#key={service.store.key}")
        if not address.is_loopback:
            say("Other machines can connect, and the traffic is not encrypted.", error=True)
        if admitted:
            say(f"Pages from {', '.join(admitted)} may use it too.")
        if browser:
            threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()
        with suppress(KeyboardInterrupt):
            Server(service, listener, [host, shown], public=names or (), origins=admitted).run()


@command()
def engine(
    folder: Annotated[Path | None, typer.Argument(help="Where games are kept. Default: nowhere, once it ends.")] = None,
    rules: Rules = None,
) -> None:
    """Answer the calls of `serve` as JSON lines on standard input and output."""
    from kwdsl.service import Service
    from kwdsl.service.files import checked_rules, made_folder
    from kwdsl.service.lines import replies
    from kwdsl.service.storage import Memory

    places = checked_rules(rules or ())
    for reply in replies(Service(made_folder(folder) if folder else Memory(), places, trust="all"), sys.stdin.buffer):
        print(reply, flush=True)


@command()
def lsp(
    stdio: Annotated[bool, typer.Option("--stdio", hidden=True, help="Some editors always pass this.")] = True,
) -> None:
    """Serve an editor, by the Language Server Protocol on standard input and output."""
    from kwdsl.lsp.server import RulebookServer  # Importing pygls would slow every other command.

    RulebookServer().start_io()
