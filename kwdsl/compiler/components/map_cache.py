"""A large map in the cache, since reading it is much of the work of compiling a variant that leaves it alone."""

import json
from typing import NamedTuple

from kwdsl.compiler import cache
from kwdsl.compiler.assemble.variants import Assembly
from kwdsl.compiler.check.names import Names
from kwdsl.compiler.load.sources import Sources
from kwdsl_interpreter.ir.board import Board
from kwdsl_interpreter.ir.program import Attribute
from kwdsl_interpreter.ir.types import Form

_WORTH_CACHING = 500
"""Hexes."""


class Map(NamedTuple):
    board: Board
    attributes: dict[str, Attribute]
    """Those of hexes that are read from the sheets or the labels."""
    hexside_kind: str


def map_key(assembly: Assembly, sources: Sources, names: Names) -> str:
    """All that the map is made from. The kinds must be known."""
    clauses = assembly.of("box", "board", "extend_board", "hexsides", "extend_hexsides")
    sheets = {part[0].text for clause in clauses for part in clause.node.walk() if part.kind == "sheet"}
    texts = [(layer.name, name, layer.files.get(name)) for layer in sources.layers for name in sorted(sheets)]
    written = [
        (one.node.packed(), one.node.span.file, one.rule, bool(one.layer), bool(one.conditions)) for one in clauses
    ]
    return json.dumps(["map", written, [one for one in texts if one[2] is not None], names.kinds])


def fetch_map(key: str) -> Map | None:
    found = cache.fetch_data(key)
    return Map(*found) if isinstance(found, tuple) and len(found) == len(Map._fields) else None


def store_map(key: str, names: Names) -> None:
    attributes = {name: one for name, one in names.attributes.items() if one.owner == "hex"}
    if len(names.board.labels) >= _WORTH_CACHING and all(
        a.type.member.form is not Form.PIECE for a in attributes.values()
    ):
        cache.store_data(key, (names.board, attributes, names.hexside_kind))
