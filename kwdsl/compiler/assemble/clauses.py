"""A rulebook as one flat list of clauses, each of which knows its rule and what stands around it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeGuard, TypeVar, assert_never, overload

from kwdsl.compiler.diagnostics import Problem, unknown
from kwdsl.compiler.load.sources import Sources
from kwdsl.compiler.syntax import ast
from kwdsl_interpreter.english import nearest
from kwdsl_interpreter.errors import Span
from kwdsl_interpreter.ir.expressions import NO_RULE
from kwdsl_interpreter.ir.program import Rule

_Node = TypeVar("_Node", bound=ast.Provision, covariant=True)
_A = TypeVar("_A", bound=ast.Provision)
_B = TypeVar("_B", bound=ast.Provision)
_C = TypeVar("_C", bound=ast.Provision)
_D = TypeVar("_D", bound=ast.Provision)


@dataclass(frozen=True, eq=False)
class Placed(Generic[_Node]):
    """A clause's syntax, with its place in the rulebook."""

    node: _Node
    rule: int = NO_RULE
    """An index into `Assembly.rules`."""
    layer: int = 0
    """The game is 0, and each variant one more."""
    inside: tuple[ast.Identifier, ...] = ()
    """The occasions named by the `in` blocks around it, outermost first."""
    conditions: tuple[ast.Expression | ast.ScenarioDef, ...] = ()
    """The `while` conditions and the scenario around it."""
    replaces: Placed[ast.Declaration] | None = None
    advises: bool = False
    """Whether it stands in a doctrine."""
    figure: ast.TypeNode | None = None
    """For a value that a mechanic declares with `given`, the type that it must have."""

    def narrowed(self, node: _A) -> Placed[_A]:
        """The same clause, for mypy's sake, once a `match` has found what sort its own `node` is."""
        assert is_a(self, type(node))
        return self


Clause = Placed[ast.Provision]
"""A clause of any sort."""


def is_a(clause: Clause, sort: type[_A]) -> TypeGuard[Placed[_A]]:
    """`isinstance` of a clause's node, in a form that narrows the clause itself for mypy."""
    return isinstance(clause.node, sort)


def is_declaration(clause: Clause) -> TypeGuard[Placed[ast.Declaration]]:
    return isinstance(clause.node, ast.Declaration)


def declared_name(node: ast.Declaration) -> ast.Node:
    """Where a message about a declaration points. The board and the sequence have no name, and stand for their own."""
    if isinstance(node, ast.BoardDef | ast.SequenceDef):
        return node
    return node.feature_kind if isinstance(node, ast.HexsidesDef) else node.name


def declared_key(node: ast.Declaration) -> tuple[str, str]:
    """A namespace, and the name in it. No two declarations may have the same key."""
    match node:
        case ast.BoardDef() | ast.HexsidesDef() | ast.SequenceDef():
            return node.keyword, node.keyword
        case ast.KindDef() | ast.PieceDef() | ast.RouteDef():
            return node.keyword, node.name.text
        case ast.StateDef():
            return "name", f"{node.owner.text}.{node.name.text}" if node.owner else node.name.text
        case ast.BoxDef() | ast.TableDef() | ast.Definition() | ast.ValueDef():
            return "name", node.name.text
        case ast.ActionDef() | ast.ProcedureDef() | ast.EventDef():
            return "occasion", node.name.text
        case _:
            assert_never(node)


def overruled_by(node: ast.Provision) -> tuple[ast.Reference, ...]:
    """The rules that a clause makes an exception to: those after `despite`, and then those that it waives."""
    if not isinstance(node, ast.Attachment):
        return ()
    match node:
        case ast.Waive():
            return node.despite + node.rules
        case ast.Forbid() | ast.Allow() | ast.Stop() | ast.ModifierClause() | ast.Handler() | ast.Skip():
            return node.despite
        case ast.Prefer() | ast.OfferClause() | ast.Put() | ast.Link() | ast.HideClause() | ast.Always() | ast.Begin():
            return ()
        case ast.Carry() | ast.Label() | ast.Show() | ast.Describe() | ast.ScoreClause() | ast.Avoid() | ast.Warn():
            return ()
        case _:
            assert_never(node)


def block_of(node: ast.Provision) -> ast.Body:
    """The statements that are written under a clause, if any."""
    if isinstance(node, ast.ActionDef | ast.ProcedureDef | ast.SequenceDef | ast.Handler | ast.Begin):
        return node.body
    return ()


@dataclass
class Assembly:
    """A game with its variants applied. The later stages only read it."""

    sources: Sources
    bases: dict[str, set[str]] = field(default_factory=dict)
    """For each variant's layer, the layers that it is built on."""
    title: str = ""
    variants: list[str] = field(default_factory=list)
    sides: tuple[ast.Member, ...] = ()
    options: list[ast.OptionDef] = field(default_factory=list)
    scenarios: list[ast.ScenarioDef] = field(default_factory=list)
    rules: list[Rule] = field(default_factory=list)
    clauses: list[Clause] = field(default_factory=list)
    """Those outside any rule, and then the rest in the order of their rules."""
    examples: list[ast.ExampleDef] = field(default_factory=list)
    settings: dict[str, ast.SettingDef] = field(default_factory=dict)
    by_label: dict[str, set[int]] = field(default_factory=dict)
    """The indices of the rules that each number, or number and name, refers to."""
    repealed: set[str] = field(default_factory=set)
    """The labels and numbers of repealed rules, which may still be referred to."""
    lapsed: dict[str, str] = field(default_factory=dict)
    """Names that a repealed rule declared, each with that rule and where it is repealed."""
    is_whole: bool = True
    """False if a mechanic could not be taken, or lacks something, so that later stages would only repeat that."""
    _by_sorts: dict[tuple[type[ast.Provision], ...], list[Clause]] = field(default_factory=dict)

    @overload
    def of(self, a: type[_A], /) -> list[Placed[_A]]: ...
    @overload
    def of(self, a: type[_A], b: type[_B], /) -> list[Placed[_A | _B]]: ...
    @overload
    def of(self, a: type[_A], b: type[_B], c: type[_C], /) -> list[Placed[_A | _B | _C]]: ...
    @overload
    def of(self, a: type[_A], b: type[_B], c: type[_C], d: type[_D], /) -> list[Placed[_A | _B | _C | _D]]: ...
    def of(self, *sorts: type[Any]) -> list[Placed[Any]]:
        """The clauses of these sorts, in the order of `clauses`. The list is shared, and must not be changed."""
        if sorts not in self._by_sorts:
            self._by_sorts[sorts] = [clause for clause in self.clauses if isinstance(clause.node, sorts)]
        return self._by_sorts[sorts]

    def where(self, span: Span) -> str:
        return f"{self.sources.path(span.file)}:{span.line}"

    def added_term(self, mechanic: Span, term: str) -> str:
        """What to write after a `use` to give it one more term. `mechanic` is where the `use` names it."""
        line = "".join((self.sources.text(mechanic.file) or "").split("\n")[mechanic.line - 1 : mechanic.line])
        return f", {term}" if line[mechanic.end - 1 :].split()[:1] == ["with"] else f"with {term}"

    def are_strangers(self, one: Span, other: Span) -> bool:
        """Whether two places are in variants of which neither is built on the other."""
        a, b = one.layer, other.layer
        return a != b and a in self.bases and b in self.bases and a not in self.bases[b] and b not in self.bases[a]

    def missing(self, what: str, name: str, span: Span, known: dict[str, Span]) -> Problem:
        """The error for an unknown rule or declaration. It says where the likeliest one is, or how to list them."""
        problem = unknown(what, name, span, known, f"`kwdsl rules {self.sources.layers[0].name}` lists the rules.")
        if near := nearest(name, known, 1):
            problem.help += f" {near[0]} is at {self.where(known[near[0]])}."
        return problem

    def referred(self, references: Iterable[ast.Reference]) -> set[int]:
        """The rules that references name.

        A number alone names every rule that bears it, but not those of an unrelated variant if there are others.
        """
        found: set[int] = set()
        for reference in references:
            label = reference.label
            named = self.by_label.get(label, set())
            if not named and label not in self.repealed:
                raise self.missing("rule", label, reference.span, {rule.label: rule.span for rule in self.rules})
            related = {index for index in named if not self.are_strangers(self.rules[index].span, reference.span)}
            found |= related or named
        return found
