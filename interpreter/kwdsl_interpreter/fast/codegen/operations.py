"""Writes the built-ins and the look-ups in an index, given the text of their arguments."""

from functools import lru_cache

from kwdsl_interpreter.fast.host import Host
from kwdsl_interpreter.fast.writer import ModuleWriter
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir.builtins import Builtin

_SIGNS = {Builtin.ADD: "+", Builtin.SUBTRACT: "-"}


class Operations:
    def __init__(self, host: Host, module: ModuleWriter) -> None:
        self._host, self._bind, self._fresh = host, module.bind, module.fresh

    def operation(self, expr: x.Op, args: list[str]) -> str:
        """Some built-ins are quicker as a look-up in a table that can be chosen now."""
        board = self._host.program.board
        match expr.builtin, expr.args:
            case Builtin.IS, (_, x.Const(value=None)):
                return f"({args[0]} is None)"
            case Builtin.BETWEEN, (x.Const(value=feature), _, _):
                return f"(({args[1]}, {args[2]}) in {self._bind(board.crossings.get(feature, frozenset()))})"
            case Builtin.LOOKUP | Builtin.PART, (x.Const(value=tuple() as pairs), _):
                return f"{self._bind(dict(pairs))}[{args[1]}]"
            case Builtin.DISTANCE, _ if board.is_grid:
                cells, by_offset = map(self._bind, board.offset_distances)
                return f"{by_offset}[{cells}[{args[0]}] - {cells}[{args[1]}]]"
            case Builtin.LIST, _:
                return f"({''.join(f'{arg}, ' for arg in args)})"
            case Builtin.SET, (_,):
                kept = self._fresh("t")
                return f"(NOBODY if ({kept} := {args[0]}) is None else frozenset(({kept},)))"
            case Builtin.NEIGHBOURS, _:
                return f"{self._bind(board.around)}[{args[0]}]"
            case Builtin.TURNED, _:
                return f"{self._bind(lru_cache(256)(board.turned))}({args[0]}, {args[1]})"
            case Builtin.TOWARD, _:
                return f"{self._bind(board.ways)}[{args[0]}].get({args[1]})"
        return self.applied(expr.builtin, args)

    def applied(self, builtin: Builtin, args: list[str]) -> str:
        if builtin is Builtin.MULTIPLY:
            return f"bounded({args[0]} * {args[1]})"
        if builtin in _SIGNS:
            kept, result = self._fresh("t"), f"{args[0]} {_SIGNS[builtin]} {args[1]}"
            return f"({kept} if ({kept} := {result}).__class__ is int else bounded({kept}))"
        template: str = builtin.value.python
        if template:
            return template.format(*args)
        return f"{self._bind(self._host.operations[builtin])}({', '.join(args)})"

    def held(self, column: int, type_name: str, holder: str) -> str:
        """The pieces in a place or on a carrier."""
        return f"{self.index(column, type_name)}.get({holder}, NOBODY)"

    def index(self, column: int, type_name: str) -> str:
        """It is used as it is if the column is the one last seen."""
        index, kept = self._bind(self._host.holdings(column, type_name)), self._fresh("t")
        return f"({kept}[1] if ({kept} := {index}.last)[0] is f[{column:d}] else {index}.of(f[{column:d}]))"
