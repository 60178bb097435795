"""Writes a position out: as a scenario that starts there, as an example that tests a ruling, or as a page to send."""

from .course import Course
from .kinds import Kind, exported
from .variant import Heading

__all__ = ["Course", "Heading", "Kind", "exported"]
