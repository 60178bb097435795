"""Go-to-definition and find-references."""

from kwdsl.compiler.check.ids import unquoted
from kwdsl.compiler.load.sources import COMMON, start_of
from kwdsl.compiler.syntax import ast
from kwdsl.lsp.names.index import SymbolIndex
from kwdsl.lsp.names.resolver import SymbolResolver
from kwdsl.lsp.names.roles import is_changed
from kwdsl.lsp.names.symbols import Category, Symbol
from kwdsl_interpreter.errors import Span


def span_of(index: SymbolIndex, token: ast.Token) -> Span:
    """What an editor marks for a token. A rule's number and short name are marked together."""
    parent = index.ancestry.parent(token)
    return parent.span if isinstance(parent, ast.Reference) else token.span


def definitions(index: SymbolIndex, token: ast.Token) -> list[Span]:
    """The declarations of what a token names, the one in force first.

    From one of several declarations it gives the others, so a replacement leads to its original. From a parameter or
    binder that is named after its type, it gives that type.
    """
    if file := _file_named(index, token):
        return [Span(file, 1)]
    symbols = [one for symbol in SymbolResolver(index).resolve(token) for one in index.declarations_of(symbol)]
    match index.ancestry.parent(token):
        case ast.ParameterDef(name=name, type=None) | ast.Binder(name=name, source=None) if name is token:
            symbols += index.named(token.text, Category.KIND, Category.PIECE_TYPE)
    spans = list(dict.fromkeys(symbol.span for symbol in symbols if symbol.span))
    return [span for span in spans if span != span_of(index, token)] or spans


def _file_named(index: SymbolIndex, token: ast.Token) -> str | None:
    """The key of the file that a token names: a variant's base, a common file or a sheet."""
    sources = index.sources
    match parent := index.ancestry.parent(token):
        case ast.VariantHeading() if token is parent.base and (layer := index.layer(token)):
            base = sources.layers[layer - 1]
            headed = (one.span.file for one in index.items() if isinstance(one, ast.GameHeading | ast.VariantHeading))
            return next((file for file in headed if file.startswith(f"{base.name}/")), start_of(sources).file)
        case ast.Use() if parent.folder and f"{parent.name.text}.kw" in sources.common.files:
            return f"{COMMON}/{parent.name.text}.kw"
        case ast.Sheet():
            return sources.sheet_key(token.text, token.span.layer)
    return None


def uses(index: SymbolIndex, symbols: list[Symbol], *, only_changes: bool = False) -> list[ast.Token]:
    """Every token that names one of these symbols, those that change it first. A replacement counts as a use."""
    resolver, ancestry = SymbolResolver(index), index.ancestry
    keys = {symbol.key for symbol in symbols}
    spellings = {name.casefold() for symbol in symbols for name in (symbol.name, *symbol.name.split()[:1])}

    def is_use(token: ast.Token) -> bool:
        parent = ancestry.parent(token)
        if isinstance(parent, ast.Reference) and token is parent.name:
            return False  # The reference is found once, by its number.
        if index.declared_at(token) and not isinstance(ancestry.parent(parent), ast.Replace):
            return False
        if only_changes and not is_changed(token, ancestry):
            return False
        if isinstance(parent, ast.NumberLiteral):
            # The spelling is enough here, and resolving each numeral would read the board's sheet again.
            return any(symbol.category is Category.HEX for symbol in symbols)
        return any(symbol.key in keys for symbol in resolver.resolve(token))

    found = [token for token in index.tokens() if unquoted(token.text).casefold() in spellings and is_use(token)]
    return sorted(found, key=lambda token: not is_changed(token, ancestry))


def references(index: SymbolIndex, token: ast.Token, *, declarations: bool) -> list[Span]:
    """The uses of what a token names, after its declarations if those are asked for."""
    symbols = SymbolResolver(index).resolve(token)
    spans = [span_of(index, use) for use in uses(index, symbols)]
    if declarations:
        spans[:0] = [one.span for symbol in symbols for one in index.declarations_of(symbol) if one.span]
    return list(dict.fromkeys(spans))
