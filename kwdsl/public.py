"""Gathers the public names, which `kwdsl` exports."""

from kwdsl.api.action import Action
from kwdsl.api.rulebook import Rulebook, games, load
from kwdsl.api.seat import Seat
from kwdsl.api.state import State
from kwdsl.compiler.diagnostics import Diagnostic, RulebookError
from kwdsl.record.disk import RecordError
from kwdsl.record.errors import UndoRefused
from kwdsl.record.game import Game
from kwdsl.referee.battle.results import Battle
from kwdsl.referee.charts import Chart
from kwdsl.referee.errors import (
    AmbiguousAction,
    DoubtfulEdit,
    ForbiddenAction,
    IllegalAction,
    MalformedAction,
    UsageError,
)
from kwdsl.referee.forecast.results import Odds, OddsComparison
from kwdsl.referee.remedies.results import Remedies, Way
from kwdsl_interpreter.explain.reasons import Explanation, Reason
from kwdsl_interpreter.results import Choice, Decision, LogEntry, Outcome, Rule, View

__all__ = [
    "Action",
    "AmbiguousAction",
    "Battle",
    "Chart",
    "Choice",
    "Decision",
    "Diagnostic",
    "DoubtfulEdit",
    "Explanation",
    "ForbiddenAction",
    "Game",
    "IllegalAction",
    "LogEntry",
    "MalformedAction",
    "Odds",
    "OddsComparison",
    "Outcome",
    "Reason",
    "RecordError",
    "Remedies",
    "Rule",
    "Rulebook",
    "RulebookError",
    "Seat",
    "State",
    "UndoRefused",
    "UsageError",
    "View",
    "Way",
    "games",
    "load",
]
