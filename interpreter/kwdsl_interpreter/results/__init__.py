"""What leaves the interpreter: rules, decisions, views and log entries, as pydantic models.

They are immutable all the way down, because caches share one object among many results. The docstrings of
the classes and of their fields are also their descriptions in the OpenAPI document.
"""

from .base import Line, Model, Rule
from .decisions import Choice, Decision, Offered, Outcome
from .fields import REMOTE, Datum, FileName, Frozen, Probability, Source
from .log import Began, Changed, Effect, Ended, Event, Fought, LogEntry, Moved, Rolled, Sentence
from .views import HexsideView, HexView, LookView, Overlay, PhaseView, PieceView, View

__all__ = [
    "REMOTE",
    "Began",
    "Changed",
    "Choice",
    "Datum",
    "Decision",
    "Effect",
    "Ended",
    "Event",
    "FileName",
    "Fought",
    "Frozen",
    "HexView",
    "HexsideView",
    "Line",
    "LogEntry",
    "LookView",
    "Model",
    "Moved",
    "Offered",
    "Outcome",
    "Overlay",
    "PhaseView",
    "PieceView",
    "Probability",
    "Rolled",
    "Rule",
    "Sentence",
    "Source",
    "View",
]
