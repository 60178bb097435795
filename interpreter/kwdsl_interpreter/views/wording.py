"""Fills in a rulebook's wording from a position, as one side may know it."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from copy import copy
from typing import NamedTuple

from kwdsl_interpreter.engine import Engine
from kwdsl_interpreter.english import joined
from kwdsl_interpreter.errors import Fault, NotYet, Secret
from kwdsl_interpreter.evaluator import Evaluator
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir.types import Env, Form, Type, Value
from kwdsl_interpreter.ir.wording import Aspect, Hole, Remark, Sort
from kwdsl_interpreter.naming import Words
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.results import Line
from kwdsl_interpreter.secrecy import Past, SideEvaluator

FAILED = "The wording fails at"
"""How a line begins if one of its expressions cannot be worked out."""

_AGREEMENT = re.compile(r"\((?:(s|es)|([^()|]*)\|([^()|]*))\)")
_HANDLE = re.compile(r"[\w-]+/\d+")
_NAME = re.compile(r"(?<![.\w-])[\w-]+")


class Told(NamedTuple):
    """A remark, filled in. `values` has one for each of its holes, and `env` holds the names that they were given."""

    text: str
    remark: Remark
    env: Env
    values: tuple[Value, ...] = ()

    @property
    def holes(self) -> list[Hole]:
        return [part for part in self.remark.parts if isinstance(part, Hole)] if self.values else []


class Narrator:
    """A line is left out if it rests on a secret, or on something that has no value yet."""

    def __init__(self, engine: Engine, words: Words, past: Past | None = None) -> None:
        self.engine, self.program, self.words = engine, engine.program, words
        self.evaluator: Evaluator = engine.fast
        if words.visibility.hideable:
            self.evaluator = SideEvaluator(engine.fast, words.visibility, past)

    def using(self, evaluator: Evaluator) -> "Narrator":
        """A copy with another evaluator, which must keep the same secrets."""
        other = copy(self)
        other.evaluator = evaluator
        return other

    def all(self, sort: Sort, name: str, aspect: Aspect, position: Position, env: Env) -> list[Told]:
        """Every line that applies, in order. It suits the aspects that are lists, such as a card."""
        found: list[Told] = []
        for remark in self.program.remarks_on(sort, name, aspect):
            found += (told for told in self.told(remark, position, env) if told and told.text)
        return found

    def last(self, sort: Sort, names: Iterable[str], aspect: Aspect, position: Position, env: Env) -> Told | None:
        """The last line that applies, of the first name that has one. Its repetitions are joined into one text.

        It is None if that line rests on a secret, because an earlier one might then be untrue.
        """
        for name in names:
            for remark in reversed(self.program.remarks_on(sort, name, aspect)):
                if found := list(self.told(remark, position, env)):
                    known = [told for told in found if told]
                    return known[0]._replace(text=" ".join(told.text for told in known)) if known else None
        return None

    def text(self, sort: Sort, names: Iterable[str], aspect: Aspect, position: Position, env: Env) -> str:
        """That of `last`, or nothing."""
        told = self.last(sort, names, aspect, position, env)
        return told.text if told else ""

    def meaning(self, value: Value, type_: Type, position: Position) -> str:
        """What the rulebook says that a table's result or a word means, if anything."""
        if value is not None and type_.form is Form.CELL:
            return self.text(Sort.TABLE, [type_.name], Aspect.MEANING, position, {"cell": value})
        return self.program.about(value) if value is not None and type_.form is Form.KIND else ""

    def told(self, remark: Remark, position: Position, env: Env) -> Iterator[Told | None]:
        """One for each repetition that applies, or None in place of one that rests on a secret."""
        try:
            if not self._value(remark.context, position, env):
                return
            envs = [env]
            if remark.items:
                members = self._value(remark.items, position, env) or ()
                envs = [
                    env | {remark.variable: one} for one in self.words.visibility.ordered(members, remark.items.type)
                ]
            for inner in envs:
                yield from self._once(remark, position, inner)
        except Secret:
            yield None
        except NotYet:
            return
        except Fault as fault:
            place = f"{remark.span.file.rpartition('/')[2]}:{remark.span.line}"
            yield Told(f"{FAILED} {place}. {fault.message}", remark, env)

    def _once(self, remark: Remark, position: Position, env: Env) -> Iterator[Told | None]:
        try:
            with suppress(NotYet):
                if self._value(remark.condition, position, env):
                    values = tuple(self._value(p.expr, position, env) for p in remark.parts if isinstance(p, Hole))
                    yield Told(self._filled(remark, values), remark, env, values)
        except Secret:
            yield None

    def _value(self, expr: x.Expr, position: Position, env: Env) -> Value:
        if not x.free_names(expr) <= env.keys():
            raise NotYet("This has not been chosen yet.", expr.span)
        try:
            return self.evaluator.value(expr, position, env)
        except Secret:
            if not self._lists_by_print(expr):
                raise
        pieces = self.engine.fast.value(expr, position, env)
        for piece in pieces:
            for attribute in ("id", "place", *sorted(self.engine.fast.reads.attributes(expr))):
                self.words.visibility.check(piece, attribute)
        return pieces

    def _lists_by_print(self, expr: x.Expr) -> bool:
        """Whether it picks pieces by their printed values alone, and so is the same in every game.

        Such a list is told if all its members are in plain view, though hidden pieces were passed over to make it.
        """
        is_list = isinstance(expr, x.Over) and expr.mode is x.Gather.EACH and expr.type.member.form is Form.PIECE
        return is_list and not x.free_names(expr) and self.engine.fast.reads.of(expr).static

    def _filled(self, remark: Remark, values: Iterable[Value]) -> str:
        """`(s)` and `(is|are)` agree with the last number or set before them. `+{n}` shows the number's own sign."""
        text, is_one, left = "", False, iter(values)
        for part in remark.parts:
            if isinstance(part, str):
                text += _agreeing(part, is_one=is_one)
                continue
            value, type_ = next(left), part.expr.type
            if value is not None and type_.form is Form.NUMBER:
                is_one = value == 1
                text = text.removesuffix("+") if value < 0 else text
            elif value is not None and type_.is_collection:
                is_one = len(value) == 1
            text = joined(text, self._shown(value, type_))
        return text

    def _shown(self, value: Value, type_: Type) -> str:
        """A handle alone, such as 2014/2, would puzzle in a sentence."""
        shown, handles = self.words.shown(value, type_), self.words.visibility.handles
        if handles and type_.member.form is Form.PIECE:
            return _HANDLE.sub(
                lambda h: f"hidden {type_.member.name} {h[0]}" if h[0] in handles.values() else h[0], shown
            )
        return shown

    def line(self, told: Told) -> Line:
        """As it is shown to a program, with a question for each of its figures that has a derivation."""
        remark = told.remark
        asked = (self.question(hole, told.env) for hole in told.holes if not isinstance(hole.expr, x.Local | x.Const))
        key = (
            self.words.plain(told.env[remark.variable], remark.items.type.member)
            if remark.items and told.values
            else None
        )
        return Line(text=told.text, questions=tuple(dict.fromkeys(filter(None, asked))), key=key)

    def question(self, hole: Hole, env: Env) -> str:
        """What to ask `why` for a hole's derivation. It is empty if something in it cannot be typed."""
        tokens = {name: self._typed(env[name], type_) for name, type_ in _locals_in(hole.expr).items()}
        if not all(tokens.values()):
            return ""
        return _NAME.sub(lambda word: tokens.get(word[0], word[0]), hole.source)

    def _typed(self, value: Value, type_: Type) -> str:
        if (
            type_.item
            or type_.form is Form.PATH
            or (type_.form is Form.PIECE and value in self.words.visibility.handles)
        ):
            return ""
        token = self.words.token(value, type_)
        return f'"{token}"' if type_.form in (Form.TEXT, Form.CELL, Form.COLUMN) else token


def _agreeing(text: str, *, is_one: bool) -> str:
    if is_one:
        return _AGREEMENT.sub(lambda found: found[2] or "", text)
    return _AGREEMENT.sub(lambda found: found[1] or found[3], text)


def _locals_in(expr: x.Expr) -> dict[str, Type]:
    """The type of each name that is free in an expression."""
    free, found, left = x.free_names(expr), {}, [expr]
    while left:
        if isinstance(part := left.pop(), x.Local) and part.name in free:
            found[part.name] = part.type
        left += x.parts_of(part)
    return found
