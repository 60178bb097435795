"""Runs a battle down every result of its dice, and takes each `odds` line at the first moment when it can be told."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache, cached_property
from itertools import takewhile

from kwdsl_interpreter.actions.battles import Battle, odds_lines, opened_by
from kwdsl_interpreter.actions.decisions import Answer, ChanceResult, LegalAction, Prompt, chances, prompt_at
from kwdsl_interpreter.errors import Fault, NotYet, Secret
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir.dependencies import within
from kwdsl_interpreter.ir.instructions import Chance, Jump, Open, Store
from kwdsl_interpreter.ir.types import Value
from kwdsl_interpreter.ir.wording import Aspect, Hole, Remark
from kwdsl_interpreter.machine import Happening, Machine
from kwdsl_interpreter.position import Frame, Position
from kwdsl_interpreter.secrecy import ScreeningEvaluator, SideEvaluator
from kwdsl_interpreter.views.wording import FAILED, Narrator, Told

from .assumptions import BRANCH_LIMIT, Assumption, TooManyBranches, arbitrary, evident

Dice = tuple[tuple[x.Field, tuple[Value, ...]], ...]
"""Each die that was rolled, with the rolls that lead one way."""


@dataclass(frozen=True)
class Taken:
    """A line, with the position at which it was told and the happenings that led there."""

    told: Told
    position: Position
    past: tuple[Happening, ...]


@dataclass
class Branch:
    """One way for the dice to fall, as far as it has been followed."""

    asked: tuple[str, ...]
    chance: Fraction = Fraction(1)
    dice: Dice = ()
    past: tuple[Happening, ...] = ()
    lines: dict[tuple[Remark, Value], Taken] = field(default_factory=dict)
    """By remark and, for one that is repeated, by member."""
    closed: frozenset[Remark] = frozenset()
    """The remarks that have nothing more to tell."""
    has_result: bool = False
    result: Value = None
    assumed: tuple[str, ...] = ()
    relied_on: int = 0
    """How many of `assumed` came before the last thing that was taken. The rest changed nothing that is shown."""
    is_waiting: bool = False
    """Whether it stopped at a decision for which nothing could be assumed."""
    is_partial: bool = False
    """Whether a secret kept some line from being told."""

    @property
    def before_dice(self) -> tuple[Happening, ...]:
        return tuple(takewhile(lambda one: not isinstance(one.instruction, Chance), self.past))

    def forked(self, chance: Fraction, dice: Dice) -> Branch:
        return replace(self, chance=chance, dice=dice, lines=dict(self.lines))


class _Finished(Exception):
    """Stops the machine when nothing more can be learnt on a branch."""


class Branches:
    """What the narrator's side may not know at the start stays hidden throughout.

    Without `rolls` there is one branch, which stops at the first die.
    """

    def __init__(
        self, narrator: Narrator, position: Position, battle: Battle, result: x.Expr | None, *, rolls: bool = True
    ) -> None:
        self._rolls = rolls
        self.fixings: list[Happening] = []
        """Each way in which the result was fixed, even on branches that were then followed as one."""
        self._narrator, self._start, self._battle, self._result = narrator, position, battle, result
        self._engine, self._program, self._evaluator = narrator.engine, narrator.program, narrator.evaluator
        if isinstance(self._evaluator, SideEvaluator):
            self._evaluator = ScreeningEvaluator(self._engine.fast, narrator.words.visibility, self._evaluator.past)
            self._narrator = narrator.using(self._evaluator)
        self._machine = Machine(self._evaluator, observer=self._watch, scout=self._engine.fast)
        self._branch, self._count, self._is_answered = Branch(()), 0, False
        self._lines_ahead = cache(self._reachable_lines)
        self._deciding: set[Position] = set()
        self._still_read: set[str] = set()
        self._lines_of, self._fields_alone = cache(self._wanted_lines), cache(self._only_fields)

    @property
    def latest(self) -> Branch:
        """The one that was being followed when `followed` ended or failed."""
        return self._branch

    def followed(self, answer: Answer | None, asked: tuple[str, ...]) -> list[Branch]:
        """With no answer, it goes on as things stand. Raises `TooManyBranches`, or `Secret` for a hidden result."""
        self._is_answered = len(self._start.stack) == self._battle.depth or not isinstance(answer, LegalAction)
        every = (remark for remark in self._program.remarks if remark.aspect in (Aspect.ODDS, Aspect.BRIEF))
        self._still_read = {key for remark in every for key in self._fields_read(remark)}
        branch = self._branch = Branch(asked)
        if answer is None:
            try:
                self._look(self._start)
            except _Finished:
                return [branch]
        return list(self._after(self._start, answer, branch) if answer else self._onward(self._start, branch))

    def _wanted_lines(self, block: int) -> list[Remark]:
        """Once the result is in, the strengths can be worked out only from what is left, so they are not told."""
        lines = odds_lines(self._program, block)
        if self._battle.is_decided:
            return [line for line in lines if self._battle.result in self._fields_read(line)]
        return lines

    def _reachable_lines(self, block: int, pc: int) -> set[Remark]:
        """Those of an open occasion, and of all that it may still open. A loop may take it back before `pc`."""
        code = self._program.blocks[block].code
        while (back := min((step.target for step in code[pc:] if isinstance(step, Jump)), default=pc)) < pc:
            pc = back
        opened = (
            inner for step in code[pc:] if isinstance(step, Open) for inner in opened_by(self._program, step.block)
        )
        return {remark for one in (block, *opened) for remark in self._lines_of(one)}

    def _fields_read(self, remark: Remark) -> set[str]:
        holes = (part.expr for part in remark.parts if isinstance(part, Hole))
        exprs = filter(None, (remark.context, remark.items, remark.condition, *holes))
        return {part.key for expr in exprs for part in within(self._program, expr) if isinstance(part, x.Field)}

    def _frames(self, position: Position) -> list[Frame]:
        """Those of the battle, innermost first."""
        frames = list(position.frames())
        return frames[: max(0, len(frames) - self._battle.depth)]

    def _after(self, position: Position, answer: Answer, branch: Branch) -> Iterator[Branch]:
        paused = self._advance(position, answer, branch)
        yield from self._onward(paused, branch) if paused else [branch]

    def _advance(self, position: Position, answer: Answer, branch: Branch) -> Position | None:
        """The next roll or decision, or None if the branch ends first."""
        self._count += 1
        if self._count > BRANCH_LIMIT:
            raise TooManyBranches
        self._branch = branch
        with suppress(_Finished), self._ending_at_secret(branch):
            position = self._machine.answer(position, answer)
            self._is_answered = True
            self._look(position)
            return position
        return None

    @contextmanager
    def _ending_at_secret(self, branch: Branch) -> Iterator[None]:
        """Once the result is known, a secret only cuts the branch short."""
        try:
            yield
        except Secret:
            if self._result and not branch.has_result:
                raise
            branch.is_partial = True

    def _onward(self, position: Position, branch: Branch) -> Iterator[Branch]:
        pending, rolls, assumption = self._engine.pending(position), {}, None
        with self._ending_at_secret(branch):
            if isinstance(pending, Chance):
                rolls = chances(self._evaluator, position, pending) if self._rolls else {}
            elif pending and position not in self._deciding:  # Declining may only bring the same decision back.
                assumption = self._assumption(position, pending, branch)
        if isinstance(pending, Chance) and rolls:
            yield from self._rolled(position, pending.into, rolls, branch)
        elif assumption:
            branch.asked = assumption.left
            if not assumption.is_only_choice:
                branch.assumed += (assumption.sentence,)
            self._deciding.add(position)
            try:
                yield from self._after(position, assumption.answer, branch)
            finally:
                self._deciding.remove(position)
        else:
            yield replace(branch, is_waiting=True)

    def _rolled(
        self, position: Position, die: x.Field, rolls: dict[Value, Fraction], branch: Branch
    ) -> Iterator[Branch]:
        """Rolls that differ in nothing but the number on the die are followed as one, if nothing reads it again."""
        alike: dict[Hashable, list[tuple[Position, Branch]]] = {}
        for value, chance in rolls.items():
            fork = branch.forked(chance=branch.chance * chance, dice=(*branch.dice, (die, (value,))))
            if paused := self._advance(position, ChanceResult(value), fork):
                told = tuple(taken.told.text for taken in fork.lines.values())
                alike.setdefault((_forgetting(paused, die), told, fork.result), []).append((paused, fork))
            else:
                yield fork
        for forks in alike.values():
            yield from self._as_one(die, forks) or (leaf for one in forks for leaf in self._onward(*one))

    def _as_one(self, die: x.Field, forks: list[tuple[Position, Branch]]) -> list[Branch]:
        """Empty if they cannot be followed as one. The die is taken away, so a rule that reads it says so."""
        if len(forks) == 1 or die.key in self._still_read:
            return []
        position, first = forks[0]
        values = tuple(fork.dice[-1][1][0] for _, fork in forks)
        chance = sum((fork.chance for _, fork in forks), Fraction(0))
        merged = first.forked(chance=chance, dice=(*first.dice[:-1], (die, values)))
        try:
            return list(self._onward(_forgetting(position, die), merged))
        except NotYet:
            self._still_read.add(die.key)
            return []

    def _assumption(self, position: Position, prompt: Prompt, branch: Branch) -> Assumption | None:
        engine, words = self._engine, self._narrator.words
        if found := evident(engine, words, prompt, position, branch.asked):
            return found
        # Which option is the first must not rest on a secret.
        return arbitrary(engine, words, prompt_at(self._evaluator, position, prompt.decide), branch.asked)

    def _watch(self, happening: Happening) -> None:
        self._branch.past += (happening,)
        if self._battle.is_fixed_by(happening.instruction) and not self._branch.has_result:
            self.fixings.append(happening)
        # An answer given inside a battle has its full effect before any figure is read.
        self._is_answered = self._is_answered or len(happening.after.stack) <= len(self._start.stack)
        if happening.instruction is None and self._is_answered:
            self._look(happening.before)
        if self._is_answered:
            self._look(happening.after)

    def _look(self, position: Position) -> None:
        branch, frames = self._branch, self._frames(position)
        if not frames:
            raise _Finished
        if self._result and not branch.has_result and any(self._battle.result in frame.fields for frame in frames):
            branch.result, branch.has_result = self._evaluator.value(self._result, position, {}), True
            branch.relied_on = len(branch.assumed)
        for frame in reversed(frames):
            for remark in self._lines_of(frame.block):
                if remark not in branch.closed:
                    self._take(remark, position, branch)
        if branch.has_result or not self._result:
            if all(self._lines_ahead(frame.block, frame.pc) <= branch.closed for frame in frames):
                raise _Finished

    def _take(self, remark: Remark, position: Position, branch: Branch) -> None:
        """A value that is still nothing does not count, and a line that fails is kept only until it succeeds."""
        if not self._may_apply(remark, position):
            if branch.has_result and self._is_final(remark.condition, position, branch):
                branch.closed |= {remark}
            return
        is_whole = not remark.items or isinstance(remark.condition, x.Const)
        found = list(self._narrator.told(remark, position, {}))
        for told in found:
            if told is None:
                branch.is_partial, branch.closed = True, branch.closed | {remark}
                return
            is_ready = None not in told.values
            key = remark, told.env.get(remark.variable)
            if is_ready and (key not in branch.lines or branch.lines[key].told.text.startswith(FAILED)):
                branch.lines[key], branch.relied_on = Taken(told, position, branch.past), len(branch.assumed)
            is_whole = is_whole and is_ready and not told.text.startswith(FAILED)
        if found and is_whole:
            branch.closed |= {remark}

    def _is_final(self, condition: x.Expr, position: Position, branch: Branch) -> bool:
        """Whether a condition reads only fields that have been fixed, or states of the battle that have been set."""
        fields = self._fields_alone(condition)
        if fields is None:
            return False
        stores = (step for step, _, _ in branch.past if isinstance(step, Store) and not step.quiet)
        written = {(step.into.owner, step.into.key) for step in stores if isinstance(step.into, x.Field)}
        for one in fields:
            frame, name = position.frame(one.owner), (one.owner, one.key)
            if frame is None or one.key not in frame.fields or (name in self._states and name not in written):
                return False
        return True

    def _only_fields(self, condition: x.Expr) -> list[x.Field] | None:
        """The fields that it reads; or None if it reads anything else that can change."""
        parts, reads = list(within(self._program, condition)), self._engine.fast.reads
        others = (reads.own(part) for part in parts if not isinstance(part, x.Field | x.Call))
        return [part for part in parts if isinstance(part, x.Field)] if all(one.static for one in others) else None

    @cached_property
    def _states(self) -> set[tuple[str, str]]:
        """The owner and key of each state of an occasion. A quiet store gives it its first value."""
        steps = (step for block in self._program.blocks for step in block.code)
        intos = (step.into for step in steps if isinstance(step, Store) and step.quiet)
        return {(into.owner, into.key) for into in intos if isinstance(into, x.Field)}

    def _may_apply(self, remark: Remark, position: Position) -> bool:
        """A condition that fails, as one on a state that is still nothing does, does not hold yet."""
        with suppress(Secret):
            try:
                return bool(remark.items or self._evaluator.value(remark.condition, position, {}))
            except Fault:
                return False
        return True


def _forgetting(position: Position, die: x.Field) -> Position:
    return position.changed(die.owner, lambda frame: frame._replace(fields=frame.fields.without(die.key)))
