"""What can be told of a rulebook before a game of it is started."""

import hashlib
import json
from pathlib import Path
from typing import Literal

from kwdsl import Game, Rulebook, State, picture
from kwdsl.api.rulebook import rules_of
from kwdsl.compiler.load.sources import Sources
from kwdsl.referee.rules import CompiledRules
from kwdsl.service.messages import Component
from kwdsl.storage.cache import DiskCache
from kwdsl.storage.paths import cache_folder, code_digest

_MOST_DECLINED = 5


def bot_of(book: Rulebook) -> Literal["doctrine", "search"]:
    return "doctrine" if rules_of(book).program.has_doctrine else "search"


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


def _has_every_side(state: State) -> bool:
    view = state.view("referee")
    hexes = {one.name for one in view.hexes}
    present = [piece.attributes.get("side") for piece in view.pieces if piece.place in hexes]
    return all(side in present for side in view.sides)


def _set_up(game: Game) -> State:
    """A game may ask optional questions before it puts the armies on the map. They are declined, if that gets there."""
    later = game
    for _ in range(_MOST_DECLINED):
        decision = later.state.decision
        if _has_every_side(later.state) or decision is None or decision.decline is None:
            break
        later = later.do("done")
    return later.state if later.state.actor and _has_every_side(later.state) else game.state


def picture_of(sources: Sources, scenario: str | None, folder: Path | None = None) -> str:
    """The set-up, as SVG. Once it has been drawn, the rules need not be compiled to show it again.

    It is kept in the cache `folder`, or else in the user's.
    """
    folder = (folder or cache_folder()) / "previews"
    cache = DiskCache(folder, ".preview", max_files=300, max_bytes=50_000_000, compressed=True)
    key = hashlib.sha256(json.dumps([code_digest(), sources.digest(), scenario]).encode()).hexdigest()[:40]
    if isinstance(found := cache.fetch(key), str):
        return found
    book = Rulebook(CompiledRules.of(sources))
    state = _set_up(Game.new(book, scenario, seed=0))
    drawn = picture.thumbnail([state.view(side) for side in book.sides])
    cache.store(key, drawn)
    cache.prune()
    return drawn
