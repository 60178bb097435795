"""The calls that give a game as a file, or move it to changed rules."""

from kwdsl import RulebookError
from kwdsl.api.rulebook import rules_of
from kwdsl.service import messages as m
from kwdsl.service import new_rules
from kwdsl.service.messages import Refusal

from .base import BaseService, call


class Records(BaseService):
    @call
    def record(self, request: m.Seated) -> m.File:
        """The whole record: for the referee, or for anyone once the game is over."""
        seat = self._seat(request)
        if not seat.sees_all:
            raise Refusal("denied", "The record holds every secret. Until the game ends, only the referee has it.")
        return m.File(name=seat.saved.name, text=seat.game.dumps())

    @call
    def export(self, request: m.Export) -> m.File:
        """A variant that starts at the position, or an example or an HTML page that answers a question about it."""
        seat, kind = self._seat(request), request.kind
        at, side = seat.true_count(request.at, request.side), seat.viewer(request.side)
        text = seat.game.export(kind, request.question, at=at, side=side, suppose=request.suppose, force=request.force)
        return m.File(name="ruling.html" if kind == "page" else f"{kind}.kw", text=text)

    @call
    def reload(self, request: m.Change) -> m.Status:
        """Replays the game under its rule files as they now stand. The old record is kept, and the log tells of it."""
        seat = self._seat(request)
        seat.check_revision(request.revision)
        if not seat.is_alone:
            raise Refusal("denied", "Only the referee can change the rules of a game between seats.")
        changed = self._rule_files.changed(seat.saved, seat.version)
        if changed.diagnostics:
            raise RulebookError(changed.diagnostics)
        if changed.book is None:
            return self._status(seat)
        sources, digest = self._rule_files.sources(seat.saved, seat.version), rules_of(changed.book).digest
        upgrade = new_rules.planned(seat, changed.book, force=request.force)
        seat.saved.save(upgrade.new, over=seat.version, is_rewind=True, backup=True)
        return self._status_after(seat, seat.saved.reseat(lambda seating: seating.with_sources(sources, digest)))
