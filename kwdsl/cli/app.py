"""The app with all its commands. Each module adds its own as it is imported."""

from . import advice, demo, games, play, records, serve  # noqa: F401
from .common import app
from .designing import books, design, publish, simulate, soak, tune  # noqa: F401

__all__ = ["app"]
