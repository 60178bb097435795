"""The LALR parser, whose tables take seconds to build and so are kept in the cache."""

import io
import pickle
from base64 import b64decode, b64encode
from collections.abc import Iterator
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import lark
from lark import Lark, Token
from lark.indenter import Indenter
from lark.lexer import PatternRE, PatternStr, TerminalDef

from kwdsl.compiler import cache as disk
from kwdsl.storage.paths import GRAMMAR

TAB = 4
_CACHE_KEY = f"lark {lark.__version__}"
_FOLLOWED_BY = {
    "describe": r"(?=[ \t]+(?!wins\b)[\w.-]+[ \t]*[,:#\n])",
    **dict.fromkeys(("mechanic", "given", "needs"), r"(?=[ \t]+(?!(?:may|must|wins)(?![\w-]))[^\W\d])"),
    **dict.fromkeys(("whenever", "exchange"), r"(?=[ \t]+(?!(?:may|must|wins)(?![\w-]))[\w({'‘])"),
}
"""A word that was a name in an earlier release is a keyword only before what no name could be followed by."""


class Layout(Indenter):
    """Turns indentation into tokens, and joins a deeper line to one that ends with a comma.

    It keeps the open `brackets` and the `last` token, for the messages about syntax errors.
    """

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
    return GRAMMAR.read_text(encoding="utf-8")


class _PlainData(pickle.Unpickler):
    """Lark gives its tables only as a pickle. Read so, one can name no class or function, and so can run nothing."""

    def find_class(self, module: str, name: str) -> Any:
        raise pickle.UnpicklingError(f"{module}.{name} is not plain data.")


def _unpacked(packed: Any) -> tuple[Any, dict[str, str]]:
    saved, spelled = packed
    return _PlainData(io.BytesIO(b64decode(saved))).load(), spelled


@cache
def parser() -> Parser:
    """The one parser of this process. Tables that are missing from the cache, or damaged, are built again."""
    try:
        tables, spelled = _unpacked(disk.fetch_data(_CACHE_KEY))
    except (pickle.UnpicklingError, TypeError, ValueError, EOFError):
        disk.store_data(_CACHE_KEY, packed := _tables())
        tables, spelled = _unpacked(packed)
    layout = Layout()
    tables["data"]["options"]["postlex"] = layout
    return Parser(Lark.load(tables), layout, spelled)


def store_in(folder: Path) -> None:
    """Puts the tables in another cache folder."""
    parser()
    disk.store_data(_CACHE_KEY, disk.fetch_data(_CACHE_KEY) or _tables(), folder)


def _tables() -> tuple[str, dict[str, str]]:
    """The parser's tables, and `Parser.spelled`. Keywords match whole words, and longer phrases come first."""
    spelled: dict[str, str] = {}
    serial = count()

    def whole_words(terminal: TerminalDef) -> None:
        if isinstance(terminal.pattern, PatternStr):
            text = spelled[terminal.name] = terminal.pattern.value
            if text[0].isalpha():
                terminal.pattern = PatternRE(text.replace(" ", r"[ \t]+") + _FOLLOWED_BY.get(text, r"(?![\w-])"))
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
    saved = io.BytesIO()
    built.save(saved, exclude_options=("postlex", "edit_terminals"))
    return b64encode(saved.getvalue()).decode(), spelled
