"""The phrases that answers print, each with the expression that it stands for."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from kwdsl_interpreter.english import plural, spaced
from kwdsl_interpreter.explain.phrases import negated
from kwdsl_interpreter.ir.formulas import Formula
from kwdsl_interpreter.ir.program import Attribute, Program
from kwdsl_interpreter.ir.types import HEX, PLACE, TRUTH, Form, Type

from .vocabulary import Phrase, phrase_of, synonyms

EXACT, LOOSE = 1, 2
"""What it costs a reading to use a phrase that answers print, and one that only resembles those."""


class Entry(NamedTuple):
    """`{0}`, `{1}` and so on stand for the same values in its phrase, its expression and its wording."""

    phrase: Phrase
    expression: str
    wording: str
    """How an answer says it."""
    slots: tuple[Type | None, ...]
    """The type of each value, or None if it may have any."""
    type: Type | None
    cost: int
    is_alias: bool = False
    """Whether it is made from a name or synonym. For a truth, that may be its opposite, as "out of supply" is."""


def _entries(
    texts: Sequence[str], expression: str, slots: Sequence[Type | None], type_: Type | None, loose: Sequence[str] = ()
) -> Iterator[Entry]:
    """The first of the `texts` is the wording. Those of a truth are negated too, but the `loose` ones are not."""
    for text in texts:
        yield Entry(phrase_of(text), expression, texts[0], tuple(slots), type_, EXACT)
        if type_ == TRUTH:
            yield Entry(phrase_of(negated(text)), f"not {expression}", negated(texts[0]), tuple(slots), type_, EXACT)
    for text in loose:
        yield Entry(phrase_of(text), expression, texts[0], tuple(slots), type_, LOOSE, is_alias=True)


def _loosely(names: Sequence[str], count: int, type_: Type) -> list[str]:
    """Ways to put a name together with so many values."""
    values = " ".join(f"{{{index}}}" for index in range(count))
    if not count:
        return list(names)
    forms = ["{name} of {values}", "{name} for {values}", "{name} {values}"]
    if count == 1:
        forms += ("{values}'s {name}", "{values} {name}")
    if count == 1 and type_ == TRUTH:
        forms += ("{values} is {name}", "{values} is not {name}")
    return [form.replace("{name}", name).replace("{values}", values) for name in names for form in forms]


def _called(program: Program, name: str) -> list[str]:
    """Its title, and then its name."""
    titles = (program.title_of(name), spaced(name.rpartition(".")[2]))
    return list(dict.fromkeys(title.replace("{", "").replace("}", "") for title in titles))


def _the(title: str) -> str:
    return title if title.startswith("the ") else f"the {title}"


def _of_formula(program: Program, formula: Formula) -> Iterator[Entry]:
    holes = {parameter.name: f"{{{index}}}" for index, parameter in enumerate(formula.parameters)}
    given, type_, titles = ", ".join(holes.values()), formula.base.type, _called(program, formula.name)
    texts = [re.sub(r"\{(\w+)\}", lambda found: holes[found[1]], formula.reads)] if formula.reads else []
    of_given = f" of {given}" if given else ""
    if type_ != TRUTH:
        texts += (f"{_the(title)}{of_given}" for title in titles)
    else:
        texts += (f"{given} is {title}" if len(holes) == 1 else f"'{title}' is true{of_given}" for title in titles)
    loose = _loosely([*titles, *synonyms(program, formula.name)], len(holes), type_)
    expression = f"{formula.name}({given})" if given else formula.name
    return _entries(texts, expression, [parameter.type for parameter in formula.parameters], type_, loose)


def _of_attribute(program: Program, key: str, attribute: Attribute) -> Iterator[Entry]:
    titles, type_ = _called(program, key), attribute.type
    loose = _loosely([*titles, *synonyms(program, key)], 1 if attribute.owner else 0, type_)
    if not attribute.owner:
        yield from _entries([_the(title) for title in titles], key, [], None if type_ == TRUTH else type_, loose)
        if key in program.options and type_ == TRUTH:
            for title in titles:
                yield from _entries([f"the option {title} is on"], key, [], TRUTH)
                yield from _entries([f"the option {title} is off"], f"not {key}", [], TRUTH)
        return
    owner = Type(Form.PIECE, attribute.owner)
    if attribute.owner in ("hex", "box", "side"):
        owner = Type(Form.KIND, "side") if attribute.owner == "side" else PLACE
    texts = [f"{{0}} is {title}" if type_ == TRUTH else f"{{0}}'s {title.removeprefix('the ')}" for title in titles]
    yield from _entries(texts, f"{{0}}.{attribute.name}", [owner], type_, loose)


def _of_the_past(program: Program) -> Iterator[Entry]:
    for deed, occasion, parameter in program.tallies:
        if not deed.isidentifier() or occasion not in program.occasions:
            continue
        for done in _called(program, deed):
            for when in dict.fromkeys((program.occasions[occasion].title, spaced(occasion))):
                if parameter:
                    question = f"{{0}} did {deed} this {occasion}"
                    yield Entry(phrase_of(f"{{0}} did {done} this {when}"), question, question, (None,), TRUTH, EXACT)
                    text = f"{{0}} did not {done} this {when}"
                    yield Entry(phrase_of(text), f"not {question}", text, (None,), TRUTH, EXACT)
                else:
                    texts = [f"{done} has happened this {when}", f"{done} has already happened this {when}"]
                    yield from _entries(texts, f"{deed} happened this {occasion}", [], TRUTH)


def _of_occasions(program: Program) -> Iterator[Entry]:
    fields = {field: owner for owner, occasion in program.occasions.items() for field in occasion.fields}
    for name, occasion in program.occasions.items():
        if name.isidentifier():
            yield from _entries([f"a {occasion.title} is under way"], f"within {name}", [], TRUTH)
    for field, owner in fields.items():
        if field.isidentifier():
            others = [*synonyms(program, field), *synonyms(program, f"{owner}.{field}")]
            yield from _entries(
                [_the(title) for title in _called(program, f"{owner}.{field}")], field, [], None, others
            )


def _of_the_language(program: Program) -> Iterator[Entry]:
    def general(text: str, expression: str, type_: Type | None = TRUTH, cost: int = LOOSE) -> Entry:
        slots = (None,) * len(set(re.findall(r"\{\d\}", text)))
        return Entry(phrase_of(text), expression, text, slots, type_, cost)

    for verb in ("is", "are"):
        for negation, opening in (("", ""), (" not", "not ")):
            for relation in ("", " at least", " at most", " more than", " less than"):
                yield general(f"{{0}} {verb}{negation}{relation} {{1}}", f"{opening}{{0}} is{relation} {{1}}")
            for word in ("in", "among"):
                yield general(f"{{0}} {verb}{negation} {word} {{1}}", f"{opening}{{0}} in {{1}}")
            yield general(f"{{0}} {verb}{negation} in {{1}}", f"{opening}{{0}}.place is {{1}}", cost=LOOSE + 1)
            yield general(f"{{0}} {verb}{negation} in the game", f"{opening}{{0}}.place is not nothing")
    yield general("it is not so that {0}", "not {0}")
    yield general("the number of {0}", "count of {0}", None)
    yield general("the count of {0}", "count of {0}", None)
    yield general("the distance from {0} to {1}", "distance({0}, {1})", None)
    yield general("nothing", "nothing", None)
    for type_name in dict.fromkeys(piece.type for piece in program.pieces):
        yield general(f"the {plural(spaced(type_name))} in {{0}}", f"{{0}}.{plural(type_name)}", None)
    for name, table in program.tables.items():
        for title in _called(program, name) if len(table.keys) == 1 else ():
            yield general(f"{_the(title)} gives {{2}} at row {{0}}, column {{1}}", f"{name}[{{0}}, {{1}}] is {{2}}")
    for feature in program.kinds.get(program.hexside_kind, ()):
        texts = [f"the hexside between {{0}} and {{1}} is {title}" for title in _called(program, feature)]
        if not program.board.is_grid:
            texts = [f"{{0}} and {{1}} are linked by {title}" for title in _called(program, feature)]
        yield from _entries(texts, f"{feature} between {{0}} and {{1}}", [HEX, HEX], TRUTH)


@lru_cache(maxsize=8)
def phrasebook(program: Program) -> list[tuple[frozenset[str], Entry]]:
    """Each entry, after the words that a question must hold for it to apply."""
    entries = [*_of_the_past(program), *_of_the_language(program)]
    for formula in program.formulas.values():
        if not program.is_doctrine(formula.rule) and formula.name.isidentifier():
            entries += _of_formula(program, formula)
    for key, attribute in program.attributes.items():
        entries += _of_attribute(program, key, attribute)
    entries += _of_occasions(program)
    fixed = ((frozenset(word for word in entry.phrase if not word.startswith("{")), entry) for entry in entries)
    return [(words, entry) for words, entry in dict.fromkeys(fixed) if words]
