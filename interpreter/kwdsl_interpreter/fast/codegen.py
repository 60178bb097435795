"""Expressions written out as Python functions, for the fast evaluator.

The text holds only this module's own words and numbered names. Whatever comes from a rulebook is bound
to such a name as a value, so no rulebook can put code here.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from itertools import count
from time import monotonic
from types import CodeType
from typing import TYPE_CHECKING, NamedTuple

from kwdsl_interpreter.actions.legal import can
from kwdsl_interpreter.evaluator import first_lapse, read_field
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir.arithmetic import bounded, total
from kwdsl_interpreter.ir.builtins import BUILTINS, Builtin
from kwdsl_interpreter.ir.program import PLACES, Change, Formula, Modifier
from kwdsl_interpreter.ir.types import TRUTH, Form, Value
from kwdsl_interpreter.limits import DUE, check_deadline
from kwdsl_interpreter.memo import Latest, Memo
from kwdsl_interpreter.routes.steps import survey

if TYPE_CHECKING:
    from .evaluator import FastEvaluator

Function = Callable[..., Value]

_DEEPEST = 24
"""Nodes nested in one Python expression. A deeper part gets a function of its own."""
_INLINED = 30
"""The most nodes in a definition that is written out where it is used."""
_MANY = 24
"""The size from which a fixed collection is worth sifting once."""

_SIGNS = {Builtin.ADD: "+", Builtin.SUBTRACT: "-"}
_GATHERED = {
    "each": "frozenset(found)",
    "sum": "total(found)",
    "least": "min([one + 0 for one in found], default=None)",
    "greatest": "max([one + 0 for one in found], default=None)",
    "set": "frozenset(found) - NOTHING",
}
_SHARED = {"UNSET": object(), "NOBODY": frozenset(), "NOTHING": frozenset((None,)), "bounded": bounded, "total": total}
_SHARED |= {"NOW": monotonic, "DUE": DUE, "check_deadline": check_deadline}
_SHARED |= {"MARK": (_mark := [0]), "STAMP": partial(next, map(partial(_mark.__setitem__, 0), count(1)))}
_MARKED = "(STAMP() or {})"
"""Changes `MARK[0]` to a number that it never held. Another thread's stamp only makes a result seem short-lived."""


class _Scope(NamedTuple):
    """Where an expression stands: `p` is the position, `f` its facts, and `names` gives each local's variable."""

    names: dict[str, str]
    varying: frozenset[str] = frozenset()
    hoisted: list[str] | None = None
    """In a loop, the variables that keep what is the same in every round. The `varying` locals are not."""
    depth: int = 0
    folding: bool = True


@lru_cache(maxsize=8192)
def _compiled(text: str) -> CodeType:
    return compile(text, "<rules>", "exec")


class Source:
    """Writes one function and its helpers."""

    def __init__(self, fast: FastEvaluator) -> None:
        self.fast, self.program, self.reads = fast, fast.program, fast.reads
        self.bound: dict[str, Value] = dict(_SHARED)
        self.lines: list[str] = []
        self.count = 0
        self.is_formula = False

    def of_expression(self, expr: x.Expr, given: Sequence[str] = ()) -> Function:
        """`function(position, env, *given)`."""
        names, loads = self._loaded(expr, given)
        body = [*loads, f"return {self._code(expr, _Scope(names))}"]
        return self._built(self._defined(["e", *(names[name] for name in given)], body))

    def of_sifting(self, ban: x.Expr, name: str) -> Function:
        """`function(position, env, values)` yields each value for which, as `name`, the ban does not apply."""
        names, loads = self._loaded(ban, (name,))
        hoisted: list[str] = []
        test = self._code(ban, _Scope(names, frozenset((name,)), hoisted))
        loop = [f"for {names[name]} in values:", f"    if not {test}: yield {names[name]}"]
        return self._built(self._defined(["e", "values"], [*loads, *_unset(hoisted), *loop]))

    def of_formula(self, formula: Formula) -> Function:
        """`function(position, *arguments)`."""
        names = {parameter.name: self._fresh("v") for parameter in formula.parameters}
        self.is_formula = True
        body = [self._heeded(formula.base), *self._staged(formula, _Scope(names))]
        if self._is_remembered(formula):
            reads, key = self.reads.of_declaration(formula), _key(names.values())
            recall = self._recalled(Memo(reads.columns), "f", "table", key, "result")
            if not reads.stack:
                body = [*recall, *body, f"table[{key}] = result"]
            else:  # A result is good for one position only if the control stack was read on the way to it.
                recall += self._recalled(Latest(), "p", "here", key, _MARKED.format("result"))
                body = [*recall, "mark = MARK[0]", *body, f"(table if mark == MARK[0] else here)[{key}] = result"]
        return self._built(self._defined(names.values(), [*body, "return result"]))

    def _recalled(self, memo: Memo | Latest, subject: str, table: str, key: str, result: str) -> list[str]:
        name = self._bind(memo)
        return [
            f"subject, {table} = {name}.last",
            f"if subject is not {subject}: {table} = {name}.table({subject})",
            f"result = {table}.get({key}, UNSET)",
            f"if result is not UNSET: return {result}",
        ]

    def _is_remembered(self, formula: Formula) -> bool:
        reads = self.reads.of_declaration(formula)
        return reads.costly or (_is_staged(formula) and not reads.stack and PLACES not in reads.columns)

    def _staged(self, formula: Formula, scope: _Scope) -> list[str]:
        lines = [f"result = {self._code(formula.base, scope)}"]
        if formula.sets:
            tests = [f"if {self._code(m.guard, scope)}: sets.add({self._code(m.amount, scope)})" for m in formula.sets]
            # Two that disagree are a slip.
            lines = ["sets = set()", *tests, "if sets: (result,) = sets", f"else: {lines[0]}"]
        for stage in formula.stages:
            for modifier in stage.modifiers:
                changed = self._changed(modifier, "result", self._code(modifier.amount, scope))
                lines.append(f"if {self._code(modifier.guard, scope)}: result = {changed}")
            if stage.rounding:
                lines.append(f"result = {self._bind(stage.rounding)}(result)")
        return lines

    def _loaded(self, expr: x.Expr, given: Sequence[str]) -> tuple[dict[str, str], list[str]]:
        taken = sorted(x.free_names(expr).difference(given))
        names = {name: self._fresh("v") for name in (*given, *taken)}
        return names, [f"{names[name]} = e[{self._bind(name)}]" for name in taken]

    def _fresh(self, letter: str) -> str:
        self.count += 1
        return f"{letter}{self.count}"

    def _bind(self, value: Value) -> str:
        name = self._fresh("c")
        self.bound[name] = value
        return name

    def _defined(self, parameters: Iterable[str], body: Iterable[str]) -> str:
        name = self._fresh("d")
        self.lines += [f"def {name}({', '.join(['p', *parameters])}):", "    f = p[0]", *(f"    {b}" for b in body)]
        return name

    def _built(self, name: str) -> Function:
        exec(_compiled("\n".join(self.lines)), self.bound)
        function: Function = self.bound[name]
        return function

    def _apart(self, expr: x.Expr, scope: _Scope, position: str = "p") -> str:
        """A call to a function of its own."""
        taken = sorted(x.free_names(expr))
        names = {name: self._fresh("v") for name in taken}
        helper = self._defined(names.values(), [f"return {self._code(expr, _Scope(names, folding=scope.folding))}"])
        return f"{helper}({', '.join([position, *(scope.names[name] for name in taken)])})"

    def _code(self, expr: x.Expr, scope: _Scope) -> str:
        if isinstance(expr, x.Local):
            return scope.names[expr.name]
        if isinstance(expr, x.Const):
            return self._bind(expr.value)
        if scope.depth > _DEEPEST:
            return self._apart(expr, scope)
        inner, free = scope._replace(depth=scope.depth + 1), x.free_names(expr)
        write = self._written
        is_slight = isinstance(expr, x.Guard) or (isinstance(expr, x.Read) and not isinstance(expr.subject, x.Field))
        if not is_slight and scope.folding and not free and self.reads.of(expr).static:
            kept = self._bind([])
            code = write(expr, inner._replace(hoisted=None, folding=False))
            return f"({kept}[0] if {kept} else ({kept}.append({code}) or {kept}[0]))"
        if not is_slight and scope.hoisted is not None and not free & scope.varying:
            return self._hoisted(write(expr, inner._replace(hoisted=None)), scope.hoisted)
        return write(expr, inner)

    def _written(self, expr: x.Expr, scope: _Scope) -> str:
        code: str = getattr(self, f"_{type(expr).__name__.lower()}")(expr, scope)
        if isinstance(expr, x.Over) or (isinstance(expr, x.Op) and _is_bulky(expr)):
            code = f"({self._heeded(expr)} and {code})"
        own = self.reads.own(expr.trip if isinstance(expr, x.Survey | x.Reaches) else expr)
        return _MARKED.format(code) if self.is_formula and own.stack and not isinstance(expr, x.Call) else code

    def _heeded(self, expr: x.Expr) -> str:
        return f"(NOW() < DUE[0] or check_deadline({self._bind(expr.span)}))"

    def _hoisted(self, code: str, hoisted: list[str]) -> str:
        """Worked out when first needed, and not before, since it may fail where the rule never asks for it."""
        hoisted.append(kept := self._fresh("h"))
        return f"({kept} if {kept} is not UNSET else ({kept} := {code}))"

    def _listed(self, exprs: Iterable[x.Expr], scope: _Scope) -> str:
        return "".join(f"{self._code(expr, scope)}, " for expr in exprs)

    def _env(self, expr: x.Expr, scope: _Scope) -> str:
        return "{" + ", ".join(f"{self._bind(name)}: {scope.names[name]}" for name in sorted(x.free_names(expr))) + "}"

    def _field(self, expr: x.Field, scope: _Scope) -> str:
        return f"{self._bind(read_field)}({self._bind(expr)}, p)"

    def _read(self, expr: x.Read, scope: _Scope) -> str:
        attribute = self.program.attributes[expr.attribute]
        values = self._bind(attribute.values) if attribute.column is None else f"f[{attribute.column:d}]"
        if expr.subject is None:
            return values
        found = f"{values}[{self._code(expr.subject, scope)}]"
        is_hex = attribute.column == PLACES and attribute.name == "hex"
        return f"{self._bind(self.program.board.as_hex)}[{found}]" if is_hex else found

    def _changed(self, modifier: Modifier, a: str, b: str) -> str:
        builtin = {Change.AT_MOST: Builtin.LESSER, Change.AT_LEAST: Builtin.GREATER}.get(modifier.change)
        return self._applied(builtin or BUILTINS[modifier.change], [a, b])

    def _applied(self, builtin: Builtin, args: list[str]) -> str:
        if builtin is Builtin.MULTIPLY:
            return f"bounded({args[0]} * {args[1]})"
        if builtin in _SIGNS:
            kept = self._fresh("t")
            return (
                f"({kept} if ({kept} := {args[0]} {_SIGNS[builtin]} {args[1]}).__class__ is int else bounded({kept}))"
            )
        if builtin.value.python:
            template: str = builtin.value.python
            return template.format(*args)
        return f"{self._bind(self.fast.operations[builtin])}({', '.join(args)})"

    def _op(self, expr: x.Op, scope: _Scope) -> str:
        args, board = [self._code(arg, scope) for arg in expr.args], self.program.board
        match expr.builtin, expr.args:
            case Builtin.IS, (_, x.Const(value=None)):
                return f"({args[0]} is None)"
            case Builtin.BETWEEN, (x.Const(value=feature), _, _):
                return f"(({args[1]}, {args[2]}) in {self._bind(board.crossings.get(feature, frozenset()))})"
            case Builtin.LOOKUP | Builtin.PART, (x.Const(value=tuple() as pairs), _):
                return f"{self._bind(dict(pairs))}[{args[1]}]"
            case Builtin.NEIGHBOURS, _:
                return f"{self._bind(board.around)}[{args[0]}]"
            case Builtin.TURNED, _:
                return f"{self._bind(lru_cache(256)(board.turned))}({args[0]}, {args[1]})"
            case Builtin.TOWARD, _:
                return f"{self._bind(board.ways)}[{args[0]}].get({args[1]})"
        return self._applied(expr.builtin, args)

    def _and(self, expr: x.And, scope: _Scope) -> str:
        return "(" + (" and ".join(self._code(part, scope) for part in expr.parts) or "True") + ")"

    def _or(self, expr: x.Or, scope: _Scope) -> str:
        return "(" + (" or ".join(self._code(part, scope) for part in expr.parts) or "False") + ")"

    def _not(self, expr: x.Not, scope: _Scope) -> str:
        return f"(not {self._code(expr.part, scope)})"

    def _if(self, expr: x.If, scope: _Scope) -> str:
        then, condition, otherwise = (self._code(part, scope) for part in (expr.then, expr.condition, expr.otherwise))
        return f"({then} if {condition} else {otherwise})"

    def _guard(self, expr: x.Guard, scope: _Scope) -> str:
        return "(" + " and not ".join(self._code(part, scope) for part in (expr.condition, *expr.exceptions)) + ")"

    def _over(self, expr: x.Over, scope: _Scope) -> str:
        if expr.name == x.CARGO and isinstance(expr.where, x.Op) and isinstance(expr.where.args[0], x.Read):
            holder = expr.where.args[0].attribute
            return self._holding(
                self.program.attributes[holder].column or 0, holder.partition(".")[0], expr.where.args[1], scope
            )
        tests = x.conjuncts(expr.where) if expr.where else []
        members = self._sifted(expr, tests, scope)
        taken = sorted(frozenset[str]().union(*(x.free_names(p) for p in (*tests, expr.body) if p)) - {expr.name})
        names = {name: self._fresh("v") for name in (expr.name, *taken)}
        hoisted: list[str] = []
        inner = _Scope(names, frozenset((expr.name,)), hoisted)
        test = " and ".join(self._code(part, inner) for part in tests) or "True"
        if expr.mode is x.Gather.ANY:
            before, action, result = [], "return True", "False"
        elif expr.mode is x.Gather.SET and expr.body and expr.body.type.is_collection:
            before, action, result = ["found = set()"], "found.update({})", _GATHERED["set"]
        else:
            before, action, result = ["found = []"], "found.append({})", _GATHERED[expr.mode]
        action = action.format(self._code(expr.body, inner) if expr.body else names[expr.name])
        loop = [f"for {names[expr.name]} in members:", f"    if {test}: {action}", f"return {result}"]
        helper = self._defined(["members", *(names[name] for name in taken)], [*_unset(hoisted), *before, *loop])
        return f"{helper}({', '.join(['p', members, *(scope.names[name] for name in taken)])})"

    def _sifted(self, expr: x.Over, tests: list[x.Expr], scope: _Scope) -> str:
        """The members to go through. Leading tests that never change are taken from `tests`, and made once."""
        source, fixed = expr.source, []
        if isinstance(source, x.Const) and len(source.value or ()) >= _MANY:
            while tests and self.reads.of(tests[0]).static:
                fixed.append(tests.pop(0))
        if not fixed:
            return self._code(source, scope)
        condition = x.And(TRUTH, expr.span, tuple(fixed))
        taken = sorted(x.free_names(condition) - {expr.name})
        sifted = self.fast.sifted(source, condition, expr.name, taken)
        return f"{self._bind(sifted)}(p, {', '.join(scope.names[name] for name in taken)})"

    def _call(self, expr: x.Call, scope: _Scope) -> str:
        formula = self.program.formulas[expr.formula]
        if not (_is_staged(formula) or self._is_remembered(formula)) and self.fast.size(formula.base) <= _INLINED:
            return self._inlined(formula, expr.args, scope)
        name, bound, fast = self._fresh("c"), self.bound, self.fast

        def first_call(*args: Value) -> Value:
            bound[name] = fast.formula(formula)
            return bound[name](*args)

        bound[name] = first_call
        return f"{name}(p, {self._listed(expr.args, scope)})"

    def _inlined(self, formula: Formula, args: Sequence[x.Expr], scope: _Scope) -> str:
        names, varying, bindings = {}, set(), []
        for (name, _), arg in zip(formula.parameters, args, strict=True):
            code = self._code(arg, scope)
            names[name] = code if code.isidentifier() else self._fresh("v")
            if names[name] != code:
                bindings.append(f"({names[name]} := {code}) is {names[name]}")
            if x.free_names(arg) & scope.varying:
                varying.add(name)
        body = self._code(formula.base, scope._replace(names=names, varying=frozenset(varying)))
        return f"({body} if {' and '.join(bindings)} else None)" if bindings else body

    def _holding(self, column: int, type_name: str, holder: x.Expr, scope: _Scope) -> str:
        index, kept = self._bind(self.fast.index(column, type_name)), self._fresh("t")
        table = f"({kept}[1] if ({kept} := {index}.last)[0] is f[{column:d}] else {index}.of(f[{column:d}]))"
        return f"{table}.get({self._code(holder, scope)}, NOBODY)"

    def _occupants(self, expr: x.Occupants, scope: _Scope) -> str:
        return self._holding(PLACES, expr.type.member.name, expr.place, scope)

    def _cell(self, expr: x.Cell, scope: _Scope) -> str:
        return f"{self._bind(self.fast.cells(expr))}({self._listed(expr.keys, scope)})"

    def _column(self, expr: x.Column, scope: _Scope) -> str:
        key, shift = self._code(expr.key, scope), self._code(expr.shift, scope) if expr.shift else "0"
        return f"{self._bind(self.fast.find_column)}({self._bind(expr)}, {key}, {shift})"

    def _within(self, expr: x.Within, scope: _Scope) -> str:
        return f"(p.frame({self._bind(expr.occasion)}) is not None)"

    def _earlier(self, expr: x.Earlier, scope: _Scope) -> str:
        return self._apart(expr.part, scope, f"{self._bind(self.fast.earlier(expr.occasion))}(p)")

    def _tally(self, expr: x.Tally, scope: _Scope) -> str:
        subject = self._code(expr.subject, scope) if expr.subject else "None"
        key = f"({self._bind(expr.deed)}, {self._bind(expr.parameter)}, {subject})"
        tallies = f"p.tallies({self._bind(expr.occasion)})"
        tallies = tallies if scope.hoisted is None else self._hoisted(tallies, scope.hoisted)
        return f"({key} in {tallies})" if expr.type == TRUTH else f"{tallies}.get({key}, 0)"

    def _throughout(self, expr: x.Throughout, scope: _Scope) -> str:
        lapse = f"{self._bind(first_lapse)}({self._bind(expr)}, p, {self._env(expr, scope)})"
        return f"({lapse} is None and {self._code(expr.part, scope)})"

    def _survey(self, expr: x.Survey, scope: _Scope) -> str:
        return f"{self._bind(survey)}({self._bind(self.fast)}, p, {self._bind(expr)}, {self._env(expr, scope)})"

    def _can(self, expr: x.Can, scope: _Scope) -> str:
        return f"{self._bind(can)}({self._bind(self.fast)}, p, {self._bind(expr)}, {self._env(expr, scope)})"

    def _reaches(self, expr: x.Reaches, scope: _Scope) -> str:
        return f"{self._bind(self.fast.reaching(expr.trip))}(p, {self._listed((*expr.trip.args, expr.goal), scope)})"


def _is_bulky(expr: x.Op) -> bool:
    return expr.builtin.value.is_linear or (expr.builtin is Builtin.IN and expr.args[1].type.form is Form.LIST)


def _is_staged(formula: Formula) -> bool:
    return bool(formula.sets) or any(stage.modifiers or stage.rounding for stage in formula.stages)


def _unset(hoisted: list[str]) -> list[str]:
    return [f"{' = '.join(hoisted)} = UNSET"] if hoisted else []


def _key(variables: Iterable[str]) -> str:
    return f"({', '.join(variables)})"
