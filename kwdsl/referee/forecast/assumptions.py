"""The answers that odds take for granted at the decisions on the way, each with a sentence that says so."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from kwdsl_interpreter.actions.decisions import Answer, Done, LegalAction, Prompt
from kwdsl_interpreter.actions.notation import Malformed, form_of, verb_of
from kwdsl_interpreter.engine import Engine
from kwdsl_interpreter.english import doing, listed
from kwdsl_interpreter.ir.actions import Action
from kwdsl_interpreter.naming import Words
from kwdsl_interpreter.position import Position

BRANCH_LIMIT = 20_000
_TRIED = 200
"""The most answers that are searched for one which names no hidden piece."""


class TooManyBranches(Exception):
    pass


class Assumption(NamedTuple):
    answer: Answer
    sentence: str
    left: tuple[str, ...]
    """The caller's assumptions, for the decisions after this one."""
    is_only_choice: bool = False


def evident(engine: Engine, words: Words, prompt: Prompt, at: Position, asked: tuple[str, ...]) -> Assumption | None:
    """The caller's first assumption that is legal here, or else `done`, or else the only option.

    An assumption that is used goes to the back of the queue, so that one `reduce X` serves for every loss.
    """
    for index, text in enumerate(asked):
        with suppress(Malformed):
            answer = engine.admit(at, prompt, engine.read(words, at, text))
            if answer is not None:
                left = (*asked[:index], *asked[index + 1 :], text)
                return Assumption(answer, _deed(engine, words, prompt, answer, "as asked"), left)
    if not prompt.decide.must:
        return Assumption(Done(), _deed(engine, words, prompt, Done(), ""), asked)
    options = list(islice(_options(prompt), 2))
    if len(options) != 1:
        return None
    sentence = _deed(engine, words, prompt, options[0], "the only choice")
    return Assumption(options[0], sentence, asked, is_only_choice=True)


def arbitrary(engine: Engine, words: Words, prompt: Prompt, asked: tuple[str, ...]) -> Assumption | None:
    """The first option of a forced choice. One that names a hidden piece is passed over, since its rank is secret."""
    who = engine.program.titles.get(prompt.actor, prompt.actor)
    for option in islice(_options(prompt), _TRIED):
        if words.visibility.handles.keys().isdisjoint(engine.pieces_of(option)):
            form = form_of(engine.program.actions[option.offer.action])
            return Assumption(option, f"{doing(who, 'play')} the first `{form}` on offer, when forced to choose", asked)
    return None


def _options(prompt: Prompt) -> Iterator[LegalAction]:
    return (answer for answer in prompt.answers() if isinstance(answer, LegalAction) and not answer.offer.is_free)


def _deed(engine: Engine, words: Words, prompt: Prompt, answer: Answer, reason: str) -> str:
    who = engine.program.titles.get(prompt.actor, prompt.actor)
    if not isinstance(answer, Done):
        return f"{doing(who, 'play')} `{engine.text(words, prompt.position, answer)}` ({reason})"
    open_ = (offer.action for offer in prompt.offers if not offer.is_free and prompt.is_possible(offer))
    declined = dict.fromkeys(f"`{_called(engine.program.actions[name])}`" for name in open_)
    return f"{doing(who, 'decline')} {listed(declined)}"


def _called(action: Action) -> str:
    """Its verb; or its whole form if that ends in words which tell more, as `use POINTS tanks` does."""
    return form_of(action) if isinstance(action.template[-1], str) else verb_of(action)
