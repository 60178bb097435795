"""What one action was and led to, as a side may know it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from kwdsl.api.state import State, turn_of
from kwdsl.compiler.diagnostics import RulebookError
from kwdsl.referee.battle.sites import fought
from kwdsl.referee.edits import Edited, edited, statements_of
from kwdsl.referee.errors import IllegalAction, UsageError
from kwdsl.referee.turn import REFEREE, Turn
from kwdsl_interpreter.actions.decisions import Done
from kwdsl_interpreter.english import listed
from kwdsl_interpreter.explain.history import History
from kwdsl_interpreter.machine import Happening
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.results import LogEntry, Sentence
from kwdsl_interpreter.views.deeds import IN_SECRET, Deed, runner, secret_orders, told
from kwdsl_interpreter.views.events import events
from kwdsl_interpreter.views.log import effects
from kwdsl_interpreter.views.story import plain_sentence, story, turn_heading

from .entries import Edit, Note, Played, Undone
from .timeline import after

if TYPE_CHECKING:
    from kwdsl.referee.supposing import Step


def _deed(turn: Turn, text: str) -> Deed:
    """Plays an action again to see what it does. Raises `IllegalAction`."""
    happenings: list[Happening] = []
    answer = turn.admit(text)
    return Deed(turn.position, answer, happenings, turn.after(answer, happenings.append).position)


def entry(
    turn: Turn,
    played: Played,
    number: int,
    viewer: str | None,
    earlier: Callable[[int], Sequence[Happening]] | None = None,
    reached: Callable[[Position], None] | None = None,
) -> LogEntry:
    """`earlier` gives what happened in each action before this one, which tells what a stored value was made from.

    `reached` is given the position that an action led to, so that the next entry need not play it again.
    """
    if isinstance(played.text, Edit):
        done = edited(turn, statements_of(played.text.statements), force=True)
        return _edit_entry(turn, played.text, done, number, viewer, earlier)
    engine = turn.rules.engine
    with turn.rules.running:
        deed = _deed(turn, played.text)
        if reached:
            reached(deed.after)

        def happenings(action: int) -> Sequence[Happening]:
            return deed.happenings if action == number else earlier(action) if earlier else ()

        action, past_at = told(engine, deed, viewer), partial(History, happenings, number)
        heading = turn_heading(engine, turn.position, viewer)
        sentences, tells_action, _ = story(engine, turn.position, deed.happenings, viewer, past_at)
        if not (tells_action or (isinstance(deed.answer, Done) and not action.endswith(IN_SECRET))):
            sentences = (plain_sentence(engine, turn.position, action, heading), *sentences)
        return LogEntry(
            number=number,
            actor=turn.actor or "",
            phase=turn.phase,
            action=action,
            effects=tuple(effects(engine, deed.happenings, viewer, past_at)),
            by_referee=played.by_referee,
            turn=heading,
            story=sentences,
            events=tuple(events(engine, deed.happenings, viewer, past_at, fought)),
        )


def supposed_entry(
    step: Step, number: int, viewer: str | None, earlier: Callable[[int], Sequence[Happening]]
) -> LogEntry:
    """The viewer typed it, so its text is no secret."""
    if step.statements is None:
        return entry(step.before, Played(step.text), number, viewer, earlier).model_copy(update={"action": step.text})
    edit, done = Edit(Edit.PREFIX + step.text), Edited(step.after, step.happenings, step.caveats, ())
    return _edit_entry(step.before, edit, done, number, viewer, earlier).model_copy(update={"action": str(edit)})


def _edit_entry(
    turn: Turn,
    edit: Edit,
    done: Edited,
    number: int,
    viewer: str | None,
    earlier: Callable[[int], Sequence[Happening]] | None,
) -> LogEntry:
    """Its text and its caveats may name anything, so a side that can have secrets kept from it is told neither."""
    engine = turn.rules.engine
    with turn.rules.running:

        def happenings(action: int) -> Sequence[Happening]:
            return done.happenings if action == number else earlier(action) if earlier else ()

        past_at, heading = partial(History, happenings, number), turn_heading(engine, turn.position, viewer)
        is_open = not turn.words(viewer).visibility.hideable
        sentences = story(engine, turn.position, done.happenings, viewer, past_at).sentences
        later = turn_heading(engine, done.turn.position, viewer)
        closing = list(done.caveats) if is_open else []
        if done.turn.phase and (later, done.turn.phase) != (heading, turn.phase):
            closing.insert(0, f"Play goes to {', '.join(filter(None, (later, *done.turn.phase[-2:])))}.")
        notes = (Sentence(text=text, rule="", news=True, turn=later, phase=done.turn.phase) for text in closing)
        return LogEntry(
            number=number,
            actor=REFEREE,
            phase=turn.phase,
            action=str(edit) if is_open else "edit",
            effects=tuple(effects(engine, done.happenings, viewer, past_at)),
            by_referee=True,
            edit=True,
            turn=heading,
            story=(*sentences, *notes),
            events=tuple(events(engine, done.happenings, viewer, past_at, fought)),
        )


def runner_of(turn: Turn, text: str, viewer: str | None) -> str:
    """The side in whose run of secret actions this one stands, if the viewer may not count them; otherwise ""."""
    if viewer is None or not turn.rules.program.uncounted or isinstance(text, Edit):
        return ""
    with turn.rules.running:
        return runner(turn.rules.engine, _deed(turn, text), viewer)


def merged(turn: Turn, run: Sequence[LogEntry], number: int, viewer: str | None) -> LogEntry:
    """One entry for a run that starts at `turn`. Its story, events and minor effects are sorted, to hide their order.

    Written orders have no order to hide, and what follows the last of them is told as it happened.
    """
    with turn.rules.running:
        is_in_order = bool(secret_orders(turn.rules.engine, turn.position, viewer))
    # To explain a sentence would give away its place in the run.
    lines = dict.fromkeys(line.model_copy(update={"questions": ()}) for one in run for line in one.story)
    happened = [event for one in run for event in one.events]
    verbs = {one.action.removesuffix(IN_SECRET) for one in run if one.actor == run[0].actor}
    found = [effect for one in run for effect in one.effects]
    minor = {effect.text: effect for effect in found if effect.minor}
    changes = {
        "number": number,
        "action": listed(sorted(verbs)) + IN_SECRET,
        "effects": (*(effect for effect in found if not effect.minor), *(minor[text] for text in sorted(minor))),
        "story": tuple(lines if is_in_order else sorted(lines, key=lambda line: line.text)),
        "events": tuple(happened if is_in_order else sorted(dict.fromkeys(happened), key=str)),
        "by_referee": any(one.by_referee for one in run),
    }
    return run[0].model_copy(update=changes)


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
        last_runner = ""
        for played in aside.line:
            before = path[-1]
            path.append(_after(before, played.text) if before else None)
            if before and path[-1]:
                side = runner_of(before, played.text, viewer)
                if not side or side != last_runner:  # The first of a run stands for it all.
                    yield entry(before, played, number, viewer).model_copy(update={"undone": True})
                last_runner = side
            else:
                last = next(one for one in reversed(path) if one)
                shown = played.text if viewer is None else "an action under earlier rules"
                yield LogEntry(number=number, actor=last.actor or "", phase=last.phase, action=shown, undone=True)


def _after(turn: Turn, text: str) -> Turn | None:
    try:
        return turn_of(after(State(turn), text))
    except (IllegalAction, RulebookError, UsageError):
        return None
