"""How long `how` takes, in each game.

python benchmarks/how.py [GAME...]

The questions come from a random game. At each of some positions, the side to act asks about an action that was played
at another time, which is nearly always refused; about its next attack; and about each condition that traces a route for
one of its pieces.
"""

import statistics
import sys
from collections.abc import Iterator
from functools import partial
from random import Random

from timing import percentile, seconds

import kwdsl
from kwdsl.api.state import turn_of
from kwdsl_interpreter.actions.battles import has_odds
from kwdsl_interpreter.ir.dependencies import within
from kwdsl_interpreter.ir.expressions import Reaches
from kwdsl_interpreter.ir.types import TRUTH, Form

ACTIONS, REFUSED, ATTACKS, LINES = 600, 60, 15, 15


def played(book: kwdsl.Rulebook, random: Random) -> list[tuple[kwdsl.State, kwdsl.Action]]:
    state, found = book.start(), list[tuple[kwdsl.State, kwdsl.Action]]()
    while state.actor and len(found) < ACTIONS:
        action = state.sample(random)
        found += [(state, action)] if state.actor != "chance" and action.text != "done" else []
        state = state.apply(action)
    return found


def questions(book: kwdsl.Rulebook) -> Iterator[tuple[str, kwdsl.State, str]]:
    random = Random(1)
    moments, program = played(book, random), turn_of(book.start()).rules.program
    for at in random.choices(range(len(moments)), k=REFUSED):
        yield "actions", moments[at][0], random.choice(moments[max(0, at - 40) : at + 40])[1].text
    battles = [(state, action) for state, action in moments if has_odds(program, program.actions[action.name])]
    for state, action in random.sample(battles, min(ATTACKS, len(battles))):
        yield "attacks", state, action.text
    traced = [
        one
        for one in program.formulas.values()
        if one.base.type == TRUTH
        and [parameter.type.form for parameter in one.parameters] == [Form.PIECE]
        and not program.is_doctrine(one.rule)
        and any(isinstance(part, Reaches) for part in within(program, one.base))
    ]
    for state, _ in random.choices(moments, k=LINES if traced else 0):
        formula, view = random.choice(traced), state.view()
        hexes, type_ = set(program.board.labels), formula.parameters[0].type.name
        pieces = [one.name for one in view.pieces if one.type == type_ and one.place in hexes and not one.hidden]
        yield "lines", state, f"{formula.name}({random.choice(pieces)})"


def main() -> None:
    for game in sys.argv[1:] or kwdsl.games():
        asked = list(questions(kwdsl.load(game)))
        asked[0][1].how(asked[0][2])  # The first loads the parser.
        times = [(kind, seconds(partial(state.how, text))) for kind, state, text in asked]
        for kind in ("actions", "attacks", "lines", "all"):
            if len(taken := [1000 * one for other, one in times if kind in (other, "all")]) > 1:
                figures = f"median {statistics.median(taken):.0f} ms, 95% {percentile(taken, 95):.0f} ms"
                print(f"{game}, {kind}: {len(taken)} questions, {figures}, most {max(taken):.0f} ms", flush=True)


if __name__ == "__main__":
    main()
