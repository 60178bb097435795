"""Loading a rulebook, and starting a game of it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from itertools import chain, takewhile
from types import MappingProxyType

from kwdsl.compiler.load.files import gather
from kwdsl.referee.rules import Runtime, one_of
from kwdsl.storage.paths import bundled_games
from kwdsl_interpreter.ir.types import Value
from kwdsl_interpreter.results import Model, Rule

from .state import State

_SWITCH = {"yes": True, "no": False, "true": True, "false": False, "on": True, "off": False, "1": True, "0": False}


class Option(Model):
    description: str
    choices: tuple[str | bool, ...]
    """The default comes first."""


class Rulebook:
    """A game with its variants, compiled. Get one from `load`."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        program = runtime.program
        self.title: str = program.title
        self.variants: tuple[str, ...] = program.variants
        self.sides: tuple[str, ...] = program.sides
        self.scenarios: Mapping[str, str] = MappingProxyType(program.scenarios)
        """Descriptions by name, the default first."""
        self.options: Mapping[str, Option] = MappingProxyType(
            {
                name: Option(description=o.description, choices=o.choices or (False, True))
                for name, o in program.options.items()
            }
        )
        self.rules: tuple[Rule, ...] = tuple(runtime.engine.rules)

    def _words(self) -> tuple[str, ...]:
        """Every `Choice.word` that is known beforehand, which is all but numbers and the handles of hidden pieces."""
        program = self._runtime.program
        verbs = (takewhile(lambda part: isinstance(part, str), one.template) for one in program.actions.values())
        words = ("done", "yes", "no", *(" ".join(map(str, verb)) for verb in verbs), *chain(*program.kinds.values()))
        return tuple(dict.fromkeys((*words, *(piece.name for piece in program.pieces), *program.board.places)))

    def start(self, scenario: str | None = None, options: Mapping[str, str | bool] | None = None) -> State:
        """The game at its first decision."""
        settings = settings_of(self, scenario, options)
        with self._runtime.running():
            return State(self._runtime, self._runtime.engine.machine.start(settings))

    def __reduce__(self) -> tuple[object, ...]:
        return Rulebook, (self._runtime,)

    def __repr__(self) -> str:
        return f"<Rulebook {' + '.join((self.title, *self.variants))}>"


def settings_of(book: Rulebook, scenario: str | None, options: Mapping[str, str | bool] | None) -> dict[str, Value]:
    """The scenario and the options that were given, checked and spelled as the rulebook spells them."""
    names = list(book.scenarios)
    settings: dict[str, Value] = {"scenario": names[0] if scenario is None else one_of("scenario", scenario, names)}
    for given, value in (options or {}).items():
        name = one_of("option", given if given in book.options else str(given).replace("-", "_"), list(book.options))
        choices = book.options[name].choices
        if isinstance(choices[0], bool):
            settings[name] = _SWITCH[
                str(value).lower() if str(value).lower() in _SWITCH else one_of(f"{name} setting", value, ["yes", "no"])
            ]
        else:
            settings[name] = one_of(f"{name} setting", value, list(map(str, choices)))
    return settings


def load(game: str | os.PathLike[str], variants: Iterable[str | os.PathLike[str]] = ()) -> Rulebook:
    """Compile a bundled game's id, a rulebook's folder or a `.kw` file. Variants apply in the order given."""
    given = [variants] if isinstance(variants, str | os.PathLike) else variants
    return Rulebook(Runtime.of(gather(game, given).for_play()))


def games() -> list[str]:
    """The ids of the bundled games."""
    return bundled_games()
