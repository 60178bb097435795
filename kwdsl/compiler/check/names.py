"""What every name means: the table that expressions are checked against."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Generic, TypeVar

from kwdsl.compiler.diagnostics import AlreadyReported, Problem, unknown
from kwdsl.compiler.syntax.tree import Node
from kwdsl_interpreter.errors import Span
from kwdsl_interpreter.ir import types as t
from kwdsl_interpreter.ir.board import Board
from kwdsl_interpreter.ir.expressions import Expr
from kwdsl_interpreter.ir.program import Attribute, Piece, Program
from kwdsl_interpreter.ir.tables import Table
from kwdsl_interpreter.ir.types import Form, Name, Type

T = TypeVar("T")

_PLAIN_TYPES = {plain.form.value: plain for plain in (t.NUMBER, t.TRUTH, t.TEXT, t.HEX, t.BOX, t.PLACE)}
GENERAL_OCCASIONS = ("phase", "step", "action", "procedure")


class Lazy(Generic[T]):
    """Worked out when first needed, so that names may be used before they are declared."""

    def __init__(self, name: str, span: Span, make: Callable[[], T]) -> None:
        self._name, self._span, self._make = name, span, make
        self._found: list[T] = []
        self._state = "new"

    def __call__(self) -> T:
        if self._state == "failed":
            raise AlreadyReported
        if self._state == "busy":
            raise Problem(
                f"{self._name} depends on itself.", self._span, "A definition cannot use itself, even by way of others."
            )
        if not self._found:
            self._state = "busy"
            try:
                self._found.append(self._make())
            finally:
                self._state = "done" if self._found else "failed"
        return self._found[0]


def known(value: T) -> Callable[[], T]:
    return lambda: value


@dataclass
class Signature:
    """A formula, route or action as its users see it."""

    parameters: Callable[[], tuple[Name, ...]]
    occasions: Callable[[], tuple[str, ...]] = known(())
    type: Callable[[], Type] = known(t.NOTHING)


@dataclass
class OccasionInfo:
    kind: str
    title: str
    parameters: Callable[[], tuple[Name, ...]] = known(())
    scope: Callable[[], tuple[str, ...]] = known(())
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

    def binding(self, names: dict[str, Expr]) -> Scope:
        return replace(self, bound={**self.bound, **names})

    def within(self, occasions: Iterable[str]) -> Scope:
        """With more occasions outside those that it sees already."""
        added = [name for name in occasions if name not in self.occasions]
        return replace(self, occasions=(*added, *self.occasions)) if added else self


@dataclass
class Names:
    kinds: dict[str, tuple[str, ...]] = field(default_factory=dict)
    titles: dict[str, str] = field(default_factory=dict)
    board: Board = field(default_factory=Board)
    piece_types: list[str] = field(default_factory=list)
    pieces: list[Piece] = field(default_factory=list)
    attributes: dict[str, Attribute] = field(default_factory=dict)
    tables: dict[str, Table] = field(default_factory=dict)
    formulas: dict[str, Signature] = field(default_factory=dict)
    routes: dict[str, Signature] = field(default_factory=dict)
    actions: dict[str, Signature] = field(default_factory=dict)
    occasions: dict[str, OccasionInfo] = field(default_factory=dict)
    hexside_kind: str = ""
    settings: set[str] = field(default_factory=set)
    """The options, and `scenario`: states that no rule may change."""
    lapsed: dict[str, str] = field(default_factory=dict)
    broken: set[str] = field(default_factory=set)
    """Names whose declarations have faults. Their uses are passed over."""
    confined: set[str] = field(default_factory=set)
    """Names that only the lines after them in one handler know."""

    @classmethod
    def of(cls, program: Program) -> Names:
        """The names of a finished program, for checking questions."""
        names = cls(
            program.kinds, program.titles, program.board, [], list(program.pieces), program.attributes, program.tables
        )
        names.piece_types = [a.owner for a in program.attributes.values() if a.name == "place" and a.owner != "hex"]
        names.hexside_kind = program.hexside_kind
        for name, formula in program.formulas.items():
            names.formulas[name] = Signature(
                known(formula.parameters), known(formula.occasions), known(formula.base.type)
            )
        names.routes = {name: Signature(known(route.parameters)) for name, route in program.routes.items()}
        names.actions = {name: Signature(known(program.occasions[name].parameters)) for name in program.actions}
        for name, occasion in program.occasions.items():
            fields = {key: known(type_) for key, type_ in occasion.fields.items()}
            names.occasions[name] = OccasionInfo(
                occasion.kind, occasion.title, known(occasion.parameters), known(occasion.scope), fields
            )
        return names

    def missing(self, what: str, node: Node, among: Iterable[str], otherwise: str = "") -> Exception:
        if node.text in self.broken:
            return AlreadyReported()
        if node.text in self.lapsed:
            message = f"{node.text} was declared by rule {self.lapsed[node.text]}."
            return Problem(message, node.span, f"To change {node.text} and keep what uses it, `replace` it instead.")
        return unknown(what, node.text, node.span, among, otherwise)

    def named_type(self, name: str) -> Type | None:
        if name in self.piece_types:
            return Type(Form.PIECE, name)
        return Type(Form.KIND, name) if name in self.kinds else _PLAIN_TYPES.get(name)

    def type(self, node: Node) -> Type:
        if node.kind != "type":
            item = self.type(node[0])
            if item.is_collection:
                raise Problem("A collection cannot hold collections.", node.span)
            return t.set_of(item) if node.kind == "set_type" else t.list_of(item)
        if found := self.named_type(node[0].text):
            return found
        raise self.missing(
            "type", node[0], (*_PLAIN_TYPES, *self.kinds, *self.piece_types), "Declare it with `kind` or `piece`."
        )

    def parameters(self, node: Node | None) -> tuple[Name, ...]:
        """Those of a definition, route or procedure. One named after its type need not state it."""
        found: dict[str, Name] = {}
        for parameter in node or ():
            name = parameter[0]
            if parameter.kind != "parameter" or parameter.parts[2] or parameter.parts[3]:
                raise Problem(
                    "Only an action's parameters are chosen from something.",
                    parameter.span,
                    "Give just a name and a type.",
                )
            if name.text in found:
                raise Problem(f"There are two parameters named {name.text}.", name.span)
            found[name.text] = Name(name.text, self.parameter_type(parameter))
        return tuple(found.values())

    def parameter_type(self, parameter: Node) -> Type:
        name = parameter[0]
        type_ = self.type(parameter[1]) if parameter.parts[1] else self.named_type(name.text)
        if type_ is None:
            raise (
                AlreadyReported
                if name.text in self.broken
                else Problem(f"{name.text} needs a type.", name.span, f"Write it as in `{name.text}: hex`.")
            )
        return type_

    def occasion(self, node: Node) -> OccasionInfo:
        if node.text not in self.occasions and node.text in (*self.formulas, *self.routes):
            what = "a route" if node.text in self.routes else "a value"
            help = "Attach to it by name, or `waive` the rule that does. Its parameters can then be used in `when`."
            raise Problem(f"{node.text} is {what}, and not a part of play that is ever under way.", node.span, help)
        if node.text not in self.occasions:
            help = 'A phase goes by its title in lower case: "Combat Phase" is combat_phase.'
            raise self.missing("phase, step, procedure or action", node, self.occasions, help)
        return self.occasions[node.text]

    def scope_of(self, inside: Iterable[Node]) -> tuple[str, ...]:
        """The occasions whose fields can be seen inside these."""
        return tuple(dict.fromkeys(name for node in inside for name in self.occasion(node).scope()))

    def kinds_of(self, word: str) -> list[str]:
        return [kind for kind, members in self.kinds.items() if word in members]

    def everything(self, type_: Type) -> frozenset[int] | tuple[object, ...] | None:
        """Every value of a type, if they can be listed."""
        if type_.form is Form.PIECE:
            return frozenset(index for index, piece in enumerate(self.pieces) if piece.type == type_.name)
        if type_.is_place:
            hexes = len(self.board.labels)
            return frozenset(range(hexes * (type_ == t.BOX), hexes if type_ == t.HEX else len(self.board.places)))
        return (False, True) if type_ == t.TRUTH else self.kinds.get(type_.name) if type_.form is Form.KIND else None
