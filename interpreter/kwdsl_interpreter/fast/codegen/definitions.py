"""Writes a definition or a value as a function with its cache, and the calls to one."""

from collections.abc import Sequence
from functools import partial

from kwdsl_interpreter.fast.host import Host
from kwdsl_interpreter.fast.incremental import Supported, support
from kwdsl_interpreter.fast.writer import Function, ModuleWriter
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir.formulas import Formula
from kwdsl_interpreter.ir.program import PLACES
from kwdsl_interpreter.ir.types import Value
from kwdsl_interpreter.memo import ENTRIES, Latest, Memo

from .context import Coder, Context, deadline, hoisted, marked
from .operations import Operations

_INLINED = 30
"""The most nodes in a definition that is inlined."""


class Definitions:
    def __init__(self, host: Host, module: ModuleWriter, operations: Operations, code: Coder) -> None:
        self._host, self._program, self._reads = host, host.program, host.reads
        self._module, self._bind, self._fresh = module, module.bind, module.fresh
        self._operations, self._code = operations, code

    def function(self, formula: Formula) -> Function:
        names = {parameter.name: self._fresh("v") for parameter in formula.parameters}
        body = [deadline(self._module, formula.base.span), *self._stages(formula, Context(names))]
        if self._is_cached(formula) and self._host.has_support(formula):
            kept = Supported(self._reads.of_declaration(formula).columns, partial(support, self._host, formula))
            work_out, key = self._module.define(names.values(), [*body, "return result"]), ", ".join(names.values())
            body = self._looked_up(self._host.memos(formula), "f", "table", f"({key})", "result")
            body.append(f"result = table[({key})] = {self._bind(kept.value)}(p, {work_out}, {key})")
        elif self._is_cached(formula) and self._reads.of_declaration(formula).static:
            table, key = self._bind(self._host.constants(formula)), f"({', '.join(names.values())})"
            lookup = [f"result = {table}.get({key}, UNSET)", "if result is not UNSET: return result"]
            body = [*lookup, *body, f"if len({table}) >= {ENTRIES:d}: {table}.clear()", f"{table}[{key}] = result"]
        elif self._is_cached(formula):
            reads, key = self._reads.of_declaration(formula), f"({', '.join(names.values())})"
            lookup = self._looked_up(self._host.memos(formula), "f", "table", key, "result")
            if not reads.stack:
                body = [*lookup, *body, f"table[{key}] = result"]
            else:
                # A result that read the stack goes in `here`, for this position alone. Finding it there is a read of
                # the stack too, as far as the definitions that called this one are concerned.
                lookup += self._looked_up(Latest(), "p", "here", key, marked("result"))
                body = [*lookup, "mark = MARK[0]", *body, f"(table if mark is MARK[0] else here)[{key}] = result"]
        return self._module.build(self._module.define(names.values(), [*body, "return result"]))

    def _is_cached(self, formula: Formula) -> bool:
        """Pieces move so often that a cheap value which reads their places is not worth caching."""
        reads = self._reads.of_declaration(formula)
        return self._host.is_costly(formula) or (
            formula.is_modified and not reads.stack and PLACES not in reads.columns
        )

    def _looked_up(
        self, memo: Memo[Value] | Latest[Value], subject: str, table: str, key: str, result: str
    ) -> list[str]:
        name = self._bind(memo)
        return [
            f"subject, {table} = {name}.last",
            f"if subject is not {subject}: {table} = {name}.table({subject})",
            f"result = {table}.get({key}, UNSET)",
            f"if result is not UNSET: return {result}",
        ]

    def _stages(self, formula: Formula, at: Context) -> list[str]:
        lines = [f"result = {self._code(formula.base, at)}"]
        if formula.sets:
            tests = [f"if {self._code(m.guard, at)}: sets.add({self._code(m.amount, at)})" for m in formula.sets]
            # The unpacking raises `ValueError` if two rules disagree.
            lines = ["sets = set()", *tests, "if sets: (result,) = sets", f"else: {lines[0]}"]
        for stage in formula.stages:
            for modifier in stage.modifiers:
                changed = self._operations.applied(modifier.change.builtin, ["result", self._code(modifier.amount, at)])
                if modifier.rounding:
                    changed = f"{self._bind(modifier.rounding)}({changed})"
                lines.append(f"if {self._code(modifier.guard, at)}: result = {changed}")
            if stage.rounding:
                lines.append(f"result = {self._bind(stage.rounding)}(result)")
        return lines

    def call(self, expr: x.Call, at: Context) -> str:
        host, formula = self._host, self._program.formulas[expr.formula]
        is_plain = not (formula.is_modified or self._reads.of_declaration(formula).costly)
        if is_plain and host.inlined_size(formula.base) <= _INLINED:
            return self._inlined(formula, expr.args, at)
        name, namespace = self._fresh("c"), self._module.namespace

        def first_call(*args: Value) -> Value:
            """A definition is generated only if it is reached, and then takes this stub's place."""
            namespace[name] = function = host.formula(formula)
            return function(*args)

        namespace[name] = first_call
        is_static = self._reads.of_declaration(formula).static
        listed = ", ".join(self._code(arg, at) for arg in expr.args)
        if not self._is_cached(formula) or (at.hoisted is None and not is_static):
            return f"{name}(p, {listed})"
        # In a loop, the definition's table is fetched once, and a result that is in it needs no call.
        if at.hoisted is None or is_static:
            table = self._bind(host.constants(formula))
        else:
            table = hoisted(self._module, f"{self._bind(host.memos(formula).table)}(f)", at.hoisted)
        key, found = self._fresh("t"), self._fresh("t")
        lookup = f"({found} := {table}.get({key} := ({listed}), UNSET))"
        return f"({found} if {lookup} is not UNSET else {name}(p, {'' if len(expr.args) == 1 else '*'}{key}))"

    def _inlined(self, formula: Formula, args: Sequence[x.Expr], at: Context) -> str:
        """Each argument is evaluated once, before the body, in a condition that always holds."""
        names, varying, bindings = {}, set(), []
        for (name, _), arg in zip(formula.parameters, args, strict=True):
            code = self._code(arg, at)
            names[name] = code if code.isidentifier() else self._fresh("v")
            if names[name] != code:
                bindings.append(f"({names[name]} := {code}) is {names[name]}")
            if x.free_names(arg) & at.varying:
                varying.add(name)
        body = self._code(formula.base, at._replace(names=names, varying=frozenset(varying)))
        return f"({body} if {' and '.join(bindings)} else None)" if bindings else body
