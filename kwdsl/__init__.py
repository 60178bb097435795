"""A rules language for board wargames, and a referee that explains its rulings.

The names here are the whole public interface; docs/python.md describes them.
"""

from pathlib import Path as _Path

_here = _Path(__file__).parent
if not (_here / "interpreter").is_dir():  # a checkout: the subpackages lie beside us
    __path__.append(str(_here.parent))

from .analysis.odds import Odds
from .api.book import Rulebook, games, load
from .api.errors import AmbiguousAction, ForbiddenAction, IllegalAction, MalformedAction, UsageError
from .api.state import Action, State
from .compiler.diagnostics import Diagnostic, RulebookError
from .interpreter.explain.reasons import Explanation, Reason
from .interpreter.models import Choice, Decision, LogEntry, Outcome, Rule, View
from .record.disk import RecordError
from .record.game import Game, UndoRefused

__all__ = [
    "Action",
    "AmbiguousAction",
    "Choice",
    "Decision",
    "Diagnostic",
    "Explanation",
    "ForbiddenAction",
    "Game",
    "IllegalAction",
    "LogEntry",
    "MalformedAction",
    "Odds",
    "Outcome",
    "Reason",
    "RecordError",
    "Rule",
    "Rulebook",
    "RulebookError",
    "State",
    "UndoRefused",
    "UsageError",
    "View",
    "games",
    "load",
]
