"""Loading a rulebook, and starting a game of it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from itertools import chain, takewhile
from types import MappingProxyType

from kwdsl.compiler.load.files import gather
from kwdsl.referee.charts import Chart, charts
from kwdsl.referee.rules import CompiledRules, one_of
from kwdsl.referee.turn import Turn
from kwdsl.storage.paths import bundled_games
from kwdsl_interpreter.frozen import FrozenDict
from kwdsl_interpreter.ir.program import Program
from kwdsl_interpreter.ir.types import Value
from kwdsl_interpreter.ir.wording import Aspect, Sort
from kwdsl_interpreter.results import Model, Rule

from .immutable import Immutable
from .state import State

_SWITCH = {"yes": True, "no": False, "true": True, "false": False, "on": True, "off": False, "1": True, "0": False}


class Option(Model):
    """An optional rule or other setting, which is chosen as a game starts."""

    description: str
    """What the rulebook says that it does."""
    choices: tuple[str | bool, ...]
    """The values that it may take, with the default first."""


class Rulebook(Immutable):
    """A game with its variants, compiled. Get one from `load`."""

    title: str
    variants: tuple[str, ...]
    descriptions: tuple[str, ...]
    """What the game and then each variant says of itself, which may be nothing."""
    sides: tuple[str, ...]
    scenarios: Mapping[str, str]
    """Descriptions by name, the default first."""
    options: Mapping[str, Option]
    rules: tuple[Rule, ...]
    _compiled: CompiledRules
    _REFUSAL = "A rulebook cannot be changed. Load it with a variant instead."

    def __init__(self, compiled: CompiledRules) -> None:
        program = compiled.program
        options = {
            name: Option(description=option.description, choices=option.choices or (False, True))
            for name, option in program.options.items()
        }
        attributes = FrozenDict(
            title=program.title,
            variants=program.variants,
            descriptions=tuple(_about(program, layer.name) for layer in compiled.sources.layers),
            sides=program.sides,
            scenarios=MappingProxyType(program.scenarios),
            options=MappingProxyType(options),
            rules=tuple(compiled.engine.rules),
            _compiled=compiled,
        )
        object.__setattr__(self, "__dict__", attributes)

    def charts(self) -> tuple[Chart, ...]:
        """The tables that players use, with their titles and the meanings of their results."""
        with self._compiled.running:
            return charts(self._compiled.engine)

    def start(self, scenario: str | None = None, options: Mapping[str, str | bool] | None = None) -> State:
        """The game at its first decision."""
        return State(Turn.first(self._compiled, settings_of(self, scenario, options)))

    def __reduce__(self) -> tuple[object, ...]:
        return Rulebook, (self._compiled,)

    def __repr__(self) -> str:
        return f"<Rulebook {' + '.join((self.title, *self.variants))}>"


def _about(program: Program, layer: str) -> str:
    return " ".join(remark.written for remark in program.remarks_on(Sort.GAME, layer, Aspect.ABOUT))


def rules_of(book: Rulebook) -> CompiledRules:
    """The internal object that a rulebook wraps."""
    return book._compiled  # noqa: SLF001


def choice_words(book: Rulebook) -> tuple[str, ...]:
    """Every `Choice.word` that is known beforehand, which is all but numbers and the handles of hidden pieces."""
    program = rules_of(book).program
    verbs = (takewhile(lambda part: isinstance(part, str), one.template) for one in program.actions.values())
    words = ("done", "yes", "no", *(" ".join(map(str, verb)) for verb in verbs), *chain(*program.kinds.values()))
    return tuple(dict.fromkeys((*words, *(piece.name for piece in program.pieces), *program.board.places)))


def settings_of(book: Rulebook, scenario: str | None, options: Mapping[str, str | bool] | None) -> dict[str, Value]:
    """The scenario and the options that were given, checked and spelled as the rulebook spells them."""
    names = list(book.scenarios)
    settings: dict[str, Value] = {"scenario": names[0] if scenario is None else one_of("scenario", scenario, names)}
    for given, value in (options or {}).items():
        name = one_of("option", given if given in book.options else str(given).replace("-", "_"), list(book.options))
        choices = book.options[name].choices
        if isinstance(choices[0], bool):
            word = str(value).lower()
            if word not in _SWITCH:
                word = one_of(f"{name} setting", value, ["yes", "no"])
            settings[name] = _SWITCH[word]
        else:
            settings[name] = one_of(f"{name} setting", value, list(map(str, choices)))
    return settings


def load(game: str | os.PathLike[str], variants: Iterable[str | os.PathLike[str]] = ()) -> Rulebook:
    """Compile a bundled game's id, a rulebook's folder or a `.kw` file. Variants apply in the order given."""
    given = [variants] if isinstance(variants, str | os.PathLike) else variants
    return Rulebook(CompiledRules.of(gather(game, given).for_play()))


def games() -> list[str]:
    """The ids of the bundled games."""
    return bundled_games()
