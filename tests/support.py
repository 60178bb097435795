import os
import shutil
from functools import cache
from pathlib import Path
from random import Random

import pytest

import kwdsl
from kwdsl.bots import random_action

ROOT = Path(__file__).parent.parent
SKIRMISH = ROOT / "examples" / "skirmish"
GAMES = [*kwdsl.games(), str(SKIRMISH)]
ON_THE_LIBRARY = [str(ROOT / "examples" / name) for name in ("three-bridges", "border-forts", "crown-and-commons")]
SETTINGS = [
    pytest.param(game, scenario, id=name, marks=pytest.mark.xdist_group(name))  # One worker plays its random games.
    for game in (*GAMES, *ON_THE_LIBRARY)
    for scenario in kwdsl.load(game).scenarios
    for name in [f"{Path(game).name}-{scenario}"]
]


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


def program(*names):
    """The path of the first of these that is installed. Without one the test is skipped, but not in CI."""
    found = next(filter(None, map(shutil.which, names)), None)
    if found is None:
        (pytest.fail if os.environ.get("KWDSL_NO_SKIPS") else pytest.skip)(f"{names[0]} is not installed")
    return found


def rasteriser():
    """CairoSVG. Without the Cairo library the test is skipped, but not in CI."""
    try:
        import cairosvg
    except OSError:
        (pytest.fail if os.environ.get("KWDSL_NO_SKIPS") else pytest.skip)("Cairo is not installed")
    return cairosvg
