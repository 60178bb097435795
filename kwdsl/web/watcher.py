"""Notices what other programs do to the records and the rule files. One watcher serves the whole folder."""

import logging
import threading
from collections import defaultdict

from kwdsl.service.catalogue import Catalogue, Stamp
from kwdsl.service.saved import SavedGame
from kwdsl.service.store import Store

INTERVAL_SECONDS = 0.25


class FolderWatcher:
    """It only compares file times. Whoever it wakes opens the record or compiles the rules."""

    def __init__(self, store: Store, catalogue: Catalogue) -> None:
        self._store, self._catalogue = store, catalogue
        self._stamps: dict[tuple[str, ...], Stamp] = {}

    def run(self, stop: threading.Event) -> None:
        is_failing = False
        while not stop.wait(INTERVAL_SECONDS):
            try:
                self._store.close_idle()
                self._look()
                is_failing = False
            except Exception:  # A host's own storage may raise anything, and may recover.
                if not is_failing:
                    logging.getLogger(__name__).exception("The games cannot be watched for changes.")
                is_failing = True

    def _look(self) -> None:
        watched = defaultdict[tuple[str, ...], list[SavedGame]](list)
        for saved in self._store.in_use():
            saved.poll()
            seating = saved.seats.last_read
            if saved.is_watched and seating and seating.sources:
                watched[tuple(seating.sources)].append(saved)
        stamps = {ids: self._catalogue.stamp(ids) for ids in watched}
        for ids, games in watched.items():
            if stamps[ids] != self._stamps.get(ids):
                for saved in games:
                    saved.notify()
        self._stamps = stamps
