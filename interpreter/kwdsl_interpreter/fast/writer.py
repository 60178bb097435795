"""Assembles the text of generated functions, and compiles it.

The text holds only the generator's own words and numbered names. Whatever comes from a rulebook is bound to such a
name as a value, so no rulebook can put code here. A name's first letter says what it is: c a bound constant, d a
function, h a hoisted value, t a temporary and v a local of the rules.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from types import CodeType

from kwdsl_interpreter.ir.types import Value

Function = Callable[..., Value]


@lru_cache(maxsize=8192)
def compiled(text: str) -> CodeType:
    """Rules of the same shape have the same text, since their constants are bound and not written."""
    return compile(text, "<rules>", "exec")


class ModuleWriter:
    """One module of generated functions, with its own global `namespace`."""

    def __init__(self, shared: Mapping[str, object]) -> None:
        self.namespace = dict(shared)
        self._lines: list[str] = []
        self._count = 0

    def fresh(self, letter: str) -> str:
        self._count += 1
        return f"{letter}{self._count}"

    def bind(self, value: object) -> str:
        """A name by which the text can refer to an object."""
        name = self.fresh("c")
        self.namespace[name] = value
        return name

    def define(self, parameters: Iterable[str], body: Iterable[str]) -> str:
        """Add a function, and give its name. It takes the position as `p` first, and has its facts as `f`."""
        name = self.fresh("d")
        self._lines += [f"def {name}({', '.join(['p', *parameters])}):", "    f = p[0]"]
        self._lines += [f"    {line}" for line in body]
        return name

    def build(self, name: str) -> Function:
        exec(compiled("\n".join(self._lines)), self.namespace)
        function = self.namespace[name]
        assert callable(function)
        return function
