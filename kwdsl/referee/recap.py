"""The last lines of the log of an example, for when it fails."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from kwdsl_interpreter.actions.decisions import Answer, Done
from kwdsl_interpreter.engine import Engine
from kwdsl_interpreter.errors import Fault
from kwdsl_interpreter.explain.history import History
from kwdsl_interpreter.machine import Happening
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.views.story import plain_sentence, story

_LINES = 6


class Stretch(NamedTuple):
    """What one line of an example set going."""

    start: Position
    first: int
    """The index of its first happening."""
    answer: Answer | None = None
    """None for a statement."""


def recap(engine: Engine, happenings: Sequence[Happening], stretches: Sequence[Stretch]) -> list[str]:
    """The referee's sentences, oldest first."""
    lines, end = list[str](), len(happenings)
    for start, first, answer in reversed(stretches):
        with suppress(Fault):
            past = happenings[:end]
            told = story(engine, start, past, None, lambda count: History(lambda _: happenings, 0, count), first)
            texts = [sentence.text for sentence in told.sentences]
            if not (told.tells_action or answer is None or isinstance(answer, Done)):
                action = engine.text(engine.open_words, start, answer)
                texts.insert(0, plain_sentence(engine, start, action, "").text)
            lines[:0] = texts
        if len(lines) >= _LINES:
            break
        end = first
    return lines[-_LINES:]
