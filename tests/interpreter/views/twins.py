"""Makes twin games: two that differ only in what one side may not know."""

import re
from collections.abc import Callable
from random import Random
from typing import NamedTuple

import kwdsl
from kwdsl.api.state import turn_of
from kwdsl.bots import random_action
from kwdsl_interpreter.ir.program import PLACES


class Twins(NamedTuple):
    one: kwdsl.Game
    two: kwdsl.Game
    moments: list[tuple[int, int]]
    """The counts of actions at which the two are alike to the side. The last is the present."""
    names: list[str]
    """The pieces and hexes in which they differ."""


def visibility(game, side):
    return turn_of(game.state).words(side).visibility


def table(game, side):
    """What lies open on the table, read from the facts and the `hide` rules and not from any answer under test."""
    turn, seen = turn_of(game.state), visibility(game, side)
    program, facts = turn.rules.program, turn.position.facts
    pieces = [
        (
            seen.name(piece),
            [
                (a.name, (a.values if a.column is None else facts[a.column])[piece])
                for a in program.attributes.values()
                if a.owner == one.type and not seen.hides(piece, a.name)
            ],
        )
        for piece, one in enumerate(program.pieces)
        if not seen.hides(piece, "place")
    ]
    public = (
        a for a in program.attributes.values() if a.owner in ("", "hex", "side") and a.column not in (None, PLACES)
    )
    states = [facts[a.column] for a in public if not seen.hides(None, a.name)]
    return sorted(pieces, key=lambda pair: pair[0]), states, [(f.block, f.pc) for f in turn.position.frames()]


def words_of(*texts):
    return [set(re.findall(r"[\w-]+", text)) for text in texts]


def is_nameless(game, side, names):
    index = turn_of(game.state).rules.program.piece_index
    return all(visibility(game, side).hides(index[name.casefold()], "id") for name in names)


def by_draw(pattern=".*") -> Callable:
    """One random game, played twice with the names of two hidden pieces exchanged at the first secret draw."""

    def made(start, side, random, length):
        one = two = start
        pair = {}
        while len(one.actions) < length and one.state.actor:
            for _ in range(8):
                text = random_action(one.state, random).text
                if not pair and one.state.actor == "chance" and text.startswith("draw"):
                    pool = [action.text.split()[1] for action, _ in one.state.chances()]
                    if len(pool) > 1 and re.fullmatch(pattern, pool[0]) and is_nameless(one, side, pool):
                        drawn = text.split()[1]
                        other = random.choice([name for name in pool if name != drawn])
                        pair = {drawn: other, other: drawn}
                mirrored = re.sub(r"[\w-]+", lambda word, pair=pair: pair.get(word[0], word[0]), text)
                if one.state.actor == side or turn_of(two.state).is_legal(mirrored):
                    after = one.do(text), two.do(mirrored)
                    if all(is_nameless(game, side, pair) for game in after):
                        one, two = after
                        break
            else:
                break
        counts = [count for count in range(len(one.actions) + 1) if one.actions[:count] != two.actions[:count]]
        return Twins(one, two, [(count, count) for count in counts], list(pair))

    return made


def by_action(verb, *, uneven=False) -> Callable:
    """One random game, in which the other side takes different secret actions; if `uneven`, more in one twin."""

    def secret_step(game, side, random: Random):
        """The game after an action of that verb which leaves the table looking as it did."""
        before = table(game, side)[:2]
        for _ in range(40):
            text = game.state.sample(random).text
            if text.startswith(verb) and table(after := game.do(text), side)[:2] == before:
                return after
        return None

    def is_offered(game, side):
        state = game.state
        return state.actor not in (side, "chance", None) and any(f.startswith(verb) for f in state.decision.forms)

    def made(start, side, random, length):
        one = two = start
        moments, names, forks = [], set(), 0
        while len(moments) < length and len(one.actions) < 200 and one.state.actor:
            after = None
            if forks < 2 and is_offered(one, side):
                after = secret_step(one, side, random), secret_step(two, side, random)
                if all(after) and uneven and is_offered(after[1], side):
                    after = after[0], secret_step(after[1], side, random) or after[1]
                if all(after) and table(after[0], side) == table(after[1], side):
                    first, second = words_of(after[0].actions[-1], " ".join(after[1].actions[len(two.actions) :]))
                    names, forks = names | (first ^ second), forks + 1
                else:
                    after = None
            for _ in range(0 if after else 8):
                text = random_action(one.state, random).text
                if turn_of(two.state).is_legal(text):
                    tried = one.do(text), two.do(text)
                    if table(tried[0], side) == table(tried[1], side) and not (forks and is_noticed(tried, text, side)):
                        after = tried
                        break
            if not after:
                break
            one, two = after
            if forks:
                moments.append((len(one.actions), len(two.actions)))
        return Twins(one, two, moments, sorted(names - {"via", "directly"}))

    def is_noticed(games, text, side):
        """Whether the rules themselves have told the twins apart: by a die's result, or by stopping the side's move."""
        effects = ([e.text for e in game.log("referee", since=-1)[-1].effects] for game in games)
        return (text.startswith("roll") or games[0].viewer(-1) == side) and next(effects) != next(effects)

    return made
