"""One position under some rules: the decision that it waits for, and the answers to it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from random import Random

from kwdsl_interpreter import seating
from kwdsl_interpreter.actions.decisions import Answer, ChanceResult, LegalAction, Prompt, chances, sampled
from kwdsl_interpreter.actions.notation import Malformed
from kwdsl_interpreter.errors import Secret
from kwdsl_interpreter.evaluator import Evaluator
from kwdsl_interpreter.explain.history import History
from kwdsl_interpreter.explain.reasons import Explanation
from kwdsl_interpreter.ir.instructions import Chance
from kwdsl_interpreter.ir.types import Value
from kwdsl_interpreter.machine import Happening, Machine
from kwdsl_interpreter.naming import Words
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.results import Decision, Outcome, View
from kwdsl_interpreter.views import view as views
from kwdsl_interpreter.views.decision import decision

from .errors import UsageError, refusal
from .rules import CompiledRules, one_of

REFEREE = "referee"
"""How a caller names the viewer from whom nothing is hidden. Inside this interface, that viewer is None."""

Observer = Callable[[Happening], None]
"""It is called with each instruction that changes something, as the rules run from one decision to the next."""


class Turn:
    """A position with the rules that it is played under. It never changes, and is equal by value.

    An action is played in two steps: `admit` or `sample` gives a legal `Answer`, and `after` applies it. Every method
    runs the rules within `rules.running`, so a caller sees only the public errors.
    """

    __slots__ = ("__weakref__", "_known_actor", "position", "rules")

    def __init__(self, rules: CompiledRules, position: Position, known_actor: str | None = None) -> None:
        """Nearly every caller asks who is to act, so `after` passes that on while the answer is at hand."""
        self.rules, self.position, self._known_actor = rules, position, known_actor

    @classmethod
    def first(
        cls,
        rules: CompiledRules,
        settings: Mapping[str, Value],
        observer: Observer | None = None,
        evaluator: Evaluator | None = None,
    ) -> Turn:
        """A game at its first decision. `settings` holds the scenario and options; the rest is as for `after`."""
        with rules.running:
            return cls(rules, _machine(rules, observer, evaluator).start(settings))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Turn) and (self.rules.digest, self.position) == (other.rules.digest, other.position)

    def __hash__(self) -> int:
        return hash(self.position)

    def __reduce__(self) -> tuple[object, ...]:
        return Turn, (self.rules, self.position)

    @property
    def pending(self) -> Prompt | Chance | None:
        """A side's decision, a roll or draw, or None once the game is over.

        The engine caches the last few and a turn keeps none, so that a turn which is only stored stays small.
        """
        if prompt := self.rules.engine.cached_prompt(self.position):
            return prompt
        with self.rules.running:
            return self.rules.engine.pending(self.position)

    @property
    def actor(self) -> str | None:
        """A side's name, "chance", or None once the game is over."""
        return self._known_actor or _actor(self.pending)

    def answers(self) -> Iterator[Answer]:
        """The legal answers that are listed, lazily."""
        pending = self.pending
        if not isinstance(pending, Prompt):
            yield from self.chances()
            return
        answers = pending.answers()
        while True:
            with self.rules.running:  # Not across a `yield`, or the caller's time would count against the limit.
                if (answer := next(answers, None)) is None:
                    return
            yield answer

    def chances(self) -> dict[ChanceResult, Fraction]:
        """Each result of the pending roll or draw, with its probability. It is empty if none is pending."""
        pending = self.pending
        if not isinstance(pending, Chance):
            return {}
        with self.rules.running:
            fast = self.rules.engine.fast
            if self.position.veil and pending.pool and not fast.value(pending.pool, self.position, {}):
                return {}  # The pieces to draw from are unseen, and so were left out.
            found = chances(fast, self.position, pending)
        return {ChanceResult(value): chance for value, chance in found.items()}

    def sample(self, random: Random) -> Answer:
        """One legal answer, found without listing them all."""
        rules, position = self.rules, self.position
        with rules.running:
            pending = rules.engine.fast.prompts.get(id(position)) or rules.engine.pending(position)
            if isinstance(pending, Prompt):
                return pending.sample(random)
            if pending is None:
                raise UsageError("The game is over, so there is no action to take.")
            return sampled(rules.engine.fast, position, pending, random)

    def legal_answer(self, text: str, viewer: str | None) -> Answer | None:
        """What a text means in a viewer's names for the pieces, or None if that is not a legal answer."""
        engine = self.rules.engine
        with self.rules.running:
            try:
                said = engine.read(engine.words_in(self.position, viewer, text), self.position, text)
                return engine.admit(self.position, engine.pending(self.position), said)
            except (Malformed, Secret):
                return None

    def is_legal(self, text: str) -> bool:
        """Whether `admit` would accept a text. It is quicker than a refusal, which works out its reasons."""
        return self.legal_answer(text, self.viewer()) is not None

    def admit(self, text: str, history: History | None = None, *, as_referee: bool = False) -> Answer:
        """What a text means as the side to act types it. Raises `IllegalAction`, with the reasons."""
        with self.rules.running:
            viewer = None if as_referee else self.viewer()
            answer = self.legal_answer(text, viewer)
            if answer is None:
                raise refusal(self.verdict(text, viewer, history))
            return answer

    def verdict(self, text: str, viewer: str | None, history: History | None = None) -> Explanation:
        """Whether a text is a legal answer and by which rules, as far as a viewer may know."""
        from kwdsl_interpreter.explain import verdicts  # Explanations are slow to import, and play needs none.
        from kwdsl_interpreter.explain.questions import explainer_at

        with self.rules.running:
            explainer = explainer_at(self.rules.engine, self.position, viewer)
            if history and explainer.evaluator.has_secrets:  # The past tells which stored values a side may know.
                explainer = explainer_at(self.rules.engine, self.position, viewer, history)
            return verdicts.of_action(explainer, self.position, text, history, advises=True)

    def verdict_on_played(self, text: str, viewer: str | None, history: History) -> Explanation:
        """Why the action that was played here was legal. `text` is as the viewer's log gives it."""
        from kwdsl_interpreter.explain import verdicts
        from kwdsl_interpreter.explain.questions import explainer_at

        with self.rules.running:
            explainer = explainer_at(self.rules.engine, self.position, viewer, history)
            return verdicts.of_played(explainer, self.position, text)

    def after(self, answer: Answer, observer: Observer | None = None, evaluator: Evaluator | None = None) -> Turn:
        """Applies an answer that is legal here, and runs the rules to the next decision.

        An `evaluator` works out the expressions on the way in place of the fast one, so that a tool can watch them.
        """
        rules = self.rules
        with rules.running:
            engine = rules.engine
            machine = _machine(rules, observer, evaluator) if observer or evaluator else engine.machine
            position = machine.answer(self.position, answer)
            prompt = engine.fast.prompts.get(id(position))
            return Turn(rules, position, prompt.actor if prompt else _actor(engine.pending(position)))

    def viewer(self, side: str | None = None) -> str | None:
        """The viewer that a caller names: a side, or None for the referee. The default is the side to act, if any.

        Failing that, it is the side for which the position has stand-ins.
        """
        if side is None:
            pending = self.pending
            if isinstance(pending, Prompt):
                return pending.actor
            return self.position.veil.side if self.position.veil else None
        found = one_of("side", side, [*self.rules.program.sides, REFEREE])
        return None if found == REFEREE else found

    def words(self, viewer: str | None) -> Words:
        """A viewer's names for things, and what is hidden from it."""
        with self.rules.running:
            return self.rules.engine.words(self.position, viewer)

    def text(self, answer: Answer, words: Words | None = None) -> str:
        """An answer as it is typed: in a viewer's `words`, or by default in those of the side to act."""
        engine = self.rules.engine
        if words is None and engine.program.hides and isinstance(answer, LegalAction):
            with self.rules.running:
                words = engine.words_for(self.position, self.actor, answer)
        return engine.text(words or engine.open_words, self.position, answer)

    @property
    def seats(self) -> dict[str, str]:
        """For each side, the seat that plays it. A seat is named after the side at which it starts."""
        return seating.seats(self.rules.program, self.position)

    @property
    def phase(self) -> tuple[str, ...]:
        return views.phases(self.rules.program, self.position)

    @property
    def decision(self) -> Decision | None:
        with self.rules.running:
            pending = self.pending
            return decision(self.rules.engine, self.position, pending, self.viewer()) if pending else None

    @property
    def outcome(self) -> Outcome | None:
        return views.outcome(self.rules.engine, self.position)

    def view(self, viewer: str | None, *, hexes: bool = True, looks: bool = True) -> View:
        with self.rules.running:
            return views.view(self.rules.engine, self.rules.view_cache, self.position, viewer, hexes=hexes, looks=looks)


def _actor(pending: Prompt | Chance | None) -> str | None:
    if isinstance(pending, Prompt):
        return pending.actor
    return None if pending is None else "chance"


def _machine(rules: CompiledRules, observer: Observer | None, evaluator: Evaluator | None) -> Machine:
    engine = rules.engine
    if observer is None and evaluator is None:
        return engine.machine
    return Machine(evaluator or engine.fast, observer=observer, scout=engine.fast)
