"""The map and the pieces as they may be shown to anyone: without whatever is hidden from any side."""

from collections.abc import Iterator, Sequence

from kwdsl_interpreter.engine import Engine
from kwdsl_interpreter.ir.program import PLACES
from kwdsl_interpreter.naming import Words
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.results import LookView, PieceView, View
from kwdsl_interpreter.secrecy import SideEvaluator
from kwdsl_interpreter.visibility import Hidden, Visibility

from .cache import ViewCache
from .view import bare_map
from .wording import Narrator


def onlookers_view(engine: Engine, cache: ViewCache, position: Position) -> View:
    """It has no decision, tracks or lines: only what a picture needs.

    A field or an earlier fact is secret from one side or another, so each side is asked in turn, and what they do not
    all see is left out. They are all kept from the same facts, and so give the pieces the same names.
    """
    hidden, pieces, looks = _hidden_from_any(engine, position), [], []
    for side in engine.program.sides:
        visibility = Visibility.of(engine.fast, position, side)
        visibility.hidden, visibility.handles = hidden, {}
        visibility.unseen = [piece for piece, names in hidden.items() if piece is not None and "place" in names]
        visibility.name_by_place(position.facts[PLACES])
        words, restricted = Words(engine.program, visibility), SideEvaluator(engine.fast, visibility)
        pieces.append(list(cache.pieces(position, words, restricted, Narrator(engine, words))))
        looks.append(list(cache.looks(position, words, restricted)))
    shared = {"pieces": tuple(map(_agreed, zip(*pieces, strict=True))), "looks": tuple(_common(looks))}
    return bare_map(engine, cache).model_copy(update={"hexes": cache.hexes(position, words), **shared})


def _hidden_from_any(engine: Engine, position: Position) -> Hidden:
    """A supposed position shows every side what one side knows. There the `hide` rules are asked as well."""
    positions = [position, position._replace(facts=position.facts[:-1])] if position.veil else [position]
    found: Hidden = {}
    for one in positions:
        for side in engine.program.sides:
            for subject, names in Visibility.of(engine.fast, one, side).hidden.items():
                found.setdefault(subject, {}).update(names)
    return dict(sorted(found.items(), key=lambda item: -1 if item[0] is None else item[0]))


def _agreed(seen: Sequence[PieceView]) -> PieceView:
    first = seen[0]
    if all(one == first for one in seen):
        return first
    return first.model_copy(update={"label": "", "figures": (), "order": None})


def _common(looks: Sequence[Sequence[LookView]]) -> Iterator[LookView]:
    def members(like: LookView, among: Sequence[LookView]) -> set[str]:
        key = like.subject, like.caption, like.traits
        return {name for one in among if (one.subject, one.caption, one.traits) == key for name in one.members}

    for look in looks[0]:
        if shared := set(look.members).intersection(*(members(look, others) for others in looks[1:])):
            yield look.model_copy(update={"members": tuple(sorted(shared))})
