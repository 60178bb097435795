"""Parses text into the typed syntax tree, by way of a raw tree of plain lists that can be cached on disk."""

import json
import re
import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from lark import Token, Tree
from lark.exceptions import UnexpectedInput
from lark.indenter import DedentError

from kwdsl.compiler import cache
from kwdsl.compiler.diagnostics import Problem, Report
from kwdsl.compiler.load.sources import COMMON, Layer
from kwdsl_interpreter.errors import Span

from . import ast
from .build import BUILDERS, RawTree, build
from .errors import problem_of
from .lark_tables import parser
from .templates import holes_in

DEPTH_LIMIT = 100
_TEXT_LIMIT = 300
"""Characters of its source that a phrase keeps."""
_FAULT_LIMIT = 50
"""Syntax errors that are reported for one file."""
_WORTH_CACHING = 20_000
"""Characters in a layer's rule files."""

PARSING = threading.Lock()
"""Held while the parser reads a text, since its indenter keeps state."""


@dataclass
class _Parsed:
    """The items of one text, once they have been parsed or read from the disk cache."""

    items: tuple[ast.Item, ...] | None = None


@lru_cache(maxsize=1000)
def _parsed(file: str, text: str) -> _Parsed:
    """A process that compiles again after an edit parses only the file that has changed."""
    return _Parsed()


def parse_layer(layer: Layer, report: Report) -> list[tuple[ast.Item, ...]]:
    """The items of each rule file, in order of name.

    The common files and any large layer go through the disk cache, so that variants compile quickly. A layer that this
    process has partly seen does not: it is being edited, and each version would push something useful out of the cache.
    """
    texts = {f"{layer.name}/{name}": text for name, text in sorted(layer.files.items()) if name.endswith(".kw")}
    key, files = json.dumps(texts), [_parsed(file, text) for file, text in texts.items()]
    is_worth_caching = len(key) > _WORTH_CACHING or (layer.name == COMMON and texts)
    if not is_worth_caching or any(parsed.items is not None for parsed in files):
        return [parse_items(file, text, report) for file, text in texts.items()]
    for file, parsed, raw in zip(texts, files, _raw_layer(key, texts, report), strict=True):
        if raw is not None:
            parsed.items = build(raw, file)
    return [parsed.items or () for parsed in files]


def parse_items(file: str, text: str, report: Report) -> tuple[ast.Item, ...]:
    """The items of a rule file, or none if it has faults, which are all reported."""
    parsed = _parsed(file, text)
    if parsed.items is None and (raw := _raw_file(file, text, report)) is not None:
        parsed.items = build(raw, file)
    return parsed.items or ()


def parse_text(file: str, text: str) -> tuple[ast.Item, ...]:
    """The items of a rule file. Raises `Problem` at the first fault."""
    items: tuple[ast.Item, ...] = build(_raw_tree(file, text, "file"), file)
    return items


def parse_question(file: str, text: str) -> ast.Expression:
    """A single expression. Raises `Problem` at the first fault."""
    expression: ast.Expression = build(_raw_tree(file, text, "question"), file)
    return expression


def _raw_layer(key: str, texts: dict[str, str], report: Report) -> Iterable[RawTree | None]:
    """Each tree is stored as one string, which `json` reads much faster than the cache's own decoder would."""
    if stored := cache.fetch_data(key):
        return map(json.loads, stored)
    trees = [_raw_file(file, text, report) for file, text in texts.items()]
    if None not in trees:
        cache.store_data(key, [json.dumps(tree) for tree in trees])
    return trees


def _raw_file(file: str, text: str, report: Report) -> RawTree | None:
    """None if the file has a fault. Each item is then tried alone, so that one run shows them all."""
    try:
        return _raw_tree(file, text, "file")
    except Problem as first:
        before = len(report.errors)
        starts = [found.start() for found in re.finditer(r"^[^\s#)}\]]", text, re.MULTILINE)]
        for start, end in zip([0, *starts], [*starts, len(text)], strict=True):
            with report.catching():
                _raw_tree(file, "\n" * text.count("\n", 0, start) + text[start:end], "file")
            if len(report.errors) - before >= _FAULT_LIMIT:
                break
        if len(report.errors) == before:
            report.error(first)
        return None


def _raw_tree(file: str, text: str, start: Literal["file", "question"]) -> RawTree:
    """What Lark makes of a text, as plain data. Raises `Problem` at the first fault."""
    text = text.rstrip() + "\n"
    with PARSING:
        lark, layout, spelled = parser()
        try:
            tree = lark.parse(text, start=start)
        except DedentError:
            line = layout.last.end_line if layout.last else 1
            help = "Indent each line of a block by the same amount."
            raise Problem("This line does not line up with any line above it.", Span(file, line or 1), help) from None
        except UnexpectedInput as error:
            raise problem_of(file, text, error, layout, spelled) from None
    return _raw(file, text, tree, 0)


def _raw(file: str, text: str, tree: Tree[Token] | Token, depth: int) -> RawTree:
    if isinstance(tree, Token):
        terminal = tree.type if tree.type in BUILDERS else "KEYWORD"
        content = tree[1:-1] if terminal == "STRING" else " ".join(tree.split())
        return [terminal, content, tree.line, tree.column, tree.end_column]
    meta = tree.meta
    if meta.empty:
        return [str(tree.data), "", 1, 1, 1]
    end = meta.end_column
    if meta.end_line != meta.line:
        end = text.find("\n", meta.start_pos) - meta.start_pos + meta.column
    if depth > DEPTH_LIMIT:
        span = Span(file, meta.line, meta.column, end)
        raise Problem(f"This is nested more than {DEPTH_LIMIT} deep.", span, "Give its parts names with `define`.")
    source = " ".join(text[meta.start_pos : min(meta.end_pos, meta.start_pos + _TEXT_LIMIT)].split())
    children = [None if child is None else _raw(file, text, child, depth + 1) for child in tree.children]
    if tree.data == "template":
        children += _raw_holes(Span(file, meta.line, meta.column, end), text[meta.start_pos + 1 : meta.end_pos - 1])
    return [str(tree.data), source, meta.line, meta.column, end, *children]


def _raw_holes(span: Span, text: str) -> Iterator[RawTree]:
    """The expressions in a template's braces. Each is parsed alone, and then given its place in the file."""
    for hole in holes_in(text, span):
        source = text[hole].lstrip()
        offset = span.column + hole.stop - len(source)
        try:
            yield _shifted(_raw_tree(span.file, source, "question"), span.line, offset)
        except Problem as problem:
            place = Span(span.file, span.line, offset + 1, offset + 1 + len(source))
            raise Problem(f"These braces do not hold an expression. {problem.message}", place, problem.help) from None


def _shifted(raw: RawTree, line: int, offset: int) -> RawTree:
    rule, text, _, column, end, *children = raw
    return [rule, text, line, column + offset, end + offset, *(one and _shifted(one, line, offset) for one in children)]
