"""The syntax of what stands at the top level of a file, and of the lines of examples."""

from __future__ import annotations

from .base import Identifier, Node, Number, String, node
from .clauses import ClauseNode, Reference
from .declarations import Member
from .expressions import Condition, Expression
from .statements import Effect


@node
class GameHeading(Node):
    """`game` and its title"""

    title: String


@node
class VariantHeading(Node):
    """`variant "Its title" of skirmish`"""

    title: String
    base: Identifier | String


@node
class LanguageVersion(Node):
    """`language 1`"""

    version: Number


@node
class SidesDef(Node):
    """`sides red, blue`"""

    members: tuple[Member, ...]


@node
class OptionDef(Node):
    """`option weather: mild, harsh` and its description. Without choices, it is on or off."""

    name: Identifier
    choices: tuple[Identifier, ...]
    description: String


@node
class ScenarioDef(Node):
    """`scenario campaign by default`, its description, and the items that hold only in it"""

    name: Identifier
    is_default: bool
    description: String
    items: tuple[Item, ...]


@node
class Repeal(Node):
    """`repeal 7.2`"""

    rules: tuple[Reference, ...]


@node
class AddedNames(Node):
    """`added names rest_of_stack, can_trace`"""

    names: tuple[Identifier, ...]


@node
class RuleDef(Node):
    """`rule 7.2 rivers`, or `doctrine D1`, with its statement in quotes and its clauses"""

    is_doctrine: bool
    reference: Reference
    statement: String
    clauses: tuple[ClauseNode, ...]
    is_replacement: bool = False
    """Whether it is written `replace rule`."""


@node
class MechanicDef(Node):
    """`mechanic rigid_zones`, with what it does in quotes, and the clauses that a rule gets by taking it"""

    name: Identifier
    description: tuple[String, ...]
    clauses: tuple[ClauseNode, ...]


@node
class WhileGroup(Node):
    """`while …` and the items that hold only then"""

    condition: Expression
    items: tuple[Item, ...]


@node
class ExampleDef(Node):
    """`example`, its title and its lines"""

    title: String
    lines: tuple[ExampleLine, ...]


@node
class SettingDef(Node):
    """`setting river_line` and the lines that examples may share with `using`"""

    name: Identifier
    lines: tuple[ExampleLine, ...]


Item = (
    GameHeading
    | VariantHeading
    | LanguageVersion
    | SidesDef
    | OptionDef
    | ScenarioDef
    | Repeal
    | AddedNames
    | RuleDef
    | MechanicDef
    | WhileGroup
    | ExampleDef
    | SettingDef
    | ClauseNode
)


@node
class BlankBoard(Node):
    """`on a blank board`"""


@node
class Using(Node):
    """`using river_line, campaign`: settings, scenarios and options"""

    names: tuple[Identifier, ...]


@node
class MapHexes(Node):
    """`map 0101 to 0303 as rough`"""

    hexes: Expression
    word: Identifier | String


@node
class MapHexside(Node):
    """`map river between 0101 and 0102`"""

    feature: Identifier
    one: Expression
    other: Expression


@node
class StartLine(Node):
    """`begin at combat_phase when …`, in an example"""

    occasion: Identifier
    condition: Condition | None


@node
class PlayLine(Node):
    """`play` and some actions in quotes"""

    actions: tuple[String, ...]


@node
class PlayUntil(Node):
    """`play until combat_phase when …`"""

    occasion: Identifier
    condition: Condition | None


@node
class PlayResult(Node):
    """`play as if results gives "routed"`"""

    table: Identifier
    cell: String


@node
class Expect(Node):
    """`expect …`"""

    condition: Expression


@node
class ExpectAction(Node):
    """`expect illegal "move r1 0304" because 7.2`"""

    is_legal: bool
    action: String
    because: tuple[Reference, ...]


@node
class ExpectChoices(Node):
    """`expect after "retreat r1" only` and some words in quotes"""

    prefix: String
    words: tuple[String, ...]


@node
class ExpectWin(Node):
    """`expect red wins because 12.1`"""

    side: Expression
    because: tuple[Reference, ...]


@node
class ExpectSight(Node):
    """`expect red sees b1.attack`, or `expect red cannot see b1.attack`"""

    side: Expression
    sees: bool
    value: Expression


@node
class Case(Node):
    """`case`, its title and its lines. It starts afresh from the lines above it."""

    title: String
    lines: tuple[ExampleLine, ...]


Expectation = Expect | ExpectAction | ExpectChoices | ExpectWin | ExpectSight
Play = PlayLine | PlayUntil | PlayResult
ExampleLine = BlankBoard | Using | MapHexes | MapHexside | StartLine | Play | Case | Expectation | Effect
