"""Lowers statements to instructions."""

from .code import Code, Context, Reordering, StandingTrigger

__all__ = ["Code", "Context", "Reordering", "StandingTrigger"]
