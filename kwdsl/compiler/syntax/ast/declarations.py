"""The syntax of declarations, which each give a name its meaning, and of extensions, which add to components."""

from __future__ import annotations

from enum import Enum

from kwdsl_interpreter.ir.formulas import StageKind

from .base import ClauseBase, Identifier, Node, Number, Row, String, node
from .expressions import Expression, Invocation
from .statements import Body


class Provenance(Enum):
    PRINTED = "printed"
    RULING = "ruling"
    RECONSTRUCTED = "reconstructed"
    HOUSE = "house"


@node
class NamedType(Node):
    """`hex`"""

    name: Identifier


@node
class CollectionType(Node):
    """`set of hex`, or `list of hex`"""

    is_set: bool
    member: TypeNode


TypeNode = NamedType | CollectionType


@node
class ParameterDef(Node):
    """`goal: hex in neighbours(start) for each of movers`. One that is named after its type need not state it."""

    name: Identifier
    type: TypeNode | None
    domain: Expression | None
    for_each: Identifier | None


@node
class PathParameter(Node):
    """`path: path along march(unit) or rail(unit)`"""

    name: Identifier
    routes: tuple[Invocation, ...]


Parameters = tuple[ParameterDef | PathParameter, ...]


@node
class Member(Node):
    """A word of a kind, or a side: `red "Red Army"`"""

    name: Identifier
    title: String | None


@node
class Sheet(Node):
    """`from "units.csv", reconstructed`"""

    file: String
    provenance: Provenance | None


@node
class AttributeDef(Node):
    """`attack: number = 0`, or `static: truth marked "()" on attack`"""

    name: Identifier
    type: TypeNode
    mark: String | None
    marked_on: Identifier | None
    default: Expression | None


@node
class LegendEntry(Node):
    """`"w" is woods`"""

    character: String
    value: Identifier | Number | String


@node
class Drawing(Node):
    """`terrain drawn from "0101" as ". . w" ". w w" where "w" is woods`"""

    attribute: Identifier
    corner: String | None
    lines: tuple[String, ...]
    key: tuple[LegendEntry, ...]


@node
class Listing(Node):
    """The rows that are indented under a clause. Under a piece or the board, attributes may stand among them."""

    provenance: Provenance | None
    entries: tuple[AttributeDef | Drawing | Row, ...]

    @property
    def rows(self) -> list[Row]:
        return [entry for entry in self.entries if isinstance(entry, Row)]

    @property
    def attributes(self) -> list[AttributeDef]:
        return [entry for entry in self.entries if isinstance(entry, AttributeDef)]

    @property
    def drawings(self) -> list[Drawing]:
        return [entry for entry in self.entries if isinstance(entry, Drawing)]


RowSource = Sheet | Listing


@node
class BoardSize(Node):
    """`sized 8 by 6`"""

    columns: Number
    rows: Number


@node
class SheetJoin(Node):
    """`"B0101" at "A3301"`"""

    hex: String
    at: String


@node
class Trait(Node):
    """`even columns lower`"""

    words: tuple[Identifier, ...]


@node
class TraitList(Node):
    """`flat hexes, even columns lower`"""

    members: tuple[Trait, ...]


@node
class StageDef(Node):
    """`multiply for supply`"""

    operation: StageKind
    name: Identifier | None


@node
class StageList(Node):
    """`then add then round down`"""

    members: tuple[StageDef, ...]


@node
class KindDef(ClauseBase):
    """`kind terrain: clear, rough`"""

    keyword = "kind"
    name: Identifier
    members: tuple[Member, ...]


@node
class BoardDef(ClauseBase):
    """`board of flat hexes, even columns lower labelled "xxyy" from "map.csv"`"""

    keyword = "board"
    traits: TraitList
    label_form: String | None
    joins: tuple[SheetJoin, ...]
    extent: Sheet | BoardSize | None
    listing: Listing | None


@node
class HexsidesDef(ClauseBase):
    """`hexsides of feature from "hexsides.csv"`, or `links of`, which means the same"""

    keyword = "hexsides"
    feature_kind: Identifier
    rows: RowSource


@node
class PieceDef(ClauseBase):
    """`piece unit from "units.csv"`"""

    keyword = "piece"
    name: Identifier
    sheet: Sheet | None
    listing: Listing | None


@node
class BoxDef(ClauseBase):
    """`box eliminated "Eliminated units"`"""

    keyword = "box"
    name: Identifier
    title: String | None


@node
class StateDef(ClauseBase):
    """`state unit.spent: truth = no until end of game_turn`"""

    keyword = "state"
    owner: Identifier | None
    name: Identifier
    type: TypeNode
    initial: Expression | None
    until: Identifier | None
    is_seating: bool
    """`one for each seat`: its words are the players, and it says which of them plays each side."""


@node
class TableDef(ClauseBase):
    """`table results by terrain and die reads "{attacker}/{defender}" rounding down`, and its rows"""

    keyword = "table"
    name: Identifier
    keys: tuple[Identifier, ...]
    reads: String | None
    rounds_down: bool
    rows: RowSource


@node
class Definition(ClauseBase):
    """`define stacked(hex) reads "…" = …`, which no rule can change"""

    keyword = "define"
    name: Identifier
    parameters: Parameters
    reads: String | None
    value: Expression


@node
class ValueDef(ClauseBase):
    """`value strength(unit) reads "…" = … then add then round down`, which rules may modify"""

    keyword = "value"
    name: Identifier
    parameters: Parameters
    reads: String | None
    value: Expression
    stages: StageList | None


@node
class RouteDef(ClauseBase):
    """`route march(unit) like walk from START paying COST within BUDGET exactly LENGTH`"""

    keyword = "route"
    name: Identifier
    parameters: Parameters
    like: Identifier | None
    start: Expression | None
    cost: Expression | None
    budget: Expression | None
    length: Expression | None


@node
class ActionDef(ClauseBase):
    """`action assault(target: hex) like attack reads "assault {target}" odds of result`, and its block"""

    keyword = "action"
    name: Identifier
    parameters: Parameters
    like: Identifier | None
    reads: String | None
    odds: Identifier | None
    body: Body


@node
class ProcedureDef(ClauseBase):
    """`procedure eliminate(unit)` and its block"""

    keyword = "procedure"
    name: Identifier
    parameters: Parameters
    body: Body


@node
class EventDef(ClauseBase):
    """`event surrender(unit)`"""

    keyword = "event"
    name: Identifier
    parameters: Parameters


@node
class SequenceDef(ClauseBase):
    """`sequence` and its block"""

    keyword = "sequence"
    body: Body


@node
class KindExtension(ClauseBase):
    """`extend kind terrain with swamp`"""

    keyword = "extend kind"
    name: Identifier
    members: tuple[Member, ...]


@node
class PieceExtension(ClauseBase):
    """`extend piece unit from "more.csv"`"""

    keyword = "extend piece"
    name: Identifier
    sheet: Sheet | None
    listing: Listing | None


@node
class BoardExtension(ClauseBase):
    """`extend board from "more.csv"`"""

    keyword = "extend board"
    sheet: Sheet | None
    listing: Listing | None


@node
class HexsidesExtension(ClauseBase):
    """`extend hexsides` and its rows"""

    keyword = "extend hexsides"
    rows: RowSource


@node
class TableExtension(ClauseBase):
    """`extend table results` and its rows"""

    keyword = "extend table"
    name: Identifier
    rows: RowSource


FormulaDef = Definition | ValueDef
RoutineDef = ActionDef | ProcedureDef | EventDef | SequenceDef
"""The declarations of occasions. Phases and steps, the other occasions, are statements."""
Declaration = (
    KindDef | BoardDef | HexsidesDef | PieceDef | BoxDef | StateDef | TableDef | FormulaDef | RouteDef | RoutineDef
)
Extension = KindExtension | PieceExtension | BoardExtension | HexsidesExtension | TableExtension
