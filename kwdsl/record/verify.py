"""Whether one record continues another, and what can be had from a damaged one."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from kwdsl.api.rulebook import Rulebook
from kwdsl.referee.rules import CompiledRules
from kwdsl_interpreter.english import listed

from . import disk, rules
from .entries import Entry, Played
from .format import Damaged, Record, parsed, rules_check
from .game import Game, playthrough_of
from .playthrough import Playthrough

_SETTINGS = ("scenario", "options", "dice", "seed")


def departure(new: Game, old: Game) -> str:
    """Why `new` is not `old` played on, or nothing if it is."""
    now, was = playthrough_of(new).record(), playthrough_of(old).record()
    old_settings, new_settings = dict(was.head), dict(now.head)
    for name in _SETTINGS:
        if new_settings[name] != old_settings[name]:
            return f"They differ in their {name}: {old_settings[name]} has become {new_settings[name]}."
    if files := rules.differing(was.files, now.files):
        return f"The rules differ, in {rules.some(files)}."
    if (names := [part.name for part in now.head.rulebook]) != [part.name for part in was.head.rulebook]:
        return f"The rules are now in another order: {listed(names)}."
    if now.semantics != was.semantics:
        return "One has been upgraded to a corrected reading of the same rules, and the other has not."
    count = 0
    for before, after in zip_longest(was.entries, now.entries[: len(was.entries)]):
        if after is None:
            return f"It stops after action {count}, and the other goes on. Were the two named the wrong way round?"
        if before != after:
            return f"They part after action {count}: {_shown(before)} has become {_shown(after)}."
        count += isinstance(before, Played)
    if now.head.seeded_from != was.head.seeded_from:
        return f"It says that the dice up to action {now.head.seeded_from} need not be the seed's."
    return ""


def _shown(entry: Entry) -> str:
    if isinstance(entry, Played):
        return f"the referee's `{entry.text}`" if entry.by_referee else f"`{entry.text}`"
    return f"a {entry.sort}"


def salvaged(path: disk.Where, game: str | None = None, variants: Sequence[str] = ()) -> Game:
    """The game as far as its last good decision. If the record's rules are lost, today's stand in, with a notice."""
    try:
        record = parsed(disk.read(path), path)
    except Damaged as error:
        if error.remains is None:
            raise
        record = error.remains
    sources = rules.held(record)[0] if record.files else rules.current(record, game, variants)
    is_same = rules_check(rules.files_of(sources)) == record.head.rules_check
    book = Rulebook(rules.compiled(sources, record.semantics) if is_same else CompiledRules.of(sources))

    def replayed(good: Record) -> Playthrough:
        return Playthrough.replayed(good, book, own_rules=is_same)

    try:
        found = replayed(record)
    except Damaged as error:
        record = error.remains or record
        found = replayed(record)
    if record.head.dice == "auto":
        # An action whose dice are lost goes with them, so that nobody finds that it has been rolled afresh.
        count = next((n for n in range(len(found.actions), -1, -1) if found.turn_at(n).actor != "chance"), 0)
        found = found if count == len(found.actions) else replayed(record.first(count))
    notice = None if is_same else "The record's rules were lost. Those that stand in for them are not the same."
    return Game(replace(found.rolled(), notice=notice))
