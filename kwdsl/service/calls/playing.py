"""The calls that show a position and change it."""

import secrets
from random import SystemRandom
from typing import Any

from kwdsl import Game, picture
from kwdsl.referee.editable import Editable, editable
from kwdsl.service import messages as m
from kwdsl.service.lobby import printed_maps
from kwdsl.service.messages import Refusal
from kwdsl.service.seating import ticket_of

from .base import BaseService, call


def _options(game: Game) -> dict[str, m.OptionInForce]:
    return {
        name: m.OptionInForce(value=game.options.get(name, option.choices[0]), **dict(option))
        for name, option in game.book.options.items()
    }


class Playing(BaseService):
    @call
    def status(self, request: m.Seated) -> m.Status:
        """The revision, and whether the rule files have changed."""
        return self._status(self._seat(request))

    @call
    def ticket(self, request: m.Seated) -> m.Ticket:
        """What `EventSource` gives in place of the seat's token, as `GET /v1/watch?ticket=`. No other call takes it."""
        return m.Ticket(ticket=ticket_of(self._seat(request).token))

    @call
    def view(self, request: m.Look) -> m.Snapshot:
        """The position as the seat may know it; with `drawing`, its counters as SVG too."""
        seat = self._seat(request)
        game = seat.game
        found = self._supposed(seat, request)
        view = found.view() if request.suppose else found.turn.view(found.asker)
        drawing = picture.position(view, out_of_play=bool(request.suppose)) if request.drawing else None
        if not request.hexes:
            looks = tuple(look for look in view.looks if look.subject not in ("hex", "hexside"))
            view = view.model_copy(update={"hexes": (), "hexsides": (), "looks": looks})
        more: dict[str, Any] = dict(self._status(seat))
        return m.Snapshot(
            name=seat.saved.name,
            variants=list(game.book.variants),
            descriptions=list(game.book.descriptions),
            scenario=m.Scenario(name=game.scenario, title=game.book.scenarios[game.scenario]),
            options=_options(game),
            notice=game.notice,
            players=seat.players,
            may_act=seat.may_act and not request.suppose and request.at in (None, seat.numbering().count),
            may_download=seat.sees_all,
            may_edit=seat.is_alone,
            is_referee=seat.is_referee,
            view=view,
            drawing=drawing,
            warnings=found.warnings() if request.suppose else [],
            **more,
        )

    @call
    def board(self, request: m.Asked) -> picture.Layers:
        """The map as SVG, and where each hex lies on it."""
        seat = self._seat(request)
        return picture.layers(seat.game.state.view(seat.viewer(request.side)))

    @call
    def printed_map(self, request: printed_maps.AskPrintedMap) -> printed_maps.PrintedMap:
        """The owner's picture of the printed map, if there is one. Unless he has shared it, it needs the host's key."""
        seat, paths = self._seat(request), self.rulebooks.paths()
        ids = self._rule_files.sources(seat.saved, seat.version) or seat.version.seating.trial_of
        rules = (paths[id_] for id_ in ids if id_ in paths)
        is_host = secrets.compare_digest(request.key.encode(), self.store.key.encode())
        return printed_maps.printed_map(rules, is_host=is_host, with_image=request.image)

    @call
    def choices(self, request: m.Choose) -> m.Choices:
        """What may come next in a half-built action. Empty unless the seat is to act, or supposes something."""
        seat = self._seat(request)
        state, viewer = self._asked(seat, request)
        found = state.choices(request.text, viewer) if seat.may_act or request.suppose else []
        return m.Choices(revision=seat.revision, choices=found)

    @call
    def act(self, request: m.Act) -> m.Status:
        """Takes an action, and rolls any dice that follow. It is refused unless `revision` is the present one."""
        seat = self._seat(request)
        seat.check_revision(request.revision)
        state, action = seat.game.state, request.action
        if seat.may_act and state.actor == "chance" and action.strip().casefold() in ("roll", "draw"):
            action = state.sample(SystemRandom()).text
        return self._status_after(seat, seat.saved.save(seat.done(action), over=seat.version))

    @call
    def edit(self, request: m.Edit) -> m.Status:
        """Changes the position by hand. It is for the referee, or for a seat that plays against no other person."""
        seat = self._seat(request)
        seat.check_revision(request.revision)
        if not seat.is_alone:
            raise Refusal("denied", "Only the referee can edit a game between seats.")
        game = seat.game.edit(*request.edits, force=request.force)
        return self._status_after(seat, seat.saved.save(game, over=seat.version))

    @call
    def editable(self, request: m.Past) -> Editable:
        """The states that an edit can `set`, with their values, and the phases that it can `begin at`."""
        request = request if request.suppose else request.model_copy(update={"suppose": [""]})
        return editable(self._supposed(self._seat(request), request).turn)

    @call
    def undo(self, request: m.Undo) -> m.Status:
        """Takes back the seat's own last action."""
        seat = self._seat(request)
        seat.check_revision(request.revision)
        game = seat.undone(force=request.force)
        return self._status_after(seat, seat.saved.save(game, over=seat.version, is_rewind=True))
