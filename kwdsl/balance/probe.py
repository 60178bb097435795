"""What a simulation needs to know of a game that the public interface does not tell."""

from collections import Counter
from collections.abc import Mapping
from functools import lru_cache

from kwdsl.api.action import Action
from kwdsl.api.rulebook import Rulebook, rules_of, settings_of
from kwdsl.api.state import State, turn_of
from kwdsl.referee.rules import CompiledRules
from kwdsl.referee.turn import Turn
from kwdsl_interpreter.actions.decisions import LegalAction
from kwdsl_interpreter.ir.expressions import NO_RULE
from kwdsl_interpreter.ir.instructions import Chance
from kwdsl_interpreter.ir.types import NUMBER, SIDE
from kwdsl_interpreter.machine import Happening
from kwdsl_interpreter.naming import Words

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
        compiled = rules_of(book)
        self._noting = _noting(compiled)
        self._noting.noted = set()
        self._arrive(Turn.first(compiled, settings_of(book, scenario, options), evaluator=self._noting))

    def _arrive(self, turn: Turn) -> None:
        self.state = State(turn)
        self.rules.update(self._noting.noted - {NO_RULE})

    def take(self, action: Action) -> list[Happening]:
        """Plays an action, and gives what happened in it."""
        before, happenings = turn_of(self.state), list[Happening]()
        program, actor = before.rules.program, before.actor
        self._noting.noted = set()
        with before.rules.running:
            answer = before.admit(action.text)
            after = before.after(answer, happenings.append, self._noting)
            if actor and isinstance(answer, LegalAction):
                self._noting.note_terms(before.position, answer)
                passed = [*(happening.before for happening in happenings), after.position]
                hexes = fought_over(program, before.position, actor, answer, passed)
                self.fights.update(program.board.labels[at] for at in hexes)
        self._arrive(after)
        return happenings

    @property
    def game_turn(self) -> int | None:
        """The value of the game's turn track, if it has one."""
        now = turn_of(self.state)
        track = now.rules.program.attributes.get(TURN)
        if track is None or track.column is None or track.type != NUMBER:
            return None
        found = now.position.facts[track.column]
        return None if found is None else int(found)

    @property
    def die(self) -> str | None:
        """What the rules call the roll or draw that is awaited."""
        pending = turn_of(self.state).pending
        return f"{pending.into.owner}/{pending.into.key}" if isinstance(pending, Chance) else None


@lru_cache(maxsize=4)
def _noting(rules: CompiledRules) -> Noting:
    return Noting(rules.engine.fast)


def countable_rules(book: Rulebook) -> set[int]:
    return _noting(rules_of(book)).countable()


def side_titles(book: Rulebook) -> dict[str, str]:
    return {side: Words(rules_of(book).program).shown(side, SIDE) for side in book.sides}


def is_reconstructed(book: Rulebook) -> bool:
    program = rules_of(book).program
    sources = {rule.source for rule in program.rules} | {source for *_, source in program.board.hexsides}
    sources.update(*(attribute.sources for attribute in program.attributes.values()))
    sources.update(*(row for table in program.tables.values() for row in table.sources))
    return "reconstructed" in sources
