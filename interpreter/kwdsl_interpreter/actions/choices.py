"""What may come next in a half-built action."""

from collections.abc import Iterator
from copy import copy

from kwdsl_interpreter.ir.actions import Mode, Parameter
from kwdsl_interpreter.ir.instructions import Manner
from kwdsl_interpreter.ir.types import HEX, Form, Value
from kwdsl_interpreter.naming import Words
from kwdsl_interpreter.results import Choice

from .battles import has_odds, sequel_of, under_way
from .decisions import Prompt, with_bound
from .legal import Draft, Drafting
from .notation import Reader, Reading, tokens_of, written


def choices(prompt: Prompt, words: Words, text: str) -> list[Choice]:
    found: dict[str, Choice] = {}
    is_done = [token.casefold() for token in tokens_of(text)] == ["done"]
    program = prompt.evaluator.program
    battle = under_way(program, prompt.position)
    is_at_stake = battle is not None and not battle.is_decided
    readings = () if is_done else Reader(words, prompt.position.facts).read_start(text)
    for offer in prompt.offers:
        for reading in readings:
            if offer.action == reading.action.name and offer.manner is not Manner.UNLISTED:
                odds = (is_at_stake and not offer.is_free) or has_odds(program, reading.action)
                odds = odds or (battle is None and sequel_of(program, reading.action) is not None)
                marks = {"free": offer.is_free, "odds": odds}
                for choice in _next(prompt.drafting(offer), words, reading):
                    found.setdefault(choice.text, choice.model_copy(update=marks) if odds or offer.is_free else choice)
    if not tokens_of(text) and not prompt.decide.must:
        found["done"] = Choice(word="done", text="done", complete=True, odds=is_at_stake)
    return list(found.values())


def _next(drafting: Drafting, words: Words, reading: Reading) -> Iterator[Choice]:
    action = drafting.action
    given = with_bound(drafting, reading.values)
    draft = drafting.drafted(given)
    if draft is None:
        return
    drafting = copy(drafting)
    drafting.order = lambda members: [m for m in reading.order if m in members] or sorted(members)
    verb_length = next((i for i, part in enumerate(action.template) if isinstance(part, int)), len(action.template))
    if reading.consumed < verb_length:
        verb = " ".join(map(str, action.template[:verb_length]))
        word = " ".join(map(str, action.template[reading.consumed : verb_length]))
        yield from _offered(drafting, draft, word, verb, complete=verb_length == len(action.template))
    elif len(given) < draft.stage:
        parameter = action.parameters[len(given)]
        word = words.token(draft.env[parameter.name], parameter.type)
        text = written(words, action, draft.env, len(given) + 1)
        complete = len(given) + 1 == len(action.parameters)
        yield from _offered(drafting, draft, word, text, parameter, complete=complete)
    elif not drafting.is_whole(draft):
        for member in reading.picked:
            parameter = action.parameters[draft.stage]
            if member not in drafting.domain(parameter, draft.env) or not (grown := drafting.grown(draft, member)):
                return
            draft = grown
        yield from _successors(drafting, words, draft)


def _successors(drafting: Drafting, words: Words, draft: Draft) -> Iterator[Choice]:
    action = drafting.action
    parameter = action.parameters[draft.stage]
    for after in drafting.successors(draft, sorted):
        if parameter.mode is Mode.SET and after.stage > draft.stage:
            if not drafting.is_whole(after):
                yield from _successors(drafting, words, after)
            continue
        text, cost = written(words, action, after.env, after.stage, after.picked, drafting.order), None
        if parameter.mode is Mode.PATH:
            word, cost = words.token(after.env[parameter.name].places[-1], HEX), after.env[parameter.name].cost
        elif parameter.mode is Mode.ONE:
            word = words.token(after.env[parameter.name], parameter.type)
        else:
            word = _last_word(words, text, parameter)
        closed = drafting.finished(after) if parameter.mode is Mode.SET else after
        complete = closed is not None and drafting.is_whole(closed) and bool(drafting.completes(closed))
        yield from _offered(drafting, after, word, text, parameter, complete=complete, cost=cost)


def _last_word(words: Words, text: str, parameter: Parameter) -> str:
    """The member that ends a text. An id may be several words, but holds no comma."""
    tail = text.rpartition(", ")[2].split(" ")
    if parameter.type.member.form is Form.PIECE:
        for length in range(min(words.program.longest_id, len(tail)), 1, -1):
            if (phrase := " ".join(tail[-length:])).casefold() in words.program.piece_index:
                return phrase
    return tail[-1]


def _offered(
    drafting: Drafting,
    draft: Draft,
    word: str,
    text: str,
    parameter: Parameter | None = None,
    *,
    complete: bool,
    cost: Value = None,
) -> Iterator[Choice]:
    completes = drafting.completes(draft)
    if completes is not False:
        yield Choice(
            word=word,
            text=text,
            complete=complete,
            proven=bool(completes),
            cost=cost,
            kind=kind_of(parameter) if parameter else "word",
            parameter=parameter.name if parameter else "",
            action=drafting.action.name,
        )


def kind_of(parameter: Parameter) -> str:
    member = parameter.type.member
    return member.form.value if member.form in (Form.PIECE, Form.PATH) else "place" if member.is_place else "word"
