"""What one action was and led to, as a side may know it."""

from collections.abc import Iterator, Sequence

from kwdsl.compiler.diagnostics import RulebookError
from kwdsl.referee.errors import IllegalAction
from kwdsl.referee.turn import REFEREE, Turn
from kwdsl_interpreter.actions.decisions import Answer, ChanceResult, LegalAction
from kwdsl_interpreter.actions.notation import verb_of
from kwdsl_interpreter.engine import chance_verb
from kwdsl_interpreter.ir.instructions import Chance
from kwdsl_interpreter.ir.types import Form
from kwdsl_interpreter.machine import Happening
from kwdsl_interpreter.results import LogEntry
from kwdsl_interpreter.views.log import effects, is_secret, words_across

from .entries import Note, Played, Undone


def entry(turn: Turn, played: Played, number: int, viewer: str | None) -> LogEntry:
    """Plays an action again to see what it does. Raises `IllegalAction`."""
    happenings: list[Happening] = []
    with turn.rules.running:
        answer = turn.admit(played.text)
        after = turn.after(answer, happenings.append)
        return LogEntry(
            number=number,
            actor=turn.actor or "",
            phase=turn.phase,
            action=_shown(turn, answer, after, happenings, viewer),
            effects=tuple(effects(turn.rules.engine, happenings, viewer)),
            by_referee=played.by_referee,
        )


def _shown(turn: Turn, answer: Answer, after: Turn, happenings: Sequence[Happening], viewer: str | None) -> str:
    """The action's text, or only its verb if the rest would tell the viewer a secret."""
    engine, pending, depth = turn.rules.engine, turn.pending, len(turn.position.stack)
    named = engine.pieces_of(answer) if isinstance(answer, LegalAction) else []
    words = words_across(engine, turn.position, after.position, viewer, named)
    if isinstance(answer, LegalAction):
        names_unseen = any(words.visibility.hides(piece, "place") for piece in named)
        if names_unseen or (viewer not in (None, turn.actor) and is_secret(engine, happenings, depth, viewer)):
            return f"{verb_of(engine.program.actions[answer.offer.action])} in secret"
    elif isinstance(answer, ChanceResult) and isinstance(pending, Chance):
        is_nameless = pending.into.type.form is Form.PIECE and answer.value in words.visibility.handles
        if is_nameless or is_secret(engine, happenings, depth, viewer):
            return f"{chance_verb(pending)} in secret"
    return turn.text(answer, words)


def aside_entries(turn: Turn, asides: Sequence[Undone | Note], number: int, viewer: str | None) -> Iterator[LogEntry]:
    """The entries for the notes that stand at a turn, and for the actions that were taken back to it by force.

    Those actions have no say in the game, so later rules may refuse one. It and the rest of its line cannot then be
    checked for secrets, and only the referee is told their text.
    """
    path: list[Turn | None] = [turn]
    """The turn before each action of the last line, and after its end; None once an action has been refused."""
    for aside in asides:
        if isinstance(aside, Note):
            yield LogEntry(number=number, actor=REFEREE, phase=turn.phase, action=aside.text, by_referee=True)
            continue
        if aside.line:
            del path[aside.shared + 1 :]
        for played in aside.line:
            before = path[-1]
            path.append(_after(before, played.text) if before else None)
            if before and path[-1]:
                yield entry(before, played, number, viewer).model_copy(update={"undone": True})
            else:
                last = next(one for one in reversed(path) if one)
                shown = played.text if viewer is None else "an action under earlier rules"
                yield LogEntry(number=number, actor=last.actor or "", phase=last.phase, action=shown, undone=True)


def _after(turn: Turn, text: str) -> Turn | None:
    try:
        return turn.after(turn.admit(text))
    except (IllegalAction, RulebookError):
        return None
