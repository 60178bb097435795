"""Finding a position where a variant and its base rule differently, by playing both side by side."""

from dataclasses import replace
from itertools import cycle
from random import Random

from kwdsl.api.rulebook import Rulebook, rules_of
from kwdsl.api.state import State, turn_of
from kwdsl.bots import random_action
from kwdsl_interpreter.engine import Engine
from kwdsl_interpreter.ir.program import PLACES
from kwdsl_interpreter.machine import Happening
from kwdsl_interpreter.results import Model
from kwdsl_interpreter.views.log import effects

ACTIONS = 1000
"""How many are played in all before the search gives up."""
_GAME_LENGTH = 500
_LINES = 6


class Contrast(Model):
    scenario: str
    base_scenario: str
    """The same, unless the variant adds it."""
    options: dict[str, str | bool]
    actions: tuple[str, ...]
    """What leads there in both games, dice included."""
    question: str
    base: str
    variant: str


Difference = tuple[str, str, str] | None
"""A question, with the base's answer and the variant's."""


def contrast(base: Rulebook, variant: Rulebook, seed: int = 0, effort: int = ACTIONS) -> Contrast | None:
    """The variant's own options are switched on, or take their last word. Its own scenarios are tried first."""
    random = Random(seed)
    added = {name: option.choices[-1] for name, option in variant.options.items() if name not in base.options}
    tellers = _tellers(base, variant)
    for scenario in cycle(sorted(variant.scenarios, key=lambda name: name in base.scenarios)):
        theirs = scenario if scenario in base.scenarios else next(iter(base.scenarios))
        states = base.start(theirs), variant.start(scenario, added)
        played, found = list[str](), _at_rest(*states)
        while not found and states[0].actor and len(played) < min(effort, _GAME_LENGTH):
            text = random_action(random.choice(states), random, persistence=3).text
            if not (found := _legality(*states, text) or _effects(*states, text, tellers)):
                states = states[0].apply(text), states[1].apply(text)
                played.append(text)
                found = _at_rest(*states)
        if found:
            question, old, new = found
            return Contrast(
                scenario=scenario,
                base_scenario=theirs,
                options=added,
                actions=tuple(played),
                question=question,
                base=old,
                variant=new,
            )
        if (effort := effort - max(1, len(played))) <= 0:
            break
    return None


def _awaited(state: State) -> str:
    return str(state.outcome or f"{' > '.join(state.phase)}: {state.decision}")


def _at_rest(old: State, new: State) -> Difference:
    if (old.actor, old.phase, old.outcome is None) != (new.actor, new.phase, new.outcome is None):
        return "What comes next?", _awaited(old), _awaited(new)
    if places := _apart(_places(old), _places(new), "None of those is on the map."):
        return "What stands where?", *places
    if old.actor not in (None, "chance") and (
        secrets := _apart(_secrets(old), _secrets(new), "None of that is hidden.")
    ):
        return f"What is hidden from {old.actor}?", *secrets
    return None


def _apart(one: dict[str, str], other: dict[str, str], otherwise: str) -> tuple[str, str] | None:
    """The first few lines of each that the other lacks, each with its remark."""
    if one.keys() == other.keys():
        return None
    old, new = (
        [f"{line}{own[line]}" for line in own if line not in rest] for own, rest in ((one, other), (other, one))
    )
    return "\n".join(old[:_LINES]) or otherwise, "\n".join(new[:_LINES]) or otherwise


def _places(state: State) -> dict[str, str]:
    turn = turn_of(state)
    program = turn.rules.program
    pairs = zip(program.pieces, turn.position.facts[PLACES], strict=True)
    return {f"{piece.name} is in {program.board.places[at]}": "" for piece, at in pairs if program.board.is_hex(at)}


def _secrets(state: State) -> dict[str, str]:
    turn = turn_of(state)
    program, hidden = turn.rules.program, turn.words(turn.actor).visibility.hidden
    found = {}
    for piece, names in hidden.items():
        for key, rule in names.items():
            side, _, name = key.rpartition(".")
            owner = (side or "The game") if piece is None else program.pieces[piece].name
            found[f"{owner}'s {name}"] = f" [{program.rules[rule].label}]"
    return found


def _legality(old: State, new: State, text: str) -> Difference:
    if turn_of(old).is_legal(text) == turn_of(new).is_legal(text):
        return None
    return f"Is `{text}` legal?", str(old.why(text, "referee")), str(new.why(text, "referee"))


def _tellers(base: Rulebook, variant: Rulebook) -> list[Engine]:
    """The two games with the same titles and no other wording, so that only play can make their logs differ."""
    engines = [rules_of(book).engine for book in (base, variant)]
    titles = engines[1].program.titles | engines[0].program.titles
    return [Engine(replace(engine.program, titles=titles, remarks=()), engine.rules) for engine in engines]


def _led_to(state: State, text: str, teller: Engine) -> dict[str, str]:
    turn, happenings = turn_of(state), list[Happening]()
    with turn.rules.running:
        turn.after(turn.admit(text), happenings.append)
        return {one.text: f" [{one.rule}]" for one in effects(teller, happenings, None) if not one.minor}


def _effects(old: State, new: State, text: str, tellers: list[Engine]) -> Difference:
    if (found := _apart(_led_to(old, text, tellers[0]), _led_to(new, text, tellers[1]), "")) is None:
        return None
    one, other = (lines or _awaited(state.apply(text)) for lines, state in zip(found, (old, new), strict=True))
    return f"What does `{text}` lead to?", one, other
