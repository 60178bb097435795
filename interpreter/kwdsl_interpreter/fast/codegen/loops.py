"""Writes the loops: `any`, `each`, `sum of` and their kin."""

from typing import assert_never

from kwdsl_interpreter.fast.host import Host, is_short
from kwdsl_interpreter.fast.incremental import KeptSet, kept_form
from kwdsl_interpreter.fast.writer import ModuleWriter
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir.program import PLACES
from kwdsl_interpreter.ir.types import TRUTH
from kwdsl_interpreter.routes.steps import reach_of

from .context import Coder, Context, declared, environment
from .operations import Operations

_MANY = 24
"""The size from which a fixed collection is worth filtering once."""


class Loops:
    def __init__(self, host: Host, module: ModuleWriter, operations: Operations, code: Coder) -> None:
        self._host, self._program, self._reads = host, host.program, host.reads
        self._module, self._bind, self._fresh = module, module.bind, module.fresh
        self._operations, self._code = operations, code

    def loop(self, expr: x.Over, at: Context) -> str:
        """A loop is a function of its own, which takes the members and the locals that it reads."""
        if expr.name == x.CARGO and isinstance(expr.where, x.Op) and isinstance(expr.where.args[0], x.Read):
            carrier = self._program.attributes[expr.where.args[0].attribute]
            assert carrier.column is not None
            return self._operations.held(carrier.column, carrier.owner, self._code(expr.where.args[1], at))
        if expr.mode is x.Gather.ANY and expr.where and is_short(expr):
            assert isinstance(expr.source, x.Const)
            each = [x.Const(expr.source.type.member, expr.span, one) for one in expr.source.value]
            tests = [x.with_locals(expr.where, {expr.name: one}) for one in each]
            return f"(not not ({' or '.join(self._code(test, at) for test in tests)}))"
        if isinstance(expr.body, x.Occupants) and expr.mode is x.Gather.SET and not expr.where:
            if isinstance(expr.body.place, x.Local) and expr.body.place.name == expr.name:
                index = self._operations.index(PLACES, expr.type.member.name)
                return f"NOBODY.union(*filter(None, map({index}.get, {self._code(expr.source, at)})))"
        expr, reads = kept_form(self._reads, expr)
        members, tests = self._members(expr, at)
        taken = sorted(frozenset[str]().union(*(x.free_names(p) for p in (*tests, expr.body) if p)) - {expr.name})
        if reads:
            taken = sorted(x.free_names(expr))
        names = {name: self._fresh("v") for name in (expr.name, *taken)}
        kept: list[str] = []
        inner = Context(names, frozenset((expr.name,)), kept)
        test = " and ".join(self._code(part, inner) for part in tests) or "True"
        item = self._code(expr.body, inner) if expr.body else names[expr.name]
        before, action, result = _gathering(expr, item)
        if reads:
            share = item if expr.body and expr.body.type.is_collection else f"({item},)"
            before, action, result = ["found = {}"], f"found[{names[expr.name]}] = {share}", "found"
        loop = [*before, f"for {names[expr.name]} in members:", f"    if {test}: {action}", f"return {result}"]
        helper = self._module.define(["members", *(names[name] for name in taken)], [*declared(kept), *loop])
        given = ", ".join([members, *(at.names[name] for name in taken)])
        return f"{self._bind(KeptSet(reads).value)}(p, {helper}, {given})" if reads else f"{helper}(p, {given})"

    def _members(self, expr: x.Over, at: Context) -> tuple[str, list[x.Expr]]:
        """What to loop over, and the tests left to make. Leading tests that never change are made only once."""
        source, tests, fixed = expr.source, x.conjuncts(expr.where) if expr.where else [], []
        if isinstance(source, x.Const) and len(source.value or ()) >= _MANY:
            while tests and self._reads.of(tests[0]).static:
                fixed.append(tests.pop(0))
        if isinstance(source, x.Survey) and expr.mode is x.Gather.ANY and not self._reads.of(source).stack:
            given = f"{self._bind(self._host)}, p, {self._bind(source.trip)}, {environment(self._module, source, at)}"
            return f"{self._bind(reach_of)}({given}).places()", tests  # It searches no further than it must.
        if not fixed:
            return self._code(source, at), tests
        condition = x.And(TRUTH, expr.span, tuple(fixed))
        taken = sorted(x.free_names(condition) - {expr.name})
        members = self._host.prefiltered(source, condition, expr.name, taken)
        return f"{self._bind(members)}(p, {', '.join(at.names[name] for name in taken)})", tests


def _gathering(expr: x.Over, item: str) -> tuple[list[str], str, str]:
    """The lines before a loop, its statement for each member that counts, and its result."""
    match expr.mode:
        case x.Gather.ANY:
            return [], "return True", "False"
        case x.Gather.SET if expr.body and expr.body.type.is_collection:
            return ["found = set()"], f"found.update({item})", "frozenset(found) - NOTHING"
        case x.Gather.SET:
            result = "frozenset(found) - NOTHING"
        case x.Gather.EACH:
            result = "frozenset(found)"
        case x.Gather.SUM:
            result = "total(found)"
        case x.Gather.LEAST:  # Adding 0 raises `TypeError` for a lone `None`, which `min` would let through.
            result = "min([one + 0 for one in found], default=None)"
        case x.Gather.GREATEST:
            result = "max([one + 0 for one in found], default=None)"
        case _:
            assert_never(expr.mode)
    return ["found = []"], f"found.append({item})", result
