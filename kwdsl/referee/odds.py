"""Exact odds, found by running the rules themselves down every die."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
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

BRANCH_LIMIT = 20_000
UNDECIDED, UNKNOWN = "undecided", "unknown"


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


class _Settled(Exception):
    def __init__(self, value: Value) -> None:
        self.value = value


class Forecast:
    """An expression that reads fields is taken as soon as it has a value, and any other as the action ends.

    What `words` veils at the start stays veiled throughout, even if the action would reveal it.
    """

    def __init__(self, engine: Engine, position: Position, words: Words, expr: Expr, assuming: Sequence[str]) -> None:
        self.engine, self.position, self.words, self.expr, self.assuming = engine, position, words, expr, assuming
        self.evaluator = (
            ReferenceEvaluator(engine.program, words.visibility, engine.fast)
            if words.visibility.hidden
            else engine.fast
        )
        self.machine = Machine(self.evaluator, observer=self._watch, scout=engine.fast)
        self.depth = len(position.stack)
        self.is_early = engine.fast.reads.of(expr).fields
        self.assumed: dict[str, None] = {}
        self.actor: str | None = None
        self.opens: set[int] = set()
        self._branches = 0
        self._waiting: set[Position] = set()

    def distribution(self, answer: Answer) -> Counter[Value]:
        self.actor = answer.env["actor"] if isinstance(answer, LegalAction) else None
        if isinstance(answer, LegalAction):
            self._note_opens(self.engine.program.actions[answer.offer.action].block)
        return self._after(self.position, answer, tuple(self.assuming))

    def odds(self, action: str, of: str, answer: Answer) -> Odds:
        try:
            found = self.distribution(answer)
        except RecursionError:
            raise TooManyBranches from None
        except Secret as secret:
            unknown = Possibility(value=UNKNOWN, text=UNKNOWN, chance=Fraction(1))
            return Odds(action=action, of=of, outcomes=(unknown,), hidden_by=self.engine.rules[secret.rule])
        waiting = found.pop(_Settled, 0)
        values = sorted(found, key=lambda v: (v is None, v if self.expr.type.form in (Form.NUMBER, Form.TRUTH) else 0))
        type_ = self.expr.type
        outcomes = [
            Possibility(value=self.words.plain(v, type_), text=self.words.shown(v, type_), chance=found[v])
            for v in values
        ]
        outcomes += [Possibility(value=UNDECIDED, text=UNDECIDED, chance=waiting)] * bool(waiting)
        return Odds(action=action, of=of, outcomes=tuple(outcomes), assumed=tuple(self.assumed))

    def _value(self, position: Position) -> Value:
        return self.evaluator.value(self.expr, position, {"actor": self.actor})

    def _watch(self, happening: Happening) -> None:
        after = happening.after
        is_over = len(after.stack) <= self.depth
        if self.is_early and not is_over:
            with suppress(NotYet):
                self._value(self._without_earlier(after))
                raise _Settled(self._value(after))
        elif is_over:
            raise _Settled(None if self.is_early else self._value(after))

    def _without_earlier(self, position: Position) -> Position:
        """Less the outer occasions that this action will open afresh, such as a battle that led to it."""
        trimmed = Position(position.facts)
        for depth, frame in enumerate(reversed(list(position.frames()))):
            if depth >= self.depth or frame.block not in self.opens:
                trimmed = trimmed.pushed(frame)
        return trimmed

    def _note_opens(self, block: int) -> None:
        if block not in self.opens:
            self.opens.add(block)
            for step in self.engine.program.blocks[block].code:
                if isinstance(step, Open):
                    self._note_opens(step.block)

    def _after(self, position: Position, answer: Answer, assuming: tuple[str, ...]) -> Counter[Value]:
        self._branches += 1
        if self._branches > BRANCH_LIMIT:
            raise TooManyBranches
        try:
            position = self.machine.answer(position, answer)
        except _Settled as settled:
            return Counter({settled.value: Fraction(1)})
        pending = self.engine.pending(position)
        if pending is None or len(position.stack) <= self.depth:
            return Counter({None if self.is_early else self._value(position): Fraction(1)})
        total: Counter[Value] = Counter()
        if isinstance(pending, Chance):
            for value, chance in self._rolls(position, pending):
                for outcome, share in self._after(position, ChanceResult(value), assuming).items():
                    total[outcome] += chance * share  # type: ignore[assignment]
            return total
        chosen, left = self._assume(position, pending, assuming)
        if chosen is None or position in self._waiting:  # Declining may only bring the same decision back.
            return Counter({_Settled: Fraction(1)})
        self._waiting.add(position)
        total = self._after(position, chosen, left)
        self._waiting.remove(position)
        return total

    def _rolls(self, position: Position, chance: Chance) -> Iterator[tuple[Value, Fraction]]:
        yield from chances(self.evaluator, position, chance).items()

    def _assume(
        self, position: Position, prompt: Prompt, assuming: tuple[str, ...]
    ) -> tuple[Answer | None, tuple[str, ...]]:
        """The caller's first assumption that is legal here, else `done`, else a sole option.

        An assumption is used up unless it is the last of its kind, so one `reduce X` serves for every loss.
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
        if len(options) == 1:
            self._note(prompt, options[0], "the only choice")
        return options[0] if len(options) == 1 else None, assuming

    def _note(self, prompt: Prompt, answer: Answer, reason: str) -> None:
        who = self.engine.program.titles.get(prompt.actor, prompt.actor)
        if isinstance(answer, Done):
            open_ = (offer.action for offer in prompt.offers if not offer.is_free and prompt.is_possible(offer))
            verbs = dict.fromkeys(f"`{verb_of(self.engine.program.actions[name])}`" for name in open_)
            self.assumed[f"{who} declines {listed(verbs)}"] = None
        else:
            self.assumed[f"{who} plays `{self.engine.text(self.words, prompt, answer)}` ({reason})"] = None
