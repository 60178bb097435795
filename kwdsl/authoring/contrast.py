"""Finding a position where a variant and its base rule differently, by playing both side by side."""

from collections.abc import Iterator
from random import Random

from ..analysis.bots import random_action
from ..api.book import Rulebook
from ..api.errors import IllegalAction
from ..api.state import State
from ..interpreter.effects import effects
from ..interpreter.machine import Happening, Machine
from ..interpreter.models import Model

ACTIONS = 1500
"""How many are played in all before the search gives up."""
_GAME_LENGTH = 500


class Contrast(Model):
    scenario: str
    options: dict[str, str | bool]
    actions: tuple[str, ...]
    """What leads there in both games, dice included."""
    question: str
    base: str
    variant: str


def contrast(base: Rulebook, variant: Rulebook, seed: int = 0, effort: int = ACTIONS) -> Contrast | None:
    """The variant's own options are switched on, or take their last word."""
    random, scenarios = Random(seed), [name for name in base.scenarios if name in variant.scenarios]
    added = {name: option.choices[-1] for name, option in variant.options.items() if name not in base.options}
    for game in range(effort):
        scenario = scenarios[game % len(scenarios)] if scenarios else None
        states, played = (base.start(scenario), variant.start(scenario, added)), list[str]()
        found = _at_rest(*states)
        while not found and states[0].actor and len(played) < _GAME_LENGTH and (effort := effort - 1) > 0:
            texts = [random_action(state, random, persistence=3).text for state in states]
            text = random.choice(texts)
            if found := next((one for tried in texts if (one := _legality(*states, tried))), None) or _effects(
                *states, text
            ):
                break
            states = states[0].apply(text), states[1].apply(text)
            played.append(text)
            found = _at_rest(*states)
        if found:
            question, old, new = found
            name = scenario or next(iter(variant.scenarios))
            return Contrast(
                scenario=name, options=added, actions=tuple(played), question=question, base=old, variant=new
            )
        if effort <= 0:
            break
    return None


Difference = tuple[str, str, str] | None


def _at_rest(old: State, new: State) -> Difference:
    if (old.actor, old.phase, old.outcome is None) == (new.actor, new.phase, new.outcome is None):
        return None
    one, other = (str(state.outcome or f"{' > '.join(state.phase)}: {state.decision}") for state in (old, new))
    return "What comes next?", one, other


def _is_legal(state: State, text: str) -> bool:
    try:
        with state._runtime.running():
            state._answer(text)
    except IllegalAction:
        return False
    return True


def _legality(old: State, new: State, text: str) -> Difference:
    if _is_legal(old, text) == _is_legal(new, text):
        return None
    return f"Is `{text}` legal?", str(old.why(text, "referee")), str(new.why(text, "referee"))


def _led_to(state: State, text: str) -> Iterator[tuple[str, str]]:
    engine, happenings = state._runtime.engine, list[Happening]()
    with state._runtime.running():
        Machine(engine.fast, observer=happenings.append).answer(state._position, state._answer(text))
        return iter([(effect.text, effect.rule) for effect in effects(engine, happenings, None) if not effect.minor])


def _effects(old: State, new: State, text: str) -> Difference:
    before, after = dict(_led_to(old, text)), dict(_led_to(new, text))
    if before.keys() == after.keys():
        return None
    one, other = (
        "\n".join(f"{effect} [{rule}]" for effect, rule in own.items() if effect not in rest) or "None of that."
        for own, rest in ((before, after), (after, before))
    )
    return f"What does `{text}` lead to?", one, other
