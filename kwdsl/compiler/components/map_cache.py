"""Keeps a large map in the disk cache, since reading it is much of the work of compiling a variant."""

import json
from typing import NamedTuple

from kwdsl.compiler import cache
from kwdsl.compiler.assemble.clauses import Assembly
from kwdsl.compiler.check.names import Names
from kwdsl.compiler.syntax import ast
from kwdsl_interpreter.ir.board import Board
from kwdsl_interpreter.ir.program import Attribute
from kwdsl_interpreter.ir.types import Form

_WORTH_CACHING = 500
"""Hexes."""
_MAP_CLAUSES = (ast.BoxDef, ast.BoardDef, ast.BoardExtension, ast.HexsidesDef, ast.HexsidesExtension)


class CachedMap(NamedTuple):
    board: Board
    attributes: dict[str, Attribute]
    """Those of hexes that are read from the sheets or the labels."""
    hexside_kind: str


def map_key(assembly: Assembly, names: Names) -> str:
    """All that the map is made from. The kinds must be known."""
    clauses = [clause for clause in assembly.clauses if isinstance(clause.node, _MAP_CLAUSES)]
    written = [(repr(clause.node), clause.rule, bool(clause.layer), bool(clause.conditions)) for clause in clauses]
    files = {part.file.text for clause in clauses for part in clause.node.children() if isinstance(part, ast.Sheet)}
    layers = assembly.sources.layers
    sheets = [(layer.name, file, layer.files[file]) for layer in layers for file in sorted(files & layer.files.keys())]
    return json.dumps(["map", written, sheets, names.kinds])


def fetch_map(key: str) -> CachedMap | None:
    found = cache.fetch_data(key)
    return CachedMap(*found) if isinstance(found, tuple) and len(found) == len(CachedMap._fields) else None


def store_map(key: str, names: Names) -> None:
    """A map whose hexes name pieces is not kept, since the pieces are no part of its key.

    Nor is one of points or areas, which is small, and whose places have titles.
    """
    attributes = {name: one for name, one in names.attributes.items() if one.owner == "hex"}
    names_pieces = any(attribute.type.member.form is Form.PIECE for attribute in attributes.values())
    if len(names.board.labels) >= _WORTH_CACHING and names.board.is_grid and not names_pieces:
        cache.store_data(key, (names.board, attributes, names.hexside_kind))
