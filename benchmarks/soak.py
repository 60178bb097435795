"""Random games that look for dead ends, failing rules, broken invariants and leaks.

python benchmarks/soak.py GAME [--games 200] [--seed 0] [--jobs 2] [--scenario NAME]

Games take the scenarios in turn, and draw their options at random. Uniform play seldom gets far, so each side
also draws a style: how persistent it is, whether it drifts toward a row of the map or toward the enemy, which
sorts of action it is reluctant to take, and whether it shuns actions that end the game.
"""

import argparse
import sys
import time
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from random import Random

import kwdsl
from kwdsl.analysis.bots import random_action
from kwdsl.authoring.invariants import broken_invariants, check_leaks

ACTION_LIMIT = 100_000
LEAK_CHECKS = 0.02
"""The share of decisions that are checked for leaks, besides the first after each sort of action."""
SCOUTING = 50
"""Steps between looks at where the enemy is."""

Point = tuple[int, int]


class Style:
    def __init__(self, random: Random, side: str, points: dict[str, Point]) -> None:
        self.random, self.side, self.points = random, side, points
        self.persistence = random.choice((2, 5, 7))
        self.tries = random.choice((1, 4, 4))
        self.row = max(random.choices([y for _, y in points.values()] or [0], k=random.choice((1, 4))))
        self.hunts = random.random() < 0.6
        self.prolongs = random.random() < 0.75
        self.keenness: dict[str, float] = defaultdict(lambda: random.choice((0.05, 1, 1)))
        self.foes: list[Point] = []
        self.steps = 0

    def step(self, state: kwdsl.State) -> tuple[kwdsl.Action, kwdsl.State]:
        if state.actor == "chance":
            action = state.sample(self.random)
            return action, state.apply(action)
        if self.hunts and self.steps % SCOUTING == 0:
            pieces = (p for p in state.view().pieces if p.attributes.get("side") not in (None, self.side))
            self.foes = [self.points[piece.place] for piece in pieces if piece.place in self.points]
        self.steps += 1
        for _ in range(5):
            action = self._chosen(state)
            after = state.apply(action)
            if after.actor or not self.prolongs:
                break
        return action, after

    def _chosen(self, state: kwdsl.State) -> kwdsl.Action:
        action = random_action(state, self.random, self.persistence)
        for _ in range(3):
            if action.name == "done" or self.random.random() < self.keenness[action.name]:
                break
            action = state.sample(self.random)
        if action.text.split()[-1] not in self.points:
            return action
        others = (state.sample(self.random) for _ in range(2 * (self.tries - 1)))
        return min((action, *(other for other in others if not other.free)), key=self._remoteness)

    def _remoteness(self, action: kwdsl.Action) -> int:
        """How far from this side's goal an action ends. A hunter takes one that names no hex to be close."""
        if (end := self.points.get(action.text.split()[-1])) is None:
            return 0 if self.foes and action.name != "done" and self.random.random() < 0.2 else 9999
        return min((abs(x - end[0]) + abs(y - end[1]) for x, y in self.foes), default=abs(end[1] - self.row))


def play(game: str, scenario: str | None, seed: int) -> tuple[str, int, float, Counter[str]]:
    book, random, started = kwdsl.load(game), Random(seed), time.process_time()
    scenario = scenario or list(book.scenarios)[seed % len(book.scenarios)]
    options = {name: random.choice(option.choices) for name, option in book.options.items()}
    state, names = book.start(scenario, options), Counter[str]()
    points = {hex_.name: (hex_.x, hex_.y) for hex_ in state.view().hexes}
    styles = {actor: Style(random, actor, points) for actor in (*book.sides, "chance")}
    seen_for_leaks = set[str]()
    try:
        while state.actor and names.total() < ACTION_LIMIT:
            action, state = styles[state.actor].step(state)
            names[action.text if action.name == "draw" else action.name] += 1
            if action.name not in seen_for_leaks or random.random() < LEAK_CHECKS:
                seen_for_leaks.add(action.name)
                check_leaks(state)
            if broken := broken_invariants(state):
                return f"FAULT seed {seed}: `{action}` breaks rule {broken[0]}", names.total(), 0, names
    except (kwdsl.RulebookError, kwdsl.IllegalAction) as error:
        return f"FAULT seed {seed}: {error}", names.total(), 0, names
    if state.outcome is None:
        return f"FAULT seed {seed}: no end after {ACTION_LIMIT} actions", names.total(), 0, names
    turn = state.view("referee").tracks.get("turn", "-")
    ending = f"{scenario}, turn {turn:>2}: {state.outcome.winner or 'draw'} by {state.outcome.rule.label}"
    return ending, names.total(), time.process_time() - started, names


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("game")
    parser.add_argument("--games", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=None)
    parser.add_argument("--scenario", default=None)
    args = parser.parse_args()
    kwdsl.load(args.game)
    with ProcessPoolExecutor(args.jobs) as pool:
        results = list(pool.map(partial(play, args.game, args.scenario), range(args.seed, args.seed + args.games)))
    for ending, count in sorted(Counter(result[0] for result in results).items()):
        print(f"{count:5}  {ending}")
    names = sum((result[3] for result in results), Counter[str]())
    print("Actions:", ", ".join(f"{name} {count}" for name, count in names.most_common()))
    seconds = sum(result[2] for result in results) or 1
    print(f"{names.total()} actions, {names.total() / seconds:.0f} a second on one core")
    return any(result[0].startswith("FAULT") for result in results)


if __name__ == "__main__":
    sys.exit(main())
