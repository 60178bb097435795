"""Exact odds, found by running the rules themselves for every result of every die."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from enum import Enum
from fractions import Fraction
from itertools import islice, zip_longest

from kwdsl_interpreter.actions.battles import Battle, battle_of, has_odds, opened_by, under_way
from kwdsl_interpreter.actions.decisions import Answer, ChanceResult, Done, LegalAction, Prompt, chances
from kwdsl_interpreter.engine import Engine, chance_verb
from kwdsl_interpreter.errors import NotYet, Secret
from kwdsl_interpreter.ir.expressions import Expr
from kwdsl_interpreter.ir.instructions import Chance
from kwdsl_interpreter.ir.types import Form, Value
from kwdsl_interpreter.machine import Happening, Machine
from kwdsl_interpreter.naming import Words
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.secrecy import SideEvaluator
from kwdsl_interpreter.views.decision import decision
from kwdsl_interpreter.views.wording import Narrator

from .errors import UsageError, refusal
from .forecast.assumptions import BRANCH_LIMIT, TooManyBranches, evident
from .forecast.branches import Branches
from .forecast.provenance import Figure, any_reconstructed, figures_fixed
from .forecast.results import UNDECIDED, UNKNOWN, Odds, OddsComparison, Possibility
from .forecast.table import Table
from .turn import Turn

COMPARED = 8
"""The most answers whose odds are compared."""
_CERTAIN = Fraction(1)


def odds(turn: Turn, action: str, of: str | None, assuming: Sequence[str], viewer: str | None) -> Odds:
    """What may come of an answer; or, with `of`, the distribution of that expression."""
    rules, action = turn.rules, " ".join(action.split())
    with rules.running:
        answer = admitted(turn, action, viewer)
        if not of and not battle_of(rules.program, turn.position, answer):
            raise UsageError(f"`{action}` names no result of its own. Say which expression the odds should be of.")
        _check_assumptions(turn, assuming, viewer)
        return _odds(turn, action, answer, of, assuming, viewer)


def admitted(turn: Turn, action: str, viewer: str | None) -> Answer:
    """What a text means. Raises `IllegalAction`, or `UsageError` if the viewer may not know whether it is legal."""
    if viewer not in (None, turn.actor) and (verdict := turn.verdict(action, viewer)).legal is None:
        raise UsageError(str(verdict))
    return turn.admit(action, as_referee=viewer is None)


def unknown(engine: Engine, action: str, of: str, secret: Secret) -> Odds:
    outcome = Possibility(value=UNKNOWN, text=UNKNOWN, chance=_CERTAIN)
    return Odds(action=action, of=of, outcomes=(outcome,), hidden_by=engine.rules[secret.rule], brief="Odds unknown")


def compared(turn: Turn, assuming: Sequence[str], viewer: str | None) -> OddsComparison:
    """The odds of the first few answers on offer that have any; or those of the roll that is awaited."""
    rules, pending = turn.rules, turn.pending
    with rules.running:
        if isinstance(pending, Prompt) and viewer not in (None, pending.actor):
            raise UsageError("Only the side to act is told which answers it has. Name an action to see its odds.")
        _check_assumptions(turn, assuming, viewer)
        words, answers = turn.words(viewer), list(islice(_with_odds(turn), COMPARED + 1))
        if pending is None or not answers:
            raise UsageError("Nothing that can be done now has odds. Name an action, and say what they should be of.")
        prompt = decision(rules.engine, turn.position, pending, viewer).prompt
    found = []
    for answer in answers[:COMPARED]:
        with rules.running:  # Each answer has the time limit to itself.
            found.append(_odds(turn, _typed(turn, answer, words), answer, None, assuming, viewer))
    return OddsComparison(prompt=prompt, answers=tuple(found), more=len(answers) > COMPARED)


def _typed(turn: Turn, answer: Answer | None, words: Words) -> str:
    pending = turn.pending
    return turn.text(answer, words) if answer else chance_verb(pending) if isinstance(pending, Chance) else ""


def _with_odds(turn: Turn) -> Iterator[Answer | None]:
    """`done` comes first, and then the offers take turns, so that each is seen. None stands for a pending roll."""
    program, pending = turn.rules.program, turn.pending
    is_inside = under_way(program, turn.position) is not None
    if not isinstance(pending, Prompt):
        yield from [None] if is_inside else []
        return
    if is_inside and not pending.decide.must:
        yield Done()
    offers = [
        offer
        for offer in pending.offers
        if has_odds(program, program.actions[offer.action]) or (is_inside and not offer.is_free)
    ]
    for round_ in zip_longest(*map(pending.instances, offers)):
        yield from filter(None, round_)


def _check_assumptions(turn: Turn, assuming: Sequence[str], viewer: str | None) -> None:
    for assumed in assuming:
        if (verdict := turn.verdict(assumed, viewer)).verdict in ("malformed", "ambiguous"):
            raise refusal(verdict)


def _odds(
    turn: Turn, action: str, answer: Answer | None, of: str | None, assuming: Sequence[str], viewer: str | None
) -> Odds:
    rules, position, words = turn.rules, turn.position, turn.words(viewer)
    battle = battle_of(rules.program, position, answer)
    try:
        if of and answer:
            tree = _TracedTree(rules.engine, position, words, rules.question(of), assuming)
            if battle:
                tree.look_to_end_of(battle)
            outcomes = tuple(tree.possibilities(answer))
            mark = any_reconstructed(rules.engine, viewer, words.visibility, tree.figures())
            return Odds(action=action, of=of, outcomes=outcomes, assumed=tuple(tree.assumed), reconstructed=mark)
        assert battle
        of, narrator = battle.result, Narrator(rules.engine, words)
        result = rules.question(of) if of else None
        dice = Branches(narrator, position, battle, result)
        branches = dice.followed(answer, tuple(assuming))
        table = Table(narrator, position, branches, result.type if result else None, dice.fixings)
        return table.odds(action, of, viewer)
    except (TooManyBranches, RecursionError):
        message = f"These odds have more than {BRANCH_LIMIT:,} branches. Ask about something sooner."
        raise UsageError(message) from None
    except Secret as secret:
        return unknown(rules.engine, action, of or "", secret)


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
        self.evaluator = SideEvaluator(engine.fast, words.visibility) if words.visibility.hideable else engine.fast
        self.assumed: dict[str, None] = {}
        """A sentence for each answer that was assumed on some branch."""
        self._machine = Machine(self.evaluator, observer=self._watch, scout=engine.fast)
        self._depth = len(position.stack)
        self._reads_fields = engine.fast.reads.of(expr).fields
        self._actor: str | None = None
        self._opens: set[int] = set()
        self._branches = 0
        self._deciding: set[Position] = set()

    def look_to_end_of(self, battle: Battle) -> None:
        """A field that has no value yet is waited for until the battle ends, though the answer is only a part of it."""
        if self._reads_fields and battle.depth < self._depth:
            try:
                self.value_at(self.position)
            except NotYet:
                self._depth = battle.depth

    def distribution(self, answer: Answer) -> Distribution:
        """Raises `TooManyBranches`, or `Secret` if some branch rests on one."""
        if isinstance(answer, LegalAction):
            self._actor = answer.env["actor"]
            self._opens = opened_by(self.engine.program, self.engine.program.actions[answer.offer.action].block)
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
        """The answer to take at a decision on the way, if any, and the assumptions for the decisions after it."""
        found = evident(self.engine, self.words, prompt, position, assuming)
        if found is None:
            return None, assuming
        self.assumed[found.sentence] = None
        return found.answer, found.left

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


class _TracedTree(ChanceTree):
    """Keeps what was worked out on the way, which the bot's trees have no need of."""

    def __init__(self, engine: Engine, position: Position, words: Words, expr: Expr, assuming: Sequence[str]) -> None:
        super().__init__(engine, position, words, expr, assuming)
        self._happenings: list[Happening] = []
        self._taken: dict[Value, Position] = {}

    def figures(self) -> Iterator[Figure]:
        """The expression, where it first had each of its values, and every figure that was fixed."""
        yield from ((self.expr, position, {"actor": self._actor}) for position in self._taken.values())
        yield from figures_fixed(self._happenings)

    def value_at(self, position: Position) -> Value:
        self._taken.setdefault(value := super().value_at(position), position)
        return value

    def _watch(self, happening: Happening) -> None:
        self._happenings.append(happening)
        super()._watch(happening)
