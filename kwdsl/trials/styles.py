"""Random players with a bent. Uniform play seldom gets far into a game, and these do."""

from collections import defaultdict
from random import Random

from kwdsl.api.action import Action
from kwdsl.api.state import State, turn_of
from kwdsl.bots import random_action
from kwdsl_interpreter.ir.board import Point
from kwdsl_interpreter.ir.program import PLACES

_SCOUTING = 50
"""Decisions between looks at where the enemy is."""


class Style:
    """One side for one game. It draws how persistent it is, whether it drifts toward a row of the map or toward the
    enemy, and which sorts of action it is reluctant to take.
    """

    def __init__(self, random: Random, side: str, points: dict[str, Point]) -> None:
        self.side, self.points = side, points
        self.persistence = random.choice((2, 5, 7))
        self.tries = random.choice((1, 4, 4))
        self.row = max(random.choices([y for _, y in points.values()] or [0], k=random.choice((1, 4))))
        self.hunts = random.random() < 0.6
        self.keenness: dict[str, float] = defaultdict(lambda: random.choice((0.05, 1, 1)))
        self.foes: list[Point] = []
        self.steps = 0

    def __call__(self, state: State, random: Random) -> Action:
        if self.hunts and self.steps % _SCOUTING == 0:
            self.foes = self._scouted(state)
        self.steps += 1
        action = random_action(state, random, self.persistence)
        for _ in range(3):
            if action.name == "done" or random.random() < self.keenness[action.name]:
                break
            action = state.sample(random)
        if action.text.split()[-1] not in self.points:
            return action
        others = [state.sample(random) for _ in range(2 * (self.tries - 1))]
        return min((action, *(one for one in others if not one.free)), key=lambda one: self._remoteness(one, random))

    def _scouted(self, state: State) -> list[Point]:
        """Where the other sides' pieces stand. A soak need not play fair, and a view is slow to make."""
        turn = turn_of(state)
        program, facts, places = turn.rules.program, turn.position.facts, set[int]()
        for owner in (one for one in program.attributes.values() if one.name == "side"):
            sides = turn.position.values_of(owner)
            places.update(facts[PLACES][p] for p in program.pieces_of(owner.owner) if sides[p] not in (None, self.side))
        return [program.board.points[place] for place in places if program.board.is_hex(place)]

    def _remoteness(self, action: Action, random: Random) -> int:
        """How far from this side's goal an action ends. A hunter may take one that names no hex to be close."""
        if (end := self.points.get(action.text.split()[-1])) is None:
            return 0 if self.foes and action.name != "done" and random.random() < 0.2 else 9999
        return min((abs(x - end[0]) + abs(y - end[1]) for x, y in self.foes), default=abs(end[1] - self.row))
