"""Messages about a rulebook's faults, and their collection."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Literal

from kwdsl_interpreter.english import suggestion
from kwdsl_interpreter.errors import Span
from kwdsl_interpreter.results import FileName, Model

_OUR_WORDS = {"true": "yes", "false": "no", "none": "nothing", "null": "nothing", "string": "text", "str": "text"}
_OUR_WORDS |= dict.fromkeys(("int", "integer", "float"), "number") | dict.fromkeys(("bool", "boolean"), "truth")


class Diagnostic(Model):
    """A mistake or a doubtful point in a rulebook, and where it is."""

    file: FileName
    """The file that it is in. A reply to a call gives only the file's name."""
    line: int
    """Its line in the file, counted from 1."""
    column: int
    """The column at which it starts, counted from 1."""
    end_column: int
    """The column just after its end."""
    severity: Literal["error", "warning"]
    """An error keeps the rules from being used, and a warning does not."""
    message: str
    """What is wrong, in a sentence."""
    help: str = ""
    """How to put it right. It may be empty."""
    excerpt: str = ""
    """The text of that line. It is empty if there is none to show."""

    def __str__(self) -> str:
        lines = [f"{self.file}:{self.line}:{self.column}: {self.severity}: {self.message}"]
        if self.excerpt:
            skipped = max(0, self.column - 100)
            shown = self.excerpt[skipped : skipped + 160]
            width = max(1, min(self.end_column - self.column, len(shown) - (self.column - 1 - skipped)))
            lines += [f"    {shown}", f"    {' ' * (self.column - 1 - skipped)}{'^' * width}"]
        if self.help:
            lines.append(f"    {self.help}")
        return "\n".join(lines)


class RulebookError(Exception):
    """A rulebook cannot be read or compiled, or one of its rules fails in play."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = list(diagnostics)
        super().__init__(self.diagnostics)

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


class Problem(Exception):
    """One fault. Raising it abandons the clause at hand; the rest are still checked."""

    def __init__(self, message: str, span: Span, help: str = "", cause: Span | None = None) -> None:
        super().__init__(message)
        self.message, self.span, self.help = message, span, help
        self.cause = cause
        """The place in the rules that failed, if `span` is the line of an example that led there."""


class AlreadyReported(Exception):
    """This clause rests on one whose fault has been reported, so it is passed over in silence."""


def unknown(what: str, name: str, span: Span, known: Iterable[str], otherwise: str = "") -> Problem:
    """The error for an unknown name. Its help is the nearest name that is `known`, or failing that `otherwise`."""
    ours = _OUR_WORDS.get(name.casefold(), name)
    hint = f"Write `{ours}`." if ours != name else suggestion(name, known) or otherwise
    return Problem(f"There is no {what} named {name}.", span, hint)


class Report:
    """The problems found in one compilation. One that is found twice in the same place is kept once."""

    def __init__(self, *, as_released: bool = False) -> None:
        self._as_released = as_released
        self.is_corrected = False
        """Whether these rules mean something else than they did under semantics 1."""
        self.errors: dict[tuple[Span, str], Problem] = {}
        self.warnings: dict[tuple[Span, str], Problem] = {}

    def reads_as_released(self) -> bool:
        """Whether to repeat a misreading of semantics 1, for an old record. Ask only where the readings differ."""
        self.is_corrected = True
        return self._as_released

    def error(self, problem: Problem) -> None:
        self.errors.setdefault((problem.span, problem.message), problem)

    def distinct_errors(self) -> list[tuple[Span, str]]:
        """Their keys. One inside a mechanic mostly follows from another, so it is kept only if none lies outside.

        Even then, only the first in each mechanic is kept.
        """
        outside = [(span, message) for span, message in self.errors if not span.origin]
        return outside or list({span[:3]: (span, message) for span, message in reversed(self.errors)}.values())

    def warn(self, problem: Problem) -> None:
        self.warnings.setdefault((problem.span, problem.message), problem)

    @contextmanager
    def catching(self) -> Iterator[None]:
        """Notes a `Problem` that is raised inside the `with`, and carries on after it."""
        try:
            yield
        except Problem as problem:
            self.error(problem)
        except AlreadyReported:
            pass


def refuse(file: object, message: str, help: str = "", line: int = 1, column: int = 1) -> RulebookError:
    """The error for a file that cannot be loaded, before there are any `Sources` to quote from."""
    found = Diagnostic(
        file=str(file), line=line, column=column, end_column=column, severity="error", message=message, help=help
    )
    return RulebookError([found])
