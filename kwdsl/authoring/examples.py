"""Runs a rulebook's examples, and finds the rules that none of them makes apply."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence

from ..api.runtime import shown_rules
from ..compiler.diagnostics import Diagnostic, Problem
from ..compiler.pipeline import compile_sources
from ..compiler.scripts import Example, Line
from ..compiler.sources import gather
from ..interpreter.choices import choices
from ..interpreter.decisions import Prompt
from ..interpreter.engine import Engine
from ..interpreter.errors import Fault, Secret
from ..interpreter.explain import questions, verdicts
from ..interpreter.explain.facts import Explainer
from ..interpreter.explain.history import History
from ..interpreter.explain.reasons import Explanation
from ..interpreter.expressions import conjuncts
from ..interpreter.leaks import check_leaks
from ..interpreter.machine import Happening, Machine
from ..interpreter.models import Model, Rule
from ..interpreter.notation import Malformed
from ..interpreter.plain import Plain
from ..interpreter.secrets import Veil
from ..interpreter.words import listed

Path = str | os.PathLike[str]


class Result(Model):
    title: str
    file: str
    line: int
    failure: Diagnostic | None
    change: Diagnostic | None = None
    """How a variant changes this example of its base, which is no failure."""
    rules: tuple[str, ...]
    """The rules that it made apply."""


class Results(Model):
    passed: int
    failed: int
    changed: int
    unexercised: tuple[str, ...]
    examples: tuple[Result, ...]


def check(game: Path, variants: Iterable[Path] = ()) -> list[Diagnostic]:
    """A rulebook's warnings. Raises `RulebookError` if it or its examples have faults."""
    return compile_sources(gather(game, variants), examples=True, only_own=True).warnings


def run_examples(game: Path, variants: Iterable[Path] = (), matching: str = "", *, own: bool = False) -> Results:
    """With `own`, a variant's base is left out: its examples, and its rules from those that are unexercised."""
    sources = gather(game, variants)
    compiled = compile_sources(sources, examples=True, only_own=own)
    rules, results, seen = shown_rules(compiled.program, sources), [], set[int]()
    built_on = {name for bases in compiled.assembly.bases.values() for name in bases}
    built_on |= {sources.layers[0].name} if sources.layers[1:] else set()
    for example in (example for example in compiled.examples if matching.casefold() in example.title.casefold()):
        run, failure = _Run(example, rules), None
        try:
            run.play_out()
        except Problem as problem:
            failure = sources.diagnostic(problem)
        except Fault as fault:
            failure = sources.diagnostic(Problem(fault.message, fault.span))
        seen |= run.seen
        applied = tuple(rules[index].label for index in sorted(run.seen) if index >= 0)
        where = sources.path(example.span.file)
        failure, change = (None, failure) if example.span.file.partition("/")[0] in built_on else (failure, None)
        results.append(
            Result(
                title=example.title, file=where, line=example.span.line, failure=failure, change=change, rules=applied
            )
        )
    failed, changed = sum(bool(one.failure) for one in results), sum(bool(one.change) for one in results)
    idle = (
        rule.label
        for index, rule in enumerate(compiled.program.rules)
        if rule.active and index not in seen and not (own and rule.span.file.partition("/")[0] in built_on)
    )
    return Results(
        passed=len(results) - failed - changed,
        failed=failed,
        changed=changed,
        unexercised=tuple(idle),
        examples=tuple(results),
    )


class _Run:
    """An example is the referee's, and names every piece. Rules tried only to list options do not count as seen."""

    def __init__(self, example: Example, rules: Sequence[Rule]) -> None:
        self.example, self.engine = example, Engine(example.program, rules)
        self.plain = Plain(example.program, searcher=self.engine.fast)
        self.seen = self.plain.seen
        self.happenings: list[Happening] = []
        patient = example.beginning.occasion if example.beginning else ""
        self.machine = Machine(self.plain, observer=self.happenings.append, scout=self.engine.fast, patient=patient)
        self.history = History(lambda _: self.happenings, 0)

    def play_out(self) -> None:
        if self.example.outdated:
            raise self.example.outdated
        self.position = self.machine.start(self.example.settings, self.example.beginning)
        for line in self.example.lines:
            getattr(self, f"_{line.kind}")(line)

    def _note(self, explanation: Explanation) -> Explanation:
        rules = self.engine.rules
        self.seen |= {
            rules.index(one.rule)
            for top in explanation.reasons
            for one in top.walk()
            if one.rule and one.role != "fact"
        }
        return explanation

    def _explainer(self, side: str | None = None) -> Explainer:
        explainer = Explainer(self.engine, side, Veil.of(self.plain, self.position, side), self.history)
        explainer.evaluator.seen = self.seen
        return explainer

    def _why(self, line: Line) -> Explanation:
        return self._note(verdicts.of_action(self._explainer(), self.position, line.text))

    def _cites(self, line: Line, rules: Iterable[Rule], answer: object) -> None:
        found = {self.engine.rules.index(rule) for rule in rules}
        for wanted in line.because:
            if not wanted & found:
                labels = listed((self.engine.rules[index].label for index in sorted(wanted)), "or")
                raise Problem(
                    f"The answer is as expected, but not because of rule {labels}.", line.span, _indented(answer)
                )

    def _run(self, line: Line) -> None:
        if self.position.ending:
            raise Problem("The game is already over here.", line.span)
        self.position = self.machine.run(self.machine.opened(self.position, line.block, {}))

    def _play(self, line: Line) -> None:
        engine, position = self.engine, self.position
        pending = engine.pending(position)
        pending = Prompt(self.plain, position, pending.decide) if isinstance(pending, Prompt) else pending
        try:
            answer = engine.admit(position, pending, engine.read(engine.words(position, None), position, line.text))
        except Malformed:
            answer = None
        if answer is None:
            raise Problem("This cannot be played.", line.span, _indented(self._why(line)))
        self.position = self.machine.answer(position, answer)
        for guard in self.machine.broken_invariants(self.position):
            raise Problem(f"This breaks what rule {engine.rules[guard.rule].label} says must always hold.", line.span)
        check_leaks(engine, self.position)

    def _expect(self, line: Line) -> None:
        """Each part of an `and` is asked apart, since one that reads a finished battle is asked of the past."""
        assert line.expr is not None
        for part in conjuncts(line.expr):
            found = questions.ask(self.engine, self.position, None, "It holds", part, self.history, self.seen)
            if self._note(found).value is not True:
                raise Problem("This does not hold.", part.span, _indented(found).partition("\n")[2].strip())

    def _legal(self, line: Line) -> None:
        found = self._why(line)
        if found.verdict != line.kind:
            raise Problem(f"This should be {line.kind}.", line.span, _indented(found))
        self._cites(line, found.rules, found)

    _illegal = _legal

    def _choices(self, line: Line) -> None:
        pending = self.engine.pending(self.position)
        try:
            words = (
                [c.word for c in choices(pending, self.engine.words(self.position, None), line.text)]
                if isinstance(pending, Prompt)
                else []
            )
        except Malformed as error:
            raise Problem(str(error), line.span) from None
        if sorted(word.casefold() for word in words) != sorted(word.casefold() for word in line.words):
            raise Problem(f"After `{line.text}` may come {listed(words)}.", line.span)

    def _wins(self, line: Line) -> None:
        ending, found = self.position.ending, questions.ending(self.engine, self.position, None, self.history)
        if ending is None or (ending.winner or "nobody") != line.text:
            raise Problem("The game does not end so.", line.span, _indented(found))
        self._cites(line, found.rules, found)

    def _sees(self, line: Line) -> None:
        assert line.expr is not None
        try:
            self._explainer(line.text).value(
                line.expr, self.position, questions.question_env(self.engine, self.position)
            )
        except Secret as secret:
            if line.kind == "sees":
                raise Problem(f"This is hidden by rule {self.engine.rules[secret.rule].label}.", line.span) from None
        else:
            if line.kind != "sees":
                raise Problem(f"Nothing hides this from {line.text}.", line.span)

    _blind = _sees


def _indented(answer: object) -> str:
    return str(answer).replace("\n", "\n    ")
