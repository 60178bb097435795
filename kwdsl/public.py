"""Gathers the public names, which `kwdsl` exports."""

from kwdsl.api.action import Action
from kwdsl.api.rulebook import Option, Rulebook, games, load
from kwdsl.api.seat import Seat
from kwdsl.api.state import State
from kwdsl.compiler.diagnostics import Diagnostic, RulebookError
from kwdsl.record.disk import RecordError
from kwdsl.record.errors import UndoRefused
from kwdsl.record.game import Game
from kwdsl.referee.battle.results import Battle, Force, Lookup
from kwdsl.referee.charts import Chart
from kwdsl.referee.errors import (
    AmbiguousAction,
    DoubtfulEdit,
    ForbiddenAction,
    IllegalAction,
    MalformedAction,
    UsageError,
)
from kwdsl.referee.forecast.results import Modifier, Odds, OddsComparison, Possibility, Row
from kwdsl.referee.remedies.results import Remedies, Way
from kwdsl_interpreter.explain.reasons import Explanation, Reason
from kwdsl_interpreter.results import (
    Began,
    Changed,
    Choice,
    Decision,
    Effect,
    Ended,
    Fought,
    HexsideView,
    HexView,
    Line,
    LogEntry,
    LookView,
    Moved,
    Offered,
    Outcome,
    Overlay,
    PhaseView,
    PieceView,
    Rolled,
    Rule,
    Sentence,
    View,
)

__all__ = [
    "Action",
    "AmbiguousAction",
    "Battle",
    "Began",
    "Changed",
    "Chart",
    "Choice",
    "Decision",
    "Diagnostic",
    "DoubtfulEdit",
    "Effect",
    "Ended",
    "Explanation",
    "ForbiddenAction",
    "Force",
    "Fought",
    "Game",
    "HexView",
    "HexsideView",
    "IllegalAction",
    "Line",
    "LogEntry",
    "LookView",
    "Lookup",
    "MalformedAction",
    "Modifier",
    "Moved",
    "Odds",
    "OddsComparison",
    "Offered",
    "Option",
    "Outcome",
    "Overlay",
    "PhaseView",
    "PieceView",
    "Possibility",
    "Reason",
    "RecordError",
    "Remedies",
    "Rolled",
    "Row",
    "Rule",
    "Rulebook",
    "RulebookError",
    "Seat",
    "Sentence",
    "State",
    "UndoRefused",
    "UsageError",
    "View",
    "Way",
    "games",
    "load",
]
