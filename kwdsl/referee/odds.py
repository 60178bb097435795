"""Exact odds, found by running the rules themselves for every result of every die."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from enum import Enum
from fractions import Fraction
from itertools import islice

from kwdsl_interpreter.actions.decisions import Answer, ChanceResult, Done, LegalAction, Prompt, chances
from kwdsl_interpreter.actions.notation import Malformed, verb_of
from kwdsl_interpreter.engine import Engine
from kwdsl_interpreter.english import listed
from kwdsl_interpreter.errors import NotYet, Secret
from kwdsl_interpreter.ir.expressions import Expr
from kwdsl_interpreter.ir.instructions import Chance, Open
from kwdsl_interpreter.ir.types import Form, Value
from kwdsl_interpreter.machine import Happening, Machine
from kwdsl_interpreter.naming import Words
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.reference import ReferenceEvaluator
from kwdsl_interpreter.results import Datum, Model, Rule

from .errors import UsageError, refusal
from .turn import Turn

BRANCH_LIMIT = 20_000
UNDECIDED, UNKNOWN = "undecided", "unknown"
_CERTAIN = Fraction(1)


class TooManyBranches(Exception):
    pass


class Possibility(Model):
    value: Datum
    text: str
    chance: Datum
    """An exact fraction."""


class Odds(Model):
    """The chances sum to one. A branch that waits on a player has the value "undecided", and a secret "unknown"."""

    action: str
    of: str
    outcomes: tuple[Possibility, ...]
    assumed: tuple[str, ...] = ()
    hidden_by: Rule | None = None

    @property
    def distribution(self) -> dict[Value, Fraction]:
        return {tuple(o.value) if isinstance(o.value, list) else o.value: Fraction(o.chance) for o in self.outcomes}

    def __str__(self) -> str:
        if self.hidden_by:
            return f"The odds of `{self.action}` are unknown. They rest on what is hidden by rule {self.hidden_by}"
        width = max(len(outcome.text) for outcome in self.outcomes)
        lines = [f"Odds of {self.of} for `{self.action}`:"]
        for outcome in self.outcomes:
            bar = "█" * round(30 * outcome.chance)
            lines.append(f"  {outcome.text:<{width}}  {outcome.chance!s:>7}  {float(outcome.chance):6.1%}  {bar}")
        return "\n".join(lines + [f"Assuming that {assumed}." for assumed in self.assumed])


def odds(turn: Turn, action: str, of: str | None, assuming: Sequence[str], viewer: str | None) -> Odds:
    """The distribution of the expression `of` if an action is taken; by default, of the field that it names."""
    rules, action = turn.rules, " ".join(action.split())
    with rules.running:
        if viewer not in (None, turn.actor) and (verdict := turn.verdict(action, viewer)).legal is None:
            raise UsageError(str(verdict))
        answer = turn.admit(action, as_referee=viewer is None)
        if not of and isinstance(answer, LegalAction):
            of = rules.program.actions[answer.offer.action].odds_of
        if not of:
            raise UsageError(f"`{action}` names no result of its own. Say which expression the odds should be of.")
        for assumed in assuming:
            if (verdict := turn.verdict(assumed, viewer)).verdict in ("malformed", "ambiguous"):
                raise refusal(verdict)
        tree = ChanceTree(rules.engine, turn.position, turn.words(viewer), rules.question(of), assuming)
        try:
            outcomes = tuple(tree.possibilities(answer))
        except (TooManyBranches, RecursionError):
            message = f"These odds have more than {BRANCH_LIMIT:,} branches. Ask about something sooner."
            raise UsageError(message) from None
        except Secret as secret:
            unknown = Possibility(value=UNKNOWN, text=UNKNOWN, chance=_CERTAIN)
            return Odds(action=action, of=of, outcomes=(unknown,), hidden_by=rules.engine.rules[secret.rule])
        return Odds(action=action, of=of, outcomes=outcomes, assumed=tuple(tree.assumed))


class _Branch(Enum):
    WAITING = "waiting"
    """The outcome of a branch that stops at a decision for which nothing can be assumed."""


Distribution = dict[Value | _Branch, Fraction]


class _Settled(Exception):
    """Stops the machine as soon as the expression's value on this branch is known."""

    def __init__(self, value: Value) -> None:
        self.value = value


class ChanceTree:
    """Follows an action down every result of its dice, to find the distribution of an expression.

    An expression that reads fields is taken as soon as it has a value, and any other as the action ends. What `words`
    hides at the start stays hidden throughout, even if the action would reveal it.

    A subclass may override `value_at`, `rolls` and `assume`.
    """

    def __init__(self, engine: Engine, position: Position, words: Words, expr: Expr, assuming: Sequence[str]) -> None:
        self.engine, self.position, self.words, self.expr, self.assuming = engine, position, words, expr, assuming
        self.evaluator = (
            ReferenceEvaluator(engine.program, words.visibility, engine.fast)
            if words.visibility.hidden
            else engine.fast
        )
        self.assumed: dict[str, None] = {}
        """A sentence for each answer that was assumed on some branch."""
        self._machine = Machine(self.evaluator, observer=self._watch, scout=engine.fast)
        self._depth = len(position.stack)
        self._reads_fields = engine.fast.reads.of(expr).fields
        self._actor: str | None = None
        self._opens: set[int] = set()
        self._branches = 0
        self._deciding: set[Position] = set()

    def distribution(self, answer: Answer) -> Distribution:
        """Raises `TooManyBranches`, or `Secret` if some branch rests on one."""
        if isinstance(answer, LegalAction):
            self._actor = answer.env["actor"]
            self._note_opens(self.engine.program.actions[answer.offer.action].block)
        return self._after(self.position, answer, tuple(self.assuming))

    def possibilities(self, answer: Answer) -> Iterator[Possibility]:
        """The distribution as it is shown: numbers in order, then nothing, then the undecided branches."""
        found, type_, words = self.distribution(answer), self.expr.type, self.words
        waiting = found.pop(_Branch.WAITING, None)
        is_ordered = type_.form in (Form.NUMBER, Form.TRUTH)
        for value in sorted(found, key=lambda value: (value is None, value if is_ordered else 0)):
            yield Possibility(value=words.plain(value, type_), text=words.shown(value, type_), chance=found[value])
        if waiting:
            yield Possibility(value=UNDECIDED, text=UNDECIDED, chance=waiting)

    def value_at(self, position: Position) -> Value:
        return self.evaluator.value(self.expr, position, {"actor": self._actor})

    def rolls(self, position: Position, chance: Chance) -> Iterator[tuple[Value, Fraction]]:
        yield from chances(self.evaluator, position, chance).items()

    def assume(
        self, position: Position, prompt: Prompt, assuming: tuple[str, ...]
    ) -> tuple[Answer | None, tuple[str, ...]]:
        """The answer to take at a decision on the way, if any, and the assumptions for the decisions after it.

        It is the caller's first assumption that is legal here, or else `done`, or else the only option. An assumption
        that is used goes to the back of the queue, so that one `reduce X` serves for every loss.
        """
        for index, text in enumerate(assuming):
            with suppress(Malformed):
                answer = self.engine.admit(position, prompt, self.engine.read(self.words, position, text))
                if answer is not None:
                    self._note(prompt, answer, "as asked")
                    return answer, (*assuming[:index], *assuming[index + 1 :], text)
        if not prompt.decide.must:
            self._note(prompt, Done(), "")
            return Done(), assuming
        options = list(islice((a for a in prompt.answers() if isinstance(a, LegalAction) and not a.offer.is_free), 2))
        if len(options) != 1:
            return None, assuming
        self._note(prompt, options[0], "the only choice")
        return options[0], assuming

    def _watch(self, happening: Happening) -> None:
        after = happening.after
        if len(after.stack) <= self._depth:
            raise _Settled(self._final_value(after))
        if self._reads_fields:
            with suppress(NotYet):
                self.value_at(self._without_earlier(after))
                raise _Settled(self.value_at(after))

    def _final_value(self, position: Position) -> Value:
        """The value once the action is over. A field that was not fixed by then counts as nothing."""
        return None if self._reads_fields else self.value_at(position)

    def _without_earlier(self, position: Position) -> Position:
        """Leaves out the outer occasions of a sort that this action opens again, such as a battle that led to it."""
        trimmed = Position(position.facts)
        for depth, frame in enumerate(reversed(list(position.frames()))):
            if depth >= self._depth or frame.block not in self._opens:
                trimmed = trimmed.pushed(frame)
        return trimmed

    def _note_opens(self, block: int) -> None:
        if block not in self._opens:
            self._opens.add(block)
            for step in self.engine.program.blocks[block].code:
                if isinstance(step, Open):
                    self._note_opens(step.block)

    def _after(self, position: Position, answer: Answer, assuming: tuple[str, ...]) -> Distribution:
        self._branches += 1
        if self._branches > BRANCH_LIMIT:
            raise TooManyBranches
        try:
            position = self._machine.answer(position, answer)
        except _Settled as settled:
            return {settled.value: _CERTAIN}
        pending = self.engine.pending(position)
        if pending is None or len(position.stack) <= self._depth:
            return {self._final_value(position): _CERTAIN}
        total: Distribution = {}
        if isinstance(pending, Chance):
            for value, chance in self.rolls(position, pending):
                for outcome, share in self._after(position, ChanceResult(value), assuming).items():
                    total[outcome] = total.get(outcome, 0) + chance * share
            return total
        chosen, left = self.assume(position, pending, assuming)
        if chosen is None or position in self._deciding:  # Declining may only bring the same decision back.
            return {_Branch.WAITING: _CERTAIN}
        self._deciding.add(position)
        total = self._after(position, chosen, left)
        self._deciding.remove(position)
        return total

    def _note(self, prompt: Prompt, answer: Answer, reason: str) -> None:
        who = self.engine.program.titles.get(prompt.actor, prompt.actor)
        if isinstance(answer, Done):
            open_ = (offer.action for offer in prompt.offers if not offer.is_free and prompt.is_possible(offer))
            verbs = dict.fromkeys(f"`{verb_of(self.engine.program.actions[name])}`" for name in open_)
            self.assumed[f"{who} declines {listed(verbs)}"] = None
        else:
            self.assumed[f"{who} plays `{self.engine.text(self.words, prompt.position, answer)}` ({reason})"] = None
