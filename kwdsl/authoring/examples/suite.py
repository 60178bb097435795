"""Runs a rulebook's examples, and finds the rules that none of them makes apply."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from kwdsl.compiler.diagnostics import Diagnostic, Problem
from kwdsl.compiler.load.files import gather
from kwdsl.compiler.load.sources import Sources
from kwdsl.compiler.pipeline import compile_sources
from kwdsl.referee.rehearsal import Openings, Rehearsal, by_board
from kwdsl.referee.rules import shown_rules
from kwdsl_interpreter.engine import Engine
from kwdsl_interpreter.errors import Span
from kwdsl_interpreter.results import Model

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


def run_examples(game: Path, variants: Iterable[Path] = (), matching: str = "", *, own: bool = False) -> Results:
    """With `own`, a variant's base is left out: its examples, and its rules from those that are unexercised."""
    suite, runs = Suite(gather(game, variants), matching, own), {}
    for group in by_board(suite.examples):
        engine, openings = Engine(suite.examples[group[0]].program, suite.rules), Openings()
        for index in group:
            rehearsal = Rehearsal(suite.examples[index], engine, openings)
            runs[index] = suite.ran(rehearsal.failure(), rehearsal.seen)
    return suite.results([runs[index] for index in sorted(runs)])


class Run(NamedTuple):
    failure: Diagnostic | None
    seen: frozenset[int]


class Suite:
    """A compiled rulebook, and those of its examples that have `matching` in their titles."""

    def __init__(self, sources: Sources, matching: str, own: bool) -> None:
        self.sources, self.matching, self.own = sources, matching, own
        compiled = compile_sources(sources, examples=True, only_own=own)
        self.program, self.clauses = compiled.program, compiled.assembly.clauses
        self.rules = shown_rules(compiled.program, sources)
        self.examples = [one for one in compiled.examples if matching.casefold() in one.title.casefold()]
        self._built_on = {name for bases in compiled.assembly.bases.values() for name in bases}
        self._built_on |= {sources.layers[0].name} if sources.layers[1:] else set()

    def __reduce__(self) -> tuple[object, ...]:
        return Suite, (self.sources, self.matching, self.own)

    def _is_in_base(self, span: Span) -> bool:
        return span.layer in self._built_on

    def covers(self, span: Span) -> bool:
        """Whether these examples answer for a rule or clause."""
        return not (self.own and self._is_in_base(span))

    def ran(self, failure: Problem | None, seen: Iterable[int]) -> Run:
        found = self.sources.diagnostic(failure) if failure else None
        return Run(found, frozenset(rule for rule in seen if rule >= 0))

    def results(self, runs: Sequence[Run]) -> Results:
        """`runs` has one for each example, in their order."""
        results = [
            Result(
                title=example.title,
                file=self.sources.path(example.span.file),
                line=example.span.line,
                failure=None if self._is_in_base(example.span) else run.failure,
                change=run.failure if self._is_in_base(example.span) else None,
                rules=tuple(self.rules[index].label for index in sorted(run.seen)),
            )
            for example, run in zip(self.examples, runs, strict=True)
        ]
        failed, changed = sum(bool(one.failure) for one in results), sum(bool(one.change) for one in results)
        seen = {index for run in runs for index in run.seen}
        idle = (rule for index, rule in enumerate(self.program.rules) if rule.active and index not in seen)
        return Results(
            passed=len(results) - failed - changed,
            failed=failed,
            changed=changed,
            unexercised=tuple(rule.label for rule in idle if self.covers(rule.span)),
            examples=tuple(results),
        )
