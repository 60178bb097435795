"""What every name means: the table that expressions are checked against."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Generic, TypeVar

from kwdsl.compiler.diagnostics import AlreadyReported, Problem, unknown
from kwdsl.compiler.syntax import ast
from kwdsl_interpreter.english import spaced
from kwdsl_interpreter.errors import Span
from kwdsl_interpreter.ir import types as t
from kwdsl_interpreter.ir.board import Board
from kwdsl_interpreter.ir.expressions import Expr, Local
from kwdsl_interpreter.ir.program import Attribute, Piece, Program
from kwdsl_interpreter.ir.tables import Table
from kwdsl_interpreter.ir.types import Form, Name, Type, Value

T = TypeVar("T")

_PLAIN_TYPES = {plain.form.value: plain for plain in (t.NUMBER, t.TRUTH, t.TEXT, t.HEX, t.BOX, t.PLACE)}
GENERAL_OCCASIONS = ("phase", "step", "action", "procedure")
"""Each names the innermost occasion of its sort."""
ACTOR = Name("actor", t.SIDE)
"""The side that chooses an action, which the action's rules see as if it were a parameter."""


class Lazy(Generic[T]):
    """Worked out when first needed, so that names may be used before they are declared.

    A fault is raised once. Later calls raise `AlreadyReported`.
    """

    def __init__(self, name: str, span: Span, make: Callable[[], T]) -> None:
        self._name, self._span, self._make = name, span, make
        self._found: list[T] = []
        self._is_busy = self._was_tried = False

    def __call__(self) -> T:
        if self._found:
            return self._found[0]
        if self._is_busy:
            help = "A definition cannot use itself, even by way of others."
            raise Problem(f"{self._name} depends on itself.", self._span, help)
        if self._was_tried:
            raise AlreadyReported
        self._is_busy = self._was_tried = True
        try:
            self._found.append(self._make())
        finally:
            self._is_busy = False
        return self._found[0]


def known(value: T) -> Callable[[], T]:
    """Stands in for a `Lazy` whose value is there already."""
    return lambda: value


def locals_of(parameters: Iterable[Name], span: Span) -> dict[str, Expr]:
    return {name: Local(type_, span, name) for name, type_ in parameters}


@dataclass
class LazySignature:
    """A formula, route or action as its users see it."""

    parameters: Callable[[], tuple[Name, ...]]
    occasions: Callable[[], tuple[str, ...]] = known(())
    """Those outside which a formula has no value."""
    type: Callable[[], Type] = known(t.NOTHING)


@dataclass
class OccasionInfo:
    """What is known of an occasion before it is lowered."""

    kind: str
    title: str
    parameters: Callable[[], tuple[Name, ...]] = known(())
    scope: Callable[[], tuple[str, ...]] = known(())
    """The occasions whose fields can be seen inside it, outermost first. It is itself the last."""
    fields: dict[str, Callable[[], Type]] = field(default_factory=dict)


@dataclass(frozen=True)
class Scope:
    """What a place in the rulebook can see besides the global names.

    A question is `loose`: it sees the fields of every occasion, and finds the innermost when it is asked.
    """

    bound: dict[str, Expr] = field(default_factory=dict)
    occasions: tuple[str, ...] = ()
    loose: bool = False
    forecasts: dict[str, Expr] | None = None
    """Where `expected` may stand, it collects what each one asks for."""
    action: str = ""
    """The action whose parameters are `bound`, if any."""

    def binding(self, names: dict[str, Expr]) -> Scope:
        return replace(self, bound={**self.bound, **names})

    def within(self, occasions: Iterable[str]) -> Scope:
        """With more occasions outside those that it sees already."""
        added = [name for name in occasions if name not in self.occasions]
        return replace(self, occasions=(*added, *self.occasions)) if added else self


@dataclass
class Names:
    """The global names. The components are entered first, and then the `Declarations`."""

    kinds: dict[str, tuple[str, ...]] = field(default_factory=dict)
    titles: dict[str, str] = field(default_factory=dict)
    board: Board = field(default_factory=Board)
    piece_types: list[str] = field(default_factory=list)
    pieces: list[Piece] = field(default_factory=list)
    attributes: dict[str, Attribute] = field(default_factory=dict)
    """By `owner.name`, or by name alone for a state of the whole game."""
    tables: dict[str, Table] = field(default_factory=dict)
    odd_cells: dict[str, Problem] = field(default_factory=dict)
    """By table, the error at a cell that keeps its columns from being of one type."""
    formulas: dict[str, LazySignature] = field(default_factory=dict)
    routes: dict[str, LazySignature] = field(default_factory=dict)
    actions: dict[str, LazySignature] = field(default_factory=dict)
    occasions: dict[str, OccasionInfo] = field(default_factory=dict)
    hexside_kind: str = ""
    settings: set[str] = field(default_factory=set)
    """The options, and `scenario`: states that no rule may change."""
    lapsed: dict[str, str] = field(default_factory=dict)
    """As in `Assembly`."""
    broken: set[str] = field(default_factory=set)
    """Names whose declarations have faults. Their uses are passed over."""
    confined: set[str] = field(default_factory=set)
    """Names that only the lines after them in one handler know."""
    paths: dict[str, ast.PathParameter] = field(default_factory=dict)
    """By action, the path that is chosen in it."""
    readings: dict[str, str] = field(default_factory=dict)
    """What explanations call a name: its title, or its `reads`. A designer may write that in place of the name."""

    @classmethod
    def of(cls, program: Program) -> Names:
        """The names of a finished program, for checking questions."""
        names = cls(
            kinds=program.kinds,
            titles=program.titles,
            board=program.board,
            piece_types=[a.owner for a in program.attributes.values() if a.name == "place" and a.owner != "hex"],
            pieces=list(program.pieces),
            attributes=program.attributes,
            tables=program.tables,
            hexside_kind=program.hexside_kind,
            readings={name: formula.reads for name, formula in program.formulas.items()} | program.titles,
        )
        for name, formula in program.formulas.items():
            names.formulas[name] = LazySignature(
                known(formula.parameters), known(formula.occasions), known(formula.base.type)
            )
        names.routes = {name: LazySignature(known(route.parameters)) for name, route in program.routes.items()}
        names.actions = {name: LazySignature(known(program.occasions[name].parameters)) for name in program.actions}
        for name, occasion in program.occasions.items():
            fields = {key: known(type_) for key, type_ in occasion.fields.items()}
            names.occasions[name] = OccasionInfo(
                occasion.kind, occasion.title, known(occasion.parameters), known(occasion.scope), fields
            )
        return names

    @property
    def game_states(self) -> list[str]:
        """The attributes that belong to no piece, hex or side."""
        return [key for key, attribute in self.attributes.items() if not attribute.owner]

    def missing(self, what: str, name: ast.Identifier, among: Iterable[str], otherwise: str = "") -> Exception:
        """What to raise for a name that is not `among` those known. `otherwise` is the help if none is like it."""
        if name.text in self.broken:
            return AlreadyReported()
        if name.text in self.lapsed:
            message = f"{name.text} was declared by rule {self.lapsed[name.text]}."
            return Problem(message, name.span, f"To change {name.text} and keep what uses it, `replace` it instead.")
        among, words = list(among), spaced(name.text).casefold()
        problem = unknown(what, name.text, name.span, among, otherwise)
        for one in (one for one in among if one.casefold() != name.text.casefold()):
            if (reading := self.readings.get(one, "")).casefold() in (words, f"the {words}"):
                problem.help = f'Did you mean {one}, which reads as "{reading}"?'
                break
        return problem

    def named_type(self, name: str) -> Type | None:
        if name in self.piece_types:
            return Type(Form.PIECE, name)
        return Type(Form.KIND, name) if name in self.kinds else _PLAIN_TYPES.get(name)

    def type(self, node: ast.TypeNode) -> Type:
        if isinstance(node, ast.CollectionType):
            member = self.type(node.member)
            if member.is_collection:
                raise Problem("A collection cannot hold collections.", node.span)
            return t.set_of(member) if node.is_set else t.list_of(member)
        if found := self.named_type(node.name.text):
            return found
        among = (*_PLAIN_TYPES, *self.kinds, *self.piece_types)
        raise self.missing("type", node.name, among, "Declare it with `kind` or `piece`.")

    def occasion(self, name: ast.Identifier) -> OccasionInfo:
        """Raises `Problem` if there is none of this name, so it also serves as a check."""
        if name.text in self.occasions:
            return self.occasions[name.text]
        if name.text in self.formulas or name.text in self.routes:
            what = "a route" if name.text in self.routes else "a value"
            help = "Attach to it by name, or `waive` the rule that does. Its parameters can then be used in `when`."
            raise Problem(f"{name.text} is {what}, and not a part of play that is ever under way.", name.span, help)
        help = 'A phase goes by its title in lower case: "Combat Phase" is combat_phase.'
        raise self.missing("phase, step, procedure or action", name, self.occasions, help)

    def check_occasions(self, names: Iterable[ast.Identifier]) -> None:
        for name in names:
            self.occasion(name)

    def scope_of(self, inside: Iterable[ast.Identifier]) -> tuple[str, ...]:
        """The occasions whose fields can be seen inside these."""
        return tuple(dict.fromkeys(seen for name in inside for seen in self.occasion(name).scope()))

    def kinds_of(self, word: str) -> list[str]:
        return [kind for kind, members in self.kinds.items() if word in members]

    def everything(self, type_: Type) -> frozenset[int] | tuple[Value, ...] | None:
        """Every value of a type, if they can be listed."""
        hexes, places = len(self.board.labels), len(self.board.places)
        match type_.form:
            case Form.PIECE:
                return frozenset(index for index, piece in enumerate(self.pieces) if piece.type == type_.name)
            case Form.HEX:
                return frozenset(range(hexes))
            case Form.BOX:
                return frozenset(range(hexes, places))
            case Form.PLACE:
                return frozenset(range(places))
            case Form.TRUTH:
                return False, True
            case Form.KIND:
                return self.kinds.get(type_.name)
        return None
