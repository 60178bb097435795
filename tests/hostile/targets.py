"""Our four parsers, each fed a text. Anything but one of our own errors is a fault."""

import json
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import kwdsl
from kwdsl.authoring.formatter import formatted
from kwdsl.compiler.load.files import gather
from kwdsl.compiler.load.sources import Layer
from kwdsl.compiler.load.texts import cleaned
from kwdsl.compiler.pipeline import compile_sources
from kwdsl.record.entries import Played
from kwdsl.record.format import dumped, parsed
from kwdsl.referee.rules import CompiledRules
from kwdsl.storage.encoding import decode_text

SKIRMISH = Path(__file__).parents[2] / "examples" / "skirmish"
OURS = (kwdsl.RulebookError, kwdsl.IllegalAction, kwdsl.UsageError, kwdsl.RecordError, kwdsl.UndoRefused)
_scratch = TemporaryDirectory()


@cache
def _game():
    game, random = kwdsl.Game.new(kwdsl.load(SKIRMISH), seed=1), Random(3)
    while game.state.actor and len(game.actions) < 6:
        game = game.do(game.state.sample(random))
    return game


def _played(name, data):
    """The small game with one file changed is compiled, and played a little if it can be."""
    sources = gather(SKIRMISH)
    (layer,) = sources.layers
    text = cleaned(decode_text(data), Path(name))
    sources = replace(sources, layers=(Layer(layer.name, layer.files | {name: text}),))
    compile_sources(sources, examples=True)
    state, random = kwdsl.Rulebook(CompiledRules(sources)).start(), Random(1)
    for _ in range(12):
        if state.actor:
            action = state.sample(random)
            str(state.why(action))
            state = state.apply(action.text)
    state.view()


def rules(data):
    with suppress(*OURS):
        formatted(cleaned(decode_text(data), Path("game.kw")), "game.kw")
    with suppress(*OURS):
        _played("game.kw", data)


def sheet(data):
    for name in ("units.csv", "hexes.csv", "hexsides.csv"):
        with suppress(*OURS):
            _played(name, data)


def action(data):
    text = data.decode(errors="replace")
    for at in (0, 3, len(_game().actions)):
        state = _game().at(at)
        for call in (state.apply, state.choices, state.why, state.ask, state.odds, state.advice):
            with suppress(*OURS):
                str(call(text))
        with suppress(*OURS):
            state.why_not(text, text.rpartition(" ")[2])


def record(data):
    """As it is; and, since checksums stop most damage early, as the actions of a record whose checksums fit."""
    path = Path(_scratch.name, "game.json")
    good = parsed(seeds("record")[0], path)
    for written in (
        data,
        dumped(replace(good, entries=tuple(map(Played, data.decode(errors="replace").split("\n")[:20])))),
    ):
        path.write_bytes(written)
        with suppress(*OURS):
            kwdsl.Game.open(path).log()


TARGETS = {target.__name__: target for target in (rules, sheet, action, record)}


@cache
def seeds(name):
    """Good inputs, to be damaged."""
    if name == "rules":
        classics = sorted(SKIRMISH.with_name("classics").glob("*.kw"))
        return [path.read_bytes() for path in (SKIRMISH / "game.kw", SKIRMISH / "game.kw", *classics)]
    if name == "sheet":
        return [path.read_bytes() for path in sorted(SKIRMISH.glob("*.csv"))]
    if name == "action":
        more = ("sum of unit.strength / 2 for unit in fielded(red)", "move Able to 0202 via 0201 dropping Able at 0201")
        return [text.encode() for text in (*_game().actions, *more)]
    _game().save(path := Path(_scratch.name, "seed.json"))
    return [path.read_bytes(), "\n".join(_game().actions).encode(), json.dumps([]).encode()]
