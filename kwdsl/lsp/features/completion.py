"""What may be typed at a place: the keywords that the parser would take, and the names that fit."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kwdsl.compiler.load.sources import COMMON, Sources
from kwdsl.lsp.names.index import Book
from kwdsl.lsp.names.meanings import Meanings
from kwdsl.lsp.names.sites import Site
from kwdsl.lsp.names.symbols import Symbol
from kwdsl.lsp.next_tokens import continues, keywords_after
from kwdsl.lsp.recovery import HOLE, Cursor
from kwdsl.storage.paths import bundled_games, bundled_root, bundled_variants

from .hover import described

_WORD = re.compile(r"(?:\w[\w-]*)?$")
_RULE_NUMBER = re.compile(r"(?<![\w.-])\d[\w.]*$")
_TYPABLE = re.compile(r"[^\W\d]\w*(-\w+)*")
_CLOSED = re.compile(r'(?:[^"#]|"[^"]*")*')
_PHRASE_WORDS = 4


class Suggestion(NamedTuple):
    label: str
    sort: str
    detail: str = ""
    documentation: str = ""


def suggestions(sources: Sources, file: str, line: int, column: int) -> tuple[int, list[Suggestion]]:
    """The column where the word being typed starts, and what it could be, likeliest first. All count from 0."""
    text = sources.text(file) or ""
    lines = text.split("\n")
    if line >= len(lines) or not _CLOSED.fullmatch(head := lines[line][:column]):
        return column, []
    end = column + len(re.split(r"[^\w-]", lines[line][column:], maxsplit=1)[0])
    if number := _RULE_NUMBER.search(head):
        found = list(_names(sources, Cursor(file, text, line, number.start(), end), only_rules=True))
        if found or not re.search(r"\.(?!\d)", number[0]):
            return number.start(), found
    start = next(_WORD.finditer(head)).start()
    cursor = Cursor(file, text, line, start, end)
    names, keywords = list(_names(sources, cursor)), [Suggestion(word, "keyword") for word in _keywords(cursor)]
    return start, names + keywords if cursor.head.strip() else keywords + names


def _keywords(cursor: Cursor) -> list[str]:
    head, found = cursor.head, keywords_after(cursor.above + cursor.head)
    if head.isspace():
        found |= set(filter(continues, keywords_after(cursor.above.rstrip())))
    # The words just typed may be the start of a keyword of several words, whose endings then come first.
    endings: list[str] = []
    for word in list(re.finditer(r"[\w-]+", head))[-_PHRASE_WORDS:] if head.endswith((" ", "\t")) else ():
        begun = " ".join(head[word.start() :].split()) + " "
        phrases = keywords_after(cursor.above + head[: word.start()])
        endings += sorted(phrase.removeprefix(begun) for phrase in phrases if phrase.startswith(begun))
    return list(dict.fromkeys([*endings, *sorted(found)]))


def _names(sources: Sources, cursor: Cursor, *, only_rules: bool = False) -> Iterator[Suggestion]:
    if (item := cursor.item()) is None:
        return
    book = Book(sources, item)
    hole = next(site for site in Site(item).walk() if site.kind == "NAME" and site.text == HOLE)
    if hole.up.kind == "reference":
        yield from _rules(book, hole)
    elif only_rules:
        return
    elif hole.up.kind == "variant":
        yield from (Suggestion(game, "file", "a bundled game") for game in bundled_games())
        yield from (Suggestion(variant, "file", "a bundled variant") for variant in bundled_variants())
    elif hole.up.kind == "use":
        names = sorted(path.stem for path in (bundled_root() / COMMON).glob("*.kw"))
        yield from (Suggestion(name if hole.index else f"{COMMON}/{name}", "file") for name in names)
    else:
        yield from _symbols(book, hole)


def _rules(book: Book, hole: Site) -> Iterator[Suggestion]:
    """`repeal` takes the rules of earlier layers, and no rule is an exception to itself."""
    clause, own = hole.up.up.up, hole.within("rule")
    for rule in Meanings(book).candidates(hole) if clause.kind != "also" else ():
        if rule.site is None or book.repeal_of(rule.site) or (own and rule.site.up.node is own.node):
            continue
        if clause.kind == "repeal" and book.layer(rule.site) >= book.layer(hole):
            continue
        number, _, name = rule.name.partition(" ")
        if hole.index == 0 or (name and number == hole.up[0].text):
            yield Suggestion(name if hole.index else rule.name, "rule", rule.site.up[1].text, described(book, rule))


def _symbols(book: Book, hole: Site) -> Iterator[Suggestion]:
    meanings, chosen = Meanings(book), dict[str, Symbol]()
    for symbol in meanings.candidates(hole):
        if _TYPABLE.fullmatch(symbol.name) and not book.repeal_of(symbol.site):
            chosen.setdefault(symbol.name, symbol)
    fitting = meanings.fitting(list(chosen.values()), hole)
    has_words = any(symbol.sort == "word" for symbol in fitting)
    others = (s for s in chosen.values() if s not in fitting and not (has_words and s.sort in ("word", "id")))
    starts_statement = hole.up.kind == "name" and hole.up.index == 0 and hole.up.up.kind in ("decide", "pay", "wins")
    for symbol in (*fitting, *(s for s in others if not starts_statement or s.sort in ("local", "field", "function"))):
        yield Suggestion(symbol.name, symbol.sort, _detail(symbol), described(book, symbol))


def _detail(symbol: Symbol) -> str:
    if symbol.sort in ("attribute", "heading"):
        return f"{symbol.sort} of {symbol.owner}"
    if symbol.sort in ("word", "id"):
        return symbol.owner
    return {"all": f"every {symbol.type}", "general": "occasion", "define": "definition"}.get(symbol.sort, symbol.sort)
