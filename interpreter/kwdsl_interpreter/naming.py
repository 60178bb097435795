"""Values as people read and type them."""

from collections.abc import Iterable, Sequence

from .english import doing, listed, number_text, spaced
from .ir.program import Program
from .ir.types import PLACE, SIDE, Form, Type, Value
from .visibility import Visibility

_LISTED = 10
_PIECE = Form.PIECE  # An enum's members are slow to look up, and `token` runs for every word of every action.
_WORDS = Form.KIND, Form.NUMBER, Form.TEXT


class Words:
    """Names things for one reader: pieces that `visibility` hides go by their handles."""

    def __init__(self, program: Program, visibility: Visibility | None = None) -> None:
        self.program, self.visibility = program, visibility or Visibility(program)

    def token(self, value: Value, type_: Type) -> str:
        """A single value as it is typed in an action."""
        if value is None:
            return "nothing"
        if type_.form is _PIECE:
            return self.visibility.name(value)
        if type_.is_place:
            return self.program.board.places[value]
        if type_.form in _WORDS:
            return str(value)
        if type_.form is Form.COLUMN:
            return self.program.tables[type_.name].columns.headings[value]
        if type_.form is Form.TRUTH:
            return "yes" if value else "no"
        return str(value)

    def shown(self, value: Value, type_: Type) -> str:
        """A value in a sentence. A long collection is cut short."""
        if value is None:
            return "nothing"
        if type_.form is Form.PATH:
            return self.way(value.places)
        if type_.form is Form.MAP:
            piece_first = self.visibility.ordered(frozenset(dict(value)), Type(Form.PIECE))
            return listed(
                f"{self.visibility.name(p)} to {self.shown(dict(value)[p], type_.member)}" for p in piece_first
            )
        if type_.is_collection:
            members = [self.shown(member, type_.member) for member in self.visibility.ordered(value, type_)]
            if len(members) > _LISTED:
                members[_LISTED - 3 :] = [f"{len(members) - _LISTED + 3} more"]
            return listed(members)
        if type_.form is Form.NUMBER:
            return number_text(value)
        token = self.token(value, type_)
        if type_.form is Form.KIND or type_.is_place:
            return self.program.titles.get(token) or spaced(token)
        return token

    def result(self, winners: Sequence[str]) -> str:
        """How a game ended, as a clause."""
        if not winners:
            return "the game is drawn"
        who = listed(self.shown(side, SIDE) for side in winners)
        return doing(who, "win") if len(winners) == 1 else f"{who} win"

    def way(self, places: Iterable[int]) -> str:
        labels = [self.shown(place, PLACE) for place in places]
        return " → ".join(labels if len(labels) <= 14 else [*labels[:7], "…", *labels[-5:]])

    def held(self, value: Value, type_: Type, place: int | None = None) -> Value:
        """As `plain`, without the pieces that are unseen, or would be in the `place` whose state this is."""
        if value is None or value.__class__ in (str, bool):  # Most of a map's attributes are such.
            return value
        if type_.member.form is not _PIECE or type_.form is Form.MAP:
            return self.plain(value, type_)
        members = self.visibility.ordered(value, type_) if type_.is_collection else [value]
        names = [self.visibility.name(piece) for piece in members if self.visibility.shows(piece, place)]
        return names if type_.is_collection else next(iter(names), None)

    def plain(self, value: Value, type_: Type) -> Value:
        """A value for a program: numbers and truth as they are, things by name, and collections as lists."""
        if value is None or type_.form in (Form.NUMBER, Form.TRUTH):
            return value
        if type_.form is Form.PATH:
            return [self.program.board.places[place] for place in value.places]
        if type_.form is Form.MAP:
            return dict(sorted((self.visibility.name(piece), self.plain(one, type_.member)) for piece, one in value))
        if type_.is_collection:
            return [self.plain(member, type_.member) for member in self.visibility.ordered(value, type_)]
        return self.token(value, type_)
