"""Draws a view as SVG. The browser table, `kwdsl show --svg` and the manual all use these drawings."""

from .excerpt import excerpt
from .sheet import Layers, Position, layers, position, svg
from .thumbnail import thumbnail

__all__ = ["Layers", "Position", "excerpt", "layers", "position", "svg", "thumbnail"]
