"""The LALR parser, whose tables take seconds to build and so are kept in the cache."""

import io
import pickle
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from itertools import count
from typing import Any, NamedTuple

import lark
from lark import Lark, Token
from lark.indenter import Indenter
from lark.lexer import PatternRE, PatternStr, TerminalDef

from . import cache as disk

TAB = 4
_CACHE_KEY = f"lark {lark.__version__}"


class Layout(Indenter):
    NL_type = "_NL"
    OPEN_PAREN_types = ["LPAR", "LSQB", "LBRACE"]
    CLOSE_PAREN_types = ["RPAR", "RSQB", "RBRACE"]
    INDENT_type = "_INDENT"
    DEDENT_type = "_DEDENT"
    tab_len = TAB

    def process(self, stream: Iterator[Token]) -> Iterator[Token]:
        self.brackets: list[Token] = []
        self.last: Token | None = None
        return super().process(self._watched(stream))  # type: ignore[no-any-return,no-untyped-call]

    def _watched(self, stream: Iterator[Token]) -> Iterator[Token]:
        for token in stream:
            if token.type == self.NL_type and self.last == "," and self._is_deeper(token):
                continue
            self.last = token
            yield token
            if token.type in self.OPEN_PAREN_types:
                self.brackets.append(token)
            elif token.type in self.CLOSE_PAREN_types:
                self.brackets.pop()

    def _is_deeper(self, newline: Token) -> bool:
        return len(newline.rpartition("\n")[2].replace("\t", " " * TAB)) > self.indent_level[-1]


class Parser(NamedTuple):
    lark: Lark
    layout: Layout
    """It keeps state, so one text is parsed at a time."""
    spelled: dict[str, str]
    """The text of each keyword and sign, by the name of its terminal."""


def grammar_text() -> str:
    return files("kwdsl.grammar").joinpath("kw.lark").read_text(encoding="utf-8")


@cache
def parser() -> Parser:
    tables, layout = disk.fetch_data(_CACHE_KEY) or _tables(), Layout()
    tables["data"]["options"]["postlex"] = layout
    return Parser(Lark.load(tables), layout, tables["spelled"])


def _tables() -> Any:
    spelled: dict[str, str] = {}
    serial = count()

    def whole_words(terminal: TerminalDef) -> None:
        if isinstance(terminal.pattern, PatternStr):
            text = spelled[terminal.name] = terminal.pattern.value
            if text[0].isalpha():
                terminal.pattern = PatternRE(text.replace(" ", r"[ \t]+") + r"(?![\w-])")
                terminal.priority = 1 + len(text.split())
        # No two priorities are equal, or Lark would spend minutes proving that the keywords do not collide.
        terminal.priority = 1000 * terminal.priority + next(serial)

    built = Lark(
        grammar_text(),
        parser="lalr",
        start=["file", "question"],
        postlex=Layout(),
        propagate_positions=True,
        edit_terminals=whole_words,
    )
    # Lark gives its tables only as a pickle. They are unpickled here, and the cache holds plain data.
    saved = io.BytesIO()
    built.save(saved, exclude_options=("postlex", "edit_terminals"))
    tables = pickle.loads(saved.getvalue()) | {"spelled": spelled}
    disk.store_data(_CACHE_KEY, tables)
    return tables
