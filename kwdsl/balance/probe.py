"""What a simulation needs to know of a game that the public interface does not tell."""

from collections import Counter
from collections.abc import Mapping
from functools import lru_cache

from kwdsl.api.rulebook import Rulebook, settings_of
from kwdsl.api.state import Action, State
from kwdsl.referee.rules import Runtime
from kwdsl_interpreter.actions.decisions import LegalAction
from kwdsl_interpreter.ir.expressions import NO_RULE
from kwdsl_interpreter.ir.instructions import Chance
from kwdsl_interpreter.ir.types import NUMBER, SIDE
from kwdsl_interpreter.machine import Machine
from kwdsl_interpreter.naming import Words
from kwdsl_interpreter.position import Position

from .fighting import fought_over
from .noting import Noting

TURN = "turn"
"""The track, if a game has it, by which its length is also given."""


class Probe:
    """A game that passes through the same states as by `State.apply`, and counts what happens on the way.

    A rulebook's probes share their caches, so only one may be in `take` at a time.
    """

    def __init__(self, book: Rulebook, scenario: str, options: Mapping[str, str | bool]) -> None:
        self.rules = Counter[int]()
        """By index in `book.rules`."""
        self.fights = Counter[str]()
        """By hex."""
        self._runtime, self._noting = book._runtime, _noting(book._runtime)
        self._passed: list[Position] = []
        self._machine = Machine(
            self._noting, observer=lambda happening: self._passed.append(happening.before), scout=self._noting.fast
        )
        self._noting.noted = set()
        self._arrive(self._machine.start(settings_of(book, scenario, options)))

    def _arrive(self, position: Position) -> None:
        self.state = State(self._runtime, position)
        self.rules.update(self._noting.noted - {NO_RULE})

    def take(self, action: Action) -> None:
        before, program, actor = self.state._position, self._runtime.program, self.state.actor
        self._noting.noted = set()
        self._passed.clear()
        with self._runtime.running():
            answer = self.state._answer(action.text)
            after = self._machine.answer(before, answer)
            if actor and isinstance(answer, LegalAction):
                self._noting.note_terms(before, answer)
                hexes = fought_over(program, before, actor, answer, [*self._passed, after])
                self.fights.update(program.board.labels[at] for at in hexes)
        self._arrive(after)

    @property
    def turn(self) -> int | None:
        track = self._runtime.program.attributes.get(TURN)
        if track is None or track.column is None or track.type != NUMBER:
            return None
        found = self.state._position.facts[track.column]
        return None if found is None else int(found)

    @property
    def die(self) -> str | None:
        """What the rules call the roll or draw that is awaited."""
        asked = self.state._pending
        return f"{asked.into.owner}/{asked.into.key}" if isinstance(asked, Chance) else None


@lru_cache(maxsize=4)
def _noting(runtime: Runtime) -> Noting:
    return Noting(runtime.engine.fast)


def countable_rules(book: Rulebook) -> set[int]:
    return _noting(book._runtime).countable()


def side_titles(book: Rulebook) -> dict[str, str]:
    return {side: Words(book._runtime.program).shown(side, SIDE) for side in book.sides}


def is_reconstructed(book: Rulebook) -> bool:
    program = book._runtime.program
    sources = {rule.source for rule in program.rules} | {source for *_, source in program.board.hexsides}
    sources.update(*(attribute.sources for attribute in program.attributes.values()))
    sources.update(*(row for table in program.tables.values() for row in table.sources))
    return "reconstructed" in sources
