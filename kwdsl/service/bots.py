"""Plays the sides that are given to bots."""

import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from random import Random
from time import monotonic

from kwdsl import RecordError, RulebookError
from kwdsl.bots import doctrine_action
from kwdsl.record.disk import Conflict
from kwdsl.record.game import memories_of

from .saved import SavedGame, Version
from .store import Store

PACE_SECONDS = 0.1
"""Between a bot's actions in the background, so that a person can follow them."""
RETRY_SECONDS = 1.0
FAILED_SECONDS = 10.0
"""Before a bot tries again after an unforeseen error, such as a database's."""
THREADS = 4
"""How many bots think at once. Each takes one action and goes to the back of the queue."""


@dataclass(frozen=True)
class _Halt:
    revision: str
    error: Exception
    is_passing: bool
    """Whether the same action may succeed later, as when another program has the record open."""


def _is_to_act(version: Version) -> bool:
    game, seating = version.game, version.seating
    is_bots = seating.player_to_act(game) == "bot" or set(seating.players.values()) == {"bot"}
    return game.state.actor is not None and is_bots


class Bots:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._halts: dict[SavedGame, _Halt] = {}
        self._settled: dict[SavedGame, int] = {}
        """A game's count of changes when it was last found to need nothing."""
        self._not_before: dict[SavedGame, float] = {}
        self._busy: set[SavedGame] = set()

    def trouble(self, saved: SavedGame, version: Version) -> Exception | None:
        """Why the bot has not moved in this version, if it has tried."""
        halt = self._halts.get(saved)
        return halt.error if halt and halt.revision == version.revision else None

    def move_all(self) -> bool:
        """One action in each open game that waits for a bot. False if there was none to take."""
        moved = [self._move(saved) for saved in self._games()]
        return any(moved)

    def run(self, stop: threading.Event) -> None:
        """Moves them in the background until `stop` is set."""
        pool = ThreadPoolExecutor(THREADS, "bot")
        while not stop.wait(PACE_SECONDS):
            for saved in self._games():
                is_due = self._settled.get(saved) != saved.changes and monotonic() >= self._not_before.get(saved, 0)
                if is_due and saved not in self._busy:
                    self._busy.add(saved)
                    try:
                        pool.submit(self._take_turn, saved)
                    except RuntimeError:  # Python is exiting, and nobody has stopped us.
                        stop.set()
        pool.shutdown(cancel_futures=True)
        self._busy.clear()

    def _games(self) -> list[SavedGame]:
        seated = ((saved, saved.seats.last_read) for saved in self._store.in_use())
        return [saved for saved, seating in seated if seating and "bot" in seating.players.values()]

    def _take_turn(self, saved: SavedGame) -> None:
        try:
            self._move(saved)
        except Exception:  # The pool would keep it from the host.
            logging.getLogger(__name__).exception("The bot in %s has failed.", saved.name)
            self._not_before[saved] = monotonic() + FAILED_SECONDS
        finally:
            self._busy.discard(saved)

    def _move(self, saved: SavedGame) -> bool:
        """The bot thinks under no lock. If the game changes meanwhile, its action is dropped."""
        changes, version = saved.changes, None
        try:
            version = saved.current()
            halt = self._halts.get(saved)
            if not _is_to_act(version) or (halt and halt.revision == version.revision and not halt.is_passing):
                self._settled[saved] = changes
                return False
            game = version.game
            random = Random() if game.seed is None else Random(f"{game.seed}/bot/{len(game.actions)}")
            action = doctrine_action(game.state, random, version.seating.strength, memories_of(game))
            saved.save(game.do(action), over=version)
        except Conflict:
            pass
        except (RulebookError, RecordError) as error:
            self._not_before[saved] = monotonic() + RETRY_SECONDS
            if version:
                self._halts[saved] = _Halt(version.revision, error, is_passing=isinstance(error, RecordError))
                saved.notify()
            return False
        self._halts.pop(saved, None)
        return True
