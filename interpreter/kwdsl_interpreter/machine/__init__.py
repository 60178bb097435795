"""Runs the sequence of play from one decision to the next."""

from .run import DeadEnd, Happening, Machine, is_cancelled

__all__ = ["DeadEnd", "Happening", "Machine", "is_cancelled"]
