"""The calls. Each takes one request model and gives one reply model; its docstring is its documentation."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from random import SystemRandom
from typing import Any, NamedTuple, TypeVar, get_type_hints

from pydantic import BaseModel, ValidationError

from kwdsl import (
    DoubtfulEdit,
    Explanation,
    Game,
    IllegalAction,
    Odds,
    OddsComparison,
    RecordError,
    Remedies,
    Rulebook,
    RulebookError,
    State,
    UndoRefused,
    UsageError,
    picture,
)
from kwdsl.api.rulebook import rules_of
from kwdsl.api.state import turn_of
from kwdsl.authoring.lookup import charts_in_force, look_up_in
from kwdsl.record.disk import Conflict
from kwdsl.record.game import playthrough_of
from kwdsl.record.playthrough import Playthrough
from kwdsl.referee.editable import Editable, editable
from kwdsl.referee.edits import clearing
from kwdsl.referee.supposing import Lines, Supposed, supposed
from kwdsl.referee.turn import REFEREE

from . import messages as m
from . import new_rules
from .bots import Bots
from .catalogue import Catalogue
from .files import Folder
from .lobby import previews, printed_maps, summaries
from .messages import Refusal
from .redaction import Redactor
from .rule_files import Compiled, RuleFiles
from .saved import SavedGame, Version
from .seating import ticket_of
from .seats import STALE, Seat
from .storage import Storage
from .store import Store

Method = TypeVar("Method", bound=Callable[..., BaseModel])


class Call(NamedTuple):
    method: Callable[..., BaseModel]
    request: type[BaseModel]
    reply: type[BaseModel]


CALLS: dict[str, Call] = {}
_HOSTS_LINK = "If you are the host, open the link that holds your key, such as the one that `kwdsl serve` prints."


def _call(method: Method) -> Method:
    hints = get_type_hints(method)
    CALLS[method.__name__] = Call(method, hints["request"], hints["return"])
    return method


def _check_sides(book: Rulebook, given: Mapping[str, m.Player]) -> None:
    if unknown := [side for side in given if side not in book.sides]:
        raise UsageError(f"There is no side {unknown[0]!r}. The sides are {', '.join(book.sides)}.")


def _players(book: Rulebook, given: Mapping[str, m.Player]) -> dict[str, m.Player]:
    _check_sides(book, given)
    return {side: given.get(side, "here") for side in book.sides}


def _seats(saved: SavedGame, version: Version) -> m.Seats:
    book, seating = version.game.book, version.seating
    return m.Seats(
        name=saved.name,
        title=" + ".join((book.title, *book.variants)),
        players=seating.players,
        titles=summaries.seat_titles(version.game),
        sides=seating.sides,
        here=seating.here,
        referee=seating.referee,
        strength=seating.strength,
        bot=previews.bot_of(book),
    )


def _options(game: Game) -> dict[str, m.OptionInForce]:
    return {
        name: m.OptionInForce(value=game.options.get(name, option.choices[0]), **dict(option))
        for name, option in game.book.options.items()
    }


class Service:
    """Any number of threads may make calls at once.

    With `trust` "all" no call needs the host's key; with "new", only listing saved games does.
    """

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

    def call(self, name: str, request: object) -> BaseModel:
        """`request` is the call's model, or JSON data for it. Raises `Refusal`."""
        if name not in CALLS:
            raise Refusal("usage", f"There is no call {name!r}. The calls are {', '.join(CALLS)}.")
        try:
            checked = CALLS[name].request.model_validate(request)
        except ValidationError as error:
            raise Refusal.of_fields(error.errors()) from None
        try:
            return CALLS[name].method(self, checked)
        except IllegalAction as error:
            raise Refusal("illegal", error.explanation.summary, explanation=error.explanation) from None
        except RulebookError as error:
            diagnostics = self._redactor.diagnostics(error.diagnostics)
            raise Refusal("rulebook", self._redactor.error(error), diagnostics=diagnostics) from None
        except Conflict:
            raise Refusal("stale", STALE) from None
        except RecordError as error:
            raise Refusal("record", self._redactor.error(error)) from None
        except DoubtfulEdit as error:
            raise Refusal("doubtful", str(error)) from None
        except (UsageError, UndoRefused) as error:
            raise Refusal("usage", self._redactor.error(error)) from None

    def _is_host(self, request: m.Keyed) -> bool:
        return self.trust == "all" or secrets.compare_digest(request.key.encode(), self.store.key.encode())

    def _check_may_start(self, request: m.Keyed) -> None:
        if self.trust != "new" and not self._is_host(request):
            raise Refusal("denied", f"Only the host can start games here, and give you a seat. {_HOSTS_LINK}")

    def _check_is_host(self, request: m.Keyed) -> None:
        if not self._is_host(request):
            raise Refusal("denied", f"Only the host can do this. {_HOSTS_LINK}")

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

    @_call
    def catalogue(self, request: m.Keyed) -> m.Catalogue:
        """The games and variants on offer, and the saved games."""
        self._check_may_start(request)
        saved = None
        if self._is_host(request):
            saved = [summaries.listed(one) for one, seating in self.store.scan() if not seating.is_scratch]
        return m.Catalogue(games=self.rulebooks.listed(), saved=saved)

    @_call
    def describe(self, request: m.Describe) -> m.Description:
        """The sides, scenarios and options of a game with its variants."""
        self._check_may_start(request)
        book = self.rulebooks.load([request.game, *request.variants])
        return m.Description(
            title=book.title,
            sides=summaries.side_titles(book),
            scenarios=dict(book.scenarios),
            options=dict(book.options),
            descriptions=list(book.descriptions),
            reconstructed=previews.reconstructed(book),
            bot=previews.bot_of(book),
        )

    @_call
    def preview(self, request: m.Preview) -> m.Picture:
        """A small picture of a scenario's set-up, which shows only what every side may see."""
        self._check_may_start(request)
        sources = self.rulebooks.sources([request.game, *request.variants])
        return m.Picture(svg=previews.picture_of(sources, request.scenario))

    @_call
    def create(self, request: m.Create) -> m.Seats:
        """Starts a game, and gives its seats."""
        self._check_may_start(request)
        sources = [request.game, *request.variants]
        book = self.rulebooks.load(sources)
        game = Game.new(book, request.scenario, request.seed, options=request.options, dice=request.dice)
        if request.empty and (edits := clearing(rules_of(book).program)):
            game = game.edit(*edits, force=True)
        saved = self.store.add(game, _players(book, request.players), sources, request.strength)
        return _seats(saved, saved.current())

    @_call
    def upload(self, request: m.Upload) -> m.Seats:
        """Adds a record to the folder, and gives its seats."""
        self._check_may_start(request)
        game = Game(Playthrough.loaded(request.record.encode(errors="replace"), "The upload"))
        saved = self.store.add(game, _players(game.book, {}), self.rulebooks.ids_of(game))
        return _seats(saved, saved.current())

    @_call
    def summarize(self, request: m.Seated) -> m.Saved:
        """For the referee: the game's entry in the list of saved games, with its summary. Its bots do not wake."""
        return summaries.summarized(self.store.refereed(request.seat))

    @_call
    def rename(self, request: m.Rename) -> m.Saved:
        """For the host: renames a game's record. Its links go on working."""
        self._check_is_host(request)
        saved = self.store.refereed(request.seat)
        self.store.rename(saved, request.name)
        return summaries.listed(saved)

    @_call
    def delete(self, request: m.Hosted) -> m.Saved:
        """For the host: closes a game's tables, and moves its files to where `restore` can find them."""
        self._check_is_host(request)
        saved = self.store.refereed(request.seat)
        entry = summaries.listed(saved)
        self.store.delete(saved)
        return entry

    @_call
    def restore(self, request: m.Hosted) -> m.Saved:
        """For the host: brings back a deleted game, with its links."""
        self._check_is_host(request)
        return summaries.listed(self.store.restore(request.seat))

    @_call
    def seats(self, request: m.Assign) -> m.Seats:
        """For the referee: gives the game's seats, after changing who plays and replacing withdrawn tokens."""
        seat = self._seat(request)
        if not seat.is_referee:
            raise Refusal("denied", "Only the referee's link gives out seats.")
        if not (request.players or request.withdraw or request.strength):
            return _seats(seat.saved, seat.version)
        _check_sides(seat.game.book, request.players)
        if not all(map(seat.version.seating.holds, request.withdraw)):
            raise UsageError("That link is not a seat at this game. It may have been withdrawn already.")
        version = seat.saved.reseat(
            lambda old: (
                old.without(request.withdraw).reassigned(request.players).with_strength(request.strength).rewound()
            )
        )
        return _seats(seat.saved, version)

    @_call
    def status(self, request: m.Seated) -> m.Status:
        """The revision, and whether the rule files have changed."""
        return self._status(self._seat(request))

    @_call
    def ticket(self, request: m.Seated) -> m.Ticket:
        """What `EventSource` gives in place of the seat's token, as `GET /v1/watch?ticket=`. No other call takes it."""
        return m.Ticket(ticket=ticket_of(self._seat(request).token))

    @_call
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

    @_call
    def board(self, request: m.Asked) -> picture.Layers:
        """The map as SVG, and where each hex lies on it."""
        seat = self._seat(request)
        return picture.layers(seat.game.state.view(seat.viewer(request.side)))

    @_call
    def printed_map(self, request: printed_maps.AskPrintedMap) -> printed_maps.PrintedMap:
        """The owner's picture of the printed map, if there is one. Unless he has shared it, it needs the host's key."""
        seat, paths = self._seat(request), self.rulebooks.paths()
        ids = self._rule_files.sources(seat.saved, seat.version) or seat.version.seating.trial_of
        rules = (paths[id_] for id_ in ids if id_ in paths)
        is_host = secrets.compare_digest(request.key.encode(), self.store.key.encode())
        return printed_maps.printed_map(rules, is_host=is_host, with_image=request.image)

    @_call
    def choices(self, request: m.Choose) -> m.Choices:
        """What may come next in a half-built action. Empty unless the seat is to act, or supposes something."""
        seat = self._seat(request)
        state, viewer = self._asked(seat, request)
        found = state.choices(request.text, viewer) if seat.may_act or request.suppose else []
        return m.Choices(revision=seat.revision, choices=found)

    @_call
    def act(self, request: m.Act) -> m.Status:
        """Takes an action, and rolls any dice that follow. It is refused unless `revision` is the present one."""
        seat = self._seat(request)
        seat.check_revision(request.revision)
        state, action = seat.game.state, request.action
        if seat.may_act and state.actor == "chance" and action.strip().casefold() in ("roll", "draw"):
            action = state.sample(SystemRandom()).text
        return self._status_after(seat, seat.saved.save(seat.done(action), over=seat.version))

    @_call
    def edit(self, request: m.Edit) -> m.Status:
        """Changes the position by hand. It is for the referee, or for a seat that plays against no other person."""
        seat = self._seat(request)
        seat.check_revision(request.revision)
        if not seat.is_alone:
            raise Refusal("denied", "Only the referee can edit a game between seats.")
        game = seat.game.edit(*request.edits, force=request.force)
        return self._status_after(seat, seat.saved.save(game, over=seat.version))

    @_call
    def editable(self, request: m.Past) -> Editable:
        """The states that an edit can `set`, with their values, and the phases that it can `begin at`."""
        request = request if request.suppose else request.model_copy(update={"suppose": [""]})
        return editable(self._supposed(self._seat(request), request).turn)

    @_call
    def undo(self, request: m.Undo) -> m.Status:
        """Takes back the seat's own last action."""
        seat = self._seat(request)
        seat.check_revision(request.revision)
        game = seat.undone(force=request.force)
        return self._status_after(seat, seat.saved.save(game, over=seat.version, is_rewind=True))

    @_call
    def why(self, request: m.Why) -> Explanation:
        """Whether an action is legal, or how an expression comes by its value."""
        seat = self._seat(request)
        at, side = seat.true_count(request.at, request.side), seat.viewer(request.side)
        if not request.suppose:
            return seat.game.why(request.question, at, side)
        playthrough, found = playthrough_of(seat.game), self._supposed(seat, request)
        return playthrough.why_supposing(request.question, playthrough.checked_count(at), found.chooser, found)

    @_call
    def how(self, request: m.Why) -> Remedies:
        """What it would take for an action to be legal, an attack to be better, or a condition to hold."""
        state, viewer = self._asked(self._seat(request), request)
        return state.how(request.question, viewer)

    @_call
    def why_not(self, request: m.WhyNot) -> Explanation:
        """Why a piece or place is not among the choices after `text`."""
        state, viewer = self._asked(self._seat(request), request)
        return state.why_not(request.text, request.word, viewer)

    @_call
    def odds(self, request: m.Forecast) -> Odds:
        """The exact odds of an action."""
        state, viewer = self._asked(self._seat(request), request)
        return state.odds(request.action, request.of, request.assuming, viewer)

    @_call
    def compare_odds(self, request: m.CompareOdds) -> OddsComparison:
        """The odds of the first few answers on offer, or of the roll that is awaited."""
        state, viewer = self._asked(self._seat(request), request)
        return state.compare_odds(request.assuming, viewer)

    @_call
    def advice(self, request: m.Advise) -> Explanation:
        """For the side to act: what the bot would play, as the `value`, and why; or its score for `action`."""
        state, viewer = self._asked(self._seat(request), request)
        if state.actor in turn_of(state).rules.program.sides and viewer not in (state.actor, REFEREE):
            raise Refusal("denied", f"It is for {state.actor} to act, and advice would show what {state.actor} knows.")
        return state.advice(request.action, strength=request.strength)

    @_call
    def battle(self, request: m.Follow) -> m.Fighting:
        """The battle under way, or else that which the last action finished; or that which `action` would start."""
        seat = self._seat(request)
        game, side = playthrough_of(seat.game), seat.viewer(request.side)
        count = game.checked_count(seat.true_count(request.at, request.side))
        if not request.suppose:
            return m.Fighting(battle=game.battle(request.action, count, side, odds=request.odds))
        found = self._supposed(seat, request)
        return m.Fighting(battle=game.battle_supposing(request.action, count, found.chooser, found, odds=request.odds))

    @_call
    def charts(self, request: m.Seated) -> m.Charts:
        """The tables that the players of this game use."""
        game = self._seat(request).game
        return m.Charts(charts=charts_in_force(game.book, game.state))

    @_call
    def log(self, request: m.ReadLog) -> m.Log:
        """The history after the first `since` actions: all of it, or a page of `limit` actions.

        It stops `at` a position if one is given. The last page goes on with what is supposed.
        """
        seat = self._seat(request)
        playthrough, counts = playthrough_of(seat.game), seat.numbering(request.side)
        viewer = turn_of(seat.game.state).viewer(seat.viewer(request.side))
        since = counts.seen(counts.true(request.since))
        end = seat.true_count(request.at, request.side)
        last = counts.count if end is None else counts.seen(end)
        until = since + request.limit if request.limit and since + request.limit < last else None
        entries = playthrough.log(counts.true(since), viewer, end if until is None else counts.true(until))
        if request.suppose and until is None:
            entries += playthrough.log_supposing(playthrough.checked_count(end), self._supposed(seat, request))
        return m.Log(entries=entries, next=until)

    @_call
    def rules(self, request: m.LookUp) -> m.Rules:
        """The game's rules, by number or word, best first."""
        game = self._seat(request).game
        return m.Rules(entries=look_up_in(game.book, request.query, state=game.state))

    @_call
    def record(self, request: m.Seated) -> m.File:
        """The whole record: for the referee, or for anyone once the game is over."""
        seat = self._seat(request)
        if not seat.sees_all:
            raise Refusal("denied", "The record holds every secret. Until the game ends, only the referee has it.")
        return m.File(name=seat.saved.name, text=seat.game.dumps())

    @_call
    def export(self, request: m.Export) -> m.File:
        """A variant that starts at the position, or an example or an HTML page that answers a question about it."""
        seat, kind = self._seat(request), request.kind
        at, side = seat.true_count(request.at, request.side), seat.viewer(request.side)
        text = seat.game.export(kind, request.question, at=at, side=side, suppose=request.suppose, force=request.force)
        return m.File(name="ruling.html" if kind == "page" else f"{kind}.kw", text=text)

    @_call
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
