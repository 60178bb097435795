"""The calls that list, start and look after games, and give out their seats."""

import secrets
from collections.abc import Mapping

from kwdsl import Game, Rulebook, UsageError
from kwdsl.api.rulebook import rules_of
from kwdsl.record.playthrough import Playthrough
from kwdsl.referee.edits import clearing
from kwdsl.service import messages as m
from kwdsl.service.lobby import previews, summaries
from kwdsl.service.messages import Refusal
from kwdsl.service.saved import SavedGame, Version

from .base import BaseService, call

_HOSTS_LINK = "If you are the host, open the link that holds your key, such as the one that `kwdsl serve` prints."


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


class Hosting(BaseService):
    def _is_host(self, request: m.Keyed) -> bool:
        return self.trust == "all" or secrets.compare_digest(request.key.encode(), self.store.key.encode())

    def _check_may_start(self, request: m.Keyed) -> None:
        if self.trust != "new" and not self._is_host(request):
            raise Refusal("denied", f"Only the host can start games here, and give you a seat. {_HOSTS_LINK}")

    def _check_is_host(self, request: m.Keyed) -> None:
        if not self._is_host(request):
            raise Refusal("denied", f"Only the host can do this. {_HOSTS_LINK}")

    @call
    def catalogue(self, request: m.Keyed) -> m.Catalogue:
        """The games and variants on offer, and the saved games."""
        self._check_may_start(request)
        saved = None
        if self._is_host(request):
            saved = [summaries.listed(one) for one, seating in self.store.scan() if not seating.is_scratch]
        return m.Catalogue(games=self.rulebooks.listed(), saved=saved)

    @call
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

    @call
    def preview(self, request: m.Preview) -> m.Picture:
        """A small picture of a scenario's set-up, which shows only what every side may see."""
        self._check_may_start(request)
        sources = self.rulebooks.sources([request.game, *request.variants])
        return m.Picture(svg=previews.picture_of(sources, request.scenario))

    @call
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

    @call
    def upload(self, request: m.Upload) -> m.Seats:
        """Adds a record to the folder, and gives its seats."""
        self._check_may_start(request)
        game = Game(Playthrough.loaded(request.record.encode(errors="replace"), "The upload"))
        saved = self.store.add(game, _players(game.book, {}), self.rulebooks.ids_of(game))
        return _seats(saved, saved.current())

    @call
    def summarize(self, request: m.Seated) -> m.Saved:
        """For the referee: the game's entry in the list of saved games, with its summary. Its bots do not wake."""
        return summaries.summarized(self.store.refereed(request.seat))

    @call
    def rename(self, request: m.Rename) -> m.Saved:
        """For the host: renames a game's record. Its links go on working."""
        self._check_is_host(request)
        saved = self.store.refereed(request.seat)
        self.store.rename(saved, request.name)
        return summaries.listed(saved)

    @call
    def delete(self, request: m.Hosted) -> m.Saved:
        """For the host: closes a game's tables, and moves its files to where `restore` can find them."""
        self._check_is_host(request)
        saved = self.store.refereed(request.seat)
        entry = summaries.listed(saved)
        self.store.delete(saved)
        return entry

    @call
    def restore(self, request: m.Hosted) -> m.Saved:
        """For the host: brings back a deleted game, with its links."""
        self._check_is_host(request)
        return summaries.listed(self.store.restore(request.seat))

    @call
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
