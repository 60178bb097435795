"""The parameters, fields and other local names that are in scope at a place in a rulebook."""

from collections.abc import Iterable, Iterator
from itertools import takewhile

from kwdsl.compiler.syntax import ast

from . import builtin
from .index import SymbolIndex
from .symbols import CATEGORIES, OCCASIONS, Category, Symbol, owner_name
from .wording import topics_of


def in_scope(index: SymbolIndex, node: ast.Node) -> list[Symbol]:
    """Innermost first, so of two that are spelt alike, the first is meant."""
    return list(_ScopeSearch(index).at(node))


class _ScopeSearch:
    """One search. It enters each declaration only once, so it ends even if faulty rules refer to each other."""

    def __init__(self, index: SymbolIndex) -> None:
        self._index = index
        self._entered: set[Symbol | ast.Node] = set()

    def at(self, node: ast.Node) -> Iterator[Symbol]:
        for inner in self._index.ancestry.outward(node):
            if outer := self._index.ancestry.parent(inner):
                yield from self._local_variables_before(inner, outer)
                yield from self._given_by(outer, inner)

    def _local_variables_before(self, statement: ast.Node, outer: ast.Node) -> Iterator[Symbol]:
        """Nearest first. Outside an occasion, each `fix` makes a new variable, which hides any earlier one."""
        if isinstance(statement, ast.Statement):
            earlier = list(takewhile(lambda sibling: sibling is not statement, outer.children()))
            for sibling in reversed(earlier):
                if isinstance(sibling, ast.FixStatement | ast.RollStatement | ast.DrawStatement):
                    yield from (one for one in self._declared(sibling.variable) if one.category is Category.LOCAL)

    def _given_by(self, outer: ast.Node, inner: ast.Node) -> Iterator[Symbol]:
        """The names that a node brings into scope for one of its children."""
        match outer:
            case ast.Quantified() | ast.Selection() | ast.Aggregate() if inner is not outer.binder:
                yield from self._declared(outer.binder.name)
            case ast.ForLoop() if inner not in (outer.variable, outer.items):
                yield from self._declared(outer.variable)
            case ast.RemarkLine() if outer.repetition and inner is not outer.repetition:
                yield from self._declared(outer.repetition.variable)
            case ast.Describe() if isinstance(inner, ast.RemarkLine | ast.Shorthand):
                yield from self._given_to_line(outer, inner)
            case ast.FigureTerm():
                yield from self._inside([outer.name.text], Category.VALUE)
            case ast.Definition() | ast.ValueDef() | ast.Given() | ast.RouteDef():
                yield from self._inside([outer.name.text], CATEGORIES[type(outer)])
            case ast.ActionDef() | ast.ProcedureDef() | ast.EventDef() | ast.SequenceDef():
                yield from self._inside([owner_name(outer)], *OCCASIONS)
            case ast.PhaseStatement() | ast.StepStatement():
                yield from self._index.owned_by(outer.occasion)
            case ast.Inside():
                yield from self._inside([outer.occasion.text], *OCCASIONS)
            case ast.StartLine() | ast.PlayUntil():
                yield from self._inside([outer.occasion.text], *OCCASIONS)
            case ast.ExampleDef() | ast.SettingDef():
                yield builtin.ACTOR
                yield from self._index.fields_in_examples
            case _:
                yield from self._given_by_target(outer)

    def _given_to_line(self, describe: ast.Describe, line: ast.RemarkLine | ast.Shorthand) -> Iterator[Symbol]:
        """The shorthands above it, and what its topics can see. A shorthand sees all that any line could."""
        for earlier in reversed(describe.lines[: describe.lines.index(line)]):
            if isinstance(earlier, ast.Shorthand):
                yield from self._declared(earlier.name)
        aspect = line.aspect.text if isinstance(line, ast.RemarkLine) else None
        for topic in describe.topics:
            for symbol in topics_of(self._index, topic, aspect):
                yield from self._seen_by(symbol)

    def _seen_by(self, topic: Symbol) -> Iterator[Symbol]:
        match topic.category:
            case Category.PIECE_TYPE | Category.BUILT_IN_TYPE:
                yield builtin.subject(topic.name)
            case Category.BOX:
                yield builtin.subject("box")
            case Category.STATE | Category.ATTRIBUTE:
                yield from builtin.change_of(topic)
                yield from [builtin.subject(topic.owner)] if topic.owner else []
            case Category.FIELD | Category.LOCAL if topic.declaration:
                yield topic
                yield from self.at(topic.declaration)
            case Category.TABLE:
                yield builtin.cell(topic.name)
            case Category.DEFINITION | Category.VALUE:
                yield from self._inside([topic.name], topic.category)
            case Category.ACCOUNT:
                yield builtin.ACTOR
            case category if category in OCCASIONS:
                yield from self._inside([topic.name], *OCCASIONS)
                yield builtin.ACTOR

    def _given_by_target(self, clause: ast.Node) -> Iterator[Symbol]:
        """An attachment sees the names that its target sees."""
        index = self._index
        match clause:
            case ast.Forbid() | ast.Allow() | ast.ScoreClause() | ast.Avoid():
                if clause.subject:
                    yield builtin.subject(clause.subject.text)
                yield from self._inside(_texts(clause.targets), Category.ACTION, Category.ROUTE)
            case ast.Stop() | ast.Prefer():
                yield from self._inside(_texts(clause.targets), Category.ACTION, Category.ROUTE)
            case ast.ModifierClause():
                yield from self._inside([clause.change.target.text], Category.VALUE)
            case ast.Handler():
                yield from self._declared(clause.subjects.binder.name) if clause.subjects else ()
                yield from index.owned_by(owner_name(clause))
                for trigger in clause.triggers:
                    if trigger.form is ast.TriggerForm.ENTERS:
                        yield from (builtin.subject(trigger.name.text), builtin.subject("hex"))
                    elif trigger.form is ast.TriggerForm.NAMED:
                        yield from self._inside([trigger.name.text], *OCCASIONS)
            case ast.Begin():
                yield from index.owned_by(owner_name(clause))
                yield from self._inside([clause.occasion.text], *OCCASIONS)
            case ast.Put():
                yield from self._inside([clause.late.text], *OCCASIONS)
            case ast.Skip():
                yield from self._inside(_texts(clause.targets), *OCCASIONS)
            case ast.OfferClause():
                yield from self._inside(_texts([clause.action.name, *clause.homes]), *OCCASIONS)
                for account in index.named(clause.account.text, Category.ACCOUNT) if clause.account else ():
                    if account.node:
                        yield from self.at(account.node)
            case ast.Show() if clause.subject.text in (builtin.HEXSIDE.name, builtin.LINK.name):
                yield from builtin.HEXSIDE_ENDS
            case ast.Warn() if clause.condition:
                yield from builtin.HEXSIDE_ENDS
            case ast.Show():
                yield builtin.subject(clause.subject.text)
            case ast.Label():
                yield builtin.subject(clause.piece_type.text)
            case ast.HideClause() if clause.owner:
                yield builtin.subject(clause.owner.text)
            case ast.Waive() if self._enter(clause):
                for waived in self._waived_by(clause):
                    yield from self._given_by_target(waived)
                    yield from self.at(waived)

    def _waived_by(self, waiver: ast.Waive) -> Iterator[ast.Node]:
        """The parts of the rules that a waiver names, with those under their `in` blocks."""
        parent = self._index.ancestry.parent
        for reference in waiver.rules:
            for rule in self._index.rules_named(reference.label):
                parts = rule.declaration.walk() if rule.declaration else ()
                yield from (part for part in parts if isinstance(parent(part), ast.RuleDef | ast.Inside))

    def _inside(self, names: Iterable[str], *categories: Category) -> Iterator[Symbol]:
        """What is in scope inside the things of these names, and then around their declarations."""
        index = self._index
        for symbol in (symbol for name in names for symbol in index.named(name, *categories)):
            declaration = symbol.declaration
            if declaration is None or not self._enter(symbol):
                continue
            yield from index.owned_by(symbol.name if symbol.category in OCCASIONS else owner_name(declaration))
            if isinstance(declaration, ast.ActionDef):
                yield builtin.ACTOR
            if isinstance(declaration, ast.RouteDef):
                yield from builtin.ROUTE_STEP
                yield from self._movers(declaration)
            if isinstance(declaration, ast.ActionDef | ast.RouteDef) and declaration.like:
                yield from self._inside([declaration.like.text], symbol.category)
            yield from self.at(declaration)

    def _movers(self, route: ast.RouteDef) -> Iterator[Symbol]:
        """A route has `movers` if its first parameter is a piece."""
        match route.parameters:
            case (ast.ParameterDef(type=ast.NamedType(name=type_)) | ast.ParameterDef(name=type_), *_):
                if self._index.named(type_.text, Category.PIECE_TYPE):
                    yield builtin.movers(type_.text)

    def _declared(self, name: ast.Identifier) -> list[Symbol]:
        symbol = self._index.declared_at(name)
        return [symbol] if symbol else []

    def _enter(self, thing: Symbol | ast.Node) -> bool:
        """Notes that it has been entered, and says whether this is the first time."""
        is_new = thing not in self._entered
        self._entered.add(thing)
        return is_new


def _texts(names: Iterable[ast.Identifier]) -> list[str]:
    return [name.text for name in names]
