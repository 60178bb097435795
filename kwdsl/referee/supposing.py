"""A position as it would be after some edits and actions, for a question that changes nothing.

For a side that can have secrets kept from it, they are made on stand-ins, and never on the true position.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import takewhile
from threading import Lock
from typing import NamedTuple

from kwdsl.compiler.diagnostics import RulebookError
from kwdsl_interpreter.actions.decisions import Answer, Done
from kwdsl_interpreter.actions.notation import Malformed
from kwdsl_interpreter.errors import Fault, Secret
from kwdsl_interpreter.ir.types import SIDE
from kwdsl_interpreter.machine import Happening, Machine
from kwdsl_interpreter.results import View
from kwdsl_interpreter.secrecy import ScreeningEvaluator

from .edits import Statement, breaches_since, edited, statements_of
from .errors import DoubtfulEdit, UsageError, refusal
from .guessing.naming import HANDLE, is_guess, meaning
from .guessing.veiling import veiled
from .turn import REFEREE, Turn

LIMIT = 300
"""The most texts that one request may suppose."""
_LINES_KEPT = 16


class Step(NamedTuple):
    """One action, or the edits that stand together."""

    before: Turn
    after: Turn
    happenings: list[Happening]
    caveats: tuple[str, ...] = ()
    text: str = ""
    """The action as the side to act would type it; or the edits as they were typed."""
    statements: tuple[Statement, ...] | None = None
    """None for an action."""
    notes: tuple[str, ...] = ()
    """What stays true of all that follows: a rule was left undone, or something was taken for granted."""
    is_guess: bool = False
    """Whether it is about a stand-in or a figure. Such an edit is made by itself."""


class Supposed(NamedTuple):
    turn: Turn
    steps: tuple[Step, ...]
    origin: Turn
    """The turn before any step, with its stand-ins."""
    asker: str | None
    has_leant: bool = False
    """Whether some action has been found to rest on a stand-in."""

    @property
    def caveats(self) -> tuple[str, ...]:
        return tuple(caveat for step in self.steps for caveat in step.caveats)

    @property
    def chooser(self) -> str:
        """Whom to answer as, so that the asker may choose for whichever side is to act. It knows just what he does."""
        return self.turn.viewer() or REFEREE if self.turn.position.veil else REFEREE

    def view(self) -> View:
        """The asker's view, with the decision as the side to act is told it."""
        return self.turn.view(self.turn.viewer(self.chooser)).model_copy(update={"side": self.asker or REFEREE})

    def warnings(self) -> list[str]:
        """What is taken for granted, each rule that was left undone, and each invariant that is now broken."""
        notes = [note for step in self.steps for note in step.notes]
        return list(dict.fromkeys([*_absent(self.turn), *notes, *breaches_since(self.origin, self.turn)]))


class _Line(NamedTuple):
    turn: Turn
    viewer: str | None
    texts: Sequence[str]
    stops: dict[int, Supposed]
    """What the first so many texts come to, for some of the counts."""


class Lines:
    """The last few lists of suppositions, so that one which begins as they do is quick. Threads may share it."""

    def __init__(self) -> None:
        self._lines, self._lock = deque[_Line](maxlen=_LINES_KEPT), Lock()

    def stops(self, turn: Turn, viewer: str | None, texts: Sequence[str]) -> dict[int, Supposed]:
        with self._lock:
            lines = [line for line in self._lines if line.viewer == viewer and line.turn == turn]
        found: dict[int, Supposed] = {}
        for line in lines:
            shared = _shared(line.texts, texts)
            found |= {count: stop for count, stop in line.stops.items() if count <= shared}
        return found

    def keep(self, line: _Line) -> None:
        """A line replaces those that it extends."""
        with self._lock:
            for old in list(self._lines):
                is_start = _shared(old.texts, line.texts) == len(old.texts)
                if is_start and old.viewer == line.viewer and old.turn == line.turn:
                    self._lines.remove(old)
            self._lines.append(line)


def _shared(one: Sequence[str], other: Sequence[str]) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False)))


def supposed(
    turn: Turn, texts: Sequence[str], viewer: str | None, *, force: bool, lines: Lines | None = None
) -> Supposed:
    """No die is rolled: a roll is supposed like any other action. Raises `UsageError` or `IllegalAction`.

    A blank text supposes nothing, but like any other it puts stand-ins in the place of the viewer's secrets.
    """
    if not texts:
        return Supposed(turn, (), turn, viewer)
    stops = lines.stops(turn, viewer, texts) if lines else {}
    if (count := max(stops, default=0)) < len(texts):
        try:
            if not stops:
                with turn.rules.running:
                    origin = veiled(turn, viewer)
                stops[0] = Supposed(origin, (), origin, viewer)
            stops.update(_continued(stops[count], texts, count))
        except RulebookError as error:
            if not turn.words(viewer).visibility.hideable:
                raise
            cause = error.diagnostics[0].message
            raise UsageError(f"Play cannot go on with stand-ins for what is hidden. {cause}") from None
        if lines:
            lines.keep(_Line(turn, viewer, tuple(texts), stops))
    found = stops[len(texts)]
    if found.caveats and not force:
        raise DoubtfulEdit(found.caveats)
    return found


def has_secrets(turn: Turn) -> bool:
    """Whether the rules can hide anything from any side, under the game's options."""
    return any(turn.words(side).visibility.hideable for side in turn.rules.program.sides)


def _continued(so_far: Supposed, texts: Sequence[str], done: int) -> Iterator[tuple[int, Supposed]]:
    """Each count of texts at which the position is worked out. A row of plain edits is worked out only at its end."""
    waiting: list[Statement] = []
    for number, text in enumerate(texts[done:], done + 1):
        is_edit = not text.strip() or (not HANDLE.search(text) and _is_edit(so_far.turn, text))
        if waiting and not is_edit:
            so_far, waiting = _with_edits(so_far, waiting), []
            yield number - 1, so_far
        if not (is_edit or _is_edit(so_far.turn, text)):
            so_far = _with_action(so_far, text)
        else:
            for statement in (one._replace(where=f"Supposition {number}") for one in statements_of(text)):
                if is_guess(so_far.turn, statement.text):
                    so_far, waiting = _with_guess(_with_edits(so_far, waiting), statement), []
                else:
                    waiting.append(statement)
        if not waiting:
            yield number, so_far
    if waiting:
        yield len(texts), _with_edits(so_far, waiting)


def _is_edit(turn: Turn, text: str) -> bool:
    """A text that reads as one of the game's actions is that action, legal or not."""
    from kwdsl.compiler.edits import VERBS  # The parser is slow to import, and most questions do without it.

    verb, engine = next(iter(text.split()), ""), turn.rules.engine
    if verb not in VERBS or all(action.template[0] != verb for action in engine.program.actions.values()):
        return verb in VERBS
    with turn.rules.running, suppress(Secret):
        try:
            engine.read(engine.words_in(turn.position, turn.viewer(), text), turn.position, text)
        except Malformed as error:
            return type(error) is Malformed
    return False


def _with_edits(so_far: Supposed, statements: Sequence[Statement]) -> Supposed:
    """Edits that follow others are made together with them."""
    if not statements:
        return so_far
    steps, typed = so_far.steps, [one.text for one in statements]
    if steps and (last := steps[-1]).statements and not last.is_guess:
        so_far, statements = so_far._replace(turn=last.before, steps=steps[:-1]), (*last.statements, *statements)
        typed.insert(0, last.text)
    return _edited(so_far, so_far.turn, statements, "; ".join(typed))


def _with_guess(so_far: Supposed, statement: Statement) -> Supposed:
    try:
        with so_far.turn.rules.running:
            turn, text, note = meaning(so_far.turn, statement.text)
    except UsageError as error:
        raise UsageError(f"{statement.where}: {error}") from None
    try:
        found = _edited(so_far, turn, [statement._replace(text=text)] if text else [], statement.text)
    except UsageError as error:
        if text == statement.text:
            raise
        # The excerpt under the message would show a stand-in's id in place of the handle.
        lines = (line for line in str(error).splitlines() if text not in line and line.strip(" ^|"))
        message, visibility = "\n".join(lines), turn.words(turn.viewer()).visibility
        for piece, handle in visibility.handles.items():
            message = message.replace(f"'{visibility.program.pieces[piece].name}'", handle)
        raise UsageError(message) from None
    last = found.steps[-1]
    step = last._replace(notes=(*filter(None, [note]), *last.notes), is_guess=True)
    return found._replace(steps=(*found.steps[:-1], step))


def _edited(so_far: Supposed, before: Turn, statements: Sequence[Statement], typed: str) -> Supposed:
    step = Step(before, before, [], text=typed, statements=tuple(statements))
    if statements:
        done = edited(before, statements, force=True)
        step = step._replace(after=done.turn, happenings=done.happenings, caveats=done.caveats, notes=done.undone)
    return so_far._replace(turn=step.after, steps=(*so_far.steps, step))


def _with_action(so_far: Supposed, text: str) -> Supposed:
    turn = so_far.turn
    with turn.rules.running:
        viewer = turn.viewer(so_far.chooser)
        if (answer := turn.legal_answer(text, viewer)) is None:
            raise refusal(turn.verdict(text, viewer))
        happenings: list[Happening] = []
        after = turn.after(answer, happenings.append)
        step = Step(turn, after, happenings, text=turn.text(answer, turn.words(viewer) if turn.position.veil else None))
        if not so_far.has_leant and (note := _leaning(turn, answer, step.text)):
            so_far, step = so_far._replace(has_leant=True), step._replace(notes=(note,))
        return so_far._replace(turn=after, steps=(*so_far.steps, step))


def _leaning(turn: Turn, answer: Answer, text: str) -> str:
    """A sentence if the rules read a stand-in as they carry out an answer. Ending a phase is let pass."""
    veil, engine = turn.position.veil, turn.rules.engine
    if not (veil and veil.hidden) or (isinstance(answer, Done) and not turn.position.frame("action")):
        return ""
    wary = ScreeningEvaluator(engine.fast, turn.words(veil.side).visibility)
    try:
        with suppress(Fault):
            Machine(wary, scout=engine.fast).answer(turn.position, answer)
    except Secret as secret:
        return (
            f"What follows `{text}` rests on stand-ins for what rule {engine.rules[secret.rule].label} hides, so it is"
            " only one possibility. Suppose your own guess before it, with `place` or `set`."
        )
    return ""


def _absent(turn: Turn) -> Iterator[str]:
    if veil := turn.position.veil:
        who = turn.rules.engine.open_words.shown(veil.side, SIDE)
        for rule in sorted({names["place"] for names in veil.hidden.values() if "place" in names}):
            label = turn.rules.engine.rules[rule].label
            yield f"The pieces that rule {label} hides from {who} are left out, unless you `place` them."
        if turn.actor == "chance" and not turn.chances():
            yield "That leaves nothing to draw. To go on, `place` a piece where it would be drawn from."
