"""What a rule refers to. Its text cannot tell: a route, an action, a value and a field may all have one name."""

import re
from collections.abc import Iterator
from dataclasses import fields
from functools import cache, lru_cache
from typing import Any, Literal

from kwdsl_interpreter.errors import Span
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir import instructions as i
from kwdsl_interpreter.ir.dependencies import expressions_of
from kwdsl_interpreter.ir.program import Hide, Program
from kwdsl_interpreter.ir.types import Type

Mention = tuple[Literal["value", "route", "occasion"], str]

_HEADING = re.compile(
    r"(?:^[ \t]*(?:in|skip|put|before|after|instead of|begin at|score|avoid|offer (?:(?!when|unless).)*? in)"
    r"|\buntil(?: end of)?|(?:\baction .*?|^[ \t]*\)) like)"
    r" +(?:any \w+ or )?([\w-]+(?:(?:, *| or | before | after )[\w-]+)*)",
    re.MULTILINE,
)
"""Where a clause names occasions, though nothing that is compiled from it does."""
_LIKE = re.compile(r"^[ \t]*route .*? like ([\w-]+)", re.MULTILINE)


def mentioned_by(program: Program, rule: int, text: str, code: str) -> set[Mention]:
    """`text` is the rule's, followed by its mechanics', and `code` is that without its prose."""
    start, by_line = program.rules[rule].span, _by_line(program)
    lines = range(start.line, start.line + text.partition("\n\nmechanic ")[0].count("\n") + 1)
    found = {mention for line in lines for mention in by_line.get((start.file, line), ())}
    found.update(("occasion", name) for names in _HEADING.findall(code) for name in re.split("[, ]+", names))
    found.update(("route", name) for name in _LIKE.findall(code))
    return found


@lru_cache(maxsize=8)
def _by_line(program: Program) -> dict[tuple[str, int], set[Mention]]:
    found: dict[tuple[str, int], set[Mention]] = {}
    left: list[Any] = [*program.formulas.values(), *program.routes.values(), *program.actions.values()]
    left += (program.blocks, program.free_offers, program.hides, program.invariants, program.beginnings)
    left += (program.looks, program.remarks, program.standing, *program.labels.values())
    for formula in program.formulas.values():
        for guard in (part for part in expressions_of(formula) if isinstance(part, x.Guard)):
            found.setdefault((guard.span.file, guard.span.line), set()).add(("value", formula.name))
    seen = set[int]()
    while left:
        part = left.pop()
        if isinstance(part, tuple):
            left += () if isinstance(part, Span | Type) else part
        elif hasattr(part, "__dataclass_fields__") and not isinstance(part, x.Const | Type) and id(part) not in seen:
            seen.add(id(part))
            left += (getattr(part, name) for name in _inner_fields(part.__class__))
            for mention in _mentions(program, part):
                span = part.guard.span if isinstance(part, i.Offer | Hide) else part.span
                found.setdefault((span.file, span.line), set()).add(mention)
    return found


@cache
def _inner_fields(kind: type) -> tuple[str, ...]:
    return tuple(field.name for field in fields(kind) if field.name not in ("type", "span"))


def _mentions(program: Program, part: object) -> Iterator[Mention]:
    match part:
        case x.Read(attribute=name) | x.Call(formula=name) | x.Cell(table=name) | x.Column(table=name):
            yield "value", name
        case Hide():
            yield from (("value", f"{part.piece_type}.{name}".lstrip(".")) for name in part.attributes)
        case x.Trip():
            yield "route", part.route
        case x.Can() | i.Offer():
            yield "occasion", part.action
        case x.Within() | x.Earlier() | x.Throughout() | i.End():
            yield "occasion", part.occasion
        case x.Tally():
            yield from (("occasion", name) for name in (part.deed.removeprefix(x.FAILURE), part.occasion))
        case i.Cancel():
            yield from (("occasion", name) for name in part.occasions)
        case i.Open():
            yield "occasion", program.blocks[part.block].names[0]
