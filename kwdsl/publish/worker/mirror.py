"""The worker's copy of what the browser stores.

A `Storage` must answer at once, and IndexedDB cannot. So a call works on this copy, and static/site/worker.js stores
what it has changed before the page hears the reply. If that fails, the copy is thrown away.
"""

from collections.abc import Mapping

from kwdsl.service.storage import Memory, Stamp
from kwdsl.service.store import DELETED

Entry = tuple[str, float, str]
"""The two parts of a stamp, and the text."""


class Mirror(Memory):
    def __init__(self) -> None:
        super().__init__()
        self._reported: dict[str, Stamp] = {}

    def take(self, entries: Mapping[str, Entry | None]) -> None:
        """What the browser now holds under these names."""
        for name, entry in entries.items():
            if entry is None:
                self._entries.pop(name, None)
                self._reported.pop(name, None)
            else:
                self._reported[name] = stamp = Stamp(entry[0], entry[1])
                self._entries[name] = entry[2].encode(), stamp

    def changes(self) -> dict[str, Entry | None]:
        """Since this was last asked. Deleted games are not stored, or nothing could make room in a full browser."""
        now = {name: stamp for name, (_, stamp) in self._entries.items() if not name.startswith(DELETED)}
        found: dict[str, Entry | None] = dict.fromkeys(self._reported.keys() - now.keys())
        for name, stamp in now.items():
            if stamp != self._reported.get(name):
                found[name] = stamp.version, stamp.modified, self.read(name).decode()
        self._reported = now
        return found
