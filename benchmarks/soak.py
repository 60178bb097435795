"""Random games that look for dead ends, failing rules, broken invariants and leaks.

python benchmarks/soak.py GAME [--games 200] [--seed 0] [--jobs 2]

Games take the scenarios in turn, and draw their options at random. Uniform play
seldom gets far, so each side also draws a style: how persistent it is, a row of the map that it drifts
toward, and whether it shuns actions that end the game.
"""

import argparse
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from random import Random

import kwdsl
from kwdsl.analysis.bots import random_action
from kwdsl.authoring.invariants import broken_invariants, check_leaks

ACTION_LIMIT = 100_000
LEAK_CHECKS = 0.02
"""The share of decisions that are checked for leaks, besides the first after each sort of action."""


class Style:
    def __init__(self, random: Random, rows: dict[str, int]) -> None:
        self.random, self.rows = random, rows
        self.persistence = random.choice((2, 5, 7))
        self.tries = random.choice((1, 4, 4))
        self.row = max(random.choices(list(rows.values()) or [0], k=random.choice((1, 4))))
        self.prolongs = random.random() < 0.75

    def step(self, state: kwdsl.State) -> tuple[kwdsl.Action, kwdsl.State]:
        for _ in range(5):
            action = random_action(state, self.random, self.persistence)
            if action.text.split()[-1] in self.rows:
                others = (state.sample(self.random) for _ in range(2 * (self.tries - 1)))
                action = min((action, *others), key=lambda a: abs(self.rows.get(a.text.split()[-1], 9999) - self.row))
            after = state.apply(action)
            if after.actor or not self.prolongs or state.actor == "chance":
                break
        return action, after


def play(game: str, seed: int) -> tuple[str, int, float, Counter[str]]:
    book, random, started = kwdsl.load(game), Random(seed), time.process_time()
    scenarios = list(book.scenarios)
    options = {name: random.choice(option.choices) for name, option in book.options.items()}
    state, names = book.start(scenarios[seed % len(scenarios)], options), Counter[str]()
    rows = {hex_.name: hex_.y for hex_ in state.view().hexes}
    styles = {actor: Style(random, rows) for actor in (*book.sides, "chance")}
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
    ending = f"turn {turn:>2}: {state.outcome.winner or 'draw'} by {state.outcome.rule.label}"
    return ending, names.total(), time.process_time() - started, names


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("game")
    parser.add_argument("--games", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=None)
    args = parser.parse_args()
    kwdsl.load(args.game)
    with ProcessPoolExecutor(args.jobs) as pool:
        results = list(pool.map(partial(play, args.game), range(args.seed, args.seed + args.games)))
    for ending, count in sorted(Counter(result[0] for result in results).items()):
        print(f"{count:5}  {ending}")
    names = sum((result[3] for result in results), Counter[str]())
    print("Actions:", ", ".join(f"{name} {count}" for name, count in names.most_common()))
    print(f"{names.total()} actions, {names.total() / sum(result[2] for result in results):.0f} a second on one core")
    return any(result[0].startswith("FAULT") for result in results)


if __name__ == "__main__":
    sys.exit(main())
