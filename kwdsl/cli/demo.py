"""The `demo` command: a whole game between bots, with one refusal and one battle explained."""

import os
from collections import Counter
from contextlib import suppress
from itertools import count, islice
from pathlib import Path
from random import Random
from typing import Annotated

import typer

from kwdsl import Action, Explanation, Game, Odds, State, UsageError, load
from kwdsl.bots import doctrine_action
from kwdsl.record.game import memories_of

from . import display
from .common import AsJson, command, invoked_as, say, say_json

FIRST_GAME = "ebb-and-flow"
ACTION_LIMIT = 20_000
_TRIES = 60


def _refusal(state: State, action: Action) -> Explanation | None:
    """A legal action sent somewhere nearby where one rule bars the way, for a reason that names another piece."""
    stem, _, last = action.text.rpartition(" ")
    hexes = state.view().hexes
    origin = next((hex_ for hex_ in hexes if hex_.name == last), None)
    nearby = sorted(hexes, key=lambda hex_: abs(hex_.x - origin.x) * 2 + abs(hex_.y - origin.y)) if origin else []
    for hex_ in islice(nearby, 19):
        found = state.why(f"{stem} {hex_.name}")
        bans = [reason for reason in found.reasons if reason.role == "forbids"]
        others = {piece for ban in bans for fact in ban.walk() for piece in fact.pieces} - set(
            stem.replace(",", "").split()
        )
        if len(bans) == 1 and bans[0].hexes and others:
            return found
    return None


def _odds(state: State, action: Action) -> Odds | None:
    with suppress(UsageError):
        found = state.odds(action)
        return found if len(found.outcomes) > 1 else None
    return None


@command()
def demo(
    game: Annotated[str, typer.Argument(metavar="[GAME]", help="A game's id or path.")] = FIRST_GAME,
    seed: Annotated[int, typer.Option(help="Another seed plays another game.")] = 1,
    save: Annotated[Path | None, typer.Option(help="Where to save the record. Default: a new file here.")] = None,
    as_json: AsJson = False,
) -> None:
    """Play a game between bots, explain a refused move and a battle, and save the record."""
    names = (Path("kwdsl-demo.json" if n == 1 else f"kwdsl-demo-{n}.json") for n in count(1))
    file = save or next(name for name in names if not os.path.lexists(name))
    if os.path.lexists(file):
        raise UsageError(f"{file} already exists. Choose another name.")
    kwdsl = invoked_as()
    tell = (lambda text="": None) if as_json else say
    record, random = Game.new(load(game), seed=seed), Random(seed)
    tell(f"{record.book.title}\nTwo bots play. Every ruling below comes from the rulebook's files.\n")
    refused: tuple[int, Explanation] | None = None
    battle: tuple[int, Odds, Explanation] | None = None
    tries, tally, heading, tracks = 0, Counter[str](), "", ""
    while record.state.actor and len(record.actions) < ACTION_LIMIT:
        state, at = record.state, len(record.actions)
        if (now := " > ".join(state.phase[:2])) != heading:
            if tally:
                tell(_summary(heading, tally))
            if (standing := display.tracks(state.view())) != tracks:
                tell(tracks := standing)
            tally, heading = Counter(), now
        action = doctrine_action(state, random, memories=memories_of(record))
        record = record.do(action)
        tally[action.name] += action.name != "done" and not action.free
        if not refused and tries < _TRIES and not action.free:
            tries += 1
            if found := _refusal(state, action):
                refused = at, found
                tell(f'--- A refused move: {kwdsl} why {file} --at {at} "{found.question}"\n{found}\n')
        if not battle and len(record.actions) > at + 1 and (chances := _odds(state, action)):
            result = record.why(chances.of, side=state.actor)
            battle = len(record.actions), chances, result
            tell(f'--- An attack: {kwdsl} odds {file} --at {at} "{action}"\n{chances}\n')
            tell(f"--- Its result: {kwdsl} why {file} --at {battle[0]} --side {state.actor} {chances.of}\n{result}\n")
    record.save(file, over=False)
    if as_json:
        shown = {"refused": refused and refused[1], "odds": battle and battle[1], "result": battle and battle[2]}
        say_json({"record": str(file), "actions": len(record.actions), "outcome": record.state.outcome, **shown})
        return
    say(_summary(heading, tally))
    say(f"\n--- After {len(record.actions)} actions: {kwdsl} why {file} outcome\n{record.why('outcome')}")
    say(f"\nThe record is in {file}. Try `{kwdsl} log {file}`, or start your own: {kwdsl} new {game} mine.json")


def _summary(heading: str, tally: Counter[str]) -> str:
    counts = [f"{name.replace('_', ' ')} ×{number}" for name, number in tally.items() if number]
    return display.wrapped(f"  {heading.rpartition(' > ')[2] or 'Play'}: ", counts or ["nothing"], ", ")
