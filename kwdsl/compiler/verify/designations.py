"""Checks the ids that are printed designations, such as `II/44` and `9 Pz`, against the rest of the rules."""

import re
from itertools import pairwise

from kwdsl.compiler.check.ids import mentions, quoted
from kwdsl.compiler.diagnostics import Problem, Report
from kwdsl.compiler.load.sources import Sources
from kwdsl_interpreter.errors import Span
from kwdsl_interpreter.ir.actions import Action, Mode
from kwdsl_interpreter.ir.program import Program
from kwdsl_interpreter.ir.types import Form


def check_designations(program: Program, ids: dict[str, Span], report: Report) -> None:
    """An action's text must name the same pieces when it is read back, or a record would not replay.

    The longest id wins. So an id may start with another only if the rest cannot be what follows a piece in an action.
    """
    spaced = {name: span for name, span in ids.items() if " " in name}
    followers = _followers(program) if spaced else {}
    for name, span in spaced.items():
        words = name.split()
        for length in range(1, len(words)):
            start, following = " ".join(words[:length]), re.sub(r"^[+-]?\d[\d/.]*$", "0", words[length].casefold())
            action = followers.get(words[length].casefold()) or followers.get(following)
            if action and start.casefold() in program.piece_index:
                message = f"In the action {action}, {name} could also be the piece {start} and then {words[length]}."
                report.error(Problem(message, span, f"Change one of the ids, as in {'-'.join(words)}."))


def _followers(program: Program) -> dict[str, str]:
    """Each word that can come straight after a piece, with an action in which it does. 0 stands for any number."""
    found: dict[str, str] = {}
    for action in program.actions.values():
        for part, after in pairwise(action.template):
            if isinstance(part, int) and action.parameters[part].type.member.form is Form.PIECE:
                found |= dict.fromkeys(_first_words(after, action, program), action.name)
        if program.carriers and any(parameter.mode is Mode.PATH for parameter in action.parameters):
            found["at"] = action.name  # As in `dropping Gun at 0101`.
    return found


def _first_words(part: str | int, action: Action, program: Program) -> list[str]:
    if isinstance(part, str):
        return [part]
    type_ = action.parameters[part].type.member
    if type_.form is Form.PIECE:
        return [name.split()[0] for name in program.piece_index]
    if type_.is_place or type_.form is Form.PATH:
        return list(program.board.index)
    if type_.form is Form.NUMBER:
        return ["0"]
    return [word.casefold() for word in program.kinds.get(type_.name, ("yes", "no"))]


def suggest_quotes(ids: dict[str, Span], sources: Sources, report: Report) -> None:
    """An error at an id that needs single quotes, and lacks them, is most likely caused by that."""
    for key, problem in report.errors.items():
        file, line, column, end, _ = problem.span
        lines = (sources.text(file) or "").split("\n") if file.endswith(".kw") else []
        text = lines[line - 1] if line <= len(lines) else ""
        for found, name in () if text.lstrip().startswith("|") else mentions(text, ids):
            is_within = found.start() < column <= found.end()
            if (found.start(), found.end()) == (column - 1, end - 1) or (is_within and not name.isdigit()):
                help = f"To name the piece {name}, put its id in single quotes: {quoted(name)}."
                report.errors[key] = Problem(problem.message, problem.span, help)
