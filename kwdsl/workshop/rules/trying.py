"""The calls that lead from a table to the workshop, and back to its position under the changed rules."""

from contextlib import suppress
from dataclasses import replace

from pydantic import BaseModel, Field

from kwdsl import Game, RecordError, Rulebook, RulebookError, UsageError
from kwdsl.api.rulebook import rules_of
from kwdsl.compiler.load.files import common_for
from kwdsl.compiler.load.sources import Sources
from kwdsl.record.exports.variant import with_variant
from kwdsl.record.game import with_note
from kwdsl.record.upgrade import Upgrade
from kwdsl.referee.rules import CompiledRules
from kwdsl.service.messages import Name, Request
from kwdsl.service.seats import Seat
from kwdsl.workshop.calls import Opened, call
from kwdsl.workshop.shop import Workshop

from .positions import Moment, beginning_at, has_secrets, seat_of

_TRIAL = "trial-position"
"""The layer that starts a trial game at its position."""


class AtTable(Request):
    seat: Name


class TryRules(Opened):
    moment: Moment


class Destination(BaseModel):
    id: str
    title: str
    is_in_play: bool = Field(description="Whether it is a variant that the table is played under.")


class Destinations(BaseModel):
    base: str = Field(description="The catalogue's id for a new variant to start from. It is empty if there is none.")
    projects: list[Destination] = Field(description="Those for the same game. Any in play come first, latest first.")


class Trial(BaseModel):
    seat: str
    notes: list[str] = Field(description="How its position differs from the table's.")


@call()
def destinations(shop: Workshop, request: AtTable) -> Destinations:
    """Where a change that is asked for at a table can go."""
    played = [layer.name for layer in rules_of(seat_of(shop, request.seat).game.book).sources.layers]
    own, paths, found, bases = shop.projects(), shop.service.rulebooks.paths(), [], {}
    for id_, path in paths.items():
        name = path.name.removesuffix(".kw")
        with suppress(RulebookError):
            if id_ in own or name in played:
                if shop.service.rulebooks.sources([id_]).layers[0].name == played[0]:
                    bases[name] = id_
                    found += [(name, own[id_])] if id_ in own else []
    found.sort(key=lambda pair: -played.index(pair[0]) if pair[0] in played else 1)
    return Destinations(
        base=next((bases[name] for name in reversed(played) if name in bases), ""),
        projects=[Destination(id=one.id, title=one.heading()[1], is_in_play=name in played[1:]) for name, one in found],
    )


@call()
def try_rules(shop: Workshop, request: TryRules) -> Trial:
    """Starts a new game at a seat's position, under the project's rules, with every side at this screen."""
    seat = seat_of(shop, request.moment.seat)
    sources = _joined(rules_of(seat.game.book).sources, shop.project(request.project).sources().for_play())
    game, notes = _replayed(seat, request.moment, sources), list[str]()
    if game is None:
        game, notes = _set_up(seat, request.moment, sources)
    game = with_note(game, " ".join(["This is a trial of changed rules, on a copy of the position.", *notes]))
    saved = shop.service.store.add(game, dict.fromkeys(game.book.sides, "here"), [], is_scratch=True)
    ids = [*(seat.version.seating.sources or seat.version.seating.trial_of), request.project]
    trial = saved.reseat(lambda seating: seating.model_copy(update={"trial_of": ids}))
    return Trial(seat=trial.seating.here, notes=notes)


def _joined(played: Sources, project: Sources) -> Sources:
    """The project and its bases as they now stand, with any other variants that the game is played under."""
    if played.layers[0].name != project.layers[0].name:
        raise UsageError(f"That table plays {played.layers[0].name}, and this is for {project.layers[0].name}.")
    layers = {layer.name: layer for layer in (*played.layers, *project.layers)}
    return Sources(tuple(layers.values()), common_for(text for one in layers.values() for text in one.files.values()))


def _replayed(seat: Seat, moment: Moment, sources: Sources) -> Game | None:
    """The game itself, if it comes out the same. Its record holds its secrets and its dice, so not for every seat."""
    is_present = moment.at in (None, seat.numbering().count) and not moment.suppose
    if has_secrets(seat) or not (is_present and seat.is_alone):
        return None
    book = Rulebook(CompiledRules.of(sources))
    with suppress(RecordError, UsageError):
        game = seat.game.under(book)
        return None if Upgrade(seat.game, game, [], []).differences(seat.viewer(None)) else game
    return None


def _set_up(seat: Seat, moment: Moment, sources: Sources) -> tuple[Game, list[str]]:
    start = beginning_at(seat, moment)
    sources = replace(sources, layers=tuple(layer for layer in sources.layers if layer.name != _TRIAL))
    body = ['rule Trial "Play begins at the position that is being tried."', *(f"    {line}" for line in start.lines)]
    *layers, added = with_variant(sources, body, "Trial").layers
    book = Rulebook(CompiledRules.of(replace(sources, layers=(*layers, replace(added, name=_TRIAL)))))
    options = {name: value for name, value in seat.game.options.items() if name in book.options}
    game = Game.new(book, seat.game.scenario, options=options, dice=seat.game.dice)
    if start.deeds:
        try:
            game = game.edit(*start.deeds, force=True)
        except UsageError:
            return game, [*start.notes, "It forgets what had already been done in this phase."]
    return game, start.notes
