"""Values as people read and type them."""

from collections.abc import Iterable
from difflib import SequenceMatcher, get_close_matches
from fractions import Fraction

from .program import Program
from .secrets import Veil
from .types import Type, Value

_LISTED = 10


def spaced(name: str) -> str:
    return name.partition("#")[0].replace("_", " ")


def plural(name: str) -> str:
    if name.endswith("y") and name[-2:-1] not in "aeiou":
        return f"{name[:-1]}ies"
    return f"{name}es" if name.endswith(("s", "x", "ch", "sh")) else f"{name}s"


def listed(items: Iterable[str], last: str = "and") -> str:
    *most, final = list(items) or ["none"]
    return f"{', '.join(most)} {last} {final}" if most else final


def nearest(word: str, known: Iterable[str], most: int = 3) -> list[str]:
    """The known words most like this one, whatever their case."""
    by_fold, folded = {name.casefold(): name for name in known}, word.casefold()
    parts = [fold for fold in by_fold if folded in fold.replace("_", "-").split("-") or fold.lstrip("0") == folded]
    scores = {fold: SequenceMatcher(None, folded, fold).ratio() for fold in get_close_matches(folded, by_fold, most)}
    close = [fold for fold, score in scores.items() if score > max(scores.values()) - 0.1]
    return [by_fold[fold] for fold in dict.fromkeys(parts + close)][:most]


def suggestion(word: str, known: Iterable[str]) -> str:
    found = nearest(word, known)
    return f"Did you mean {listed(found, 'or')}?" if found else ""


def number_text(number: int | Fraction) -> str:
    whole, part = divmod(abs(Fraction(number)), 1)
    return f"{'-' * (number < 0)}{whole} {part}" if whole and part else str(number)


class Words:
    """Names things for one reader: pieces that `veil` hides go by their handles."""

    def __init__(self, program: Program, veil: Veil | None = None) -> None:
        self.program, self.veil = program, veil or Veil(program)

    def token(self, value: Value, type_: Type) -> str:
        """A single value as it is typed in an action."""
        if value is None:
            return "nothing"
        if type_.form == "piece":
            return self.veil.name(value)
        if type_.is_place:
            return self.program.board.places[value]
        if type_.form == "column":
            return self.program.tables[type_.name].columns.headings[value]
        if type_.form == "truth":
            return "yes" if value else "no"
        return str(value)

    def shown(self, value: Value, type_: Type) -> str:
        """A value in a sentence. A long collection is cut short."""
        if value is None:
            return "nothing"
        if type_.form == "path":
            return self.way(value.places)
        if type_.form == "map":
            piece_first = self.veil.ordered(frozenset(dict(value)), Type("piece"))
            return listed(f"{self.veil.name(p)} to {self.shown(dict(value)[p], type_.member)}" for p in piece_first)
        if type_.is_collection:
            members = [self.shown(member, type_.member) for member in self.veil.ordered(value, type_)]
            if len(members) > _LISTED:
                members[_LISTED - 3 :] = [f"{len(members) - _LISTED + 3} more"]
            return listed(members)
        if type_.form == "number":
            return number_text(value)
        token = self.token(value, type_)
        if type_.form == "kind" or type_.is_place:
            return self.program.titles.get(token) or spaced(token)
        return token

    def way(self, places: Iterable[int]) -> str:
        labels = [self.program.board.places[place] for place in places]
        return " → ".join(labels if len(labels) <= 14 else [*labels[:7], "…", *labels[-5:]])

    def plain(self, value: Value, type_: Type) -> Value:
        """A value for a program: numbers and truth as they are, things by name, and collections as lists."""
        if value is None or type_.form in ("number", "truth"):
            return value
        if type_.form == "path":
            return [self.program.board.places[place] for place in value.places]
        if type_.form == "map":
            return dict(sorted((self.veil.name(piece), self.plain(one, type_.member)) for piece, one in value))
        if type_.is_collection:
            return [self.plain(member, type_.member) for member in self.veil.ordered(value, type_)]
        return self.token(value, type_)
