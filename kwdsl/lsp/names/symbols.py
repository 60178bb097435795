"""The symbols that a syntax tree declares."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from kwdsl.compiler.check.declarations import GAME
from kwdsl.compiler.syntax import ast
from kwdsl.lsp.next_tokens import PLACEHOLDER
from kwdsl.lsp.recovery import AT_CURSOR
from kwdsl_interpreter.english import plural
from kwdsl_interpreter.errors import Span
from kwdsl_interpreter.ir.program import CARRIER

from .ancestry import Ancestry


class Category(StrEnum):
    """What a name stands for. Completion shows the value beside the name."""

    RULE = "rule"
    SETTING = "setting"
    MECHANIC = "mechanic"

    KIND = "kind"
    PIECE_TYPE = "piece"
    BUILT_IN_TYPE = "type"

    WORD = "word"
    """A member of a kind, a side, a scenario or a choice of an option."""
    PIECE = "id"
    HEX = "hex"
    BOX = "box"
    ALL = "all"
    """The plural of a type, which stands for all its values."""
    OPTION = "option"
    STATE = "state"
    ATTRIBUTE = "attribute"
    TABLE = "table"
    HEADING = "heading"
    """A word that heads a row or a column of a table."""

    DEFINITION = "definition"
    VALUE = "value"
    STAGE = "stage"
    FUNCTION = "function"
    ROUTE = "route"

    ACTION = "action"
    PROCEDURE = "procedure"
    EVENT = "event"
    SEQUENCE = "sequence"
    PHASE = "phase"
    STEP = "step"
    GENERAL_OCCASION = "occasion"
    """`phase`, `action` and the like, which stand for the innermost occasion of that sort."""
    DEED = "deed"
    """`enter`, which a piece can do although it is not an occasion."""
    ACCOUNT = "account"

    FIELD = "field"
    """A parameter, variable or state of an occasion."""
    LOCAL = "local"
    LOOK = "look"
    """A trait that `show` sets, or one of its words."""
    LINE = "line"
    """The word that begins a line of a `describe`."""

    # Completion also offers these two, which no symbol has.
    KEYWORD = "keyword"
    FILE = "file"


OCCASIONS = (Category.ACTION, Category.PROCEDURE, Category.EVENT, Category.SEQUENCE, Category.PHASE, Category.STEP)
VariableStatement = ast.FixStatement | ast.RollStatement | ast.DrawStatement | ast.ForLoop
_Script = ast.Handler | ast.Begin | ast.ExampleDef | ast.SettingDef
"""What has statements but is not an occasion, so that its variables are local to it."""

CATEGORIES: dict[type[ast.Node], Category] = {
    ast.KindDef: Category.KIND,
    ast.PieceDef: Category.PIECE_TYPE,
    ast.BoxDef: Category.BOX,
    ast.StateDef: Category.STATE,
    ast.TableDef: Category.TABLE,
    ast.Definition: Category.DEFINITION,
    ast.ValueDef: Category.VALUE,
    ast.Given: Category.VALUE,
    ast.RouteDef: Category.ROUTE,
    ast.ActionDef: Category.ACTION,
    ast.ProcedureDef: Category.PROCEDURE,
    ast.EventDef: Category.EVENT,
}
"""What each declaration that has a name declares."""


@dataclass(frozen=True, eq=False)
class Symbol:
    """One declaration. Those with the same `key`, such as a value and its replacement, declare the same thing."""

    category: Category
    name: str
    node: ast.Node | None = None
    """Its name as written, or its declaration if that does not spell the name. None if it is built in."""
    declaration: ast.Node | None = None
    owner: str = ""
    """A word's kind, an attribute's type, a field's occasion, or the `owner_name` of a local name's scope."""
    type: str = ""
    """Its type, or that of its members. Empty if it has none, or if the resolver must infer it from the declaration."""
    about: str = ""
    """What hover says of a built-in, or the other cells of a row."""
    row: Span | None = None
    """The cell that names it, for a piece or a hex."""

    @property
    def key(self) -> tuple[Category, str, str]:
        return self.category, self.owner, self.name

    @property
    def span(self) -> Span | None:
        """Where go-to-definition leads."""
        return self.row or (self.node.span if self.node else None)


def owner_name(scope: ast.Node) -> str:
    """The `owner` of the names that hold inside a node. A replacement has the same one as what it replaces."""
    match scope:
        case ast.SequenceDef():
            return GAME
        case ast.ActionDef() | ast.ProcedureDef() | ast.EventDef():
            return scope.name.text
        case ast.Definition() | ast.ValueDef() | ast.RouteDef():
            return f"{scope.keyword} {scope.name.text}"
        case ast.Given():
            return f"{ast.ValueDef.keyword} {scope.name.text}"
    return str(scope.span)


def declared_in(item: ast.Item, ancestry: Ancestry) -> Iterator[Symbol]:
    """In the order in which they are written, without the names that error recovery has put in."""
    for node in item.walk():
        if not isinstance(node, ast.Token):
            yield from (symbol for symbol in _declared(node, ancestry) if symbol.name not in (PLACEHOLDER, AT_CURSOR))


def _declared(node: ast.Node, ancestry: Ancestry) -> Iterator[Symbol]:
    """The symbols of one node, without those of the nodes under it."""

    def symbol(category: Category, name: ast.Identifier, owner: str = "", type_: str = "") -> Symbol:
        return Symbol(category, name.text, name, node, owner, type_)

    def word(name: ast.Identifier, kind: str) -> Symbol:
        return symbol(Category.WORD, name, kind, kind)

    def variable(name: ast.Identifier, scope: ast.Node) -> Symbol:
        return symbol(Category.FIELD if isinstance(scope, ast.RoutineDef) else Category.LOCAL, name, owner_name(scope))

    match node:
        case ast.RuleDef():
            yield Symbol(Category.RULE, node.reference.label, node.reference, node)
        case ast.SettingDef():
            yield symbol(Category.SETTING, node.name)
        case ast.MechanicDef():
            yield symbol(Category.MECHANIC, node.name)
        case ast.ScenarioDef():
            yield word(node.name, "scenario")
        case ast.OptionDef():
            yield symbol(Category.OPTION, node.name, type_=node.name.text if node.choices else "truth")
            yield from (word(choice, node.name.text) for choice in node.choices)
        case ast.Member():
            kind = ancestry.parent(node)
            yield word(node.name, kind.name.text if isinstance(kind, ast.KindDef | ast.KindExtension) else "side")
        case ast.KindDef() | ast.PieceDef():
            yield from _type_symbols(node)
        case ast.AttributeDef():
            holder = ancestry.parent(ancestry.parent(node))
            owner = holder.name.text if isinstance(holder, ast.PieceDef | ast.PieceExtension) else "hex"
            yield symbol(Category.ATTRIBUTE, node.name, owner)
        case ast.StateDef():
            if node.owner:
                yield symbol(Category.ATTRIBUTE, node.name, node.owner.text)
            elif inside := ancestry.enclosing(node, ast.Inside):
                yield symbol(Category.FIELD, node.name, inside.occasion.text)
            else:
                yield symbol(Category.STATE, node.name)
        case ast.Carry():
            cargo, carrier = node.cargo.text, node.carrier.text
            yield Symbol(Category.ATTRIBUTE, CARRIER, node, node, cargo, carrier)
            yield Symbol(Category.ATTRIBUTE, plural(cargo), node, node, carrier, cargo)
        case ast.TableDef():
            yield symbol(Category.TABLE, node.name)
            for part in re.findall(r"\{(\w+)", node.reads.text if node.reads else ""):
                yield Symbol(Category.ATTRIBUTE, part, node.reads, node, f"cell of {node.name.text}")
        case ast.BoxDef() | ast.Definition() | ast.ValueDef() | ast.Given() | ast.RouteDef():
            yield symbol(CATEGORIES[type(node)], node.name)
        case ast.ActionDef() | ast.ProcedureDef() | ast.EventDef():
            yield symbol(CATEGORIES[type(node)], node.name)
        case ast.StageDef() if node.name and (value := ancestry.enclosing(node, ast.ValueDef)):
            yield symbol(Category.STAGE, node.name, value.name.text)
        case ast.SequenceDef():
            yield Symbol(Category.SEQUENCE, GAME, node, node)
        case ast.PhaseStatement():
            yield Symbol(Category.PHASE, node.occasion, node.title, node)
        case ast.StepStatement():
            yield symbol(Category.STEP, node.name)
        case ast.PayStatement():
            yield symbol(Category.ACCOUNT, node.account)
        case ast.ParameterDef() | ast.PathParameter():
            yield variable(node.name, ancestry.parents[node])
        case ast.Binder() | ast.Shorthand():
            yield variable(node.name, node)
        case ast.Repetition():
            yield variable(node.variable, node)
        case ast.FixStatement() | ast.RollStatement() | ast.DrawStatement() | ast.ForLoop():
            scopes = (outer for outer in ancestry.outward(node) if isinstance(outer, ast.RoutineDef | _Script))
            yield variable(node.variable, next(scopes))


def _type_symbols(node: ast.KindDef | ast.PieceDef) -> Iterator[Symbol]:
    """A type, and the names that come with it."""
    name = node.name.text
    yield Symbol(CATEGORIES[type(node)], name, node.name, node)
    yield Symbol(Category.ALL, plural(name), node.name, node, type=name)
    if isinstance(node, ast.PieceDef):
        yield Symbol(Category.ATTRIBUTE, plural(name), node.name, node, "hex", name)
        for attribute, where in (("place", "hex or box"), ("hex", "hex")):
            about = f"The {where} that it is in, or `nothing`."
            yield Symbol(Category.ATTRIBUTE, attribute, owner=name, type="hex", about=about)


def type_name(written: ast.TypeNode) -> str:
    """The name of a type, or of its members' type if it is a collection."""
    return written.name.text if isinstance(written, ast.NamedType) else type_name(written.member)


def coarse(type_: str) -> str:
    """The resolver does not tell hexes, boxes and places apart."""
    return "hex" if type_ in ("box", "place") else type_
