"""Runs the sequence of play from one decision to the next."""

from .editing import Change, Editor, Omission, Start
from .landmarks import landmarks
from .run import CANCELLED, PAID, STEP_LIMIT, DeadEnd, Happening, Machine, is_cancelled
from .updates import noted, placed, stored, tallied

__all__ = [
    "CANCELLED",
    "PAID",
    "STEP_LIMIT",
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
    "placed",
    "stored",
    "tallied",
]
