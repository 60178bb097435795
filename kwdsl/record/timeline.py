"""A game's actions, and the position after each: worked out when it is wanted, from the nearest one known."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from random import Random
from typing import Literal

from pyrsistent import PVector, pvector

from kwdsl.api.state import State, turn_of
from kwdsl.compiler.diagnostics import RulebookError
from kwdsl.referee.edits import edited, statements_of
from kwdsl.referee.errors import IllegalAction, UsageError
from kwdsl.referee.guessing.sightings import NO_MEMORIES, Memories, first_sight, remembered
from kwdsl.referee.rules import CompiledRules
from kwdsl.referee.turn import Turn
from kwdsl_interpreter.machine import Happening
from kwdsl_interpreter.position import Position

from . import checkpoints
from .entries import Edit

INTERVAL = 32
"""Actions between checkpoints. A shorter game has none."""


class Unplayable(Exception):
    """The actions cannot be replayed past the first `count`."""

    def __init__(self, count: int, cause: str, detail: object = "") -> None:
        self.count, self.cause, self.detail = count, cause, detail


def after(state: State, text: str) -> State:
    """Replays an action or an edit."""
    return state.edit(text.statements, force=True) if isinstance(text, Edit) else state.apply(text)


def _is_roll(text: str) -> bool:
    return text.startswith(("roll ", "draw "))


@dataclass(frozen=True)
class Terms:
    """Everything that decides how a game goes, apart from its actions."""

    rules: CompiledRules
    settings: Mapping[str, str | bool]
    """The scenario and the options."""
    dice: Literal["auto", "manual"]
    seed: int | None
    seeded_from: int = 0
    """The dice among this many first actions were rolled under other rules, and need not be the seed's."""

    @property
    def scenario(self) -> str:
        return str(self.settings["scenario"])

    @property
    def options(self) -> dict[str, str | bool]:
        return {name: value for name, value in self.settings.items() if name != "scenario"}

    def seeded(self, state: State, rolls: int) -> str | None:
        """The die that the seed gives after so many others, whatever was played. It is part of the record's format."""
        if self.seed is None or self.dice == "manual" or state.actor != "chance":
            return None
        actions, weights = zip(*state.chances(), strict=True)
        point = Random(f"{self.seed}/{rolls}").random()
        return str(actions[bisect(list(accumulate(weights)), point)])


@dataclass(frozen=True, eq=False)
class Timeline:
    """Immutable, except that positions are cached as they are worked out. Every action in it has been found legal."""

    terms: Terms
    texts: PVector[str]
    cells: PVector[list[Position | None]]
    """One for the start and for each action, shared with the timelines that this one grew from or into."""
    runners: PVector[dict[str, str]]
    """For each action, room to cache by viewer whose run of secret actions it stands in. It is shared like `cells`."""
    recalled: PVector[list[Memories | None]]
    """Like `cells`, for what the sides remember. Only those at each interval and the last one wanted are filled."""
    rolls: int = 0

    @classmethod
    def replayed(cls, terms: Terms, texts: Sequence[str], *, any_dice: bool = False) -> Timeline:
        """Raises `Unplayable`. With `any_dice`, those that are not the seed's move `seeded_from` past them."""
        cells: PVector[list[Position | None]] = pvector([None] for _ in range(len(texts) + 1))
        recalled: PVector[list[Memories | None]] = pvector([None] for _ in cells)
        line = cls(terms, pvector(texts), cells, pvector({} for _ in texts), recalled, sum(map(_is_roll, texts)))
        known, state = line._nearest(len(texts))
        rolls, seeded_from = sum(map(_is_roll, texts[:known])), terms.seeded_from
        for count, text in enumerate(texts[known:], known):
            try:
                due = terms.seeded(state, rolls) if count >= seeded_from else None
                state = after(state, text)
            except (IllegalAction, RulebookError, UsageError) as error:
                raise Unplayable(count, f"Action {count + 1} cannot be replayed.", error) from None
            if due not in (None, text):
                if not any_dice:
                    raise Unplayable(count, f"Action {count + 1} is `{text}`, but the game's seed gives `{due}`.")
                seeded_from = count + 1
            line.cells[count + 1][0] = turn_of(state).position
            rolls += _is_roll(text)
        return (
            line if seeded_from == terms.seeded_from else replace(line, terms=replace(terms, seeded_from=seeded_from))
        )

    def __len__(self) -> int:
        return len(self.texts)

    def then(self, text: str, state: State) -> Timeline:
        """`state` is what applying that very text to the last position gives."""
        cell: list[Position | None] = [turn_of(state).position]
        return Timeline(
            self.terms,
            self.texts.append(text),
            self.cells.append(cell),
            self.runners.append({}),
            self.recalled.append([None]),
            self.rolls + _is_roll(text),
        )

    def first(self, count: int) -> Timeline:
        terms = replace(self.terms, seeded_from=min(count, self.terms.seeded_from))
        rolls = self.rolls - sum(map(_is_roll, self.texts[count:]))
        cells, recalled = self.cells[: count + 1], self.recalled[: count + 1]
        return Timeline(terms, self.texts[:count], cells, self.runners[:count], recalled, rolls)

    def state(self, count: int) -> State:
        known, state = self._nearest(count)
        for index in range(known, count):
            state = after(state, self.texts[index])
            self.cells[index + 1][0] = turn_of(state).position
        if count - known > INTERVAL:
            self.keep()
        return state

    def remember(self, count: int, position: Position) -> None:
        """Caches the position after so many actions, which the caller has worked out for itself."""
        if self.cells[count][0] is None:
            self.cells[count][0] = position

    def replay(self, number: int) -> tuple[list[Happening], Turn]:
        """What happened in the action of that number, counted from 1, and the turn that it led to."""
        turn, text, found = turn_of(self.state(number - 1)), self.texts[number - 1], list[Happening]()
        if isinstance(text, Edit):
            done = edited(turn, statements_of(text.statements), force=True)
            return done.happenings, done.turn
        return found, turn.after(turn.admit(text), found.append)

    def memories(self, count: int) -> Memories:
        """What the sides remember after so many actions. It is the same whatever has been cached."""
        known, memories = self._nearest_memories(count)
        for number in range(known + 1, count + 1) if memories else ():
            happenings, turn = self.replay(number)
            self.remember(number, turn.position)
            memories = remembered(memories, happenings, turn)
            if number % INTERVAL == 0:
                self.recalled[number][0] = memories
        if known % INTERVAL:
            self.recalled[known][0] = None
        self.recalled[count][0] = memories
        if memories and count - known > INTERVAL:
            self.keep()
        return memories

    def _nearest_memories(self, count: int) -> tuple[int, Memories]:
        """As `_nearest`. The last few cells are all looked at first, so that a game in play reads no file."""
        for index in range(count, max(count - INTERVAL, -1), -1):
            if (found := self.recalled[index][0]) is not None:
                return index, found
        if not first_sight(turn_of(self.state(count))):
            return count, NO_MEMORIES
        for index in range(count - count % INTERVAL, 0, -INTERVAL):
            if found := self.recalled[index][0] or checkpoints.fetch_memories(self._keys[index]):
                return index, found
        return 0, first_sight(turn_of(self.state(0)))

    def is_near(self, other: Timeline) -> bool:
        """Whether both end in the same interval, and so need the same checkpoints but for that of the end."""
        return self.terms.rules is other.terms.rules and len(self) // INTERVAL == len(other) // INTERVAL

    def keep(self) -> None:
        """Writes a checkpoint at every interval and at the end, and discards those of earlier ends."""
        if len(self) < INTERVAL:
            return
        keys, stored = self._keys, checkpoints.stored()
        due = ((keys[count], self.cells[count][0]) for count in (*range(0, len(self), INTERVAL), len(self)))
        if missing := {key: position for key, position in due if position and key not in stored}:
            ends = [key for count, key in enumerate(keys[:-1]) if key in stored and count % INTERVAL]
            checkpoints.store(missing, replacing=ends)
        recalled = ((keys[count], self.recalled[count][0]) for count in range(INTERVAL, len(self) + 1, INTERVAL))
        checkpoints.store_memories({key: memories for key, memories in recalled if memories})

    @cached_property
    def _keys(self) -> list[str]:
        terms = self.terms
        origin = terms.rules.digest, dict(terms.settings), terms.dice, terms.seed, terms.seeded_from
        return checkpoints.keys(origin, self.texts)

    def _nearest(self, count: int) -> tuple[int, State]:
        """The latest position at or before `count` that is cached or has a checkpoint, with its own count."""
        stored: set[str] | None = None if len(self) >= INTERVAL else set()
        for index in range(count, -1, -1):
            cell = self.cells[index]
            if cell[0] is None:
                stored = checkpoints.stored() if stored is None else stored
                if stored and self._keys[index] in stored:
                    cell[0] = checkpoints.fetch(self._keys[index])
            if cell[0] is not None:
                return index, State(Turn(self.terms.rules, cell[0]))
        first = Turn.first(self.terms.rules, self.terms.settings)
        self.cells[0][0] = first.position
        return 0, State(first)
