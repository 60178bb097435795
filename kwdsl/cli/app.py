"""The app with all its commands. Each module adds its own as it is imported."""

from . import advice, books, demo, design, games, play, publish, records, serve, simulate, soak, tune  # noqa: F401
from .common import app

__all__ = ["app"]
