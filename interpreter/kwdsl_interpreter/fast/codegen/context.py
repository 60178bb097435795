"""Where in the generated text an expression stands, and the pieces of text that all its writers use."""

from collections.abc import Callable
from typing import NamedTuple

from kwdsl_interpreter.errors import Span
from kwdsl_interpreter.fast.writer import ModuleWriter
from kwdsl_interpreter.ir.expressions import Expr, free_names


class Context(NamedTuple):
    """Where in the generated text an expression stands."""

    names: dict[str, str]
    """The Python variable of each local."""
    varying: frozenset[str] = frozenset()
    """The locals that change from one round of the enclosing loop to the next."""
    hoisted: list[str] | None = None
    """In a loop, the variables that keep what is the same in every round. The loop's function declares them."""
    depth: int = 0
    folding: bool = True
    """False inside a part that is already kept for good."""
    innermost: tuple[str, ...] = ()
    """The names of the innermost occasion, if it is known. Its fields are then in the variable `w`."""


Coder = Callable[[Expr, Context], str]
"""It gives an expression's text, which needs no brackets round it."""


def hoisted(module: ModuleWriter, code: str, variables: list[str]) -> str:
    """Works something out on first use in a loop, and keeps it in a new one of the loop's `variables`."""
    kept = module.fresh("h")
    variables.append(kept)
    return f"({kept} if {kept} is not UNSET else ({kept} := {code}))"


def declared(variables: list[str]) -> list[str]:
    return [f"{' = '.join(variables)} = UNSET"] if variables else []


def deadline(module: ModuleWriter, span: Span) -> str:
    return f"(may_skip_check() or check_deadline({module.bind(span)}))"


def marked(code: str) -> str:
    """Notes that the control stack is read; see `Host.stack_mark`."""
    return f"(SET_MARK(0, NEW_MARK()) or {code})"


def environment(module: ModuleWriter, expr: Expr, at: Context) -> str:
    """A dictionary of the locals that an expression reads."""
    return "{" + ", ".join(f"{module.bind(name)}: {at.names[name]}" for name in sorted(free_names(expr))) + "}"
