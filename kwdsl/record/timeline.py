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
from kwdsl.referee.errors import IllegalAction, UsageError
from kwdsl.referee.rules import CompiledRules
from kwdsl.referee.turn import Turn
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
    rolls: int = 0

    @classmethod
    def replayed(cls, terms: Terms, texts: Sequence[str], *, any_dice: bool = False) -> Timeline:
        """Raises `Unplayable`. With `any_dice`, those that are not the seed's move `seeded_from` past them."""
        cells: PVector[list[Position | None]] = pvector([None] for _ in range(len(texts) + 1))
        line = cls(terms, pvector(texts), cells, pvector({} for _ in texts), sum(map(_is_roll, texts)))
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
            self.rolls + _is_roll(text),
        )

    def first(self, count: int) -> Timeline:
        terms = replace(self.terms, seeded_from=min(count, self.terms.seeded_from))
        rolls = self.rolls - sum(map(_is_roll, self.texts[count:]))
        return Timeline(terms, self.texts[:count], self.cells[: count + 1], self.runners[:count], rolls)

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

    def keep(self) -> None:
        """Writes a checkpoint at every interval and at the end, and discards those of earlier ends."""
        if len(self) < INTERVAL:
            return
        keys, stored = self._keys, checkpoints.stored()
        due = ((keys[count], self.cells[count][0]) for count in (*range(0, len(self), INTERVAL), len(self)))
        if missing := {key: position for key, position in due if position and key not in stored}:
            ends = [key for count, key in enumerate(keys[:-1]) if key in stored and count % INTERVAL]
            checkpoints.store(missing, replacing=ends)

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
