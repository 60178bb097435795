"""Rules while they are being assembled, and their final order and numbering."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import assert_never

from kwdsl.compiler.diagnostics import Problem, Report
from kwdsl.compiler.load.sources import COMMON
from kwdsl.compiler.syntax import ast
from kwdsl_interpreter.ir.program import DOCTRINE, Rule

from .clauses import Assembly, Clause, declared_key, declared_name, is_declaration


class Bearing(Enum):
    """How much a clause has to do with play."""

    NONE = auto()
    """It only names or draws something. It needs no rule, and no example is expected to exercise it."""
    SUPPORTS = auto()
    """Other clauses may read it. It needs no rule."""
    DECIDES = auto()
    """It must stand in a rule or a doctrine, so that an explanation has something to cite."""


def bearing_of(node: ast.Provision) -> Bearing:
    match node:
        case ast.KindDef() | ast.BoardDef() | ast.HexsidesDef() | ast.PieceDef() | ast.BoxDef():
            return Bearing.NONE
        case ast.KindExtension() | ast.BoardExtension() | ast.HexsidesExtension() | ast.PieceExtension():
            return Bearing.NONE
        case ast.Carry() | ast.Label() | ast.Show() | ast.Describe() | ast.Warn():
            return Bearing.NONE
        case ast.Definition() | ast.StateDef():
            return Bearing.SUPPORTS
        case ast.TableDef() | ast.TableExtension() | ast.ValueDef() | ast.RouteDef():
            return Bearing.DECIDES
        case ast.ActionDef() | ast.ProcedureDef() | ast.EventDef() | ast.SequenceDef():
            return Bearing.DECIDES
        case ast.Forbid() | ast.Allow() | ast.Stop() | ast.Prefer() | ast.Waive() | ast.OfferClause() | ast.Link():
            return Bearing.DECIDES
        case ast.ModifierClause() | ast.Handler() | ast.Skip() | ast.Put() | ast.HideClause() | ast.Always():
            return Bearing.DECIDES
        case ast.Begin() | ast.ScoreClause() | ast.Avoid():
            return Bearing.DECIDES
        case _:
            assert_never(node)


@dataclass
class RuleDraft:
    """A rule whose clauses a later variant may still take away."""

    node: ast.RuleDef
    layer: int
    clauses: list[Clause] = field(default_factory=list)
    marks: list[ast.Mark] = field(default_factory=list)
    needs: list[tuple[ast.Use, ast.Need]] = field(default_factory=list)
    """What the mechanics that it takes ask of the game."""
    conditions: tuple[ast.Expression | ast.ScenarioDef, ...] = ()
    """The `while` conditions and the scenario around it."""
    replaces: "RuleDraft | None" = None


def number_rules(assembly: Assembly, drafts: Iterable[RuleDraft]) -> None:
    """Adds the rules to the assembly in their final order, and their clauses, each with its rule's index."""
    for index, draft in enumerate(sorted(drafts, key=_order)):
        rule = _rule(draft)
        assembly.rules.append(rule)
        for label in (rule.label, rule.number, " ".join(rule.label.split()[:2])):
            assembly.by_label.setdefault(label, set()).add(index)
        assembly.clauses += (replace(clause, rule=index) for clause in draft.clauses)


def drop_duplicates(assembly: Assembly, report: Report) -> None:
    """Reports and removes each declaration of a name that has one already. A mechanic's counts as the earlier."""
    seen: dict[tuple[str, str], ast.Declaration] = {}
    for clause in sorted(filter(is_declaration, assembly.clauses), key=lambda one: not one.node.span.origin):
        if isinstance(clause.node, ast.StateDef) and clause.inside:
            continue  # It is a field of its occasion, and is checked with the others.
        key = declared_key(clause.node)
        first = seen.setdefault(key, clause.node)
        if first is not clause.node:
            message = f"{key[1]} is already declared, at {assembly.where(first.span)}."
            help = "Choose another name, or write `replace` before this one."
            span = declared_name(clause.node).span
            if span.origin:
                name = declared_name(clause.node).text
                help = f"Take only one of the two mechanics, or give this one `with ANOTHER_NAME as {name}`."
                assembly.is_whole = False
            elif first.span.origin and span.layer == COMMON:
                file, span = span.file.removesuffix(".kw"), first.span._replace(origin=())
                message, help = f"This declares the same names as {file}.", f"Take out `use {file}`."
            elif first.span.origin:
                message = f"{key[1]} is already declared, by the mechanic at {assembly.where(first.span)}."
            report.error(Problem(message, span, help))
            assembly.clauses.remove(clause)
    declared = {name for _, name in seen}
    assembly.lapsed = {name: rule for name, rule in assembly.lapsed.items() if name not in declared}


def _order(draft: RuleDraft) -> tuple[int, list[tuple[int, int, str]], str, int]:
    """By layer, and then by rule number, so that 2.9 comes before 2.10 and digits before letters."""
    while draft.replaces:
        draft = draft.replaces
    node = draft.node
    pieces = re.findall(r"\d{1,9}|[^\d.]+", node.reference.number.text)
    number = [(0, int(piece), "") if piece.isdecimal() else (1, 0, piece) for piece in pieces]
    return draft.layer, number, node.span.file.rpartition("/")[2], node.span.line


def _rule(draft: RuleDraft) -> Rule:
    node, notes = draft.node, [mark for mark in draft.marks if isinstance(mark, ast.Note)]
    if node.is_doctrine:
        source = DOCTRINE
    elif notes:
        source = notes[0].provenance.value
    else:
        source = "house" if draft.layer else "printed"
    return Rule(
        number=node.reference.number.text,
        name=node.reference.name.text if node.reference.name else "",
        statement=node.statement.text,
        also=tuple(other.label for mark in draft.marks if isinstance(mark, ast.Also) for other in mark.rules),
        source=source,
        note=" ".join(string.text for note in notes for string in note.strings),
        telling=any(isinstance(mark, ast.Telling) for mark in draft.marks),
        span=node.span,
        active=not node.is_doctrine and any(bearing_of(clause.node) is not Bearing.NONE for clause in draft.clauses),
    )
