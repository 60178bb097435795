"""Plays one example through, step by step."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import assert_never

from kwdsl.compiler.diagnostics import Problem
from kwdsl.compiler.limits import overwhelmed, seconds_allowed
from kwdsl.compiler.verify.steps import (
    ChoicesCheck,
    Example,
    ExampleStep,
    LegalityCheck,
    PlayStep,
    ResultStep,
    RunStep,
    SightCheck,
    TruthCheck,
    UntilStep,
    WinCheck,
)
from kwdsl_interpreter.actions.choices import choices
from kwdsl_interpreter.actions.decisions import Answer, ChanceResult, Prompt, chances
from kwdsl_interpreter.actions.notation import Malformed
from kwdsl_interpreter.engine import Engine
from kwdsl_interpreter.english import listed
from kwdsl_interpreter.errors import Fault, NotYet, Secret, Span
from kwdsl_interpreter.evaluator import Evaluator
from kwdsl_interpreter.explain import questions, timing, verdicts
from kwdsl_interpreter.explain.derivation import Explainer
from kwdsl_interpreter.explain.history import History
from kwdsl_interpreter.explain.reasons import Explanation, Reason
from kwdsl_interpreter.ir.dependencies import within
from kwdsl_interpreter.ir.expressions import Expr, Reaches, Survey, conjuncts
from kwdsl_interpreter.ir.instructions import Chance
from kwdsl_interpreter.ir.program import Beginning
from kwdsl_interpreter.ir.types import Value
from kwdsl_interpreter.limits import Overdue, TimeLimit
from kwdsl_interpreter.machine import Happening, Machine
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.reference import ReferenceEvaluator
from kwdsl_interpreter.results import Rule
from kwdsl_interpreter.views.leaks import check_leaks
from kwdsl_interpreter.visibility import Visibility

from .recap import Stretch, recap

_PASSED_OVER = "Play passes over a decision in which nothing is legal. To stop at it, `begin at` its phase or step."

Openings = dict[Hashable, Position]
"""Where each `begin at` leads under one program. Finding that takes as long as the rest of most examples."""


def by_board(examples: Sequence[Example]) -> list[list[int]]:
    """The indices of the examples, in groups that have the same map and counters and so can share an engine."""
    groups: dict[Hashable, list[int]] = {}
    for index, example in enumerate(examples):
        printed = ((attribute.values, attribute.sources) for attribute in example.program.attributes.values())
        groups.setdefault((example.program.board.hexsides, *printed), []).append(index)
    return list(groups.values())


class _Machine(Machine):
    """It finds the way to each `begin at` only once for the same starting facts."""

    openings: Openings
    sought: UntilStep | None = None
    """What a `play until` waits for. It is cleared as that occasion opens, and the occasion is then `patient`."""

    def opened(self, position: Position, index: int, fields: Mapping[str, Value]) -> Position:
        if self.sought and self.sought.occasion in self.program.blocks[index].names:
            if self.scout.value(self.sought.condition, position, {}):
                self.patient, self.sought = self.sought.occasion, None
        return super().opened(position, index, fields)

    def seek(self, position: Position, beginning: Beginning) -> Position:
        key = (beginning.guard.span, position.facts)
        if key not in self.openings:
            self.openings[key] = super().seek(position, beginning)
        return self.openings[key]


class Rehearsal:
    """One run of an example. It is played as the referee, so it may name any piece, hidden or not.

    With `noting`, `seen` collects the rules that apply, which is slower. Those tried only to see whether a side
    has anything to decide do not count.
    """

    def __init__(self, example: Example, engine: Engine, openings: Openings, *, noting: bool = True) -> None:
        self.example, self.noting, self._openings = example, noting, openings
        self.seen: set[int] = set()
        self.happenings: list[Happening] = []
        self.history = History(lambda _: self.happenings, 0)
        self._stretches: list[Stretch] = []
        self._patient = example.beginning.occasion if example.beginning else ""
        self._use(engine)

    def _use(self, engine: Engine) -> None:
        self.engine = engine
        self.evaluator: Evaluator = engine.fast
        if self.noting:
            self.evaluator = reference = ReferenceEvaluator(engine.program, searcher=engine.fast)
            reference.seen = self.seen
        self.machine = _Machine(self.evaluator, observer=self.happenings.append, scout=engine.fast)
        self.machine.openings, self.machine.patient = self._openings, self._patient

    def failure(self) -> Problem | None:
        """Plays it, and gives the first thing that goes wrong."""
        if self.example.outdated:
            return self.example.outdated
        time_limit = TimeLimit(seconds_allowed())
        try:
            with time_limit:
                self.position = self.machine.start(self.example.settings, self.example.beginning)
            for step in self.example.steps:
                with time_limit:
                    try:
                        self._take(step)
                    except Problem as problem:
                        return self._with_awaited(self._with_log(problem))
                    except Fault as fault:
                        return self._with_awaited(self._with_log(_met_at(step.span, fault)))
        except (Overdue, RecursionError, MemoryError) as error:
            return overwhelmed(error, self.example.span)
        except Fault as fault:
            return Problem(fault.message, fault.span)
        return None

    def _with_log(self, problem: Problem) -> Problem:
        """Something may have happened that the author did not foresee. A run that is not `noting` is only a trial."""
        lines = recap(self.engine, self.happenings, self._stretches) if self.noting else []
        if all(line in " ".join(problem.help.split()) for line in lines):
            return problem
        log = "\n      | ".join(("The log ends:", *lines))
        return _with_help(problem, log)

    def _with_awaited(self, problem: Problem) -> Problem:
        """The usual cause of a failure is that play is not where the example's author thought."""
        pending = self.engine.pending(self.position)
        if pending is None:
            where = f"The game is over. {questions.ending(self.engine, self.position, None, self.history).summary}"
        else:
            where = _listing([timing.awaited(self._explainer(), self.position, pending)])
        opening = " ".join(where.removeprefix("The game is over. ").split()).partition(", by rule")[0]
        if opening in " ".join(problem.help.split()):
            return problem
        return _with_help(problem, where)

    def _take(self, step: ExampleStep) -> None:
        """Raises `Problem` if it cannot be done, or if what it expects is not so."""
        match step:
            case RunStep():
                self._run(step)
            case PlayStep():
                self._play(step)
            case UntilStep():
                self._until(step)
            case ResultStep():
                self._result(step)
            case TruthCheck():
                self._expect(step)
            case LegalityCheck():
                self._legal(step)
            case ChoicesCheck():
                self._choices(step)
            case WinCheck():
                self._wins(step)
            case SightCheck():
                self._sees(step)
            case _:
                assert_never(step)

    def _note(self, explanation: Explanation) -> Explanation:
        """Adds the rules that it gives as reasons to those that have been seen."""
        reasons = (one for top in explanation.reasons for one in top.walk())
        self.seen |= self._indices(one.rule for one in reasons if one.rule and one.role != "fact")
        return explanation

    def _indices(self, rules: Iterable[Rule]) -> set[int]:
        labels = {rule.label for rule in rules}
        return {index for index, rule in enumerate(self.engine.rules) if rule.label in labels}

    def _explainer(self, side: str | None = None) -> Explainer:
        explainer = Explainer(self.engine, side, Visibility.of(self.evaluator, self.position, side), self.history)
        explainer.evaluator.seen = self.seen
        return explainer

    def _why(self, action: str) -> Explanation:
        return self._note(verdicts.of_action(self._explainer(), self.position, action))

    def _cites(self, step: LegalityCheck | WinCheck, rules: Iterable[Rule], answer: object) -> None:
        """Checks that the `rules` behind an answer include those after `because`."""
        found = self._indices(rules)
        for wanted in step.because:
            if not wanted & found:
                labels = listed((self.engine.rules[index].label for index in sorted(wanted)), "or")
                raise Problem(
                    f"The answer is as expected, but not because of rule {labels}.", step.span, _indented(answer)
                )

    def _run(self, step: RunStep) -> None:
        if self.position.ending:
            raise Problem("The game is already over here.", step.span)
        self._stretches.append(Stretch(self.position, len(self.happenings)))
        self.position = self.machine.run(self.machine.opened(self.position, step.block, {}))

    def _pending(self) -> Prompt | Chance | None:
        """A prompt is made afresh with this run's evaluator, so that the rules that it applies are noted."""
        pending = self.engine.pending(self.position)
        return Prompt(self.evaluator, self.position, pending.decide) if isinstance(pending, Prompt) else pending

    def _admit(self, action: str) -> Answer | None:
        engine, position = self.engine, self.position
        try:
            return engine.admit(position, self._pending(), engine.read(engine.words(position, None), position, action))
        except Malformed:
            return None

    def _play(self, step: PlayStep) -> None:
        if (answer := self._admit(step.action)) is None:
            raise Problem("This cannot be played.", step.span, _indented(self._why(step.action)))
        self._answer(step, answer)

    def _until(self, step: UntilStep) -> None:
        """It stops at the first decision after the occasion opens, which is a later one if the occasion has none."""
        if self.position.frame(step.occasion) and self.engine.fast.value(step.condition, self.position, {}):
            return
        self.machine.sought, visited = step, set[Position]()
        while self.machine.sought:
            if self.position.ending or self.position in visited:
                raise Problem(f"Play never comes to such a {step.occasion}.", step.span)
            if (done := self._admit("done")) is None:
                message = f"Play cannot go on to {step.occasion} by `done` alone, since something else is awaited."
                raise Problem(message, step.span)
            visited.add(self.position)
            self._answer(step, done)
        self.machine.patient = self._patient

    def _result(self, step: ResultStep) -> None:
        pending, program = self._pending(), self.engine.program
        if not isinstance(pending, Chance) or pending.pool:
            raise Problem("A result is given in place of a roll, and none is awaited.", step.span)
        self._use(Engine(replace(program, tables={**program.tables, step.table.name: step.table}), self.engine.rules))
        self._answer(step, ChanceResult(min(chances(self.evaluator, self.position, pending))))

    def _answer(self, step: ExampleStep, answer: Answer) -> None:
        engine = self.engine
        self._stretches.append(Stretch(self.position, len(self.happenings), answer))
        self.position = self.machine.answer(self.position, answer)
        for guard in self.machine.broken_invariants(self.position):
            message = f"This breaks what rule {engine.rules[guard.rule].label} says must always hold."
            raise Problem(message, step.span, _listing(self._explainer().facts(guard.condition, self.position, {})))
        check_leaks(engine, self.position)

    def _expect(self, step: TruthCheck) -> None:
        """Each part of an `and` is asked apart, since one that reads a finished battle is asked of the past."""
        for part in (part for part in conjuncts(step.expr) if not self._holds(part)):
            found = questions.ask(self.engine, self.position, None, "It holds", part, self.history, self.seen)
            if self._note(found).value is not True:
                facts = _indented(found).partition("\n")[2].strip()
                raise Problem("This does not hold.", part.span, facts)

    def _holds(self, expr: Expr) -> bool:
        """Whether it holds and need not be explained, which is slow. Only an explanation notes a route's rules."""
        if self.noting and any(isinstance(part, Reaches | Survey) for part in within(self.engine.program, expr)):
            return False
        env = questions.question_env(self.engine, self.position)
        for moment, _ in self.history.moments(self.engine.fast.reads, expr, self.position):
            with suppress(NotYet):
                return self.evaluator.value(expr, moment, env) is True
        return False

    def _legal(self, step: LegalityCheck) -> None:
        found, verdict = self._why(step.action), "legal" if step.is_legal else "illegal"
        if found.verdict != verdict:
            raise Problem(f"This should be {verdict}.", step.span, _indented(found))
        if self.noting and step.is_legal:  # An explanation passes over the bans that do not apply, and what lifts them.
            self._admit(step.action)
        is_past = self.position.ending or any(reason.role == "awaits" for reason in found.reasons)
        self._cites(step, found.rules, f"{found}\n{_PASSED_OVER}" if is_past else found)

    def _choices(self, step: ChoicesCheck) -> None:
        pending = self._pending()
        words = []
        try:
            if isinstance(pending, Prompt):
                words = [one.word for one in choices(pending, self.engine.words(self.position, None), step.prefix)]
        except Malformed as error:
            raise Problem(str(error), step.span) from None
        if sorted(word.casefold() for word in words) != sorted(word.casefold() for word in step.words):
            raise Problem(f"After `{step.prefix}` may come {listed(words)}.", step.span)

    def _wins(self, step: WinCheck) -> None:
        ending, found = self.position.ending, questions.ending(self.engine, self.position, None, self.history)
        if ending is None or set(ending.winners) != step.winners:
            raise Problem("The game does not end so.", step.span, _indented(found))
        self._cites(step, found.rules, found)

    def _sees(self, step: SightCheck) -> None:
        try:
            self._explainer(step.side).value(
                step.expr, self.position, questions.question_env(self.engine, self.position)
            )
        except Secret as secret:
            if step.sees:
                raise Problem(f"This is hidden by rule {self.engine.rules[secret.rule].label}.", step.span) from None
        else:
            if not step.sees:
                raise Problem(f"Nothing hides this from {step.side}.", step.span)


def _met_at(step: Span, fault: Fault) -> Problem:
    """It leads with the example's line, even if the fault lies in a rule."""
    if (fault.span.file, fault.span.line) == (step.file, step.line):
        return Problem(fault.message, fault.span)
    return Problem(fault.message, step, cause=fault.span)


def _with_help(problem: Problem, more: str) -> Problem:
    return Problem(problem.message, problem.span, "\n    ".join(filter(None, (problem.help, more))), problem.cause)


def _listing(reasons: list[Reason]) -> str:
    return _indented(Explanation(question="", verdict="value", summary="", reasons=tuple(reasons))).strip()


def _indented(answer: object) -> str:
    return str(answer).replace("\n", "\n    ")
