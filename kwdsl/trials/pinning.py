"""Finds the attached clauses that could be removed without failing any example.

A clause whose condition never holds in an example has no say in it. So each example is run once with probes, and a
clause is then tried only against those in which it held.
"""

from __future__ import annotations

import gc
import re
import signal
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import PurePath
from typing import NamedTuple

from kwdsl.authoring.examples.suite import Path, Results, Run, Suite
from kwdsl.compiler.assemble.clauses import Clause
from kwdsl.compiler.load.files import gather
from kwdsl.compiler.load.sources import COMMON
from kwdsl.referee.errors import UsageError
from kwdsl.referee.rehearsal import Openings, Rehearsal, by_board
from kwdsl.workers import Progress, spread
from kwdsl_interpreter.engine import Engine
from kwdsl_interpreter.ir.dependencies import within
from kwdsl_interpreter.ir.program import DOCTRINE
from kwdsl_interpreter.results import Model

from .mutants import ATTACHED, Mutator, Probes, mark_of

_PATIENCE = 10
"""An example fails once it has taken this many times its usual time, and this many seconds more."""
_SLOW = 3
"""Seconds spent on one clause, after which its garbage is worth collecting."""


class Unpinned(Model):
    rule: str
    file: str
    line: int
    text: str
    applies: bool
    """Whether its condition holds in any example at all."""


class Pinning(Results):
    clauses: int
    """How many were tried."""
    unpinned: tuple[str, ...]
    """The rules of `unpinned_clauses`."""
    unpinned_clauses: tuple[Unpinned, ...]


class _Trace(NamedTuple):
    run: Run
    seconds: float
    held: frozenset[int]
    """The clauses whose conditions held."""
    early: frozenset[int]
    """Those that held on the way to its `begin at`."""


class _Try(NamedTuple):
    example: int
    seconds: float
    is_early: bool


class _Overdue(BaseException):
    """Without some ban, a search may have no end in sight."""


@contextmanager
def _allowed(seconds: float) -> Iterator[None]:
    """Raises `_Overdue` after so much processor time, where the system can tell."""
    if not hasattr(signal, "setitimer") or threading.current_thread() is not threading.main_thread():
        yield
        return

    def overdue(*_: object) -> None:
        raise _Overdue

    before = signal.signal(signal.SIGVTALRM, overdue)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds, 0.1)  # It repeats, since a finaliser would swallow the exception.
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


class _Bench:
    def __init__(self, suite: Suite, among: Sequence[str]) -> None:
        self.suite, self.among, self.examples = suite, among, suite.examples
        self.clauses = _chosen(suite, among)
        self.marks = [mark_of(clause) for clause in self.clauses]
        self.mutator = Mutator(self.examples[0].program if self.examples else suite.program)
        self._probed = self.mutator.probed(self.marks)
        self._boards = {index: group[0] for group in by_board(self.examples) for index in group}
        self._openings = {board: Openings() for board in self._boards.values()}

    def __reduce__(self) -> tuple[object, ...]:
        return _Bench, (self.suite, self.among)

    def trace(self, index: int) -> _Trace:
        """The engine is new, since what an earlier example left in its caches would hide what this one reads."""
        example, probes, early = self.examples[index], Probes(), set[int]()

        class Noted(Openings):
            def __setitem__(self, key: object, position: object) -> None:
                early.update(probes.read)
                super().__setitem__(key, position)  # type: ignore[assignment]

        started, openings = time.process_time(), Noted()
        engine = Engine(probes.fitted(replace(example.program, **self._probed)), self.suite.rules)
        rehearsal = Rehearsal(example, engine, openings)
        failure, held = rehearsal.failure(), probes.read
        if failure:  # The message must not speak of probes.
            rehearsal = Rehearsal(example, Engine(example.program, self.suite.rules), Openings())
            failure, held, early = rehearsal.failure(), *[set(range(len(self.marks)))] * 2
        else:
            self._openings[self._boards[index]] |= openings
        # A condition that reads a secret neither holds nor fails, and can be what hides a value.
        spans = {part.span for expr in example.secrets for part in within(example.program, expr)}
        held |= {number for number, mark in enumerate(self.marks) if mark in spans}
        run = self.suite.ran(failure, rehearsal.seen)
        return _Trace(run, time.process_time() - started, frozenset(held), frozenset(early))

    def tries(self, number: int, traces: Sequence[_Trace]) -> tuple[_Try, ...]:
        """The passing examples that a clause may have a say in: those about its rule first, and then the quickest."""
        rule = self.clauses[number].rule
        named = re.compile(rf"(?<![\w.]){re.escape(self.suite.rules[rule].number)}(?!\.?\w)")
        ranked = []
        for index, (example, trace) in enumerate(zip(self.examples, traces, strict=True)):
            is_cited = rule in example.cited
            if not trace.run.failure and (is_cited or number in trace.held):
                signs = (is_cited, bool(named.search(example.title)), rule in trace.run.seen)
                rank = (number not in trace.held, -sum(signs), trace.seconds)
                ranked.append((rank, _Try(index, trace.seconds, number in trace.early)))
        return tuple(one for _, one in sorted(ranked))

    def is_pinned(self, task: tuple[int, tuple[_Try, ...]]) -> bool:
        started, is_pinned = time.process_time(), self._fails(*task)
        if time.process_time() - started > _SLOW:
            gc.collect()  # Its engine's caches are in cycles, and a few runaway searches would fill the memory.
        return is_pinned

    def _fails(self, number: int, tries: Sequence[_Try]) -> bool:
        change, engines = self.mutator.without(self.marks[number]), dict[int, tuple[Engine, Openings]]()
        for index, seconds, is_early in tries:
            example, board = self.examples[index], self._boards[index]
            if board not in engines:
                engines[board] = Engine(replace(example.program, **change), self.suite.rules), Openings()
            engine, own = engines[board]
            try:
                with _allowed(_PATIENCE * (seconds + 1)):
                    if Rehearsal(example, engine, own if is_early else self._openings[board], noting=False).failure():
                        return True
            except _Overdue:
                return True
        return False


def _chosen(suite: Suite, among: Sequence[str]) -> list[Clause]:
    """The attached clauses of the rules of play; with `among`, of those rules, sections or files only."""

    def is_named(clause: Clause, name: str) -> bool:
        rule, path = suite.rules[clause.rule], PurePath(name).parts
        is_file = bool(path) and PurePath(rule.file).parts[-len(path) :] == path
        return is_file or name in (rule.label, rule.number) or rule.number.startswith(f"{name}.")

    attached = (one for one in suite.clauses if one.node.keyword in ATTACHED and suite.covers(one.node.span))
    found = [clause for clause in attached if suite.rules[clause.rule].source != DOCTRINE]
    for name in among:
        if not any(is_named(clause, name) for clause in found):
            raise UsageError(f"No rule or rule file named {name!r} has a clause that can be removed.")
    if not among:  # The library pins its own clauses, some of which a game's figures may leave with nothing to do.
        return [clause for clause in found if clause.node.span.written.layer != COMMON]
    return [clause for clause in found if any(is_named(clause, name) for name in among)]


def mutate(
    game: Path,
    variants: Iterable[Path] = (),
    matching: str = "",
    *,
    own: bool = False,
    among: Sequence[str] = (),
    jobs: int = 1,
    progress: Progress = lambda *_: None,
) -> Pinning:
    """The results of the examples too. One that fails as the rules stand pins nothing."""
    suite = Suite(gather(game, variants), matching, own)
    bench, traced = _Bench(suite, among), dict[int, _Trace]()
    for index, trace in spread(bench, _Bench.trace, range(len(suite.examples)), jobs):
        traced[index] = trace
        progress("examples", len(traced), len(suite.examples))
    traces = [traced[index] for index in sorted(traced)]
    tasks, loose = [(number, bench.tries(number, traces)) for number in range(len(bench.clauses))], []
    pinned = set[str]()
    for count, ((number, tries), is_pinned) in enumerate(spread(bench, _Bench.is_pinned, tasks, jobs), 1):
        if is_pinned:
            pinned.add(suite.rules[bench.clauses[number].rule].label)
        else:
            loose.append((number, any(number in traces[one.example].held for one in tries)))
        progress("clauses", count, len(tasks))
    found = [_unpinned(suite, bench.clauses[number], applies) for number, applies in sorted(loose)]
    results = suite.results([trace.run for trace in traces])
    # A rule can be pinned by what it keeps from happening, as when it leaves a side nothing to decide.
    unexercised = tuple(label for label in results.unexercised if label not in pinned)
    return Pinning(
        **dict(results.model_copy(update={"unexercised": unexercised})),
        clauses=len(tasks),
        unpinned=tuple(dict.fromkeys(one.rule for one in found)),
        unpinned_clauses=tuple(found),
    )


def _unpinned(suite: Suite, clause: Clause, applies: bool) -> Unpinned:
    file, line = clause.node.span[:2]
    text = (suite.sources.text(file) or "").split("\n")[line - 1].strip()
    if clause.node.span.origin:
        text = f"{clause.node.text} (from {clause.node.span.written.file})"
    rule = suite.rules[clause.rule].label
    return Unpinned(rule=rule, file=suite.sources.path(file), line=line, text=text, applies=applies)
