"""The calls. Each takes one request model and gives one reply model; its docstring is its documentation."""

import os
import secrets
import threading
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from random import Random, SystemRandom
from typing import Any, NamedTuple, TypeVar, get_type_hints

from pydantic import BaseModel, ValidationError

from kwdsl import (
    Explanation,
    Game,
    IllegalAction,
    Odds,
    RecordError,
    Rulebook,
    RulebookError,
    State,
    UndoRefused,
    UsageError,
    picture,
)
from kwdsl.api.rulebook import rules_of
from kwdsl.authoring.lookup import look_up_in
from kwdsl.bots import doctrine_action
from kwdsl.record.disk import Conflict

from . import messages as m
from .catalogue import Shelf
from .messages import Refusal
from .seats import Seat
from .store import Table, Tables, scratch

Method = TypeVar("Method", bound=Callable[..., BaseModel])


class Call(NamedTuple):
    method: Callable[..., BaseModel]
    request: type[BaseModel]
    reply: type[BaseModel]


CALLS: dict[str, Call] = {}


def _call(method: Method) -> Method:
    hints = get_type_hints(method)
    CALLS[method.__name__] = Call(method, hints["request"], hints["return"])
    return method


def _titles(book: Rulebook) -> dict[str, str]:
    titles = rules_of(book).program.titles
    return {side: titles.get(side) or side.replace("_", " ") for side in book.sides}


def _players(book: Rulebook, given: Mapping[str, m.Player]) -> dict[str, m.Player]:
    if unknown := [side for side in given if side not in book.sides]:
        raise UsageError(f"There is no side {unknown[0]!r}. The sides are {', '.join(book.sides)}.")
    return {side: given.get(side, "here") for side in book.sides}


def _folderless(error: RulebookError) -> str:
    """Whoever holds a seat may read it, and is not told the host's folders."""
    return str(RulebookError(one.model_copy(update={"file": Path(one.file).name}) for one in error.diagnostics))


def _state(game: Game, at: int | None) -> State:
    return game.state if at is None else game.at(at)


class Service:
    """With `trust` "all" no call needs the host's key; with "new", only listing saved games does."""

    def __init__(self, folder: Path, rules: Sequence[Path] = (), trust: str = "none") -> None:
        self.tables, self.shelf, self.trust = Tables(folder), Shelf([folder, *rules]), trust
        self._lock = threading.Lock()  # A rulebook's caches serve one thread at a time.

    def call(self, name: str, request: object) -> BaseModel:
        """`request` is the call's model, or JSON data for it. Raises `Refusal`."""
        if name not in CALLS:
            raise Refusal("usage", f"There is no call {name!r}. The calls are {', '.join(CALLS)}.")
        try:
            checked = CALLS[name].request.model_validate(request)
        except ValidationError as error:
            raise Refusal.of_fields(error.errors()) from None
        try:
            with self._lock:
                return CALLS[name].method(self, checked)
        except IllegalAction as error:
            raise Refusal("illegal", error.explanation.summary, explanation=error.explanation) from None
        except RulebookError as error:
            raise Refusal("rulebook", _folderless(error), diagnostics=error.diagnostics) from None
        except Conflict:
            raise Refusal("stale", "The game has moved on since this was chosen, so nothing was done.") from None
        except RecordError as error:
            folder = self.tables.folder.absolute()
            raise Refusal("record", str(error).replace(f"{folder}{os.sep}", "")) from None
        except (UsageError, UndoRefused) as error:
            raise Refusal("usage", str(error)) from None

    def move_bots(self) -> bool:
        """One action in each open game that waits for a bot. False if there was none."""
        with self._lock:
            return any([self._move_bot(table) for table in self.tables.open()])  # noqa: C419 (every table moves)

    def _move_bot(self, table: Table) -> bool:
        players = table.seating.players
        if table.halted or "bot" not in players.values():
            return False
        try:
            game = table.game
            if game.state.actor is None or (players.get(game.viewer()) != "bot" and set(players.values()) != {"bot"}):
                return False
            random = Random() if game.seed is None else Random(f"{game.seed}/bot/{len(game.actions)}")
            table.save(game.do(doctrine_action(game.state, random)), over=game)
        except Conflict:
            pass  # It moves in the game as that now stands.
        except (RulebookError, RecordError) as error:
            table.halted = str(error)
        return True

    def _is_host(self, request: m.Keyed) -> bool:
        return self.trust == "all" or secrets.compare_digest(request.key.encode(), self.tables.key.encode())

    def _check_may_start(self, request: m.Keyed) -> None:
        if self.trust != "new" and not self._is_host(request):
            raise Refusal("denied", "Only the host can start games here. Open the link that `kwdsl serve` printed.")

    def _seat(self, request: m.Seated) -> Seat:
        return Seat(self.tables.find(request.seat), request.seat)

    def _seats(self, table: Table) -> m.Seats:
        book, seating = table.game.book, table.seating
        return m.Seats(
            name=table.path.name,
            title=" + ".join((book.title, *book.variants)),
            players=seating.players,
            titles=_titles(book),
            sides=seating.sides,
            here=seating.here,
            referee=seating.referee,
        )

    def _check_rules(self, table: Table) -> None:
        game = table.game
        if table.seating.sources is None:
            table.seating.sources = self.shelf.ids_of(game.book)
        stamp = self.shelf.stamp(table.seating.sources)
        if stamp != table.stamp:
            table.stamp, table.newer, table.diagnostics = stamp, None, []
            try:
                book = self.shelf.load(table.seating.sources)
                table.newer = None if rules_of(book).digest == rules_of(game.book).digest else book
            except RulebookError as error:
                table.diagnostics = error.diagnostics
            except Refusal:
                pass  # The file is gone, and the game goes on under the record's own copy.

    def _status(self, seat: Seat) -> m.Status:
        table = seat.table
        if seat.is_alone:
            self._check_rules(table)
        diagnostics, newer = (table.diagnostics, table.newer) if seat.is_alone else ([], None)
        return m.Status(
            revision=table.revision,
            count=len(table.game.actions),
            rules="broken" if diagnostics else "changed" if newer else "current",
            diagnostics=diagnostics,
            halted=table.halted if seat.is_alone or not table.halted else "The referee's link says why.",
        )

    @_call
    def catalogue(self, request: m.Keyed) -> m.Catalogue:
        """The games and variants on offer, and the saved games."""
        self._check_may_start(request)
        saved = None
        if self._is_host(request):
            saved = [m.Saved(name=table.path.name, referee=table.seating.referee) for table in self.tables.scan()]
        return m.Catalogue(games=self.shelf.listed(), saved=saved)

    @_call
    def describe(self, request: m.Describe) -> m.Description:
        """The sides, scenarios and options of a game with its variants."""
        self._check_may_start(request)
        book = self.shelf.load([request.game, *request.variants])
        return m.Description(
            title=book.title, sides=_titles(book), scenarios=dict(book.scenarios), options=dict(book.options)
        )

    @_call
    def create(self, request: m.Create) -> m.Seats:
        """Starts a game, and gives its seats."""
        self._check_may_start(request)
        sources = [request.game, *request.variants]
        book = self.shelf.load(sources)
        game = Game.new(book, request.scenario, request.seed, options=request.options, dice=request.dice)
        return self._seats(self.tables.add(game, _players(book, request.players), sources))

    @_call
    def upload(self, request: m.Upload) -> m.Seats:
        """Adds a record to the folder, and gives its seats."""
        self._check_may_start(request)
        with scratch() as path:
            path.write_text(request.record, encoding="utf-8", errors="replace")
            try:
                game = Game.open(path)
            except RecordError as error:
                raise RecordError(str(error).replace(str(path), "The upload")) from None
        return self._seats(self.tables.add(game, _players(game.book, {}), None))

    @_call
    def seats(self, request: m.Assign) -> m.Seats:
        """For the referee: gives the game's seats, after changing who plays any side named."""
        seat = self._seat(request)
        if not seat.is_referee:
            raise Refusal("denied", "Only the referee's link gives out seats.")
        if request.players:
            seat.table.seating.players = _players(seat.game.book, seat.table.seating.players | request.players)
            seat.table.seating.rewinds += 1
            seat.table.save_seating()
        return self._seats(seat.table)

    @_call
    def status(self, request: m.Seated) -> m.Status:
        """The revision, and whether the rule files have changed."""
        return self._status(self._seat(request))

    @_call
    def view(self, request: m.Look) -> m.Snapshot:
        """The position as the seat may know it; with `drawing`, its counters as SVG too."""
        seat = self._seat(request)
        game = seat.game
        view = _state(game, request.at).view(seat.viewer(request.side))
        drawing = picture.position(view) if request.drawing else None
        if not request.hexes:
            looks = tuple(look for look in view.looks if look.subject not in ("hex", "hexside"))
            view = view.model_copy(update={"hexes": (), "hexsides": (), "looks": looks})
        more: dict[str, Any] = dict(self._status(seat))
        return m.Snapshot(
            name=seat.table.path.name,
            variants=list(game.book.variants),
            notice=game.notice,
            players=seat.table.seating.players,
            may_act=seat.may_act and request.at in (None, len(game.actions)),
            may_download=seat.sees_all,
            view=view,
            drawing=drawing,
            **more,
        )

    @_call
    def board(self, request: m.Asked) -> picture.Layers:
        """The map as SVG, and where each hex lies on it."""
        seat = self._seat(request)
        return picture.layers(seat.game.state.view(seat.viewer(request.side)))

    @_call
    def choices(self, request: m.Choose) -> m.Choices:
        """What may come next in a half-built action. Empty unless the seat is to act."""
        seat = self._seat(request)
        viewer = seat.viewer(request.side)
        found = seat.game.state.choices(request.text, viewer) if seat.may_act else []
        return m.Choices(revision=seat.table.revision, choices=found)

    @_call
    def act(self, request: m.Act) -> m.Status:
        """Takes an action, and rolls any dice that follow. It is refused unless `revision` is the present one."""
        seat = self._seat(request)
        seat.check_revision(request.revision)
        if not seat.may_act and seat.game.state.actor is not None:
            raise Refusal("denied", f"It is {seat.game.viewer()} who is to act, and this seat does not play it.")
        state, action = seat.game.state, request.action
        if state.actor == "chance" and action.strip().casefold() in ("roll", "draw"):
            action = state.sample(SystemRandom()).text
        seat.table.save(seat.game.do(action), over=seat.game)
        return self._status(seat)

    @_call
    def undo(self, request: m.Undo) -> m.Status:
        """Takes back the seat's own last action."""
        seat = self._seat(request)
        seat.check_revision(request.revision)
        seat.table.save(seat.undone(force=request.force), over=seat.game, is_rewind=True)
        return self._status(seat)

    @_call
    def why(self, request: m.Why) -> Explanation:
        """Whether an action is legal, or how an expression comes by its value."""
        seat = self._seat(request)
        return seat.game.why(request.question, request.at, seat.viewer(request.side))

    @_call
    def why_not(self, request: m.WhyNot) -> Explanation:
        """Why a piece or place is not among the choices after `text`."""
        seat = self._seat(request)
        return seat.game.state.why_not(request.text, request.word, seat.viewer(request.side))

    @_call
    def odds(self, request: m.Forecast) -> Odds:
        """The exact odds of an action."""
        seat = self._seat(request)
        return _state(seat.game, request.at).odds(
            request.action, request.of, request.assuming, seat.viewer(request.side)
        )

    @_call
    def log(self, request: m.ReadLog) -> m.Log:
        """The history after the first `since` actions."""
        seat = self._seat(request)
        return m.Log(entries=seat.game.log(seat.viewer(request.side), since=request.since))

    @_call
    def rules(self, request: m.LookUp) -> m.Rules:
        """The game's rules, by number or word."""
        return m.Rules(entries=look_up_in(self._seat(request).game.book, request.query))

    @_call
    def record(self, request: m.Seated) -> m.File:
        """The whole record: for the referee, or for anyone once the game is over."""
        seat = self._seat(request)
        if not seat.sees_all:
            raise Refusal("denied", "The record holds every secret. Until the game ends, only the referee has it.")
        with scratch() as path:
            seat.game.save(path)
            return m.File(name=seat.table.path.name, text=path.read_text(encoding="utf-8"))

    @_call
    def reload(self, request: m.Change) -> m.Status:
        """Replays the game under its rule files as they now stand."""
        seat = self._seat(request)
        seat.check_revision(request.revision)
        if not seat.is_alone:
            raise Refusal("denied", "Only the referee can change the rules of a game between seats.")
        self._check_rules(table := seat.table)
        if table.diagnostics:
            raise RulebookError(table.diagnostics)
        if table.newer:
            if table.newer.sides != seat.game.book.sides:
                raise UsageError("The new rules have other sides. Start a new game under them.")
            table.save(seat.game.under(table.newer), over=seat.game, is_rewind=True)
            table.newer = None
        return self._status(seat)
