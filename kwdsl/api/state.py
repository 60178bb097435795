"""A position in a game, and all that can be asked of it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from random import Random

from kwdsl.doctrine.advice import Adviser
from kwdsl.referee.errors import UsageError, refusal
from kwdsl.referee.odds import BRANCH_LIMIT, Forecast, Odds, TooManyBranches
from kwdsl.referee.rules import Runtime, one_of
from kwdsl_interpreter.actions.choices import choices
from kwdsl_interpreter.actions.decisions import Answer, ChanceResult, Done, LegalAction, Prompt, chances
from kwdsl_interpreter.actions.nearest import Attempts
from kwdsl_interpreter.actions.notation import Malformed, Reader, tokens_of
from kwdsl_interpreter.engine import chance_verb
from kwdsl_interpreter.english import suggestion
from kwdsl_interpreter.errors import NotYet, Secret
from kwdsl_interpreter.explain import questions, timing, verdicts
from kwdsl_interpreter.explain.history import History
from kwdsl_interpreter.explain.reasons import Explanation
from kwdsl_interpreter.ir.instructions import Chance
from kwdsl_interpreter.ir.types import Form
from kwdsl_interpreter.naming import Words
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.results import Choice, Decision, Outcome, View
from kwdsl_interpreter.views import view as views

REFEREE = "referee"


@dataclass(frozen=True)
class Action:
    """A legal action. Its text is what a person types, and is all that `State.apply` needs of it."""

    text: str
    name: str = field(compare=False)
    """The rulebook's name for it, or done, roll or draw."""
    free: bool = field(default=False, compare=False)
    """Whether it returns to the same decision at no cost."""

    def __str__(self) -> str:
        return self.text


_ASKING = ("why", "what", "how", "who", "where", "when", "which", "is", "are", "may", "can", "does", "do")
_HOW_TO_ASK = (
    "The referee does not read English. Ask with an action as you would play it, an expression in the rules"
    " language, or `outcome`. `kwdsl rules GAME --names WORD` lists the names that an expression can use."
)


class State:
    """Immutable, hashable and equal by value. It holds every secret, so it is the referee's.

    Methods that take `side` answer from what that side may know. The default is the side to act, or the
    referee when no side is; "referee" sees all.
    """

    def __init__(self, runtime: Runtime, position: Position) -> None:
        own = self.__dict__
        own["_runtime"], own["_position"] = runtime, position

    _runtime: Runtime
    _position: Position

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("A state cannot be changed. Use `apply` to get the next one.")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, State) and (self._runtime.digest, self._position) == (
            other._runtime.digest,
            other._position,
        )

    def __hash__(self) -> int:
        return hash(self._position)

    def __reduce__(self) -> tuple[object, ...]:
        return State, (self._runtime, self._position)

    def __repr__(self) -> str:
        return f"<State {' > '.join(self.phase)}: {self.outcome or self.decision}>"

    @property
    def _pending(self) -> Prompt | Chance | None:
        """The engine keeps the last few, so that a state which is only stored stays small."""
        if prompt := self._runtime.engine.fast.prompts.get(id(self._position)):
            found: Prompt = prompt
            return found
        with self._runtime.running():
            return self._runtime.engine.pending(self._position)

    @property
    def actor(self) -> str | None:
        """A side's name, "chance", or None once the game is over."""
        pending = self._pending
        return pending.actor if isinstance(pending, Prompt) else "chance" if pending else None

    @property
    def phase(self) -> tuple[str, ...]:
        """The titles of the open phases, outermost first."""
        return views.phases(self._runtime.program, self._position)

    @property
    def decision(self) -> Decision | None:
        with self._runtime.running():
            pending = self._pending
            return views.decision(self._runtime.engine, self._position, pending, None) if pending else None

    @property
    def outcome(self) -> Outcome | None:
        return views.outcome(self._runtime.engine, self._position)

    def actions(self) -> Iterator[Action]:
        """The legal actions, lazily. A move is listed once for each hex where it can end."""
        if not isinstance(pending := self._pending, Prompt):
            yield from (action for action, _ in self.chances())
            return
        with self._runtime.running():
            words, answers = self._words(pending.actor), pending.answers()
        while True:
            with self._runtime.running():  # Not across a `yield`, or the caller's time would count as ours.
                if (answer := next(answers, None)) is None:
                    return
            yield self._action(answer, words)

    def chances(self) -> list[tuple[Action, Fraction]]:
        """Each result of the roll or draw that is awaited; empty if none is."""
        if not isinstance(self._pending, Chance):
            return []
        with self._runtime.running():
            found = chances(self._runtime.engine.fast, self._position, self._pending)
        return [(self._action(ChanceResult(value), self._words(None)), chance) for value, chance in found.items()]

    def sample(self, random: Random) -> Action:
        """One legal action, without listing them all. Each choice in it is uniform; dice go by their odds."""
        pending = self._pending
        if pending is None:
            raise UsageError("The game is over, so there is no action to take.")
        if isinstance(pending, Chance):
            with self._runtime.running():
                found = chances(self._runtime.engine.fast, self._position, pending)
            return self._offered(ChanceResult(random.choices(list(found), list(map(float, found.values())))[0]))
        with self._runtime.running():
            return self._offered(pending.sample(random))

    def choices(self, text: str = "", side: str | None = None) -> list[Choice]:
        """What may come next in a half-built action. Only the side to act and the referee are told."""
        pending, viewer = self._pending, self._viewer(side)
        if isinstance(pending, Chance):
            pool = chances(self._runtime.engine.fast, self._position, pending)
            if pending.into.type.form is Form.PIECE and self._words(viewer).visibility.handles.keys() & pool:
                return []
            given = [token.casefold() for token in tokens_of(text)]
            results = (action.text for action, _ in self.chances() if given in ([], [chance_verb(pending)]))
            return [Choice(word=full.split(" ", len(given))[-1], text=full, complete=True) for full in results]
        if pending is None or viewer not in (None, pending.actor):
            return []
        with self._runtime.running():
            try:
                return choices(pending, self._words(pending.actor), text)
            except (Malformed, Secret):
                raise refusal(self._why_action(text, pending.actor)) from None

    def apply(self, action: Action | str) -> State:
        """The state after an action, at the next decision. Raises `IllegalAction`."""
        with self._runtime.running():
            return State(self._runtime, self._runtime.engine.machine.answer(self._position, self._answer(action)))

    def why(self, question: Action | str, side: str | None = None) -> Explanation:
        """Whether an action is legal, and by which rules. Text that is no action is asked as an expression."""
        return self._why(str(question), side, None)

    def why_not(self, text: str, word: str, side: str | None = None) -> Explanation:
        """Why a piece or place is not among `choices(text)`: the verdict on the nearest whole action that holds it."""
        pending, viewer, engine = self._pending, self._viewer(side), self._runtime.engine

        def is_legal(action: str) -> bool:
            with suppress(Malformed, Secret):
                said = engine.read(engine.words_in(self._position, viewer, action), self._position, action)
                return engine.admit(self._position, pending, said) is not None
            return False

        with self._runtime.running():
            if isinstance(pending, Prompt) and viewer in (None, pending.actor):
                try:
                    texts = Attempts(pending, self._words(viewer), word).texts(text, is_legal)
                except Malformed as error:
                    raise UsageError(str(error)) from None
                except Secret:
                    raise UsageError(f"{word} is hidden. Such a piece goes by its place, as HEX/2.") from None
                if found := [self._why_action(one, viewer) for one in texts]:
                    return min(found, key=lambda one: (not one.legal, not one.reasons, len(one.rules)))
            if pending is None:
                return self._why_action("done", viewer)
            awaited = timing.awaited(questions.explainer_at(engine, self._position, viewer), self._position, pending)
            summary = f"Nothing can be done with {word} now."
            return Explanation(question=word, verdict="illegal", summary=summary, reasons=(awaited,))

    def ask(self, expression: str, side: str | None = None) -> Explanation:
        """The value of an expression in the rules language, and its derivation."""
        return self._ask(expression, self._viewer(side), None)

    def odds(
        self,
        action: Action | str,
        of: str | None = None,
        assuming: Sequence[Action | str] = (),
        side: str | None = None,
    ) -> Odds:
        """The exact distribution of an expression if the action is taken; by default, of the field that it names."""
        runtime, text = self._runtime, " ".join(str(action).split())
        assumed = [str(assuming)] if isinstance(assuming, str | Action) else list(map(str, assuming))
        with runtime.running():
            viewer = self._viewer(side)
            if viewer not in (None, self.actor) and (seen := self._why_action(text, viewer)).legal is None:
                raise UsageError(str(seen))
            answer, words = self._answer(text, referee=viewer is None), self._words(viewer)
            of = of or (runtime.program.actions[answer.offer.action].odds_of if isinstance(answer, LegalAction) else "")
            if not of:
                raise UsageError(f"`{text}` names no result of its own. Say which expression the odds should be of.")
            for other in assumed:
                if (reading := self._why_action(other, viewer)).verdict in ("malformed", "ambiguous"):
                    raise refusal(reading)
            try:
                return Forecast(runtime.engine, self._position, words, runtime.question(of), assumed).odds(
                    text, of, answer
                )
            except TooManyBranches:
                raise UsageError(
                    f"These odds have more than {BRANCH_LIMIT:,} branches. Ask about something sooner."
                ) from None

    def advice(self, action: Action | str | None = None, random: Random | None = None) -> Explanation:
        """What the bot would do, as the `value`, and the doctrine behind it; or what it makes of a given action.

        It rests only on what the side to act may know. `random` breaks ties.
        """
        pending = self._pending
        if not isinstance(pending, Prompt):
            raise UsageError("No side has a decision to make here.")
        with self._runtime.running():
            adviser = Adviser(self._runtime.engine, self._position, pending, random or Random(0))
            if action is not None:
                self._answer(str(action))
            return adviser.explanation(None if action is None else str(action))

    def view(self, side: str | None = None) -> View:
        """All that a front end draws."""
        with self._runtime.running():
            return views.view(self._runtime.engine, self._position, self._viewer(side))

    def _viewer(self, side: str | None) -> str | None:
        if side is None:
            return self._pending.actor if isinstance(self._pending, Prompt) else None
        found = one_of("side", side, [*self._runtime.program.sides, REFEREE])
        return None if found == REFEREE else found

    def _words(self, viewer: str | None) -> Words:
        return self._runtime.engine.words(self._position, viewer)

    def _offered(self, answer: Answer) -> Action:
        """A legal answer, in the words of the side to act."""
        engine, words = self._runtime.engine, self._runtime.engine.open_words
        if isinstance(answer, LegalAction) and engine.program.hides:
            words = engine.words_for(self._position, self.actor, answer)
        action = self._action(answer, words)
        engine.offered = action, self._position, answer
        return action

    def _action(self, answer: Answer, words: Words) -> Action:
        pending = self._pending
        assert pending is not None
        text = self._runtime.engine.text(words, pending, answer)
        if isinstance(answer, LegalAction):
            return Action(text, answer.offer.action, answer.offer.is_free)
        return Action(text, "done" if isinstance(answer, Done) else text.split()[0])

    def _answer(self, action: Action | str, *, referee: bool = False) -> Answer:
        engine = self._runtime.engine
        offered, position, answer = engine.offered
        if offered is action and position is self._position and answer:
            return answer
        text, viewer = str(action), None if referee else self._viewer(None)
        try:
            said = engine.read(engine.words_in(self._position, viewer, text), self._position, text)
            answer = engine.admit(self._position, self._pending, said)
        except (Malformed, Secret):
            answer = None
        if answer is None:
            raise refusal(self._why_action(text, viewer))
        return answer

    def _why_action(self, text: str, viewer: str | None) -> Explanation:
        engine = self._runtime.engine
        explainer = questions.explainer_at(engine, self._position, viewer)
        return verdicts.of_action(explainer, self._position, text)

    def _why(self, text: str, side: str | None, history: History | None) -> Explanation:
        viewer, runtime, text = self._viewer(side), self._runtime, text.rstrip().rstrip("?")
        with runtime.running():
            if text.strip().casefold() == "outcome":
                return questions.ending(runtime.engine, self._position, viewer, history)
            found = self._why_action(text, viewer)
        verb, verbs = next(iter(tokens_of(text)), "").casefold(), Reader(self._words(None), ()).verbs()
        if found.verdict != "malformed" or not verb:
            return found
        try:
            if not any(handle in text for handle in self._words(viewer).visibility.handles.values()) or verb in verbs:
                runtime.question(text)
        except UsageError:
            if verb not in verbs and verb in _ASKING:
                return found.model_copy(update={"summary": _HOW_TO_ASK})
            if verb not in verbs and (set(text) & set("([.+*") or {"is", "did", "happened"} & set(text.split())):
                raise
            if verb in verbs or len(tokens_of(text)) > 1:
                return found
            names = (*runtime.program.formulas, *runtime.program.attributes, *verbs, "outcome")
            fields = (name for occasion in runtime.program.occasions.values() for name in occasion.fields)
            summary = f"No action or value is named {verb!r}. {suggestion(verb, (*names, *fields))}"
            return found.model_copy(update={"summary": summary.strip()})
        return self._ask(text, viewer, history)

    def _ask(self, text: str, viewer: str | None, history: History | None) -> Explanation:
        runtime = self._runtime
        with runtime.running():
            visibility = self._words(viewer).visibility
            for piece in (
                piece for piece, handle in visibility.handles.items() if handle in re.findall(r"[\w-]+/\d+", text)
            ):
                explainer = questions.explainer_at(runtime.engine, self._position, viewer)
                return verdicts.unknown(explainer, text, Secret(visibility.hidden[piece]["id"]))
            try:
                return questions.ask(
                    runtime.engine, self._position, viewer, " ".join(text.split()), runtime.question(text), history
                )
            except NotYet as error:
                raise UsageError(error.message) from None
