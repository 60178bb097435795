"""What variants change in their base: rule by rule, and cell by cell."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from typing import Literal, NamedTuple, assert_never

from kwdsl.authoring.export import hexside_rows, sheet_rows
from kwdsl.authoring.lookup import block_at
from kwdsl.compiler.assemble.clauses import Clause, declared_name, is_declaration, overruled_by
from kwdsl.compiler.load.files import without_variants
from kwdsl.compiler.load.sources import Sources
from kwdsl.compiler.pipeline import Compiled, compile_sources
from kwdsl.compiler.syntax import ast
from kwdsl.compiler.verify.conditions import form_of, never_both_apply
from kwdsl.referee.charts import cell_text
from kwdsl_interpreter.english import listed
from kwdsl_interpreter.errors import Span
from kwdsl_interpreter.ir.expressions import NO_RULE
from kwdsl_interpreter.ir.formulas import Formula
from kwdsl_interpreter.ir.program import Program, Route
from kwdsl_interpreter.ir.tables import Table
from kwdsl_interpreter.ir.wording import Sort
from kwdsl_interpreter.results import Model


class RuleChange(Model):
    change: Literal["added", "repealed"]
    rule: str
    statement: str
    text: str
    """The rule as it is written."""
    bears_on: tuple[tuple[str, str], ...] = ()
    """What it does to the base, each with the label of the rule that it does it to."""


class CellChange(Model):
    """An empty `old` or `new` is a blank. None is a cell that is not there."""

    sheet: str
    row: str
    column: str
    old: str | None
    new: str | None


class WordingChange(Model):
    """A line of a `describe`. It has no effect on play."""

    change: Literal["added", "removed"]
    topic: str
    line: str
    """The word that it begins with."""
    text: str


class Changes(Model):
    rules: tuple[RuleChange, ...]
    additions: tuple[str, ...]
    """New scenarios, options and words."""
    cells: tuple[CellChange, ...]
    wording: tuple[WordingChange, ...] = ()


class Pair(NamedTuple):
    base: Compiled
    variant: Compiled
    sources: Sources

    @classmethod
    def of(cls, sources: Sources) -> "Pair":
        sources = sources.for_play()
        return cls(compile_sources(without_variants(sources)), compile_sources(sources), sources)


def changes(pair: Pair) -> Changes:
    old, new = pair.base.program, pair.variant.program
    return Changes(
        rules=tuple(_rules(pair)),
        additions=tuple(_additions(old, new)),
        cells=tuple(_cells(old, new)),
        wording=(*_wording("removed", old, new), *_wording("added", new, old)),
    )


def _wording(change: Literal["added", "removed"], program: Program, other: Program) -> list[WordingChange]:
    """The lines that one program has and the other lacks."""
    shared = {(remark.span, remark.name) for remark in other.remarks}
    own = (remark for remark in program.remarks if (remark.span, remark.name) not in shared)
    found = (
        WordingChange(
            change=change,
            topic="game" if remark.sort is Sort.GAME else remark.name.partition("#")[0],
            line=remark.aspect.value,
            text=remark.written,
        )
        for remark in own
    )
    return list(dict.fromkeys(found))


def _rules(pair: Pair) -> Iterator[RuleChange]:
    old, new = ({rule.span: rule for rule in one.program.rules} for one in (pair.base, pair.variant))
    for rule in (rule for span, rule in old.items() if span not in new):
        yield RuleChange(
            change="repealed", rule=rule.label, statement=rule.statement, text=block_at(pair.sources, rule.span)
        )
    for index, rule in enumerate(pair.variant.program.rules):
        if rule.span not in old:
            clauses = (clause for clause in pair.variant.assembly.clauses if clause.rule == index)
            bears_on = tuple(
                dict.fromkeys(found for clause in clauses for found in bearing(pair.base, pair.variant, clause))
            )
            text = block_at(pair.sources, rule.span)
            yield RuleChange(change="added", rule=rule.label, statement=rule.statement, text=text, bears_on=bears_on)


def bearing(before: Compiled, after: Compiled, clause: Clause) -> Iterator[tuple[str, str]]:
    """What a clause of the later rulebook does, each with the label of the rule that it does it to."""
    node, assembly = clause.node, after.assembly
    waived = node.rules if isinstance(node, ast.Waive) else ()
    overruled = [reference for reference in overruled_by(node) if reference not in waived]
    for verb, references in (("waives", waived), ("overrules", overruled)):
        yield from ((verb, assembly.rules[index].label) for index in sorted(assembly.referred(references)))
    for effect, rule in _effects(before, after, clause):
        if rule != NO_RULE:
            yield effect, before.program.rules[rule].label


def _effects(before: Compiled, after: Compiled, clause: Clause) -> Iterator[tuple[str, int]]:
    """Each with the earlier rulebook's rule that declares what is affected, or `NO_RULE` if none does."""
    base, node = before.program, clause.node
    blocks = {block.names[0]: block.rule for block in base.blocks}
    if is_declaration(clause) and clause.replaces:
        named = declared_name(clause.node)
        name = named.text if isinstance(named, ast.Identifier) else f"the {node.keyword}"
        span = clause.replaces.node.span
        yield from ((f"replaces {name}", old.rule) for old in before.assembly.clauses if old.node.span == span)
    if not isinstance(node, ast.Attachment | ast.TableExtension):
        return
    match node:
        case (
            ast.Forbid()
            | ast.Allow()
            | ast.Stop()
            | ast.Prefer()
            | ast.Skip()
            | ast.Link()
            | ast.ScoreClause()
            | ast.Avoid()
        ):
            yield from _each(f"{node.keyword}s", node.targets, blocks | _rules_of(base.routes))
        case ast.Always():
            yield from _each(f"{node.keyword}s", node.outside, blocks | _rules_of(base.routes))
        case ast.ModifierClause(change=change):
            name = change.target.text
            if name in base.formulas and name in after.program.formulas:
                rivals = _rival_sets(after.program.formulas[name], node.span)
                earlier = (one.guard for one in base.formulas[name].sets if one.guard.span in rivals)
                yield from ((f"may clash with another `set` of {name}", guard.rule) for guard in earlier)
            yield from _each("modifies", [change.target], _rules_of(base.formulas))
        case ast.Handler():
            yield from _each(f"acts {node.moment.value}", (trigger.name for trigger in node.triggers), blocks)
        case ast.TableExtension():
            yield from _each("changes cells of", [node.name], _rules_of(base.tables))
        case ast.OfferClause():
            yield from _each("offers an action in", node.homes, blocks)
        case ast.HideClause():
            pieces = {old.node.name.text: old.rule for old in before.assembly.of(ast.PieceDef)}
            yield from _each("hides something of each", [node.owner] if node.owner else [], pieces)
        case ast.Warn():
            pass
        case ast.Waive() | ast.Put() | ast.Carry() | ast.Label() | ast.Show() | ast.Describe() | ast.Begin():
            pass
        case _:
            assert_never(node)


def _rival_sets(formula: Formula, span: Span) -> set[Span]:
    """Where the `set` clauses stand that might apply together with the one at `span`, and disagree with it."""
    own = next((one for one in formula.sets if one.guard.span == span), None)
    if own is None:
        return set()
    return {
        other.guard.span
        for other in formula.sets
        if form_of(own.amount) != form_of(other.amount) and not never_both_apply(own.guard, other.guard)
    }


def _each(verb: str, targets: Iterable[ast.Identifier], rules: dict[str, int]) -> Iterator[tuple[str, int]]:
    return ((f"{verb} {name.text}", rules.get(name.text, NO_RULE)) for name in targets)


def _rules_of(declared: Mapping[str, Formula | Route | Table]) -> dict[str, int]:
    return {name: one.rule for name, one in declared.items()}


def _additions(old: Program, new: Program) -> Iterator[str]:
    yield from (f"Scenario {name}: {text}" for name, text in new.scenarios.items() if name not in old.scenarios)
    yield from (
        f"Option {name}: {option.description}" for name, option in new.options.items() if name not in old.options
    )
    for kind, words in new.kinds.items():
        if (
            kind in old.kinds
            and kind != "scenario"
            and (more := [word for word in words if word not in old.kinds[kind]])
        ):
            yield f"The kind {kind} gains {listed(more)}."


_Cells = dict[tuple[str, str], str]
"""The text of each cell of a sheet or table, by its row and its column."""


def _table_grid(program: Program, table: Table) -> _Cells:
    keys = (", ".join(key) for key in product(*(axis.headings for axis in table.rows)))
    return {
        (key, heading): cell_text(program, cell, type_)
        for key, cells in zip(keys, table.cells, strict=True)
        for heading, cell, type_ in zip(table.columns.headings, cells, table.types, strict=True)
    }


def _grids(program: Program) -> dict[str, _Cells]:
    grids = {name: _table_grid(program, table) for name, table in program.tables.items()}
    for owner in dict.fromkeys(("hex", *(piece.type for piece in program.pieces))):
        heading, *rows = sheet_rows(program, owner)
        columns = [(at, name) for at, name in enumerate(heading) if at and name not in ("ruling", "reconstructed")]
        grids[owner] = {(row[0], name): row[at] for row in rows for at, name in columns}
    sides = {(f"{a}-{b}", "features"): features or "plain" for a, b, features, _ in list(hexside_rows(program))[1:]}
    grids["hexside" if program.board.is_grid else "link"] = sides
    return grids


def _cells(old: Program, new: Program) -> Iterator[CellChange]:
    """A new column is reported only where it differs from what most of its rows hold."""
    before = _grids(old)
    for sheet, after in ((sheet, grid) for sheet, grid in _grids(new).items() if sheet in before):
        earlier, usual = before[sheet], dict[str, str]()
        for column in (
            {column for _, column in after} - {column for _, column in earlier} if sheet not in new.tables else ()
        ):
            values = [value for key, value in after.items() if key[1] == column]
            usual[column] = max(dict.fromkeys(values), key=values.count)
        for row, column in {**after, **earlier}:
            was, now = earlier.get((row, column)), after.get((row, column))
            if was != now and (now or was) and (column not in usual or now != usual[column]):
                yield CellChange(sheet=sheet, row=row, column=column, old=was, new=now)
