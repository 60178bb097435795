"""A compiled rulebook with its sources, and the context in which its faults become diagnostics."""

from __future__ import annotations

import unicodedata
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from kwdsl.compiler import cache
from kwdsl.compiler.diagnostics import Problem, RulebookError
from kwdsl.compiler.limits import overwhelmed, seconds_allowed
from kwdsl.compiler.load.sources import Revision, Sources, start_of
from kwdsl_interpreter.engine import Engine
from kwdsl_interpreter.english import listed, suggestion
from kwdsl_interpreter.errors import Fault
from kwdsl_interpreter.ir.expressions import Expr
from kwdsl_interpreter.ir.program import Program
from kwdsl_interpreter.limits import CLOCK, Overdue, TimeLimit
from kwdsl_interpreter.machine import Change, DeadEnd
from kwdsl_interpreter.results import Rule
from kwdsl_interpreter.views.cache import ViewCache

from .errors import UsageError

if TYPE_CHECKING:
    from kwdsl.compiler.check.names import Names

QUESTION = "question"
"""What stands for the file in a question's diagnostics."""
QUESTION_LIMIT = 5000


def shown_rules(program: Program, sources: Sources) -> tuple[Rule, ...]:
    return tuple(
        Rule(
            number=rule.number,
            name=rule.name,
            statement=rule.statement,
            also=rule.also,
            source=rule.source,
            note=rule.note,
            file=sources.path(rule.span.file),
            line=rule.span.line,
        )
        for rule in program.rules
    )


def one_of(what: str, name: object, known: list[str]) -> str:
    """The known name that a caller means, whatever its case."""
    found = next((one for one in known if one.casefold() == str(name).casefold()), None)
    if found is None:
        hint = suggestion(str(name), known) or (f"It may be {listed(known, 'or')}." if known else "This game has none.")
        raise UsageError(f"There is no {what} {name!r}. {hint}")
    return found


class RunContext(TimeLimit):
    """The context in which all rules are run. It may be nested, and used by several threads at once.

    It limits the processor time of the outermost `with`. It raises a fault in the rules as a `RulebookError` that
    quotes their source, and a fault in a typed question as a `UsageError`.
    """

    def __init__(self, sources: Sources, engine: Engine) -> None:
        super().__init__(seconds_allowed())
        self._sources, self._engine = sources, engine

    def __exit__(self, kind: object, fault: BaseException | None, traceback: object) -> None:
        CLOCK.depth -= 1  # This is `super().__exit__`, written out because it runs several times for every action.
        if fault is None:
            return
        if isinstance(fault, Overdue | RecursionError | MemoryError):
            problem = overwhelmed(fault, start_of(self._sources))
            if isinstance(fault, RecursionError):
                from kwdsl.compiler.pipeline import out_of_stack

                problem = out_of_stack(fault, self._sources)
                raise RulebookError([self._sources.diagnostic(problem)]) from None
            fault = Fault(f"{problem.message} {problem.help}".strip(), problem.span)
        if isinstance(fault, Fault):
            if fault.span.file == QUESTION:
                raise UsageError(fault.message) from None
            from kwdsl_interpreter.explain.questions import dead_end

            help = dead_end(self._engine, fault) if isinstance(fault, DeadEnd) else ""
            raise RulebookError([self._sources.diagnostic(Problem(fault.message, fault.span, help))]) from None


class CompiledRules:
    """A game with its variants, ready to play: the program, the sources that it came from, and its caches."""

    def __init__(self, sources: Sources) -> None:
        self.sources, self.digest = sources, sources.digest()
        program = cache.fetch(self.digest)
        if program is None:
            from kwdsl.compiler.pipeline import compile_sources  # Lark is slow to import, and a cache hit does without.

            program = compile_sources(sources).program
            cache.store_data(self.digest, program)
        self.program = program
        self.engine = Engine(program, shown_rules(program, sources))
        self.view_cache = ViewCache(self.engine.fast)
        self.running = RunContext(sources, self.engine)
        """Whatever uses `engine` does so inside `with rules.running:`."""
        self.question = lru_cache(maxsize=256)(self._question)
        """Compiles an expression that a caller has typed. Raises `UsageError`."""
        self.edit = lru_cache(maxsize=1024)(self._edit)
        """Compiles one statement of an edit. Raises `Problem`."""

    @staticmethod
    def of(sources: Sources) -> CompiledRules:
        """Shares one object among recent callers with the same sources, so that its caches stay warm."""
        return _shared(sources.revision())

    def __reduce__(self) -> tuple[object, ...]:
        return CompiledRules.of, (self.sources,)

    @cached_property
    def _names(self) -> Names:
        from kwdsl.compiler.check.names import Names

        return Names.of(self.program)

    def _edit(self, text: str) -> Change:
        from kwdsl.compiler.check.ids import with_quotes
        from kwdsl.compiler.edits import compile_edit, with_hex_numbers

        try:
            return compile_edit(text, self.program)
        except Problem as problem:
            requoted = with_quotes(text, (piece.name for piece in self.program.pieces if not piece.name.isdigit()))
            for reading in dict.fromkeys((requoted, with_hex_numbers(requoted, self.program))):
                with suppress(Problem):
                    return compile_edit(reading, self.program)
            raise problem from None

    def _question(self, text: str) -> Expr:
        from kwdsl.compiler.check.ids import with_quotes
        from kwdsl.compiler.check.questions import check_question
        from kwdsl.compiler.syntax.parse import parse_question

        text = " ".join(unicodedata.normalize("NFC", text).split())
        if len(text) > QUESTION_LIMIT:
            raise UsageError(f"A question may have at most {QUESTION_LIMIT} characters.")
        try:
            return check_question(parse_question(QUESTION, text), self.program, self._names)
        except Problem as problem:
            # A question may leave out the quotes round an id such as `9 Pz`, if it makes no sense otherwise.
            requoted = with_quotes(text, (piece.name for piece in self.program.pieces if not piece.name.isdigit()))
            if requoted != text:
                return self._question(requoted)
            found = self.sources.diagnostic(problem, text=text)
            raise UsageError(str(found).partition("error: ")[2]) from None


@lru_cache(maxsize=8)
def _shared(revision: Revision) -> CompiledRules:
    return CompiledRules(revision.sources)
