"""Rules in which some printed or worked-out figures are taken as given, as in `set defence_strength to 22`."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from kwdsl.referee.rules import CompiledRules, RunContext
from kwdsl_interpreter.engine import Engine
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir.builtins import Builtin
from kwdsl_interpreter.ir.formulas import Formula, Modifier
from kwdsl_interpreter.ir.program import Attribute, Program
from kwdsl_interpreter.ir.types import NOTHING, TRUTH, Form, Value
from kwdsl_interpreter.views.cache import ViewCache


class Figure(NamedTuple):
    name: str
    """The key of a printed attribute, or else the name of a formula."""
    subjects: tuple[Value, ...]
    """Whose attribute it is, or the formula's arguments."""
    value: Value


class FiguredRules(CompiledRules):
    """Its program has the same blocks and columns as the `original`, so the two share their positions."""

    def __init__(self, original: CompiledRules, figures: tuple[Figure, ...]) -> None:
        self.original, self.figures = original, figures
        self.sources, self.digest = original.sources, f"{original.digest} {figures}"
        self.question, self.edit = original.question, original.edit
        self.program = _altered(original.program, figures)
        self.engine = Engine(self.program, original.engine.rules)
        self.view_cache, self.running = ViewCache(self.engine.fast), RunContext(self.sources, self.engine)

    def __reduce__(self) -> tuple[object, ...]:
        return _figured, (self.original, self.figures)


_figured_lately = lru_cache(maxsize=8)(FiguredRules)


def _figured(original: CompiledRules, figures: tuple[Figure, ...]) -> CompiledRules:
    return _figured_lately(original, figures) if figures else original


def with_figures(rules: CompiledRules, *figures: Figure) -> CompiledRules:
    original, earlier = (rules.original, rules.figures) if isinstance(rules, FiguredRules) else (rules, ())
    return _figured(original, tuple({figure[:2]: figure for figure in (*earlier, *figures)}.values()))


def with_printed(rules: CompiledRules, program: Program) -> CompiledRules:
    """With the printed values of another program, as stand-ins."""
    figures: list[Figure] = []
    for key, attribute in program.attributes.items():
        if attribute is rules.program.attributes[key]:
            continue
        if attribute.owner:
            figures += (Figure(key, (at,), one) for at, one in enumerate(attribute.values))
        else:
            figures.append(Figure(key, (), attribute.values))
    return with_figures(rules, *figures)


def _altered(program: Program, figures: tuple[Figure, ...]) -> Program:
    attributes, formulas = dict(program.attributes), dict(program.formulas)
    for name, subjects, value in figures:
        if name not in attributes and [one.type.form for one in formulas[name].parameters] == [Form.PIECE]:
            # No rule can ask which piece a stand-in is, so the figure is printed on it.
            formula, (piece,) = formulas[name], formulas[name].parameters
            name = f"{piece.type.name}.supposed_{name}"
            if name not in attributes:
                blank = (None,) * len(program.pieces)
                attributes[name] = Attribute(
                    piece.type.name, name.partition(".")[2], formula.base.type, x.NO_RULE, blank
                )
                formulas[formula.name] = _printed(formula, name)
        if name not in attributes:
            formulas[name] = _given(formulas[name], subjects, value)
        elif subjects:
            old, (at,) = attributes[name].values, subjects
            values = (*old[:at], value, *old[at + 1 :]) if isinstance(old, tuple) else old.set(at, value)
            attributes[name] = replace(attributes[name], values=values)
        else:
            attributes[name] = replace(attributes[name], values=value)
    return replace(program, attributes=attributes, formulas=formulas)


def _printed(formula: Formula, attribute: str) -> Formula:
    type_, span, (piece,) = formula.base.type, formula.base.span, formula.parameters
    read = x.Read(type_, span, attribute, x.Local(piece.type, span, piece.name))
    is_blank = x.Op(TRUTH, span, Builtin.IS, (read, x.Const(NOTHING, span, None)))
    return _overridden(formula, x.Not(TRUTH, span, is_blank), read)


def _given(formula: Formula, arguments: tuple[Value, ...], value: Value) -> Formula:
    type_, span = formula.base.type, formula.base.span
    given = x.Const(type_, span, value)
    if not arguments:
        return replace(formula, base=given, sets=(), stages=())
    tests = (
        x.Op(TRUTH, span, Builtin.IS, (x.Local(one.type, span, one.name), x.Const(one.type, span, argument)))
        for one, argument in zip(formula.parameters, arguments, strict=True)
    )
    return _overridden(formula, x.And(TRUTH, span, tuple(tests)), given)


def _overridden(formula: Formula, is_meant: x.Expr, given: x.Expr) -> Formula:
    """Where the condition holds, the formula has the given value and no modifier applies."""
    type_, span = formula.base.type, formula.base.span

    def spared(modifiers: tuple[Modifier, ...]) -> tuple[Modifier, ...]:
        def guard(old: x.Guard) -> x.Guard:
            return replace(old, condition=x.And(TRUTH, span, (x.Not(TRUTH, span, is_meant), old.condition)))

        return tuple(replace(one, guard=guard(one.guard)) for one in modifiers)

    return replace(
        formula,
        base=x.If(type_, span, is_meant, given, formula.base),
        sets=spared(formula.sets),
        stages=tuple(replace(stage, modifiers=spared(stage.modifiers)) for stage in formula.stages),
    )
