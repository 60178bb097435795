"""What one action was and led to, as a side may know it."""

from collections.abc import Iterator, Sequence

from kwdsl.compiler.diagnostics import RulebookError
from kwdsl.referee.errors import IllegalAction
from kwdsl.referee.turn import Turn
from kwdsl_interpreter.actions.decisions import Answer, ChanceResult, LegalAction
from kwdsl_interpreter.actions.notation import verb_of
from kwdsl_interpreter.engine import chance_verb
from kwdsl_interpreter.ir.instructions import Chance
from kwdsl_interpreter.ir.types import Form
from kwdsl_interpreter.machine import Happening
from kwdsl_interpreter.results import LogEntry
from kwdsl_interpreter.views.log import effects, is_secret, words_across


def entry(turn: Turn, text: str, number: int, viewer: str | None) -> LogEntry:
    """Plays an action again to see what it does. Raises `IllegalAction`."""
    happenings: list[Happening] = []
    with turn.rules.running:
        answer = turn.admit(text)
        after = turn.after(answer, happenings.append)
        return LogEntry(
            number=number,
            actor=turn.actor or "",
            phase=turn.phase,
            action=_shown(turn, answer, after, happenings, viewer),
            effects=tuple(effects(turn.rules.engine, happenings, viewer)),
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


def undone_entries(turn: Turn, texts: Sequence[str], number: int, viewer: str | None) -> Iterator[LogEntry]:
    """The entries for the actions that a forced undo took back.

    They have no say in the game, so later rules may refuse one. It and the rest cannot then be checked for secrets, and
    only the referee is told their text.
    """
    for index, text in enumerate(texts):
        try:
            after = turn.after(turn.admit(text))
        except (IllegalAction, RulebookError):
            for refused in texts[index:]:
                shown = refused if viewer is None else "an action under earlier rules"
                yield LogEntry(number=number, actor=turn.actor or "", phase=turn.phase, action=shown, undone=True)
            return
        yield entry(turn, text, number, viewer).model_copy(update={"undone": True})
        turn = after
