"""What to say about a name or a rule, in Markdown."""

import re
from textwrap import dedent

from kwdsl.lsp.names.index import Book
from kwdsl.lsp.names.meanings import Meanings
from kwdsl.lsp.names.sites import Site, label_of
from kwdsl.lsp.names.symbols import Symbol
from kwdsl_interpreter.errors import Span

from .navigation import uses

_LINE_LIMIT = 16
_CHANGE_LIMIT = 12
_ONE_LINE = ("field", "local", "phase", "step", "sequence", "account")


def hover(book: Book, token: Site) -> str:
    symbols = Meanings(book).of(token)
    symbols = [one for symbol in symbols for one in (book.all_of(symbol) if symbol.sort == "id" else [symbol])]
    return "\n\n---\n\n".join("\n\n".join(filter(None, (described(book, s), _changes(book, s)))) for s in symbols)


def described(book: Book, symbol: Symbol) -> str:
    """Its declaration, and the number and statement of its rule."""
    site, span = symbol.site, symbol.span
    if site is None or span is None:
        return f"`{symbol.name}` is built in.\n\n{symbol.about}"
    if symbol.row:
        shown = _fenced(f"{symbol.type} {symbol.name}\n{symbol.about}".strip(), "text")
    else:
        shown = _fenced(_written(book, site, 1 if symbol.sort in _ONE_LINE else _LINE_LIMIT), "kw")
    rule, repeal = site.within("rule"), book.repeal_of(site)
    statement = _statement(rule) if rule else ""
    parts = (statement, shown) if symbol.sort == "rule" else (shown, statement)
    where = _where(span) + (f". Repealed at {_where(repeal.span)}." if repeal else "")
    return "\n\n".join(filter(None, (*parts, where)))


def _changes(book: Book, symbol: Symbol) -> str:
    if symbol.sort in ("local", "hex", "id"):
        return ""
    rules = (token.within("rule") for token in uses(book, [symbol], only_changes=True) if not book.repeal_of(token))
    lines = list(dict.fromkeys(f"- {_statement(rule)}" for rule in rules if rule))
    if len(lines) > _CHANGE_LIMIT:
        lines[_CHANGE_LIMIT:] = [f"- and {len(lines) - _CHANGE_LIMIT} more"]
    heading = "Exceptions:" if symbol.sort == "rule" else "Changed by:"
    return "\n".join([heading, *lines]) if lines else ""


def _statement(rule: Site) -> str:
    return f"**Rule {_plain(label_of(rule[0]))}**: {_plain(rule[1].text)}"


def _where(span: Span) -> str:
    return _plain(f"{span.file}:{span.line}")


def _plain(text: str) -> str:
    """A rulebook's words are never read as Markdown."""
    return re.sub(r"[\\`*_\[\]<>]", r"\\\g<0>", text)


def _fenced(text: str, language: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def _written(book: Book, site: Site, limit: int) -> str:
    """The line that it is on, and the lines indented under that."""
    first, *rest = (book.sources.text(site.span.file) or "").expandtabs(4).split("\n")[site.span.line - 1 :] or [""]
    indent = len(first) - len(first.lstrip())
    end = next((at for at, line in enumerate(rest) if line[: indent + 1].strip()), len(rest))
    lines = dedent("\n".join([first, *rest[:end]])).rstrip().split("\n")
    return "\n".join(lines[:limit] + ["    …"] * (len(lines) > limit > 1))
