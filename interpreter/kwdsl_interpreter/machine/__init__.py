"""Runs the sequence of play from one decision to the next."""

from .editing import Change, Editor, Omission, Start
from .landmarks import landmarks
from .run import DeadEnd, Happening, Machine, is_cancelled
from .updates import noted

__all__ = [
    "Change",
    "DeadEnd",
    "Editor",
    "Happening",
    "Machine",
    "Omission",
    "Start",
    "is_cancelled",
    "landmarks",
    "noted",
]
