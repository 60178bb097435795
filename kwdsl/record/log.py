"""What one action was and led to, as a side may know it."""

from collections.abc import Iterator, Sequence

from kwdsl.api.state import State
from kwdsl.compiler.diagnostics import RulebookError
from kwdsl.referee.errors import IllegalAction
from kwdsl_interpreter.actions.decisions import ChanceResult, LegalAction
from kwdsl_interpreter.actions.notation import verb_of
from kwdsl_interpreter.ir.instructions import Chance
from kwdsl_interpreter.ir.types import Form
from kwdsl_interpreter.machine import Happening, Machine
from kwdsl_interpreter.results import LogEntry
from kwdsl_interpreter.views.log import effects, is_secret, words_across


def entry(state: State, text: str, number: int, viewer: str | None) -> LogEntry:
    engine, happenings, pending = state._runtime.engine, list[Happening](), state._pending
    assert pending is not None and state.actor is not None
    answer = state._answer(text)
    after = Machine(engine.fast, observer=happenings.append).answer(state._position, answer)
    named = engine.pieces_of(answer) if isinstance(answer, LegalAction) else ()
    words = words_across(engine, state._position, after, viewer, named)
    shown = engine.text(words, pending, answer)
    if isinstance(answer, ChanceResult) and isinstance(pending, Chance) and pending.into.type.form is Form.PIECE:
        shown = "draw in secret" if answer.value in words.visibility.handles else shown
    if isinstance(pending, Chance) and is_secret(engine, happenings, len(state._position.stack), viewer):
        shown = f"{shown.split()[0]} in secret"
    if isinstance(answer, LegalAction):
        is_unseen = any(words.visibility.hides(piece, "place") for piece in engine.pieces_of(answer))
        is_other = viewer not in (None, state.actor)
        if is_unseen or (is_other and is_secret(engine, happenings, len(state._position.stack), viewer)):
            shown = f"{verb_of(engine.program.actions[answer.offer.action])} in secret"
    return LogEntry(
        number=number,
        actor=state.actor,
        phase=state.phase,
        action=shown,
        effects=tuple(effects(engine, happenings, viewer)),
    )


def undone_entries(state: State, texts: Sequence[str], number: int, viewer: str | None) -> Iterator[LogEntry]:
    """What a forced undo took back has no say in the game, so later rules may refuse it. Its text may be secret."""
    is_legal = True
    for text in texts:
        try:
            after = state.apply(text) if is_legal else state
        except (IllegalAction, RulebookError):
            is_legal = False
        if is_legal:
            yield entry(state, text, number, viewer).model_copy(update={"undone": True})
            state = after
        else:
            shown = text if viewer is None else "an action under earlier rules"
            yield LogEntry(number=number, actor=state.actor or "", phase=state.phase, action=shown, undone=True)
