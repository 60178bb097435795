"""What to say about a name or a rule, in Markdown."""

import re
from textwrap import dedent

from kwdsl.compiler.syntax import ast
from kwdsl.lsp.names.index import SymbolIndex
from kwdsl.lsp.names.resolver import SymbolResolver
from kwdsl.lsp.names.symbols import Category, Symbol
from kwdsl_interpreter.errors import Span

from .navigation import uses

_LINE_LIMIT = 16
_CHANGE_LIMIT = 12
_ONE_LINE = (Category.FIELD, Category.LOCAL, Category.PHASE, Category.STEP, Category.SEQUENCE, Category.ACCOUNT)
"""These are shown without the lines that are indented under them."""


def hover(index: SymbolIndex, token: ast.Token) -> str:
    """Empty if the token names nothing. For a piece it shows every row that describes it."""
    symbols = []
    for symbol in SymbolResolver(index).resolve(token):
        symbols += index.declarations_of(symbol) if symbol.category is Category.PIECE else [symbol]
    return "\n\n---\n\n".join(_paragraphs(described(index, one), _changed_by(index, one)) for one in symbols)


def described(index: SymbolIndex, symbol: Symbol) -> str:
    """Its declaration, the number and statement of its rule, and where it is."""
    span = symbol.span
    if span is None:
        return f"`{symbol.name}` is built in.\n\n{symbol.about}"
    if symbol.row:
        shown = _fenced(f"{symbol.type} {symbol.name}\n{symbol.about}".strip(), "text")
    else:
        shown = _fenced(_excerpt(index, span, one_line=symbol.category in _ONE_LINE), "kw")
    rule = index.ancestry.enclosing(symbol.node, ast.RuleDef)
    statement = _statement(rule) if rule else ""
    where = _where(span)
    if repeal := index.repeal_of(symbol.node):
        fate = "Replaced" if isinstance(index.ancestry.parent(repeal), ast.RuleDef) else "Repealed"
        where += f". {fate} at {_where(repeal.span)}."
    if symbol.category is Category.RULE:
        return _paragraphs(statement, shown, where)
    return _paragraphs(shown, statement, where)


def _changed_by(index: SymbolIndex, symbol: Symbol) -> str:
    """A list of the rules in force that change a symbol. Empty if there are none."""
    if symbol.category in (Category.LOCAL, Category.HEX, Category.PIECE):
        return ""
    tokens = (token for token in uses(index, [symbol], only_changes=True) if not index.repeal_of(token))
    rules = (index.ancestry.enclosing(token, ast.RuleDef) for token in tokens)
    lines = list(dict.fromkeys(f"- {_statement(rule)}" for rule in rules if rule))
    if len(lines) > _CHANGE_LIMIT:
        lines[_CHANGE_LIMIT:] = [f"- and {len(lines) - _CHANGE_LIMIT} more"]
    heading = "Exceptions:" if symbol.category is Category.RULE else "Changed by:"
    return "\n".join([heading, *lines]) if lines else ""


def _excerpt(index: SymbolIndex, span: Span, *, one_line: bool) -> str:
    """The line that a span is on, and the lines indented under that."""
    first, *rest = (index.sources.text(span.file) or "").expandtabs(4).split("\n")[span.line - 1 :] or [""]
    indent = len(first) - len(first.lstrip())
    end = next((at for at, line in enumerate(rest) if line[: indent + 1].strip()), len(rest))
    lines = dedent("\n".join([first, *rest[:end]])).rstrip().split("\n")
    if one_line:
        return lines[0]
    if len(lines) > _LINE_LIMIT:
        lines[_LINE_LIMIT:] = ["    …"]
    return "\n".join(lines)


def _paragraphs(*texts: str) -> str:
    return "\n\n".join(text for text in texts if text)


def _statement(rule: ast.RuleDef) -> str:
    return f"**Rule {_escaped(rule.reference.label)}**: {_escaped(rule.statement.text)}"


def _where(span: Span) -> str:
    return _escaped(f"{span.file}:{span.line}")


def _escaped(text: str) -> str:
    """A rulebook's words must never be read as Markdown."""
    return re.sub(r"[\\`*_\[\]<>]", r"\\\g<0>", text)


def _fenced(text: str, language: str) -> str:
    """The fence is longer than any run of backticks in the text, which therefore cannot close it."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"
