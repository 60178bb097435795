"""Everything that a rulebook's files declare, whether or not they compile."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import NamedTuple

from kwdsl.compiler.components.sheets import folded, records, rows_of
from kwdsl.compiler.diagnostics import Problem
from kwdsl.compiler.load.sources import Sources
from kwdsl.compiler.syntax.tree import Node
from kwdsl.lsp.recovery import items_of

from .builtin import GLOBALS
from .sites import Site, label_of
from .symbols import VARIABLES, Symbol, declared_in

_POINTERS = ("NAME", "NUMBER", "STRING")


class Outline(NamedTuple):
    items: list[Site]
    symbols: list[Symbol]
    tokens: list[Site]
    sheets: list[Site]


def _outline(nodes: list[Node]) -> Outline:
    items = [Site(node) for node in nodes]
    sites = [site for item in items for site in item.walk()]
    tokens = [site for site in sites if site.kind in _POINTERS]
    sheets = [site for site in sites if site.kind in ("sheet", "grid") or (site.kind == "listing" and site.find("ROW"))]
    return Outline(items, [symbol for item in items for symbol in declared_in(item)], tokens, sheets)


@lru_cache(maxsize=256)
def _outline_of(file: str, text: str) -> Outline:
    return _outline(items_of(file, text))


class Book:
    def __init__(self, sources: Sources, typed: Node | None = None) -> None:
        """`typed` is the item that is being typed, which stands in for what its file has on that line."""
        self.sources = sources
        self.files = {
            f"{layer.name}/{name}": _outline_of(f"{layer.name}/{name}", text)
            for layer in (sources.common, *sources.layers)
            for name, text in sorted(layer.files.items())
            if name.endswith(".kw")
        }
        if typed:
            others = [item.node for item in self.files[typed.span.file].items if item.span.line != typed.span.line]
            self.files[typed.span.file] = _outline([*others, typed])
        declared = [symbol for outline in self.files.values() for symbol in outline.symbols]
        states = {symbol.name for symbol in declared if symbol.sort == "state"}
        self._sorts, self._owned = defaultdict[str, list[Symbol]](list), defaultdict[str, list[Symbol]](list)
        self._named = defaultdict[tuple[str, str], list[Symbol]](list)
        self._sites: dict[Node, Symbol] = {}
        self._headings: dict[Symbol, list[Symbol]] = {}
        for symbol in (*sorted(declared, key=lambda symbol: -self.layer(symbol.site)), *GLOBALS):
            if symbol.site and symbol.site.up.kind == "for" and symbol.name in states:
                continue  # It counts in the state.
            self._sorts[symbol.sort].append(symbol)
            self._named[symbol.sort, symbol.name].append(symbol)
            if symbol.sort in ("field", "local"):
                self._owned[symbol.owner].append(symbol)
            if symbol.site and (symbol.site.kind == "NAME" or symbol.sort in ("phase", "rule")):
                self._sites.setdefault(symbol.site.node, symbol)

    def layer(self, site: Site | None) -> int:
        """The game is 0, and each variant one more."""
        name = site.span.file.partition("/")[0] if site else ""
        return next((index for index, layer in enumerate(self.sources.layers) if layer.name == name), 0)

    def of(self, *sorts: str) -> list[Symbol]:
        """In the order of the sorts, and a variant's before its base's."""
        return [symbol for sort in sorts for symbol in (self._ids if sort == "id" else self._sorts[sort])]

    def named(self, name: str, *sorts: str) -> list[Symbol]:
        return [symbol for sort in sorts for symbol in self._named.get((sort, name), ())]

    def owned_by(self, owner: str) -> list[Symbol]:
        return self._owned[owner]

    def declared_at(self, site: Site) -> Symbol | None:
        return self._sites.get(site.node)

    def all_of(self, symbol: Symbol) -> list[Symbol]:
        """Each declaration of the same thing, the one in force first."""
        others = self._ids if symbol.sort == "id" else self.named(symbol.name, symbol.sort)
        same = [other for other in others if other.key == symbol.key]
        is_variable = symbol.site is not None and symbol.site.up.kind in VARIABLES
        return [symbol] if is_variable or not same else same

    def tokens(self) -> Iterator[Site]:
        return (token for outline in self.files.values() for token in outline.tokens)

    def token_at(self, file: str, line: int, column: int) -> Site | None:
        """The one that the column is in, or else just after."""
        tokens = self.files[file].tokens if file in self.files else ()
        near = [t for t in tokens if t.span.line == line and t.span.column <= column <= t.span.end]
        return max(near, key=lambda token: token.span.column, default=None)

    def rules_named(self, label: str) -> list[Symbol]:
        """A number alone names every rule that bears it."""
        return [rule for rule in self.of("rule") if label in (rule.name, rule.name.split()[0])]

    def repeal_of(self, site: Site | None) -> Site | None:
        """The reference that repeals the rule around a site."""
        if not (self._repeals and site and (rule := site.within("rule"))):
            return None
        labels = label_of(rule[0]), rule[0][0].text
        return next((r for r in self._repeals if label_of(r) in labels and self.layer(r) > self.layer(rule)), None)

    def headings(self, table: str) -> list[Symbol]:
        """The words that head a table's columns and rows."""
        for symbol in self.named(table, "table")[:1]:
            if symbol.site and symbol not in self._headings:
                self._headings[symbol] = list(_headings(symbol.site, self.sources))
            return self._headings[symbol]
        return []

    @cached_property
    def _repeals(self) -> list[Site]:
        items = (item for outline in self.files.values() for item in outline.items)
        return [reference for item in items if item.kind == "repeal" for reference in item[0]]

    @cached_property
    def sheets(self) -> list[Site]:
        """With the rows that are written in place of one."""
        return [body for outline in self.files.values() for body in outline.sheets]

    @cached_property
    def _ids(self) -> list[Symbol]:
        sheets = (sheet for sheet in reversed(self.sheets) if sheet.up.kind in ("piece", "extend_piece"))
        return [symbol for sheet in sheets for symbol in self._rows(sheet, "id", sheet.up[0].text)]

    def hexes_labelled(self, label: str) -> list[Symbol]:
        sheets = (sheet for sheet in reversed(self.sheets) if sheet.up.kind in ("board", "extend_board"))
        wanted = label.casefold().lstrip("0")
        return [row for sheet in sheets for row in self._rows(sheet, "hex", "hex", wanted)]

    def _rows(self, sheet: Site, key: str, type_: str, only: str | None = None) -> Iterator[Symbol]:
        with suppress(Problem):
            for row in records(rows_of(sheet.node, self.sources), (key,))[1]:
                if row[key].text and only in (None, row[key].text.casefold().lstrip("0")):
                    cells = (f"{heading}: {cell.text}" for heading, cell in row.items() if cell.text and heading != key)
                    yield Symbol(key, row[key].text, sheet.up, type_, type_, "\n".join(cells), row[key].span)


def _headings(name: Site, sources: Sources) -> Iterator[Symbol]:
    rows = [row.text.strip("|").split("|") for row in name.up.under("grid") if row.kind == "ROW"]
    with suppress(Problem):
        if sheet := name.up.find("sheet"):
            rows = [[cell.text for cell in row] for row in rows_of(sheet.node, sources)]
    header, *lines = [row for row in rows if sum(bool(text.strip()) for text in row) > 1] or [[]]
    keys = len(name.up.under("keys")) or 1
    for word in dict.fromkeys(map(folded, (*header[keys:], *(text for line in lines for text in line[:keys])))):
        yield Symbol("heading", word, name, name.text)
