"""What all nodes of the syntax tree share, and the tokens that are its leaves."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, TypeVar, dataclass_transform

from kwdsl_interpreter.errors import Span

_Class = TypeVar("_Class")


@dataclass_transform(eq_default=False, frozen_default=True)
def node(cls: type[_Class]) -> type[_Class]:
    """Makes a class of node: a dataclass that compares by identity.

    Nodes are shared between compilations and must never change. Only mypy enforces that, because a dataclass that is
    frozen at run time is three times as slow to build.
    """
    cls.__doc__ = cls.__doc__ or cls.__name__  # `dataclass` is slow to write one.
    return dataclass(eq=False, repr=False)(cls)


@node
class Node:
    """A phrase or a token.

    `span` ends with the first line of the phrase. `text` is the start of its source (300 characters at most), with
    each run of white space made one space.
    """

    span: Span
    text: str

    def fields(self) -> list[tuple[str, object]]:
        """The name and value of each field but `span` and `text`."""
        names: tuple[str, ...] = self.__match_args__
        return [(name, getattr(self, name)) for name in names[2:]]

    def children(self) -> list[Node]:
        """The nodes directly under this one, in the order of its fields."""
        found: list[Node] = []
        names: tuple[str, ...] = self.__match_args__
        for name in names[2:]:
            if isinstance(value := getattr(self, name), Node):
                found.append(value)
            elif isinstance(value, tuple):
                found += value
        return found

    def walk(self) -> Iterator[Node]:
        """This node and all that are under it, each before its children."""
        left: list[Node] = [self]
        while left:
            found = left.pop()
            yield found
            if not isinstance(found, Token):
                left += found.children()[::-1]

    def __repr__(self) -> str:
        parts = [repr(self.span), repr(self.text), *(f"{name}={value!r}" for name, value in self.fields())]
        return f"{type(self).__name__}({', '.join(parts)})"


class Token(Node):
    """A leaf. Its `text` is never cut short."""

    __slots__ = ()


class Identifier(Token):
    """A name, wherever it stands. As an expression it is wrapped in a `NameExpr`."""

    __slots__ = ()


class Number(Token):
    """Digits, which may be a number, a hex or the number of a rule."""

    __slots__ = ()


class String(Token):
    """Text in double quotes. Its `text` is what stands between them, exactly."""

    __slots__ = ()


class Dice(Token):
    """`2d6`"""

    __slots__ = ()


class Row(Token):
    """`| clear | 1 |`"""

    __slots__ = ()


class Keyword(Token):
    """A keyword whose place a message may have to show."""

    __slots__ = ()


class ClauseBase(Node):
    """A declaration, extension or attachment. `keyword` is what messages call it."""

    __slots__ = ()
    keyword: ClassVar[str]
