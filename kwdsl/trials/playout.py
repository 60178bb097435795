"""One game of a soak. Its seed settles everything about it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from random import Random
from typing import NamedTuple

from kwdsl.api.action import Action
from kwdsl.api.rulebook import Rulebook
from kwdsl.api.state import State, turn_of
from kwdsl.bots import TRIAL_BOTS

from . import faults
from .faults import Flaw, Found, Point
from .styles import Style

STYLED = "styled"

_LEAK_CHECKS, _VIEW_CHECKS = 0.01, 0.001
"""The shares of positions that get these slow checks."""
_THOROUGHNESS = 10
"""A thorough game looks for leaks so many times as often, and gives both checks to the first position of each sort."""
_RETURNS = 2
"""How often play must come back to the very same position before a way out is looked for."""


class Setting(NamedTuple):
    variant: str
    scenario: str
    options: dict[str, str | bool]
    players: dict[str, str]


class Step(NamedTuple):
    point: Point
    text: str


class Played(NamedTuple):
    seed: int
    setting: Setting
    decisions: list[str]
    """The name of each action that a side took."""
    ending: str
    """Empty if it was cut short."""
    flaw: Flaw | None
    steps: list[Step]
    """Those that lead to the flaw, if there is one."""


class Playout:
    def __init__(
        self, book: Rulebook, variant: str, scenario: str, bots: Sequence[str], seed: int, thorough: bool
    ) -> None:
        self.thorough = thorough
        self.book, self.seed, self.random = book, seed, Random(f"soak/{seed}")
        options = {name: self.random.choice(option.choices) for name, option in book.options.items()}
        self.setting = Setting(variant, scenario, options, {side: self.random.choice(bots) for side in book.sides})
        self.steps: list[Step] = []
        self.decisions: list[str] = []
        self._met: set[object] = set()

    def played(self, decisions: int | None, limit: int) -> Played:
        """It is cut short after so many `decisions`, and is endless after `limit` actions and dice."""
        try:
            with faults.watching():
                outcome = self._play(decisions, limit).outcome
        except Found as found:
            return Played(self.seed, self.setting, self.decisions, "", found.flaw, self.steps)
        ending = f"{' and '.join(outcome.winners) or 'draw'} by rule {outcome.rule.label}" if outcome else ""
        return Played(self.seed, self.setting, self.decisions, ending, None, [])

    def _play(self, decisions: int | None, limit: int) -> State:
        state, random = self.book.start(self.setting.scenario, self.setting.options), self.random
        self._check(state, "")
        board = turn_of(state).rules.program.board
        points = dict(zip(board.labels, board.points, strict=True))
        players: dict[str, Callable[[State, Random], Action]] = {"chance": State.sample}
        prolonging = set[str]()
        for side, name in self.setting.players.items():
            players[side] = Style(random, side, points) if name == STYLED else TRIAL_BOTS[name]
            prolonging |= {side} if name == STYLED and random.random() < 0.75 else set()
        landmark, returns = state, 0
        while (actor := state.actor) and (len(self.decisions) != decisions or actor == "chance"):
            if len(self.steps) == limit:
                raise self._overlong(state)
            action, state = self._step(state, players[actor], 5 if actor in prolonging else 1)
            if actor != "chance":
                self.decisions.append(action.name)
            self._check(state, action.name)
            if state == landmark and (returns := returns + 1) == _RETURNS and faults.is_trap(state):
                raise faults.endless(state, "No ending can be reached from here, whatever is played.")
            if len(self.steps).bit_count() == 1:  # At ever longer intervals, so that a circle of any size is seen.
                landmark, returns = state, 0
        return state

    def _step(self, state: State, player: Callable[[State, Random], Action], tries: int) -> tuple[Action, State]:
        """With several tries, it shuns an action that ends the game."""
        while True:
            action, tries = player(state, self.random), tries - 1
            self.steps.append(Step(faults.point_of(state), action.text))
            after = state.apply(action)
            if after.actor or not tries:
                return action, after
            self.steps.pop()

    def _check(self, state: State, last: str) -> None:
        faults.check_invariants(state)
        luck, leak_checks = self.random.random(), _LEAK_CHECKS * (_THOROUGHNESS if self.thorough else 1)
        if (self.thorough and self._is_new((faults.point_of(state)[:1], last))) or luck < leak_checks:
            faults.check_secrets(state)
        if (self.thorough and self._is_new(state.phase)) or luck < _VIEW_CHECKS:
            faults.check_views(state)

    def _is_new(self, sort: object) -> bool:
        known = sort in self._met
        self._met.add(sort)
        return not known

    def _overlong(self, state: State) -> Found:
        """No short record can show this, so the steps are cut back to where its decision first came up."""
        points, last = [step.point for step in self.steps], faults.point_of(state)
        message = f"The game has no end after {len(points):,} actions, {points.count(last):,} of them taken here."
        del self.steps[points.index(last) if last in points else len(points) :]
        return faults.endless(state, message)
