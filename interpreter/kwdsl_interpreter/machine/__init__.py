"""Runs the sequence of play from one decision to the next."""

from .run import DeadEnd, Happening, Machine

__all__ = ["DeadEnd", "Happening", "Machine"]
