"""What may be typed at a place: the keywords that the parser would accept, and the names that fit."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kwdsl.compiler.check.ids import quoted
from kwdsl.compiler.load.library import library_names
from kwdsl.compiler.load.sources import COMMON, Sources
from kwdsl.compiler.syntax import ast
from kwdsl.lsp.names.index import SymbolIndex
from kwdsl.lsp.names.resolver import SymbolResolver
from kwdsl.lsp.names.symbols import Category, Symbol
from kwdsl.lsp.next_tokens import continues_line, keywords_after
from kwdsl.lsp.recovery import CODE, Cursor, open_hole
from kwdsl.storage.paths import bundled_games, bundled_variants

from .hover import described

_WORD_AT_END = re.compile(r"(?:\w[\w-]*)?$")
_RULE_NUMBER_AT_END = re.compile(r"(?<![\w.-])\d[\w.]*$")
_IDENTIFIER = re.compile(r"[^\W\d]\w*(-\w+)*")
_PHRASE_WORDS = 4
"""The most words that a keyword has, as in `is not a`."""


class Suggestion(NamedTuple):
    label: str
    category: Category
    detail: str = ""
    documentation: str = ""


def suggestions(sources: Sources, file: str, line: int, column: int) -> tuple[int, list[Suggestion]]:
    """The column where the word being typed starts, and what it could be, likeliest first. All count from 0."""
    text = sources.text(file) or ""
    lines = text.split("\n")
    head = lines[line][:column] if line < len(lines) else None
    if head is None or not (CODE.fullmatch(head) or open_hole(head) is not None):
        return column, []
    end = column + len(re.split(r"[^\w-]", lines[line][column:], maxsplit=1)[0])
    if number := _RULE_NUMBER_AT_END.search(head):
        found = list(_names(sources, Cursor(file, text, line, number.start(), end), only_rules=True))
        # If no rule can stand here, a dot that no digit follows starts a hex's attribute, as in `0101.terrain`.
        if found or not re.search(r"\.(?!\d)", number[0]):
            return number.start(), found
    start = next(_WORD_AT_END.finditer(head)).start()
    cursor = Cursor(file, text, line, start, end)
    names = list(_names(sources, cursor))
    if cursor.hole is not None and not cursor.is_in_wording():
        return start, []
    keywords = [Suggestion(word, Category.KEYWORD) for word in _keywords(cursor)]
    is_line = any(name.category is Category.LINE for name in names)
    return start, names + keywords if cursor.head.strip() or is_line else keywords + names


def _keywords(cursor: Cursor) -> list[str]:
    head, found = cursor.head, keywords_after(cursor.code)
    if head.isspace():
        found |= set(filter(continues_line, keywords_after(cursor.above.rstrip())))
    # The words just typed may be the start of a keyword of several words, whose endings then come first.
    endings: list[str] = []
    if head.endswith((" ", "\t")):
        for word in list(re.finditer(r"[\w-]+", head))[-_PHRASE_WORDS:]:
            begun = " ".join(head[word.start() :].split()) + " "
            phrases = keywords_after(cursor.code.removesuffix(head[word.start() :]))
            endings += sorted(phrase.removeprefix(begun) for phrase in phrases if phrase.startswith(begun))
    return list(dict.fromkeys([*endings, *sorted(found)]))


def _names(sources: Sources, cursor: Cursor, *, only_rules: bool = False) -> Iterator[Suggestion]:
    if (parsed := cursor.parse()) is None:
        return
    item, name = parsed
    index = SymbolIndex(sources, item)
    match parent := index.ancestry.parent(name):
        case ast.Reference():
            yield from _rules(index, parent, is_number=name is parent.number)
        case _ if only_rules:
            return
        case ast.VariantHeading():
            yield from (Suggestion(game, Category.FILE, "a bundled game") for game in bundled_games())
            yield from (Suggestion(variant, Category.FILE, "a bundled variant") for variant in bundled_variants())
        case ast.Use():
            folder = "" if parent.folder and name is parent.name else f"{COMMON}/"
            yield from _symbols(index, name) if folder else ()
            yield from (Suggestion(folder + file, Category.FILE) for file in library_names())
        case _:
            yield from _symbols(index, name)


def _rules(index: SymbolIndex, reference: ast.Reference, *, is_number: bool) -> Iterator[Suggestion]:
    """Whole labels if the cursor is at the reference's number, and otherwise the short names that go with that number.

    `rule` and `also` take new numbers, `repeal` takes the rules of earlier layers, and no rule refers to itself.
    """
    clause, own = index.ancestry.parent(reference), index.ancestry.enclosing(reference, ast.RuleDef)
    if isinstance(clause, ast.RuleDef | ast.Also):
        return
    for symbol in index.of(Category.RULE):
        rule = symbol.declaration
        if not isinstance(rule, ast.RuleDef) or rule is own or index.repeal_of(rule):
            continue
        if isinstance(clause, ast.Repeal) and index.layer(rule) >= index.layer(reference):
            continue
        if is_number:
            yield Suggestion(symbol.name, Category.RULE, rule.statement.text, described(index, symbol))
        elif rule.reference.name and rule.reference.number.text == reference.number.text:
            yield Suggestion(rule.reference.name.text, Category.RULE, rule.statement.text, described(index, symbol))


def _symbols(index: SymbolIndex, name: ast.Identifier) -> Iterator[Suggestion]:
    """Those of the wanted type come first, and then the others that an expression of that type could start with."""
    resolver, visible = SymbolResolver(index), dict[str, Symbol]()
    for symbol in resolver.candidates(name):
        is_writable = _IDENTIFIER.fullmatch(symbol.name) or symbol.category is Category.PIECE
        if is_writable and not index.repeal_of(symbol.node):
            visible.setdefault(symbol.name, symbol)
    fitting = resolver.fitting(list(visible.values()), name)
    others = [symbol for symbol in visible.values() if symbol not in fitting]
    if any(symbol.category is Category.WORD for symbol in fitting):
        others = [symbol for symbol in others if symbol.category not in (Category.WORD, Category.PIECE)]
    if _starts_statement(index, name):
        others = [symbol for symbol in others if symbol.category in (Category.LOCAL, Category.FIELD, Category.FUNCTION)]
    for symbol in (*fitting, *others):
        written = symbol.name if _IDENTIFIER.fullmatch(symbol.name) else quoted(symbol.name)
        yield Suggestion(written, symbol.category, _detail(symbol), described(index, symbol))


def _starts_statement(index: SymbolIndex, name: ast.Identifier) -> bool:
    """Whether it stands where `red` does in `red may move`. Most lines start with a keyword, so few names are shown."""
    expression = index.ancestry.parent(name)
    match index.ancestry.parent(expression):
        case ast.DecideStatement(side=side) | ast.PayStatement(side=side) | ast.WinStatement(side=side):
            return isinstance(side, ast.NameExpr) and side is expression
    return False


def _detail(symbol: Symbol) -> str:
    match symbol.category:
        case Category.ATTRIBUTE | Category.HEADING:
            return f"{symbol.category} of {symbol.owner}"
        case Category.WORD | Category.PIECE:
            return symbol.owner
        case Category.ALL:
            return f"every {symbol.type}"
    return symbol.category.value
