"""What tells saved games apart. The host may be one of the players, so a summary holds only what every side knows."""

import hashlib
import json
from contextlib import suppress
from datetime import UTC, datetime

from kwdsl import Game, Rulebook, State
from kwdsl.api.rulebook import rules_of
from kwdsl.api.state import turn_of
from kwdsl.service.messages import Saved, Summary
from kwdsl.service.saved import SavedGame
from kwdsl.service.storage import Stamp
from kwdsl.storage.cache import DiskCache
from kwdsl.storage.paths import cache_folder
from kwdsl_interpreter.views.story import turn_heading
from kwdsl_interpreter.views.view import player_titles


def side_titles(book: Rulebook) -> dict[str, str]:
    titles = rules_of(book).program.titles
    return {side: titles.get(side) or side.replace("_", " ") for side in book.sides}


def seat_titles(game: Game) -> dict[str, str]:
    """A seat goes by its side; or, if the players change sides, by its player and the side that it now has."""
    turn, sides = turn_of(game.state), side_titles(game.book)
    players = player_titles(turn.rules.program, turn.position)
    found = {seat: f"{players[side]} ({sides[side]})" if players else sides[side] for side, seat in turn.seats.items()}
    return {seat: found[seat] for seat in sides}


def public_turn(state: State) -> str:
    """What the log calls the present turn; or nothing, if it is not the same to every side."""
    turn = turn_of(state)
    with turn.rules.running:
        headings = {turn_heading(turn.rules.engine, turn.position, side) for side in turn.rules.program.sides}
    return headings.pop() if len(headings) == 1 else ""


def _summary(game: Game) -> Summary:
    state = game.state
    return Summary(
        game=game.book.title,
        variants=list(game.book.variants),
        scenario=game.scenario if len(game.book.scenarios) > 1 else "",
        titles=side_titles(game.book),
        seats=seat_titles(game),
        turn=public_turn(state),
        actor=state.actor,
        winner=state.outcome.winner if state.outcome else None,
        winners=state.outcome.winners if state.outcome else (),
    )


def _cache() -> DiskCache:
    return DiskCache(cache_folder() / "summaries", ".summary", max_files=5000, max_bytes=10_000_000, private=True)


def _key(saved: SavedGame, stamp: Stamp | None) -> str:
    return hashlib.sha256(json.dumps([saved.seats.read().referee, stamp]).encode()).hexdigest()[:40]


def _cached(saved: SavedGame) -> Summary | None:
    if isinstance(found := _cache().fetch(_key(saved, saved.stamp())), str):
        with suppress(ValueError):
            return Summary.model_validate_json(found)
    return None


def _entry(saved: SavedGame, summary: Summary | None) -> Saved:
    seating, stamp, modified = saved.seats.read(), saved.stamp(), None
    with suppress(OSError, OverflowError, ValueError):
        modified = datetime.fromtimestamp(stamp.modified, UTC) if stamp else None
    players = seating.players
    if summary and tuple(players) != tuple(summary.titles):
        players = dict.fromkeys(summary.titles, "here")  # As they will be seated when the game is first opened.
    return Saved(name=saved.name, referee=seating.referee, modified=modified, players=players, summary=summary)


def listed(saved: SavedGame) -> Saved:
    """It never opens the record, so there is a summary only if one was made since the record was last written."""
    return _entry(saved, _cached(saved))


def summarized(saved: SavedGame) -> Saved:
    """Raises `RecordError`."""
    summary = _cached(saved)
    if summary is None:
        game, stamp = saved.peek()
        summary, cache = _summary(game), _cache()
        cache.store(_key(saved, stamp), summary.model_dump_json())
        cache.prune()
    return _entry(saved, summary)
