"""The search: UCT over information sets, with an all-moves-as-first prior, and a solver where nothing is hidden.

Each simulation picks a world, follows the best-looking choices to a position that is new to the tree, and plays on
from there at random. All worlds share one tree of statistics, in which each seat plays for itself.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import log, sqrt
from random import Random

from kwdsl.doctrine.strengths import Effort
from kwdsl.referee.guessing.drawing import drawn
from kwdsl.referee.guessing.veiling import veiled
from kwdsl.referee.turn import Turn
from kwdsl_interpreter.actions.decisions import Answer, LegalAction
from kwdsl_interpreter.errors import Fault

from .solver import best_solved, exhaust, solved
from .worlds import Key, Point, Rewards, World, step_cost

EXPLORATION = 0.5
PRIOR_WEIGHT = 6
"""How many simulations the prior counts for, at most."""
PROBED = 48
"""The most actions at a position that are tried for a win on the spot. Ten times as many are tried at the root."""
SHORT_HORIZON = 4
"""Steps in a playout, once it is clear that the game's end is too far off to reach."""
TRIALS, NEAR = 20, 8
"""If the first so many playouts all end within so many actions, the rest of the game may be small enough to solve."""


@dataclass(slots=True, eq=False)
class Node:
    """What the simulations that made one run of choices have come to."""

    totals: list[float]
    world: World
    point: Point
    """Where those choices led, in the world that first made them."""
    offered: int = 0
    """How often the last choice could have been made, which differs between worlds."""
    visits: int = 0
    children: dict[Key, Node] = field(default_factory=dict)

    def mean(self, seat: int) -> float:
        return self.totals[seat] / self.visits if self.visits else self.world.drawn[seat]


class TreeSearch:
    """For the side to act. Use it within `turn.rules.running`. It reads only the veiled turn, and no secret."""

    def __init__(self, turn: Turn, random: Random, effort: Effort, first: str | None = None) -> None:
        """With `first`, the text of an action, every simulation begins with that."""
        self.side, self.random, self._first = str(turn.actor), random, first
        self._veiled, self._simulations = veiled(turn, self.side), effort.simulations
        self.is_guessing = self._veiled is not turn
        self.is_solving = not turn.rules.program.hides
        self._budget = max(effort.work / step_cost(turn.rules.program), 16)
        self._horizon = int(self._budget / 6)
        self._worlds: list[World] = []
        self._spent = self._spent_on_worlds = 0.0
        self._history = defaultdict[Key, list[float]](lambda: [0, 0])
        """For each choice, the rewards and the number of the simulations in which it was made at any time."""
        self._finishers = set[tuple[int, str]]()
        """Each seat and action that has been the last of a game which that seat won."""
        self._longest = 0
        self.finished = 0
        """The simulations that came to the end of the game."""
        self.world = self._new_world()
        self.seat = self.world.root.seat or 0
        self.root = Node([0] * len(self.world.drawn), self.world, self.world.root)

    def _new_world(self) -> World:
        self._worlds.append(world := World(drawn(self._veiled, self.random), self.side, self.random))
        if self.is_guessing:
            cost = 4 + len(world.words.visibility.hidden) / 2
            self._spent, self._spent_on_worlds = self._spent + cost, self._spent_on_worlds + cost
        return world

    def _next_world(self) -> World:
        """A new one, until drawing them has taken a quarter of the work. Then they are used in turn."""
        if self.is_guessing and self.root.visits and self._spent_on_worlds < self._budget / 4:
            return self._new_world()
        return self._worlds[self.root.visits % len(self._worlds)]

    def run(self) -> None:
        for count in range(1, self._simulations + 1):
            world = self._next_world()
            steps, faults, is_solved = world.steps, world.faults, world.root.exact is not None
            try:
                self._simulate(world)
                if count == self.finished == TRIALS and self.is_solving and self._longest <= NEAR and not self._first:
                    exhaust(world, min(0.7 * self._budget, NEAR * self._simulations))
            except Fault:
                world.faults += 1
            # A fault may be that of an endless loop, which is slow to find.
            self._spent += world.steps - steps + (world.faults - faults) * self._budget / 20
            # One more simulation after the proof puts the winning line in the tree.
            if is_solved or (self._spent >= self._budget and world.root.exact is None):
                break
            if count == 2 and not self.finished:
                self._horizon, self._budget = SHORT_HORIZON, min(self._budget, self._spent + self._budget / 8)

    def _simulate(self, world: World) -> None:
        line = self._descent(world)
        if not line:
            return
        leaf, played = line[-1][1], list[tuple[int, LegalAction]]()
        rewards = leaf.exact
        if rewards is None:
            rewards, played = world.playout(leaf, self._horizon)
            self._longest = max(self._longest, len(played))
            if rewards and played and rewards[played[-1][0]] == 1:
                self._finishers.add((played[-1][0], played[-1][1].offer.action))
        self.finished += rewards is not None
        rewards = rewards or world.drawn
        self._back_up(world, line, rewards)
        choosers = [world.root, *(point for _, point in line)]
        made = {key: point.seat for (key, _), point in zip(line, choosers, strict=False) if point.draft}
        made |= {key: seat for seat, deed in played for key in world.keys(seat, deed)}
        for key, seat in made.items():
            record = self._history[key]
            record[0] += rewards[seat or 0]
            record[1] += 1

    def _descent(self, world: World) -> list[tuple[Key, Point]]:
        """The choices down to a position that is new or solved. There are none if the way proved to be a dead end."""
        point, line, actions = world.root, list[tuple[Key, Point]](), 0
        node: Node | None = self.root
        if self._first is not None:
            if not point.children and (answer := world.turn.legal_answer(self._first, self.side)):
                point.children[self._first] = world.after(point.position, answer)
            if not point.children:
                return []
            point, actions = point.children[self._first], 1
            line, node = [(self._first, point)], self.root.children.get(self._first)
        while True:
            if self.is_solving and point.draft is None and (node or actions <= 1):
                self._probe(world, point, is_root=not actions)
            if actions and (point.exact is not None or (node is None and point.draft is None)):
                return line
            world.steps += 0.1
            key = world.rolled(point) if point.seat is None else self._selected(world, point, node)
            if key is None:
                if line:
                    parent = line[-2][1] if len(line) > 1 else world.root
                    del parent.children[line[-1][0]]
                    (parent.options or {}).pop(line[-1][0], None)
                return []
            point, node = point.children[key], node.children.get(key) if node else None
            line.append((key, point))
            actions += point.draft is None

    def _back_up(self, world: World, line: list[tuple[Key, Point]], rewards: Rewards) -> None:
        nodes = [self.root]
        for key, point in line:
            if key not in (node := nodes[-1]).children:
                node.children[key] = Node([0] * len(rewards), world, point, node.visits)
            nodes.append(node.children[key])
        for node in nodes:
            node.visits += 1
            node.totals = [total + reward for total, reward in zip(node.totals, rewards, strict=True)]
        points = [point for _, point in reversed(line)]
        for point in [*points, world.root] if self._first is None else points:
            if not (self.is_solving and solved(world, point)):
                break

    def _estimate(self, seat: int, node: Node | None, key: Key) -> tuple[float, int]:
        """A choice's mean reward, drawn toward how it has done wherever it was made; and its visits."""
        child, overall = node.children.get(key) if node else None, self.root.mean(seat)
        total, count = self._history.get(key, (0, 0))
        prior = (node.mean(seat) if node else overall) + (total - count * overall) / (count + 4)
        weight = min(PRIOR_WEIGHT, 1 + count / 2)
        reward, visits = (child.totals[seat], child.visits) if child else (0, 0)
        return (reward + weight * prior) / (visits + weight), visits

    def _selected(self, world: World, point: Point, node: Node | None) -> Key | None:
        """The option with the highest upper confidence bound. Its child is made."""
        seat, options = point.seat or 0, world.options(point)
        if point.exact is not None:
            return best_solved(point)

        def bound(key: Key) -> float:
            if self.is_solving and (after := point.children.get(key)) and after.exact is not None:
                return after.exact[seat] or -1
            offered = node.visits if node else 0
            if node and (child := node.children.get(key)):
                offered = child.offered = child.offered + 1
            mean, visits = self._estimate(seat, node, key)
            return mean + EXPLORATION * sqrt(log(offered + 1) / (visits + 0.5))

        world.steps += len(options) / 50
        ranked = sorted(options, key=bound, reverse=True) if len(options) > 1 else list(options)
        return next((key for key in ranked if world.child(point, key)), None)

    def _probe(self, world: World, point: Point, *, is_root: bool) -> None:
        """Looks for a win on the spot, which random play would often miss."""
        if point.is_probed or point.seat is None or point.exact is not None:
            return
        point.is_probed = True
        limit = world.steps + min(PROBED * (10 if is_root else 1), self._budget / 8)

        def explore(at: Point) -> bool:
            for key, option in list(world.options(at).items()):
                if world.steps > limit:
                    break
                if is_root or (at.seat, getattr(option[0], "action", None)) in self._finishers:
                    after = world.child(at, key)
                    if after and (explore(after) if after.draft else after.exact is not None) and solved(world, at):
                        return True
            return solved(world, at)

        explore(point)

    def worth(self, node: Node) -> float:
        """What an action is thought to bring the side."""
        exact = node.point.exact if self.is_solving else None
        return node.mean(self.seat) if exact is None else exact[self.seat]

    def ranked(self, node: Node | None = None) -> Iterator[tuple[Answer, Node]]:
        """The actions that were tried, the best first. Each answer belongs to its node's world."""
        parent = node or self.root

        def merit(key: Key) -> tuple[float, float]:
            child = parent.children[key]
            if self.is_solving and (exact := child.point.exact) is not None:
                if exact[self.seat] == 1:
                    return 1, -child.point.distance
                return exact[self.seat], child.mean(self.seat) if exact[self.seat] else child.point.distance
            mean, visits = self._estimate(self.seat, parent, key)
            cautious = mean - EXPLORATION / sqrt(visits + 1)
            return min(max(cautious, 0.001), 0.999), cautious

        for key in sorted(parent.children, key=merit, reverse=True):
            child = parent.children[key]
            yield from self.ranked(child) if child.point.answer is None else [(child.point.answer, child)]
