"""The `kwdsl` command."""

from . import advice, books, demo, design, games, lsp, play, records, serve, simulate, soak  # noqa: F401 (each adds its commands to the app)
from .app import main

__all__ = ["main"]
