"""Edits: statements that change a position by hand, and what should be known about the result."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kwdsl.compiler.diagnostics import Diagnostic, Problem
from kwdsl_interpreter.english import listed
from kwdsl_interpreter.errors import Fault
from kwdsl_interpreter.explain.reasons import Explanation
from kwdsl_interpreter.frozen import FrozenDict
from kwdsl_interpreter.ir.expressions import Guard
from kwdsl_interpreter.ir.program import PLACES, Program
from kwdsl_interpreter.machine import Change, Editor, Happening, Omission

from .errors import DoubtfulEdit, UsageError
from .rules import QUESTION_LIMIT
from .turn import Turn

_STATEMENT = re.compile(r"""#.*|((?:"[^"]*"|'[^']*'|[^;#])+)""")
_WORD = re.compile(r"\w+")
_LONGEST_NAME, _IDS = 8, 5
"""The most words of a piece's name that are matched, and the most ids that are suggested."""
_CAUSES = {
    "waits": "it needs a decision or a die",
    "fails": "it cannot be worked out apart from a move in play",
    "wins": "it would end the game, which `move` does and `place` does not",
    "plays": "it changes more than hexes, which `move` does and `place` does not",
}


class Statement(NamedTuple):
    text: str
    where: str
    """What an error calls it, such as "Edit 2" or "table.csv:7"."""


class Edited(NamedTuple):
    turn: Turn
    happenings: list[Happening]
    caveats: tuple[str, ...]
    """What was not done, and each invariant that the edit broke. They may name secrets."""
    undone: tuple[str, ...]
    """Those of the caveats that are not about invariants."""


def split(line: str) -> list[str]:
    """The statements of one line, which semicolons separate. A `#` begins a comment."""
    parts = _STATEMENT.findall(unicodedata.normalize("NFC", line))
    return [" ".join(part.split()) for part in parts if part.strip()]


def statements_of(*texts: str) -> list[Statement]:
    if not all(isinstance(text, str) for text in texts):
        raise UsageError("Each edit is a text, such as `place PIECE in HEX`. Give several as separate arguments.")
    found = [one for text in texts for line in text.splitlines() for one in split(line)]
    return [Statement(text, f"Edit {number}") for number, text in enumerate(found, 1)]


def out_of_play(program: Program) -> str:
    """Where an edit puts a piece that is taken off the map."""
    return "aside" if "aside" in program.board.boxes else "nothing"


def clearing(program: Program) -> list[str]:
    """The statements that take every piece off the map. Cargo goes first, so that it is unloaded."""
    types = dict.fromkeys((*program.carriers, *(piece.type for piece in program.pieces)))
    where = out_of_play(program)
    return [f"place (each {name} where {name}.hex is not nothing) in {where}" for name in types]


def edited(turn: Turn, statements: Sequence[Statement], *, force: bool) -> Edited:
    """Makes the statements in order, as one edit. Raises `UsageError`; or, for caveats, `DoubtfulEdit`."""
    if not statements:
        raise UsageError("There is no edit to make. One is a statement such as `place PIECE in HEX`.")
    rules, position = turn.rules, turn.position
    editor = Editor(rules.engine.fast)
    with rules.running:
        for statement, change in zip(statements, _compiled(turn, statements), strict=True):
            if position.ending:
                raise UsageError(_quoted(statement, "The game is over by then, so there is nothing to edit."))
            try:
                position = editor.changed(position, change)
            except Fault as fault:
                raise UsageError(_quoted(statement, fault.message)) from None
        try:
            after = Turn(rules, editor.settled(position))
            broken = _broken(after)
        except Fault as fault:
            place = f"{rules.sources.path(fault.span.file)}:{fault.span.line}"
            raise UsageError(f"Play could not go on from this edit. {fault.message} [{place}]") from None
        already = _broken(turn) if broken else []
        undone = (*(_omitted(after, one) for one in editor.omissions), *_left_loose(turn, after))
        caveats = (*undone, *(_breach(after, guard) for guard in broken if guard not in already))
    if caveats and not force:
        raise DoubtfulEdit(caveats)
    return Edited(after, editor.happenings, caveats, undone)


def breaches(turn: Turn, viewer: str | None) -> list[str]:
    """A line for each invariant that does not hold. Which do can rest on a secret, so not every side is told."""
    with turn.rules.running:
        if turn.words(viewer).visibility.hideable:
            return []
        return [_breach(turn, guard) for guard in _broken(turn)]


def breaches_since(origin: Turn, turn: Turn) -> list[str]:
    """As `breaches`, of a supposed turn. One that the stand-ins broke from the first is left out."""
    with turn.rules.running:
        broken = _broken(turn)
        already = _broken(origin) if broken and origin.position.veil else []
        return [_breach(turn, guard) for guard in broken if guard not in already]


def _viewer(turn: Turn) -> str | None:
    """A caveat names everything but stand-ins."""
    return turn.position.veil.side if turn.position.veil else None


def _compiled(turn: Turn, statements: Sequence[Statement]) -> list[Change]:
    """Raises one `UsageError` for all the mistakes."""
    changes, mistakes = [], []
    for statement in statements:
        if len(statement.text) > QUESTION_LIMIT:
            raise UsageError(f"{statement.where}: An edit may have at most {QUESTION_LIMIT} characters.")
        try:
            changes.append(turn.rules.edit(statement.text))
        except Problem as problem:
            mistakes.append(_quoted(statement, problem.message, problem))
            mistakes += _ids_meant(turn.rules.program, statement.text, problem.span.column - 1)
    if mistakes:
        raise UsageError("\n".join(mistakes))
    return changes


def _ids_meant(program: Program, text: str, at: int) -> list[str]:
    """A line with the ids of the pieces whose `name` holds the most words around a mistake, and at least two.

    It reads only the counter sheet, and so can betray no secret.
    """
    words = list(_WORD.finditer(text))
    names = {
        piece.name: f" {' '.join(_WORD.findall(name))} ".casefold()
        for index, piece in enumerate(program.pieces)
        if (attribute := program.attributes.get(f"{piece.type}.name")) and attribute.column is None
        if isinstance(name := attribute.values[index], str)
    }
    for length in range(_LONGEST_NAME, 1, -1):
        for run in (words[start : start + length] for start in range(len(words) - length + 1)):
            if run[0].start() <= at < run[-1].end():
                typed = " ".join(word[0] for word in run)
                if ids := [f"`{id_}`" for id_, name in names.items() if f" {typed} ".casefold() in name]:
                    return [f"    An edit names a piece by its id. For {typed}, write {listed(ids[:_IDS], 'or')}."]
    return []


def _quoted(statement: Statement, message: str, problem: Problem | None = None) -> str:
    found = Diagnostic(
        file="edit",
        line=1,
        column=problem.span.column if problem else 1,
        end_column=problem.span.end if problem else len(statement.text) + 1,
        severity="error",
        message=message,
        help=problem.help if problem else "",
        excerpt=statement.text,
    )
    return f"{statement.where}: {str(found).partition('error: ')[2]}"


def _left_loose(before: Turn, after: Turn) -> Iterator[str]:
    """Rules about a type of piece that is carried often take its carrier for granted."""
    program = after.rules.program

    def is_loose(turn: Turn, piece: int, column: int) -> bool:
        facts = turn.position.facts
        return program.board.is_hex(facts[PLACES][piece]) and facts[column][piece] is None

    for type_name, column in program.carriers.items():
        for piece in program.pieces_of(type_name):
            if is_loose(after, piece, column) and not is_loose(before, piece, column):
                name = program.pieces[piece].name
                yield f"Nothing carries {name}, and the rules may not allow for that. Write `place {name} on PIECE`."


def _broken(turn: Turn) -> list[Guard]:
    return turn.rules.engine.machine.broken_invariants(turn.position)


def _breach(turn: Turn, guard: Guard) -> str:
    from kwdsl_interpreter.explain.questions import explainer_at  # It is slow to import, and seldom needed.

    engine, position = turn.rules.engine, turn.position
    if veil := position.veil:
        # Only ids stay hidden, so that the search for the facts at fault can get past a stand-in.
        nameless = {piece: FrozenDict(id=names["id"]) for piece, names in veil.hidden.items() if "id" in names}
        position = position.with_veil(veil._replace(hidden=FrozenDict(nameless)))
    rule, facts = (
        engine.rules[guard.rule],
        explainer_at(engine, position, _viewer(turn)).facts(guard.condition, position, {}),
    )
    shown = Explanation(question="", verdict="value", summary="", reasons=tuple(facts)).text(1)
    shown = shown.partition("\nThis rests on ")[0]
    lines = [line.strip().removeprefix("- ") for line in shown.splitlines() if line.strip()]
    if veil and any(one.role == "secret" or "/" in "".join(one.pieces) for fact in facts for one in fact.walk()):
        return f"With stand-ins for what is hidden, the position breaks rule {rule.label}: {rule.statement}"
    return f"The position breaks rule {rule.label}: {rule.statement} ({'; '.join(lines)})"


def _omitted(turn: Turn, omission: Omission) -> str:
    engine = turn.rules.engine
    piece, place = (
        turn.words(_viewer(turn)).visibility.name(omission.piece),
        engine.program.board.places[omission.place],
    )
    label = engine.rules[omission.rule].label
    return f"Rule {label} was not carried out as {piece} arrived in {place}: {_CAUSES[omission.cause]}."
