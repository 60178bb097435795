"""The names that a rulebook declares, what each means, and which other rules change it."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import zip_longest
from typing import Literal, NamedTuple, cast

from kwdsl.api.rulebook import Rulebook, rules_of
from kwdsl.authoring.mentions import mentioned_by
from kwdsl_interpreter.english import spaced
from kwdsl_interpreter.errors import Span
from kwdsl_interpreter.ir.dependencies import expressions_of
from kwdsl_interpreter.ir.expressions import NO_RULE, Expr, Guard
from kwdsl_interpreter.ir.instructions import Jump, Open
from kwdsl_interpreter.ir.program import DOCTRINE, Program
from kwdsl_interpreter.ir.types import Name
from kwdsl_interpreter.results import Model

_PROSE = re.compile(r'"[^"\n]*"|#.*|^\s*(?:\||rule |doctrine |also ).*|\b(?:despite|waive) [\w., ]*', re.MULTILINE)
"""The parts of a rule's text that hold no names: strings, comments, rows, and the labels of rules."""
_VALUES = ("table", "option", "state", "value", "define")
_FEW = 5
"""A handler that stands in all of a game's actions may have named each one, if there are no more than this."""

OccasionSort = Literal["sequence", "phase", "step", "action", "procedure", "event", "general"]
Sort = Literal["kind", "table", "attribute", "option", "state", "value", "define", "route", OccasionSort]


class Term(Model):
    """A name that a rulebook declares."""

    sort: Sort
    """What it names. "general" is an occasion of the language's own, such as any phase."""
    name: str
    """As rules and questions refer to it, without its parameters."""
    form: str
    """As it is written, with its parameters."""
    meaning: str
    """What the rulebook says that it stands for. It may be empty."""
    rule: str
    """The label of the rule that declares it, if any does."""
    about: str = ""
    """What it is in plain words: its `about` or its `reads`; or else its title or sort, with its rule's statement."""
    changed_by: tuple[str, ...] = ()
    """The labels of the other rules that modify it, restrict it, make exceptions to it, price it or act upon it."""


class _Declared(NamedTuple):
    sort: Sort
    name: str
    parameters: tuple[Name, ...]
    meaning: str
    rule: int
    changers: Iterable[int] = ()


def glossary(book: Rulebook, query: str) -> list[Term]:
    """Each word of the query must be in a term or in its rule's statement. Doctrine's names are left out."""
    program, words, terms = rules_of(book).program, query.casefold().split(), []
    for term, index in _terms(program):
        statement = program.rules[index].statement if index != NO_RULE else ""
        text = f"{term.sort} {term.name} {spaced(term.name)} {term.meaning} {statement}".casefold()
        if not program.is_doctrine(index) and all(word in text for word in words):
            terms.append(term)
    return sorted(terms, key=lambda term: (term.sort, term.name))


def declared_by(program: Program, rule: int) -> tuple[Term, ...]:
    return tuple(term for term, index in _terms(program) if index == rule)


def used_by(program: Program, rule: int, text: str) -> tuple[Term, ...]:
    """The names from elsewhere that stand in a rule's text, in order. Kinds and printed attributes are left out."""
    by_word, found, code = _by_word(program), list[Term](), _PROSE.sub(" ", text)
    meant, label = mentioned_by(program, rule, text, code), program.rules[rule].label
    for word in dict.fromkeys(re.findall(r"\b[^\W\d][\w-]*", code)):
        for term, index in by_word.get(word, ()):
            space = "value" if term.sort in _VALUES else "route" if term.sort == "route" else "occasion"
            if index != rule and ((space, term.name) in meant or label in term.changed_by):
                found.append(term)
    return tuple(found)


@lru_cache(maxsize=8)
def _by_word(program: Program) -> dict[str, list[tuple[Term, int]]]:
    found: dict[str, list[tuple[Term, int]]] = {}
    for term, index in _terms(program):
        if term.sort not in ("kind", "attribute") and index != NO_RULE:
            found.setdefault(term.name.rpartition(".")[2], []).append((term, index))
    return found


@lru_cache(maxsize=8)
def _terms(program: Program) -> tuple[tuple[Term, int], ...]:
    """Each with the index of the rule that declares it."""
    found = []
    for sort, name, parameters, meaning, index, changers in _declared(program):
        others = (program.rules[other] for other in sorted(set(changers) - {index, NO_RULE}))
        term = Term(
            sort=sort,
            name=name,
            form=f"{name}({', '.join(one.name for one in parameters)})" if parameters else name,
            meaning=meaning,
            rule=program.rules[index].label if index != NO_RULE else "",
            about=_about(program, sort, name, index),
            changed_by=tuple(other.label for other in others if other.source != DOCTRINE),
        )
        found.append((term, index))
    return tuple(found)


def _about(program: Program, sort: str, name: str, rule: int) -> str:
    reads = program.formulas[name].reads if sort in ("value", "define") else ""
    if told := program.about(name) or reads:
        return told
    what = program.titles.get(name) or f"{'an' if sort[0] in 'aeiou' else 'a'} {'term' if sort == 'define' else sort}"
    return what if rule == NO_RULE else f'{what}, from "{program.rules[rule].statement}"'


def _declared(program: Program) -> Iterator[_Declared]:
    for name, words in program.kinds.items():
        yield _Declared("kind", name, (), ", ".join(words), NO_RULE)
    for name, table in program.tables.items():
        cells = [rule for row in table.rules for rule in row]
        yield _Declared("table", name, (), f"rows by {' and '.join(table.keys)}", table.rule, cells)
    for name, attribute in program.attributes.items():
        sort: Sort = "attribute" if attribute.column is None else "option" if name in program.options else "state"
        yield _Declared(sort, name, (), str(attribute.type), attribute.rule)
    for name, formula in program.formulas.items():
        sort, changers = "value" if formula.is_value else "define", _rules_in(expressions_of(formula))
        yield _Declared(sort, name, formula.parameters, formula.reads, formula.rule, changers)
    for name, route in program.routes.items():
        attached = [*_rules_in(expressions_of(route)), *(rule for rule, _, _ in route.links)]
        yield _Declared("route", name, route.parameters, "", route.rule, attached)
    yield from _occasions(program)


def _occasions(program: Program) -> Iterator[_Declared]:
    rules, changers = {block.names[0]: block.rule for block in program.blocks}, _handlers(program)
    for name, action in program.actions.items():
        changers[name].update(_rules_in(expressions_of(action)))
    for offer in program.offers:
        if offer.price or offer.is_free:
            changers[offer.action].add(offer.guard.rule)
    for name, occasion in program.occasions.items():
        if name in rules and name.isidentifier():
            given = {"actor", *dict(occasion.parameters)}
            fields = [field for field in occasion.fields if field.isidentifier() and field not in given]
            meaning = f"has {', '.join(fields)}" if fields else ""
            sort = cast(OccasionSort, occasion.kind)
            yield _Declared(sort, name, occasion.parameters, meaning, rules[name], changers[name])


def _handlers(program: Program) -> dict[str, set[int]]:
    """By occasion, the rules that have statements in it.

    A `whenever`, or a handler of `any action` or `any phase`, stands in them all, and so is not counted for any.
    """
    standing = {at for at, block in enumerate(program.blocks) if block.names[0].startswith("whenever ")}
    general = set[Span]()
    for kind in ("action", "phase"):
        spans = [{step.span for step in block.code} for block in program.blocks if kind in block.names]
        general |= set.intersection(*spans) if len(spans) > _FEW else set()
    found: dict[str, set[int]] = {}
    for block in program.blocks:
        own = found.setdefault(block.names[0], set())
        for step, following in zip_longest(block.code, block.code[1:]):
            opening = following if isinstance(step, Jump) else step
            if step.span not in general and not (isinstance(opening, Open) and opening.block in standing):
                own.add(step.rule)
    return found


def _rules_in(expressions: Iterable[Expr]) -> Iterator[int]:
    """The rules of those that are clauses, and of the exceptions to them."""
    for one in expressions:
        if isinstance(one, Guard):
            yield one.rule
            yield from _rules_in(one.exceptions)
