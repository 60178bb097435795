"""Moves a served game to its changed rule files, as `kwdsl upgrade` does."""

from dataclasses import replace

from kwdsl import Game, RecordError, Rulebook, UsageError
from kwdsl.api.rulebook import rules_of
from kwdsl.record import rules
from kwdsl.record.format import Damaged
from kwdsl.record.game import playthrough_of, with_note
from kwdsl.record.upgrade import Upgrade

from .messages import Refusal
from .seats import Seat

_NOTED = 3
"""How many differences the log quotes."""


def planned(seat: Seat, book: Rulebook, *, force: bool) -> Upgrade:
    """With a note to every side in the new game. Without `force`, it is refused if the game would differ."""
    if book.sides != seat.game.book.sides:
        raise UsageError("The new rules have other sides. Start a new game under them.")
    files = rules.differing(*(rules.files_of(rules_of(one).sources) for one in (seat.game.book, book)))
    upgrade = Upgrade(seat.game, _replayed(seat, book), files, kept=[])
    differences = upgrade.differences(seat.viewer(None))
    if differences and not force:
        message = "Every action is still legal under the new rules, but the game differs. `force` accepts that."
        raise Refusal("differs", message, differences=differences)
    where = f" in {rules.some(files)}" if files else ""
    note = [f"The rules were changed{where}, and the game was replayed under them."]
    if differences:
        note += _known_to_all(upgrade)[:_NOTED]
    return replace(upgrade, new=with_note(upgrade.new, " ".join(note)))


def _known_to_all(upgrade: Upgrade) -> list[str]:
    first, *others = (upgrade.differences(side) for side in upgrade.old.book.sides)
    return [line for line in first if all(line in lines for lines in others)]


def _replayed(seat: Seat, book: Rulebook) -> Game:
    """A refusal quotes actions in full, and explains as the side that acted. A seat is told only what it may know."""
    try:
        return seat.game.under(book)
    except Damaged as error:
        if seat.sees_all or error.remains is None:
            raise
        number = len(error.remains.actions) + 1
        entry = playthrough_of(seat.game).log_entry(number, seat.viewer(None))
        detail = str(error).partition("\n")[2] if entry.actor in seat.sides else ""
        raise RecordError(f"Action {number} cannot be replayed. It is `{entry.action}`.\n{detail}".strip()) from None
