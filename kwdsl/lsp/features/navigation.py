"""From a name to its declarations, and from there to its uses."""

from kwdsl.compiler.load.sources import COMMON, start_of
from kwdsl.lsp.names.index import Book
from kwdsl.lsp.names.meanings import Meanings
from kwdsl.lsp.names.roles import changes
from kwdsl.lsp.names.sites import Site
from kwdsl.lsp.names.symbols import Symbol
from kwdsl_interpreter.errors import Span


def span_of(token: Site) -> Span:
    """A rule's number and short name are one reference."""
    return token.up.span if token.up.kind == "reference" else token.span


def definitions(book: Book, token: Site) -> list[Span]:
    """The declaration in force comes first. From one declaration, the others: from a replacement, the original."""
    if file := _file_named(book, token):
        return [Span(file, 1)]
    spans = [span for symbol in Meanings(book).of(token) for one in book.all_of(symbol) if (span := one.span)]
    if token.up.kind in ("parameter", "binder") and not token.up.part(1) and token.index == 0:
        spans += (span for type_ in book.named(token.text, "kind", "piece") if (span := type_.span))
    return list(dict.fromkeys([span for span in spans if span != span_of(token)] or spans))


def _file_named(book: Book, token: Site) -> str | None:
    sources, parent = book.sources, token.up
    if parent.kind == "variant" and token.index == 1 and (layer := book.layer(token)):
        base = sources.layers[layer - 1]
        heads = (item for outline in book.files.values() for item in outline.items if item.kind in ("game", "variant"))
        own = (head.span.file for head in heads if head.span.file.startswith(f"{base.name}/"))
        return next(own, start_of(sources).file)
    if parent.kind == "use":
        keys = [f"{COMMON}/{parent[1].text}.kw"]
    elif parent.kind == "sheet":
        layers = (token.span.file.partition("/")[0], *(layer.name for layer in sources.layers))
        keys = [f"{name}/{token.text}" for name in layers]
    else:
        keys = []
    return next((key for key in keys if sources.text(key) is not None), None)


def uses(book: Book, symbols: list[Symbol], *, only_changes: bool = False) -> list[Site]:
    """Every token that names one of these, those that change it first. A replacement counts as a use."""
    meanings, keys = Meanings(book), {symbol.key for symbol in symbols}
    words = {symbol.name.split()[0].casefold() for symbol in symbols if symbol.name}
    found = []
    for token in book.tokens():
        if token.text.casefold() in words and not (token.up.kind == "reference" and token.index):
            is_declaration = book.declared_at(token.up if token.up.kind == "reference" else token)
            if (is_declaration and token.up.up.kind != "replace") or (only_changes and not changes(token)):
                continue
            if _names_hex(token, symbols) or any(symbol.key in keys for symbol in _meant(meanings, token)):
                found.append(token)
    return sorted(found, key=lambda token: not changes(token))


def _meant(meanings: Meanings, token: Site) -> list[Symbol]:
    return [] if token.up.kind == "number" else meanings.of(token)


def _names_hex(token: Site, symbols: list[Symbol]) -> bool:
    """Known without reading the board's sheet again for each numeral."""
    return token.up.kind == "number" and any(symbol.sort == "hex" for symbol in symbols)


def references(book: Book, token: Site, *, declarations: bool) -> list[Span]:
    symbols = Meanings(book).of(token)
    declared = [one.span for symbol in symbols for one in book.all_of(symbol) if one.span and declarations]
    return list(dict.fromkeys([*declared, *map(span_of, uses(book, symbols))]))
