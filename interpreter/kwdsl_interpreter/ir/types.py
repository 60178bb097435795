"""The static types of the rules language.

Values carry no tag at run time, so whatever shows one needs its type:

| Type | Value |
|---|---|
| number | `int` or `Fraction` |
| truth, text | `bool`, `str` |
| a kind, a table cell | the word, as `str` |
| hex, box, place, a piece, a table column | an index |
| set, list, map | `frozenset`, `tuple`, sorted `tuple` of (piece, value) pairs |
| path | `routes.steps.Path` |
| nothing | `None`, which any type admits |
"""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

Value = Any
"""A value of the rules language, and nothing else. Its `Type` says which Python type it has."""
Env = dict[str, Value]
"""The values of the local names in scope."""


class Form(StrEnum):
    NUMBER = "number"
    TRUTH = "truth"
    TEXT = "text"
    KIND = "kind"
    PIECE = "piece"
    HEX = "hex"
    BOX = "box"
    PLACE = "place"
    PATH = "path"
    COLUMN = "column"
    CELL = "cell"
    SET = "set"
    LIST = "list"
    MAP = "map"
    NOTHING = "nothing"


_COLLECTIONS = Form.SET, Form.LIST
_PLACES = Form.HEX, Form.BOX, Form.PLACE


@dataclass(frozen=True, slots=True)
class Type:
    form: Form
    name: str = ""
    """Which kind, which type of piece, or which table's column or cell. For a map, the type of its pieces."""
    item: Type | None = None

    @property
    def member(self) -> Type:
        """The type of a collection's members, or the type itself."""
        return self.item or self

    @property
    def is_collection(self) -> bool:
        return self.form in _COLLECTIONS

    @property
    def is_place(self) -> bool:
        return self.form in _PLACES

    def __str__(self) -> str:
        if self.form is Form.MAP:
            return f"{self.item} for each piece"
        if self.item:
            return f"{self.form} of {self.item}"
        if self.form in (Form.COLUMN, Form.CELL):
            return f"{self.form} of {self.name}"
        return self.name or self.form.value


class Name(NamedTuple):
    """A parameter."""

    name: str
    type: Type


NUMBER = Type(Form.NUMBER)
TRUTH = Type(Form.TRUTH)
TEXT = Type(Form.TEXT)
HEX = Type(Form.HEX)
BOX = Type(Form.BOX)
PLACE = Type(Form.PLACE)
PATH = Type(Form.PATH)
NOTHING = Type(Form.NOTHING)
SIDE = Type(Form.KIND, "side")
DIRECTION = Type(Form.KIND, "direction")


def set_of(item: Type) -> Type:
    return Type(Form.SET, item=item)


def list_of(item: Type) -> Type:
    return Type(Form.LIST, item=item)


def empty_value(type_: Type) -> Value:
    """What a state or attribute holds when the rulebook gives it nothing."""
    return {Form.TRUTH: False, Form.SET: frozenset(), Form.LIST: ()}.get(type_.form)
