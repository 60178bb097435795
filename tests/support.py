from functools import cache
from pathlib import Path
from random import Random

import kwdsl
from kwdsl.analysis.bots import random_action

ROOT = Path(__file__).parent.parent
SKIRMISH = ROOT / "examples" / "skirmish"
GAMES = [*kwdsl.games(), str(SKIRMISH)]
SETTINGS = [(game, scenario) for game in GAMES for scenario in kwdsl.load(game).scenarios]


def play(start, *actions):
    for action in actions:
        start = start.do(action) if isinstance(start, kwdsl.Game) else start.apply(action)
    return start


def labels(explanation):
    return [rule.label for rule in explanation.rules]


def flat(text):
    return " ".join(str(text).split())


@cache
def random_game(game, scenario, seed=0, limit=400):
    """A seeded random game. Odd seeds draw their options at random."""
    book, random = kwdsl.load(game), Random(seed)
    options = {name: random.choice(option.choices) for name, option in book.options.items() if seed % 2}
    record = kwdsl.Game.new(book, scenario, seed, options=options)
    while record.state.actor and len(record.actions) < limit:
        record = record.do(random_action(record.state, random, persistence=4))
    return record
