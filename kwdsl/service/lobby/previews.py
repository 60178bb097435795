"""What can be told of a rulebook before a game of it is started."""

import hashlib
import json
from typing import Literal

from kwdsl import Game, Rulebook, picture
from kwdsl.api.rulebook import rules_of
from kwdsl.compiler.load.sources import Sources
from kwdsl.referee.rules import CompiledRules
from kwdsl.service.messages import Component
from kwdsl.storage.cache import DiskCache
from kwdsl.storage.paths import cache_folder, code_digest


def bot_of(book: Rulebook) -> Literal["doctrine", "random"]:
    return "doctrine" if rules_of(book).program.has_doctrine else "random"


def reconstructed(book: Rulebook) -> list[Component]:
    """The components of which the rulebook marks any value as reconstructed."""
    program = rules_of(book).program
    piece_types, attributes = {piece.type for piece in program.pieces}, program.attributes.values()
    sources: dict[Component, list[str]] = {
        "map": [
            *(source for *_, source in program.board.hexsides),
            *(source for one in attributes if one.owner == "hex" for source in one.sources),
        ],
        "counters": [source for one in attributes if one.owner in piece_types for source in one.sources],
        "tables": [source for table in program.tables.values() for row in table.sources for source in row],
        "rules": [rule.source for rule in program.rules],
    }
    return [component for component, found in sources.items() if "reconstructed" in found]


def picture_of(sources: Sources, scenario: str | None) -> str:
    """The set-up, as SVG. Once it has been drawn, the rules need not be compiled to show it again."""
    cache = DiskCache(cache_folder() / "previews", ".preview", max_files=300, max_bytes=50_000_000, compressed=True)
    key = hashlib.sha256(json.dumps([code_digest(), sources.digest(), scenario]).encode()).hexdigest()[:40]
    if isinstance(found := cache.fetch(key), str):
        return found
    book = Rulebook(CompiledRules.of(sources))
    state = Game.new(book, scenario, seed=0).state
    drawn = picture.thumbnail([state.view(side) for side in book.sides])
    cache.store(key, drawn)
    cache.prune()
    return drawn
