"""Runs the sequence of play from one decision to the next."""

from .editing import Change, Editor, Omission, Start
from .run import DeadEnd, Happening, Machine, is_cancelled

__all__ = ["Change", "DeadEnd", "Editor", "Happening", "Machine", "Omission", "Start", "is_cancelled"]
