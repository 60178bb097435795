"""A whole compiled rulebook. Rules and blocks are referred to by index, everything else by name."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from kwdsl_interpreter.english import spaced
from kwdsl_interpreter.errors import Span
from kwdsl_interpreter.frozen import record

from .actions import Action, Score
from .board import Board
from .builtins import Builtin, Function
from .expressions import Expr, Guard, Throughout
from .formulas import Formula
from .instructions import Decide, End, Instruction, Jump, Offer
from .tables import Table
from .types import Name, Type, Value
from .wording import Aspect, Remark, Sort

PLACES = 0
"""The column of facts that says where each piece is."""
CARRIER = "carrier"
DOCTRINE = "doctrine"
"""The source of a rule that only advises bots."""


@record
class Rule:
    """A numbered rule. `results.Rule` is the same as it is shown to users."""

    number: str
    name: str
    statement: str
    also: tuple[str, ...]
    """Other numbers under which the printed rules say the same."""
    source: str
    note: str
    telling: bool
    """Whether it may let a secret shape the options of a side that cannot see it."""
    span: Span
    active: bool
    """Whether it holds anything that can apply in play, and not only names."""
    exceptions: tuple[int, ...] = ()

    @property
    def label(self) -> str:
        return f"{self.number} {self.name}".strip()


@record
class Attribute:
    """A fact about each piece of a type, each place, each side, or (with no `owner`) about the game.

    With a `column` it lives in the state and `values` are where it starts; without, it never changes.
    """

    owner: str
    name: str
    type: Type
    rule: int
    values: Value
    column: int | None = None
    sources: tuple[str, ...] = ()
    """Where each value comes from, such as "printed" or "reconstructed"."""
    until: str = ""
    """The occasion whose end resets it."""
    is_from_library: bool = False
    is_seating: bool = False
    """Whether it says which player has each side. Every player then has exactly one."""


class Piece(NamedTuple):
    name: str
    type: str


@record
class Route:
    name: str
    rule: int
    parameters: tuple[Name, ...]
    start: Expr
    cost: Expr | None
    budget: Expr | None
    length: Expr | None
    """The exact number of steps, if it has one."""
    bans: tuple[Guard, ...]
    """Bans on the route as a whole; `step_bans` and `stops` look at one step."""
    step_bans: tuple[Guard, ...]
    stops: tuple[Guard, ...]
    links: tuple[tuple[int, Expr, Expr], ...]
    """Each is a rule, a place, and the places that it makes adjacent to it."""


@record
class Block:
    """The code of one occasion, its handlers included.

    `names` is every name that it answers to: its own, those of actions that it is `like`, and its kind.
    """

    names: tuple[str, ...]
    title: str
    rule: int
    parameters: tuple[Name, ...]
    code: tuple[Instruction, ...]
    after: int
    """Where in `code` its `after` handlers start."""


@record
class Occasion:
    """What rules may say of an occasion. It sees the fields of those in `scope`, innermost last."""

    kind: str
    title: str
    parameters: tuple[Name, ...]
    fields: dict[str, Type]
    scope: tuple[str, ...]


def state_of(side: str, name: str) -> str:
    """The name under which a `Hide` holds one side's state, like a state of the game."""
    return f"{side}.{name}"


def count_of(action: str) -> str:
    """The name under which a `Hide` holds how often an action is taken in secret, like a state of the game."""
    return f"count of {action}"


@record
class Hide:
    piece_type: str
    attributes: frozenset[str]
    """What is hidden. With "id" among them, the piece goes by a handle."""
    side: Expr | None
    guard: Guard


@record
class Beginning:
    """Play starts at the first `occasion` where `condition` holds, once `block` has set the scene."""

    occasion: str
    condition: Expr
    block: int
    guard: Guard


@record
class Look:
    """How to draw each hex, hexside or piece of a type for which `condition` holds."""

    subject: str
    caption: str
    traits: dict[str, Expr]
    condition: Expr


class Option(NamedTuple):
    description: str
    choices: tuple[str, ...]
    """Empty for an option that is on or off."""


@dataclass(frozen=True, eq=False)
class Program:
    title: str
    variants: tuple[str, ...]
    rules: tuple[Rule, ...]
    kinds: dict[str, tuple[str, ...]]
    titles: dict[str, str]
    """How to show a word, a box or any other name, where the name itself will not do."""
    board: Board
    hexside_kind: str
    pieces: tuple[Piece, ...]
    attributes: dict[str, Attribute]
    tables: dict[str, Table]
    formulas: dict[str, Formula]
    routes: dict[str, Route]
    actions: dict[str, Action]
    occasions: dict[str, Occasion]
    blocks: tuple[Block, ...]
    """The sequence of play comes first."""
    free_offers: tuple[Offer, ...]
    hides: tuple[Hide, ...]
    labels: dict[str, tuple[Expr, ...]]
    looks: tuple[Look, ...]
    remarks: tuple[Remark, ...]
    invariants: tuple[Guard, ...]
    """Each guard applies when its invariant is broken."""
    beginnings: tuple[Beginning, ...]
    tallies: tuple[tuple[str, str, str], ...]
    """The deed, occasion and parameter of each count that some rule looks back on."""
    watches: tuple[Throughout, ...]
    snapshots: dict[str, tuple[int, ...]]
    """The columns that each occasion keeps from its start."""
    standing: tuple[Score, ...]
    """What doctrine makes of a position, for the `actor`."""
    options: dict[str, Option]
    scenarios: dict[str, str]
    """Descriptions by name, the default first."""
    is_corrected: bool = False
    """Whether these rules were read differently when record format 1 was released."""
    as_released: bool = False
    """Whether to repeat that release's faults, for its records. See `has_late_end` and `has_search_from_field`."""

    @property
    def sides(self) -> tuple[str, ...]:
        return self.kinds["side"]

    @cached_property
    def seating(self) -> Attribute | None:
        """The state that says which player has each side, if they can change sides."""
        return next((one for one in self.attributes.values() if one.is_seating), None)

    @property
    def offers(self) -> tuple[Offer, ...]:
        decisions = (step for block in self.blocks for step in block.code if isinstance(step, Decide))
        return (*self.free_offers, *(offer for decide in decisions for offer in decide.offers))

    @cached_property
    def operations(self) -> dict[Builtin, Function]:
        """Each built-in, as it works for this board and these sides."""
        return {one: one.implementation(self.board, self.sides) for one in Builtin}

    @property
    def has_late_end(self) -> bool:
        """Whether an `end` may come from inside the last statement of an occasion that has `after` handlers.

        The release of record format 1 then skipped those handlers.
        """
        ended = {step.occasion for block in self.blocks for step in block.code if isinstance(step, End)}
        handled = (b for b in self.blocks if b.after < len(b.code) and not ended.isdisjoint(b.names))
        return any(not isinstance(block.code[block.after - 1], Jump | End) for block in handled)

    def hidden_as(self, attribute: Attribute) -> tuple[str, ...]:
        """The names under which a `Hide` can hold an attribute."""
        if attribute.owner == "side":
            return tuple(state_of(side, attribute.name) for side in self.sides)
        return ("place" if attribute.column == PLACES else attribute.name,)

    def title_of(self, name: str) -> str:
        """What to call a name in a sentence. An attribute or a field may be given with its owner, as `hex.control`."""
        name = name.partition("#")[0]
        bare = name.rpartition(".")[2]
        return self.titles.get(name) or self.titles.get(bare) or spaced(bare)

    def about(self, name: str) -> str:
        """What the rulebook says that a name is or means, if anything."""
        return " ".join(remark.written for remark in self.remarks_on(Sort.NAME, name, Aspect.ABOUT))

    def remarks_on(self, sort: Sort, name: str, aspect: Aspect) -> list[Remark]:
        return self._remarks_by_topic.get((sort, name, aspect), [])

    def closing_remarks(self, occasion: str) -> list[Remark]:
        """Its `report` and `news` lines, in the order in which they are written."""
        return self._closing_remarks.get(occasion, [])

    @cached_property
    def _closing_remarks(self) -> dict[str, list[Remark]]:
        found: dict[str, list[Remark]] = {}
        for remark in self.remarks:
            if remark.sort is Sort.OCCASION and remark.aspect in (Aspect.REPORT, Aspect.NEWS):
                found.setdefault(remark.name, []).append(remark)
        return found

    @cached_property
    def announced(self) -> frozenset[str]:
        """The occasions whose beginning the log must know of."""
        logged = (one.name for one in self.remarks if one.sort is Sort.OCCASION and one.aspect is Aspect.LOG)
        return frozenset(("phase", *logged, *self._closing_remarks))

    @cached_property
    def storied_layers(self) -> frozenset[str]:
        """The game and those variants that give the log any sentences; and the library, if its mechanics do."""
        telling = Aspect.LOG, Aspect.REPORT, Aspect.NEWS
        return frozenset(one.span.written.layer for one in self.remarks if one.aspect in telling)

    @cached_property
    def _remarks_by_topic(self) -> dict[tuple[Sort, str, Aspect], list[Remark]]:
        """Those on the game are also filed together, under no name."""
        found: dict[tuple[Sort, str, Aspect], list[Remark]] = {}
        for remark in self.remarks:
            for name in (remark.name, "") if remark.sort is Sort.GAME else (remark.name,):
                found.setdefault((remark.sort, name, remark.aspect), []).append(remark)
        return found

    def is_doctrine(self, rule: int) -> bool:
        """What is declared outside any rule has a negative index, and is not doctrine."""
        return rule >= 0 and self.rules[rule].source == DOCTRINE

    @cached_property
    def has_doctrine(self) -> bool:
        return any(rule.source == DOCTRINE for rule in self.rules)

    @cached_property
    def piece_index(self) -> dict[str, int]:
        return {piece.name.casefold(): index for index, piece in enumerate(self.pieces)}

    @cached_property
    def longest_id(self) -> int:
        """In words."""
        return max((piece.name.count(" ") + 1 for piece in self.pieces), default=1)

    @cached_property
    def pieces_of(self) -> Callable[[str], list[int]]:
        """By type."""
        return cache(lambda type_name: [index for index, piece in enumerate(self.pieces) if piece.type == type_name])

    @cached_property
    def block_index(self) -> dict[str, int]:
        return {block.names[0]: index for index, block in enumerate(self.blocks)}

    @cached_property
    def initial_facts(self) -> tuple[Value, ...]:
        stored = {a.column: a.values for a in self.attributes.values() if a.column is not None}
        stored[PLACES] = (None,) * len(self.pieces)
        return tuple(stored[column] for column in range(len(stored)))

    @cached_property
    def carriers(self) -> dict[str, int]:
        """For each type of piece that can be carried, the column that says by what."""
        return {a.owner: a.column for a in self.attributes.values() if a.name == CARRIER and a.column and a.owner}

    @cached_property
    def concealable(self) -> tuple[int, ...]:
        """The pieces whose very place some rule may hide."""
        types = {hide.piece_type for hide in self.hides if "place" in hide.attributes}
        return tuple(index for index, piece in enumerate(self.pieces) if piece.type in types)

    @cached_property
    def uncounted(self) -> tuple[str, ...]:
        """The actions whose count some rule may hide."""
        return tuple(name for name in self.actions if any(count_of(name) in hide.attributes for hide in self.hides))

    @cached_property
    def tallies_of(self) -> Callable[[tuple[str, ...]], dict[str, list[tuple[str, str]]]]:
        """By an occasion's names, the counts that it adds to: for each occasion that keeps one, deed and parameter."""

        @cache
        def kept(deeds: tuple[str, ...]) -> dict[str, list[tuple[str, str]]]:
            found: dict[str, list[tuple[str, str]]] = {}
            for deed, occasion, parameter in self.tallies:
                if deed in deeds:
                    found.setdefault(occasion, []).append((deed, parameter))
            return found

        return kept

    @cached_property
    def resets(self) -> Callable[[tuple[str, ...]], list[tuple[Value, Value]]]:
        """By an occasion's names, the columns that it resets as it ends, with their values."""
        return cache(lambda names: [(a.column, a.values) for a in self.attributes.values() if a.until in names])

    @cached_property
    def kept_by(self) -> Callable[[tuple[str, ...]], list[int]]:
        """By an occasion's names, its `snapshots`."""
        return cache(lambda names: sorted({column for name in names for column in self.snapshots.get(name, ())}))
