"""The syntax of attachments, which any rule may add to something declared elsewhere, and of the other clauses."""

from __future__ import annotations

from enum import Enum, auto

from kwdsl_interpreter.ir.formulas import Change

from .base import ClauseBase, Identifier, Keyword, Node, Number, String, node
from .declarations import Declaration, Extension, Provenance
from .expressions import Condition, Expression, Invocation, Quantified, Quantifier
from .mechanics import Given, Needs, Use
from .statements import Body
from .wording import Describe


class Ordering(Enum):
    WHEN = "when"
    GREATEST = "with greatest"
    LEAST = "with least"


class Moment(Enum):
    BEFORE = "before"
    AFTER = "after"
    INSTEAD = "instead of"
    WHENEVER = "whenever"


class TriggerForm(Enum):
    NAMED = auto()
    ANY = auto()
    ENTERS = auto()
    CHANGES = auto()


@node
class Reference(Node):
    """A rule, by its number and perhaps its short name: `7.2 rivers`"""

    number: Number | Identifier
    name: Identifier | None

    @property
    def label(self) -> str:
        return f"{self.number.text} {self.name.text}" if self.name else self.number.text


@node
class Forbid(ClauseBase):
    """`forbid move or attack with unit when … despite 7.2`"""

    keyword = "forbid"
    targets: tuple[Identifier, ...]
    subject: Identifier | None
    parameter: Identifier | None
    condition: Condition | None
    despite: tuple[Reference, ...]


@node
class Allow(ClauseBase):
    """`allow attack with unit in attackers when … despite 7.2`"""

    keyword = "allow"
    targets: tuple[Identifier, ...]
    subject: Identifier | None
    parameter: Identifier | None
    condition: Condition | None
    despite: tuple[Reference, ...]


@node
class Stop(ClauseBase):
    """`stop march when …`"""

    keyword = "stop"
    targets: tuple[Identifier, ...]
    condition: Condition | None
    despite: tuple[Reference, ...]


@node
class Ranking(Node):
    """`when …`, `with greatest …` or `with least …`. Only the first can fail, and have a `failing that`."""

    ordering: Ordering
    value: Expression
    fallback: Ranking | None = None


@node
class Prefer(ClauseBase):
    """`prefer retreat for the same unit with least …`"""

    keyword = "prefer"
    targets: tuple[Identifier, ...]
    group: Expression | None
    ranking: Ranking
    despite: tuple[Reference, ...]
    """The rules whose preferences it goes ahead of."""


@node
class Waive(ClauseBase):
    """`waive 7.2 when …`"""

    keyword = "waive"
    rules: tuple[Reference, ...]
    condition: Condition | None
    despite: tuple[Reference, ...]


@node
class OfferClause(ClauseBase):
    """`offer rebuild to red for 2 replacements in supply_phase when …`. The manner is `free` or `unlisted`."""

    keyword = "offer"
    action: Invocation
    manner: Keyword | None
    side: Expression | None
    price: Expression | None
    account: Identifier | None
    homes: tuple[Identifier, ...]
    condition: Condition | None


@node
class ValueChange(Node):
    """`add 1 to strength`, or another `Change`"""

    adjustment: Change
    target: Identifier
    amount: Expression
    rounds_up: bool | None = None
    """None unless it is followed by `rounded up` or `rounded down`."""


@node
class ModifierClause(ClauseBase):
    """`multiply strength by 2 for supply when …`"""

    keyword = "modifier"
    change: ValueChange
    stage: Identifier | None
    condition: Condition | None
    despite: tuple[Reference, ...]


@node
class Trigger(Node):
    """`attack`, `any phase`, `turn changes` or `unit enters hex`. Only the last has a `place`."""

    form: TriggerForm
    name: Identifier
    place: Identifier | None = None


@node
class Handler(ClauseBase):
    """`after attack or move when …` and its block; or `whenever …`, which has a condition and no triggers"""

    keyword = "handler"
    moment: Moment
    triggers: tuple[Trigger, ...]
    condition: Condition | None
    despite: tuple[Reference, ...]
    body: Body

    @property
    def subjects(self) -> Quantified | None:
        """The `any …` of a `whenever any …`, whose statements run for each member that it finds."""
        test = self.condition.test if self.condition and self.moment is Moment.WHENEVER else None
        return test if isinstance(test, Quantified) and test.quantifier is Quantifier.ANY else None


@node
class Skip(ClauseBase):
    """`skip supply_phase when …`"""

    keyword = "skip"
    targets: tuple[Identifier, ...]
    condition: Condition | None
    despite: tuple[Reference, ...]


@node
class Put(ClauseBase):
    """`put LATE before EARLY when …`"""

    keyword = "put"
    late: Identifier
    early: Identifier
    condition: Condition | None


@node
class Link(ClauseBase):
    """`link reserve with 0101 to 0108 for march`"""

    keyword = "link"
    place: Expression
    others: Expression
    targets: tuple[Identifier, ...]


@node
class Carry(ClauseBase):
    """`carry supply on truck`"""

    keyword = "carry"
    cargo: Identifier
    carrier: Identifier


@node
class HideClause(ClauseBase):
    """`hide all but place of unit from enemy(unit.side) when …`. Without an owner, the names are of states."""

    keyword = "hide"
    all_but: bool
    names: tuple[Identifier, ...]
    owner: Identifier | None
    side: Expression
    condition: Condition | None


@node
class Label(ClauseBase):
    """`label unit with unit.attack, unit.movement`"""

    keyword = "label"
    piece_type: Identifier
    parts: tuple[Expression, ...]


@node
class LookTrait(Node):
    """`symbol infantry`"""

    name: Identifier
    value: Expression


@node
class Show(ClauseBase):
    """`show hex as "Forest" with symbol trees when …`"""

    keyword = "show"
    subject: Identifier
    title: String
    traits: tuple[LookTrait, ...]
    condition: Condition | None


@node
class Always(ClauseBase):
    """`always … outside movement_phase`"""

    keyword = "always"
    requirement: Expression
    outside: tuple[Identifier, ...]


@node
class Begin(ClauseBase):
    """`begin at combat_phase when …`, and perhaps a block"""

    keyword = "begin"
    occasion: Identifier
    condition: Condition | None
    body: Body


@node
class ScoreClause(ClauseBase):
    """`score move with unit by … when …`"""

    keyword = "score"
    targets: tuple[Identifier, ...]
    subject: Identifier | None
    parameter: Identifier | None
    amount: Expression
    condition: Condition | None


@node
class Avoid(ClauseBase):
    """`avoid attack with unit when …`"""

    keyword = "avoid"
    targets: tuple[Identifier, ...]
    subject: Identifier | None
    parameter: Identifier | None
    condition: Condition | None


class Concern(Enum):
    """What a `warn of` looks for."""

    ALONG = "along hexsides"
    THROUGH = "through hexes"
    BORDER = "dividing"
    ISLANDS = "islands"
    NOTHING = "nothing"


@node
class Warn(ClauseBase):
    """`warn of gaps in river along hexsides unless …`"""

    keyword = "warn"
    concern: Concern
    features: tuple[Identifier, ...]
    attribute: Identifier | None
    hexes: Expression | None
    condition: Condition | None


@node
class Also(Node):
    """`also 7.3, 7.4`"""

    rules: tuple[Reference, ...]


@node
class Note(Node):
    """`ruling`, or another `Provenance`, and the reason in quotes"""

    provenance: Provenance
    strings: tuple[String, ...]


@node
class Telling(Node):
    """`telling`"""


@node
class Inside(Node):
    """`in combat_phase` and the clauses under it"""

    occasion: Identifier
    clauses: tuple[ClauseNode, ...]


@node
class Replace(Node):
    """`replace` and a declaration"""

    declaration: Declaration


Attachment = (
    Forbid
    | Allow
    | Stop
    | Prefer
    | Waive
    | OfferClause
    | ModifierClause
    | Handler
    | Skip
    | Put
    | Link
    | Carry
    | HideClause
    | Label
    | Show
    | Describe
    | Always
    | Begin
    | ScoreClause
    | Avoid
    | Warn
)
Mark = Also | Note | Telling
"""The clauses that describe their rule and do nothing else."""
Provision = Declaration | Extension | Attachment
"""The clauses that are left once a rulebook has been assembled."""
ClauseNode = Provision | Mark | Inside | Replace | Use | Given | Needs
