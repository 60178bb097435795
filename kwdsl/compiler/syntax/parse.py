"""Text to syntax tree."""

import json
import re
import threading
from typing import Any

from lark import Token, Tree
from lark.exceptions import UnexpectedInput
from lark.indenter import DedentError

from kwdsl.compiler import cache
from kwdsl.compiler.diagnostics import Problem, Report
from kwdsl.compiler.load.sources import Layer
from kwdsl_interpreter.errors import Span

from . import ast
from .build import BUILDERS, build
from .errors import problem_of
from .lark_tables import parser
from .tree import Node, unpacked

DEPTH_LIMIT = 100
_WORTH_CACHING = 20_000
_FILES_KEPT = 1000
_PARSED: dict[tuple[str, str], list[Node]] = {}

PARSING = threading.Lock()
"""Held while the parser reads a text, since its indenter keeps state."""


def parse_layer(layer: Layer, report: Report) -> list[list[Node]]:
    """The items of each rule file. Those of a large layer are cached, so that its variants compile quickly."""
    texts = {f"{layer.name}/{name}": text for name, text in sorted(layer.files.items()) if name.endswith(".kw")}
    key, before = json.dumps(texts), len(report.errors)
    is_large = len(key) > _WORTH_CACHING
    if is_large and not _PARSED.keys() & texts.items() and (packed := cache.fetch_data(key)):
        for pair, items in zip(texts.items(), packed, strict=True):
            _remember(pair, [unpacked(item, pair[0]) for item in json.loads(items)])
    is_cold = not _PARSED.keys() & texts.items()
    found = [parse_file(file, text, report) for file, text in texts.items()]
    if is_large and is_cold and len(report.errors) == before:
        cache.store_data(key, [json.dumps([item.packed() for item in items]) for items in found])
    return found


def _remember(key: tuple[str, str], items: list[Node]) -> list[Node]:
    if len(_PARSED) >= _FILES_KEPT:
        _PARSED.clear()
    _PARSED[key] = items
    return items


def parse_file(file: str, text: str, report: Report) -> list[Node]:
    """A file's items. If it has a fault, each item is tried alone, so that one run shows them all."""
    try:
        return _PARSED.get((file, text)) or _remember((file, text), list(parse(file, text, "file")))
    except Problem as first:
        before = len(report.errors)
        starts = [found.start() for found in re.finditer(r"^[^\s#)}\]]", text, re.MULTILINE)]
        for start, end in zip([0, *starts], [*starts, len(text)], strict=True):
            with report.catching():
                parse(file, "\n" * text.count("\n", 0, start) + text[start:end], "file")
            if len(report.errors) - before >= 50:
                break
        if len(report.errors) == before:
            report.error(first)
        return []


def parse(file: str, text: str, start: str) -> Node:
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
    return _node(file, text, tree, 0)


def _node(file: str, text: str, tree: Tree[Token] | Token, depth: int) -> Node:
    where: Any = tree if isinstance(tree, Token) else tree.meta
    if getattr(where, "empty", False):
        return Node(str(tree.data), "", Span(file, 1))  # type: ignore[union-attr]
    end = (
        where.end_column
        if where.end_line == where.line
        else text.find("\n", where.start_pos) - where.start_pos + where.column
    )
    span = Span(file, where.line, where.column, end)
    if isinstance(tree, Token):
        kind = tree.type if tree.type in BUILDERS else "KEYWORD"
        return Node(kind, tree[1:-1] if tree.type == "STRING" else " ".join(tree.split()), span)
    if depth > DEPTH_LIMIT:
        raise Problem(f"This is nested more than {DEPTH_LIMIT} deep.", span, "Give its parts names with `define`.")
    parts = tuple(child if child is None else _node(file, text, child, depth + 1) for child in tree.children)
    return Node(
        str(tree.data), " ".join(text[where.start_pos : min(where.end_pos, where.start_pos + 300)].split()), span, parts
    )


def parse_text(file: str, text: str) -> tuple[ast.Item, ...]:
    """The items of a rule file. Raises `Problem` at the first fault."""
    items: tuple[ast.Item, ...] = build(parse(file, text, "file").packed(), file)
    return items


def parse_items(file: str, text: str, report: Report) -> tuple[ast.Item, ...]:
    """The items of a rule file, or none if it has faults, which are all reported."""
    return tuple(build(item.packed(), file) for item in parse_file(file, text, report))


def parse_question(file: str, text: str) -> ast.Expression:
    """A single expression. Raises `Problem` at the first fault."""
    expression: ast.Expression = build(parse(file, text, "question").packed(), file)
    return expression
