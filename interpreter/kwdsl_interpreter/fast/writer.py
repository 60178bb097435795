"""Assembles the text of generated functions, and compiles it.

The text holds only the generator's own words and numbered names. Whatever comes from a rulebook is bound to such a
name as a value, so no rulebook can put code here. A name's first letter says what it is: c a bound constant, d a
function, h a hoisted value, t a temporary and v a local of the rules.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from sys import intern
from types import CodeType

from kwdsl_interpreter.ir.types import Value

Function = Callable[..., Value]
_FACTS = re.compile(r"\bf\b")


@lru_cache(maxsize=8192)
def compiled(text: str) -> CodeType:
    """Rules of the same shape have the same text, since their constants are bound and not written."""
    return compile(text, "<rules>", "exec")


def _copied(code: CodeType) -> CodeType:
    """Python tunes a code object to the globals that it runs with, so modules that shared one would undo the tuning."""
    return code.replace(co_consts=tuple(_copied(one) if isinstance(one, CodeType) else one for one in code.co_consts))


def indented(lines: Iterable[str]) -> list[str]:
    return [f"    {line}" for line in lines]


class ModuleWriter:
    """One module of generated functions, with its own global `namespace`."""

    def __init__(self, shared: Mapping[str, object]) -> None:
        self.namespace = dict(shared)
        self._lines: list[str] = []
        self._count = 0

    def fresh(self, letter: str) -> str:
        self._count += 1
        return intern(f"{letter}{self._count}")

    def bind(self, value: object) -> str:
        """A name by which the text can refer to an object."""
        name = self.fresh("c")
        self.namespace[name] = value
        return name

    def define(self, parameters: Iterable[str], body: Iterable[str], name: str = "") -> str:
        """Add a function, and give its name. It takes the position as `p` first, and has its facts as `f`."""
        name = name or self.fresh("d")
        text = "\n    ".join(body)
        facts = "f = p.facts\n    " if _FACTS.search(text) else ""
        self._lines.append(f"def {name}({', '.join(['p', *parameters])}):\n    {facts}{text}")
        return name

    def build(self, name: str) -> Function:
        """Compiles the functions that have been added since the last call, and gives one of them."""
        text, self._lines = "\n".join(self._lines), []
        exec(_copied(compiled(text)), self.namespace)
        function = self.namespace[name]
        assert callable(function)
        return function
