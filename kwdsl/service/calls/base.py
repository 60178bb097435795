"""The registry of calls, and what they all rest on: the store, the seats and a game's status."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar, get_type_hints

from pydantic import BaseModel

from kwdsl import RecordError, State
from kwdsl.api.rulebook import rules_of
from kwdsl.record.game import playthrough_of
from kwdsl.referee.supposing import Lines, Supposed, supposed
from kwdsl.service import messages as m
from kwdsl.service.bots import Bots
from kwdsl.service.catalogue import Catalogue
from kwdsl.service.files import Folder
from kwdsl.service.redaction import Redactor
from kwdsl.service.rule_files import Compiled, RuleFiles
from kwdsl.service.saved import Version
from kwdsl.service.seats import Seat
from kwdsl.service.storage import Storage
from kwdsl.service.store import Store

Method = TypeVar("Method", bound=Callable[..., BaseModel])


class Call(NamedTuple):
    method: Callable[..., BaseModel]
    request: type[BaseModel]
    reply: type[BaseModel]


CALLS: dict[str, Call] = {}


def call(method: Method) -> Method:
    hints = get_type_hints(method)
    CALLS[method.__name__] = Call(method, hints["request"], hints["return"])
    return method


class BaseService:
    def __init__(self, games: Path | Storage, rules: Sequence[Path] | Catalogue = (), trust: str = "none") -> None:
        """It starts no thread. If the `games` are in a folder, the rulebooks in that folder are offered too."""
        storage = Folder(games) if isinstance(games, Path) else games
        places = [storage.path] if isinstance(storage, Folder) else []
        places += [place.resolve() for place in (rules.places if isinstance(rules, Catalogue) else rules)]
        self.trust, self.store = trust, Store(storage)
        self._redactor = Redactor(places)
        self.rulebooks = rules if isinstance(rules, Catalogue) else Catalogue(places, self._redactor)
        self.bots = Bots(self.store)
        self._rule_files, self._lines = RuleFiles(self.rulebooks), Lines()

    def _seat(self, request: m.Seated) -> Seat:
        return Seat.at(self.store.find(request.seat), request.seat)

    def _supposed(self, seat: Seat, request: m.Past) -> Supposed:
        playthrough = playthrough_of(seat.game)
        turn = playthrough.turn_at(playthrough.checked_count(seat.true_count(request.at, request.side)))
        viewer = turn.viewer(seat.viewer(request.side))
        return supposed(turn, request.suppose, viewer, force=request.force, lines=self._lines)

    def _asked(self, seat: Seat, request: m.Past) -> tuple[State, str]:
        """The state that a request asks about, and whom to answer as. One who supposes may choose for any side."""
        found = self._supposed(seat, request)
        return State(found.turn), found.chooser if request.suppose else seat.viewer(request.side)

    def _status(self, seat: Seat) -> m.Status:
        changed = self._rule_files.changed(seat.saved, seat.version) if seat.is_alone else Compiled()
        halted = ""
        if trouble := self.bots.trouble(seat.saved, seat.version):
            halted = self._redactor.error(trouble) if seat.is_alone else "The referee's link says why."
            if isinstance(trouble, RecordError):
                halted += " The bot keeps trying."
        return m.Status(
            revision=seat.revision,
            count=seat.numbering().count,
            rules="broken" if changed.diagnostics else "changed" if changed.book else "current",
            diagnostics=self._redactor.diagnostics([*changed.diagnostics, *changed.passed_over]),
            halted=halted,
            rules_digest=rules_of(seat.game.book).digest[:16],
        )

    def _status_after(self, seat: Seat, version: Version) -> m.Status:
        return self._status(Seat(seat.saved, version, seat.token))
