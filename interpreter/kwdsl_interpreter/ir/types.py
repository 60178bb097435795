"""The static types of the rules language.

Values carry no tag at run time, so whatever shows one needs its type:

| Type | Value |
|---|---|
| number | `int` or `Fraction` |
| truth, text | `bool`, `str` |
| a kind, a table cell | the word, as `str` |
| hex, box, place, a piece, a table column | an index |
| set, list, map | `frozenset`, `tuple`, sorted `tuple` of (piece, value) pairs |
| path | `routes.Path` |
| nothing | `None`, which any type admits |
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

Value = Any
Env = dict[str, Value]


@dataclass(frozen=True, slots=True)
class Type:
    form: str
    name: str = ""
    item: Type | None = None

    @property
    def member(self) -> Type:
        """The type of a collection's members, or the type itself."""
        return self.item or self

    @property
    def is_collection(self) -> bool:
        return self.form in ("set", "list")

    @property
    def is_place(self) -> bool:
        return self.form in ("hex", "box", "place")

    def __str__(self) -> str:
        if self.form == "map":
            return f"{self.item} for each piece"
        if self.item:
            return f"{self.form} of {self.item}"
        if self.form in ("column", "cell"):
            return f"{self.form} of {self.name}"
        return self.name or self.form


NUMBER = Type("number")
TRUTH = Type("truth")
TEXT = Type("text")
HEX = Type("hex")
BOX = Type("box")
PLACE = Type("place")
PATH = Type("path")
NOTHING = Type("nothing")
SIDE = Type("kind", "side")
DIRECTION = Type("kind", "direction")


def set_of(item: Type) -> Type:
    return Type("set", item=item)


def list_of(item: Type) -> Type:
    return Type("list", item=item)


def empty_value(type_: Type) -> Value:
    """What a state or attribute holds when the rulebook gives it nothing."""
    return {"truth": False, "set": frozenset(), "list": ()}.get(type_.form)
