"""The facts that are looked up: a cell or a column of a table, and a tally."""

from kwdsl_interpreter.actions.notation import verb_of
from kwdsl_interpreter.english import spaced, with_article
from kwdsl_interpreter.explain.base import BaseExplainer
from kwdsl_interpreter.explain.reasons import Reason
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir.types import TRUTH, Env, Value
from kwdsl_interpreter.position import Position


def cell_reason(explainer: BaseExplainer, expr: x.Cell, position: Position, env: Env) -> Reason:
    table, values = explainer.program.tables[expr.table], [explainer.value(key, position, env) for key in expr.keys]
    row, column = explainer.evaluator.find_cell(expr, values)
    shown = explainer.words.shown(table.cells[row][column], expr.type)
    names = table.keys if len(table.keys) > 1 else ("row",)
    rows = zip(names, table.rows, values, strict=False)
    place = ", ".join(f"{spaced(name)} {spaced(axis.headings[axis.find(value) or 0])}" for name, axis, value in rows)
    place += f", column {spaced(table.columns.headings[column])}"
    keys = explainer.facts_of_all(expr.keys, position, env)
    rule, source = table.rules[row][column], table.sources[row][column]
    text = f"{_table_title(explainer, table.name)} gives {shown} at {place}"
    return explainer.fact(text, rule, keys, source=source, figure=True)


def column_reasons(
    explainer: BaseExplainer, expr: x.Column, value: Value, position: Position, env: Env
) -> list[Reason]:
    table, key = explainer.program.tables[expr.table], explainer.value(expr.key, position, env)
    headings, shift = table.columns.headings, explainer.value(expr.shift, position, env) if expr.shift else 0
    start = explainer.evaluator.find_column(expr, key, 0)
    shown = explainer.words.shown(key, expr.key.type)
    if ":" in headings[0]:
        shown = f"{key.numerator}:{key.denominator}"
    text = f"{shown} falls in column {headings[start]} of {_table_title(explainer, table.name)}"
    if shift:
        text += f", and {abs(shift)} {'right' if shift > 0 else 'left'} makes it {headings[value]}"
        if value != start + shift:
            text += ", where the table ends"
    is_plain = not shift and shown == headings[start]
    return [
        explainer.fact(text, table.rule, figure=True, minor=is_plain),
        *explainer.facts_of_all(x.parts_of(expr), position, env),
    ]


def _table_title(explainer: BaseExplainer, name: str) -> str:
    return with_article(explainer.program.title_of(name))


def tally_reason(explainer: BaseExplainer, expr: x.Tally, value: Value, position: Position, env: Env) -> Reason:
    action = explainer.program.actions.get(expr.deed)
    deed = verb_of(action) if action else explainer.program.title_of(expr.deed)
    when = f"this {explainer.occasion_title(expr.occasion)}"
    if expr.type != TRUTH:
        return explainer.fact(f"{deed} happened {value} {'time' if value == 1 else 'times'} {when}")
    if expr.subject is None:
        return explainer.fact(f"{deed} has {'already' if value else 'not'} happened {when}")
    subject = explainer.value(expr.subject, position, env)
    who = explainer.words.shown(subject, expr.subject.type)
    text = f"{who} did {'' if value else 'not '}{deed} {when}"
    if action:
        text = f"{who} has {'already' if value else 'not'} used `{deed}` in {when}"
    return explainer.fact(text, **explainer.mentions((subject, expr.subject.type)))
