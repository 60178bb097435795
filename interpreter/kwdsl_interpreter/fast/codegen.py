"""Translates expressions into Python functions.

The contract: where the reference evaluator gives a value, the function gives an equal one or raises one of
`FAST_PATH_ERRORS`; where the reference raises a `Fault`, the function raises something too. So generated code makes no
checks of its own. `None + 1` raises `TypeError`, and the caller asks the reference evaluator what went wrong.

No optimisation may evaluate what the rule itself would not, since that part may fail. Each is therefore lazy:

- A part that reads nothing that can change is worked out on first use, and kept for good.
- In a loop, a part that does not depend on the loop's variable is worked out on first use, and kept for that loop.
- A large set whose members each count by their own facts is updated from what has changed; see `incremental`.
- A small definition is inlined. A costly one has its results cached while the facts that it reads are unchanged.

In the text, `p` is the position, `f` its facts and `e` the environment.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache, partial
from types import MappingProxyType
from typing import NamedTuple, assert_never

from kwdsl_interpreter.actions.legal import can
from kwdsl_interpreter.errors import FAST_PATH_ERRORS, Span
from kwdsl_interpreter.evaluator import first_lapse, read_field
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir.arithmetic import bounded, total
from kwdsl_interpreter.ir.builtins import Builtin
from kwdsl_interpreter.ir.formulas import Formula
from kwdsl_interpreter.ir.program import PLACES
from kwdsl_interpreter.ir.types import TRUTH, Value
from kwdsl_interpreter.limits import check_deadline, may_skip_check
from kwdsl_interpreter.memo import ENTRIES, Latest, Memo
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.routes.steps import reach_of, survey

from .host import Host, is_short
from .incremental import KeptSet, Supported, footprint, support
from .writer import Function, ModuleWriter, indented

_DEEPEST = 24
"""Nodes nested in one Python expression. A deeper part gets a function of its own, or Python's parser would fail."""
_INLINED = 30
"""The most nodes in a definition that is inlined."""
_MANY = 24
"""The size from which a fixed collection is worth filtering once."""

_SIGNS = {Builtin.ADD: "+", Builtin.SUBTRACT: "-"}
_SHARED = MappingProxyType(
    {
        "UNSET": object(),
        "NOBODY": frozenset(),
        "NOTHING": frozenset((None,)),
        "ERRORS": FAST_PATH_ERRORS,
        "may_skip_check": may_skip_check,
        "NEW_MARK": object,
        "bounded": bounded,
        "total": total,
        "check_deadline": check_deadline,
    }
)
"""The names that all generated code may use."""


class _Context(NamedTuple):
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


class CodeGenerator:
    """Writes one module, so one `of_` method is called, once; or else `inline`, any number of times."""

    def __init__(self, host: Host) -> None:
        self._host, self._program, self._reads = host, host.program, host.reads
        self.module = ModuleWriter({**_SHARED, "MARK": host.stack_mark, "SET_MARK": host.stack_mark.__setitem__})
        self._bind, self._fresh = self.module.bind, self.module.fresh
        self._is_formula = False

    def of_expression(self, expr: x.Expr, given: Sequence[str] = ()) -> Function:
        """`function(position, env, *given)`."""
        names, loads = self._loaded(expr, given)
        body = [*loads, f"return {self._code(expr, _Context(names))}"]
        return self._built(["e", *(names[name] for name in given)], body)

    def of_filter(self, ban: x.Expr, name: str) -> Function:
        """`function(position, env, values)` yields each value for which, as `name`, the ban does not apply."""
        names, loads = self._loaded(ban, (name,))
        hoisted: list[str] = []
        test = self._code(ban, _Context(names, frozenset((name,)), hoisted))
        plain = f"{self._bind(self._host.value)}({self._bind(ban)}, p, {{**e, {self._bind(name)}: {names[name]}}})"
        each = [f"try: found = {test}", f"except ERRORS: found = {plain}", f"if not found: yield {names[name]}"]
        loop = [f"for {names[name]} in values:", *indented(each)]
        return self._built(["e", "values"], [*loads, *declared(hoisted), *loop])

    def of_formula(self, formula: Formula) -> Function:
        """`function(position, *arguments)`."""
        names = {parameter.name: self._fresh("v") for parameter in formula.parameters}
        self._is_formula = True
        body = [self.deadline(formula.base.span), *self._stages(formula, _Context(names))]
        if self._is_cached(formula) and self._host.has_support(formula):
            kept = Supported(self._reads.of_declaration(formula).columns, partial(support, self._host, formula))
            work_out, key = self.module.define(names.values(), [*body, "return result"]), ", ".join(names.values())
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
                lookup += self._looked_up(Latest(), "p", "here", key, _marked("result"))
                body = [*lookup, "mark = MARK[0]", *body, f"(table if mark is MARK[0] else here)[{key}] = result"]
        return self._built(names.values(), [*body, "return result"])

    def inline(
        self,
        expr: x.Expr,
        names: dict[str, str],
        varying: Iterable[str] = (),
        hoisted: list[str] | None = None,
        innermost: tuple[str, ...] = (),
    ) -> str:
        """The text of an expression, for a function that the caller writes in `module`. See `_Context`."""
        return self._code(expr, _Context(names, frozenset(varying), hoisted, innermost=innermost))

    def deadline(self, span: Span) -> str:
        return f"(may_skip_check() or check_deadline({self._bind(span)}))"

    def _built(self, parameters: Iterable[str], body: Iterable[str]) -> Function:
        return self.module.build(self.module.define(parameters, body))

    def _loaded(self, expr: x.Expr, given: Sequence[str]) -> tuple[dict[str, str], list[str]]:
        """Variables for an expression's locals, and the lines that read those not `given` from the environment."""
        taken = sorted(x.free_names(expr).difference(given))
        names = {name: self._fresh("v") for name in (*given, *taken)}
        return names, [f"{names[name]} = e[{self._bind(name)}]" for name in taken]

    # Definitions

    def _is_cached(self, formula: Formula) -> bool:
        """Pieces move so often that a cheap value which reads their places is not worth caching."""
        reads = self._reads.of_declaration(formula)
        return self._host.is_costly(formula) or (
            _is_modified(formula) and not reads.stack and PLACES not in reads.columns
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

    def _stages(self, formula: Formula, at: _Context) -> list[str]:
        lines = [f"result = {self._code(formula.base, at)}"]
        if formula.sets:
            tests = [f"if {self._code(m.guard, at)}: sets.add({self._code(m.amount, at)})" for m in formula.sets]
            # The unpacking raises `ValueError` if two rules disagree.
            lines = ["sets = set()", *tests, "if sets: (result,) = sets", f"else: {lines[0]}"]
        for stage in formula.stages:
            for modifier in stage.modifiers:
                changed = self._applied(modifier.change.builtin, ["result", self._code(modifier.amount, at)])
                if modifier.rounding:
                    changed = f"{self._bind(modifier.rounding)}({changed})"
                lines.append(f"if {self._code(modifier.guard, at)}: result = {changed}")
            if stage.rounding:
                lines.append(f"result = {self._bind(stage.rounding)}(result)")
        return lines

    def _call(self, expr: x.Call, at: _Context) -> str:
        host, formula = self._host, self._program.formulas[expr.formula]
        is_plain = not (_is_modified(formula) or self._reads.of_declaration(formula).costly)
        if is_plain and host.inlined_size(formula.base) <= _INLINED:
            return self._inlined(formula, expr.args, at)
        name, namespace = self._fresh("c"), self.module.namespace

        def first_call(*args: Value) -> Value:
            """A definition is generated only if it is reached, and then takes this stub's place."""
            namespace[name] = function = host.formula(formula)
            return function(*args)

        namespace[name] = first_call
        is_static = self._reads.of_declaration(formula).static
        if not self._is_cached(formula) or (at.hoisted is None and not is_static):
            return f"{name}(p, {self._listed(expr.args, at)})"
        # In a loop, the definition's table is fetched once, and a result that is in it needs no call.
        if at.hoisted is None or is_static:
            table = self._bind(host.constants(formula))
        else:
            table = self._hoisted(f"{self._bind(host.memos(formula).table)}(f)", at.hoisted)
        key, found = self._fresh("t"), self._fresh("t")
        lookup = f"({found} := {table}.get({key} := ({self._listed(expr.args, at)}), UNSET))"
        return f"({found} if {lookup} is not UNSET else {name}(p, {'' if len(expr.args) == 1 else '*'}{key}))"

    def _inlined(self, formula: Formula, args: Sequence[x.Expr], at: _Context) -> str:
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

    # Expressions

    def _code(self, expr: x.Expr, at: _Context) -> str:
        """A Python expression that needs no brackets round it. This decides what is kept and not worked out again."""
        if isinstance(expr, x.Local | x.Const):
            return self._translated(expr, at)
        if at.depth > _DEEPEST:
            return self._apart(expr, at)
        inner, free = at._replace(depth=at.depth + 1), x.free_names(expr)
        if isinstance(expr, x.Guard) or (isinstance(expr, x.Read) and not isinstance(expr.subject, x.Field)):
            return self._checked(expr, inner)  # Keeping these would cost as much as it saves.
        if at.folding and not free and self._reads.of(expr).static:
            kept = self._bind([])
            code = self._checked(expr, inner._replace(hoisted=None, folding=False))
            return f"({kept}[0] if {kept} else ({kept}.append({code}) or {kept}[0]))"
        if at.hoisted is not None and not free & at.varying:
            return self._hoisted(self._checked(expr, inner._replace(hoisted=None)), at.hoisted)
        return self._checked(expr, inner)

    def _checked(self, expr: x.Expr, at: _Context) -> str:
        """Adds a look at the clock before what may take long, and a new mark before what reads the stack."""
        code = self._translated(expr, at)
        if (isinstance(expr, x.Over) and not is_short(expr)) or (isinstance(expr, x.Op) and expr.is_linear):
            code = f"({self.deadline(expr.span)} and {code})"
        return _marked(code) if self._is_formula and self._reads_stack_unmarked(expr) else code

    def _reads_stack_unmarked(self, expr: x.Expr) -> bool:
        """Whether it may read the stack other than through its parts or a definition, which set their own marks."""
        if isinstance(expr, x.Survey | x.Can) and not self._host.program.as_released:
            return self._reads.of(expr).stack  # Their arguments are evaluated outside this function.
        if isinstance(expr, x.Call):
            return False
        return self._reads.own(expr.trip if isinstance(expr, x.Survey | x.Reaches) else expr).stack

    def _translated(self, expr: x.Expr, at: _Context) -> str:
        bind, host = self._bind, self._host
        match expr:
            case x.Local():
                return at.names[expr.name]
            case x.Const():
                return bind(expr.value)
            case x.Read():
                return self._read(expr, at)
            case x.Op():
                return self._op(expr, at)
            case x.Call():
                return self._call(expr, at)
            case x.Guard():
                code = self._joined(" and not ", (expr.condition, *expr.exceptions), at)
                if host.meter:
                    return f"{bind(host.meter.leave)}({bind(host.meter.enter)}({bind(expr)}), {code})"
                return code
            case x.And():
                return self._joined(" and ", expr.parts, at) if expr.parts else "True"
            case x.Or():
                return self._joined(" or ", expr.parts, at) if expr.parts else "False"
            case x.Not():
                return f"(not {self._code(expr.part, at)})"
            case x.If():
                then, condition = self._code(expr.then, at), self._code(expr.condition, at)
                return f"({then} if {condition} else {self._code(expr.otherwise, at)})"
            case x.Over():
                return self._over(expr, at)
            case x.Field():
                if expr.owner in at.innermost:
                    return f"w[{bind(expr.key)}]"
                return f"{bind(_field_reader(expr))}(p)"
            case x.Occupants():
                return self._held(PLACES, expr.type.member.name, expr.place, at)
            case x.Cell():
                return f"{bind(host.cells(expr))}({self._listed(expr.keys, at)})"
            case x.Column():
                key, shift = self._code(expr.key, at), self._code(expr.shift, at) if expr.shift else "0"
                return f"{bind(host.find_column)}({bind(expr)}, {key}, {shift})"
            case x.Within():
                return f"(p.frame({bind(expr.occasion)}) is not None)"
            case x.Earlier():
                return self._apart(expr.part, at, f"{bind(host.at_start_of(expr.occasion))}(p)")
            case x.Tally():
                return self._tally(expr, at)
            case x.Throughout():
                lapse = f"{bind(first_lapse)}({bind(expr)}, p, {self._env(expr, at)})"
                return f"({lapse} is None and {self._code(expr.part, at)})"
            case x.Reaches():
                return f"{bind(host.reaching(expr.trip))}(p, {self._listed((*expr.trip.args, expr.goal), at)})"
            case x.Survey():
                return f"{bind(survey)}({bind(host)}, p, {bind(expr)}, {self._env(expr, at)})"
            case x.Can():
                return f"{bind(can)}({bind(host)}, p, {bind(expr)}, {self._env(expr, at)})"
            case x.Trip():
                raise AssertionError("A trip has no value of its own.")
            case _:
                assert_never(expr)

    def _apart(self, expr: x.Expr, at: _Context, position: str = "p") -> str:
        """A call to a function of its own."""
        taken = sorted(x.free_names(expr))
        names = {name: self._fresh("v") for name in taken}
        body = f"return {self._code(expr, _Context(names, folding=at.folding))}"
        helper = self.module.define(names.values(), [body])
        return f"{helper}({', '.join([position, *(at.names[name] for name in taken)])})"

    def _hoisted(self, code: str, hoisted: list[str]) -> str:
        kept = self._fresh("h")
        hoisted.append(kept)
        return f"({kept} if {kept} is not UNSET else ({kept} := {code}))"

    def _joined(self, operator: str, exprs: Iterable[x.Expr], at: _Context) -> str:
        return f"({operator.join(self._code(expr, at) for expr in exprs)})"

    def _listed(self, exprs: Iterable[x.Expr], at: _Context) -> str:
        return ", ".join(self._code(expr, at) for expr in exprs)

    def _env(self, expr: x.Expr, at: _Context) -> str:
        return "{" + ", ".join(f"{self._bind(name)}: {at.names[name]}" for name in sorted(x.free_names(expr))) + "}"

    def _read(self, expr: x.Read, at: _Context) -> str:
        attribute = self._program.attributes[expr.attribute]
        values = self._bind(attribute.values) if attribute.column is None else f"f[{attribute.column:d}]"
        if expr.subject is None:
            return values
        found = f"{values}[{self._code(expr.subject, at)}]"
        is_hex = attribute.column == PLACES and attribute.name == "hex"
        return f"{self._bind(self._program.board.as_hex)}[{found}]" if is_hex else found

    def _held(self, column: int, type_name: str, holder: x.Expr, at: _Context) -> str:
        """The pieces in a place or on a carrier."""
        return f"{self._index(column, type_name)}.get({self._code(holder, at)}, NOBODY)"

    def _index(self, column: int, type_name: str) -> str:
        """It is used as it is if the column is the one last seen."""
        index, kept = self._bind(self._host.holdings(column, type_name)), self._fresh("t")
        return f"({kept}[1] if ({kept} := {index}.last)[0] is f[{column:d}] else {index}.of(f[{column:d}]))"

    def _tally(self, expr: x.Tally, at: _Context) -> str:
        subject = self._code(expr.subject, at) if expr.subject else "None"
        key = f"({self._bind(expr.deed)}, {self._bind(expr.parameter)}, {subject})"
        tallies = f"p.tallies({self._bind(expr.occasion)})"
        if at.hoisted is not None:
            tallies = self._hoisted(tallies, at.hoisted)
        return f"({key} in {tallies})" if expr.type == TRUTH else f"{tallies}.get({key}, 0)"

    def _op(self, expr: x.Op, at: _Context) -> str:
        """Some built-ins are quicker as a look-up in a table that can be chosen now."""
        args, board = [self._code(arg, at) for arg in expr.args], self._program.board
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
        return self._applied(expr.builtin, args)

    def _applied(self, builtin: Builtin, args: list[str]) -> str:
        if builtin is Builtin.MULTIPLY:
            return f"bounded({args[0]} * {args[1]})"
        if builtin in _SIGNS:
            kept, result = self._fresh("t"), f"{args[0]} {_SIGNS[builtin]} {args[1]}"
            return f"({kept} if ({kept} := {result}).__class__ is int else bounded({kept}))"
        template: str = builtin.value.python
        if template:
            return template.format(*args)
        return f"{self._bind(self._host.operations[builtin])}({', '.join(args)})"

    # Loops

    def _over(self, expr: x.Over, at: _Context) -> str:
        """A loop is a function of its own, which takes the members and the locals that it reads."""
        if expr.name == x.CARGO and isinstance(expr.where, x.Op) and isinstance(expr.where.args[0], x.Read):
            carrier = self._program.attributes[expr.where.args[0].attribute]
            assert carrier.column is not None
            return self._held(carrier.column, carrier.owner, expr.where.args[1], at)
        if expr.mode is x.Gather.ANY and expr.where and is_short(expr):
            assert isinstance(expr.source, x.Const)
            each = [x.Const(expr.source.type.member, expr.span, one) for one in expr.source.value]
            tests = [x.with_local(expr.where, expr.name, one) for one in each]
            return f"(not not {self._joined(' or ', tests, at)})"
        if isinstance(expr.body, x.Occupants) and expr.mode is x.Gather.SET and not expr.where:
            if isinstance(expr.body.place, x.Local) and expr.body.place.name == expr.name:
                index = self._index(PLACES, expr.type.member.name)
                return f"NOBODY.union(*filter(None, map({index}.get, {self._code(expr.source, at)})))"
        members, tests = self._members(expr, at)
        taken = sorted(frozenset[str]().union(*(x.free_names(p) for p in (*tests, expr.body) if p)) - {expr.name})
        if reads := None if expr.name in x.free_names(expr) else footprint(self._reads, expr):
            taken = sorted(x.free_names(expr))
        names = {name: self._fresh("v") for name in (expr.name, *taken)}
        hoisted: list[str] = []
        inner = _Context(names, frozenset((expr.name,)), hoisted)
        test = " and ".join(self._code(part, inner) for part in tests) or "True"
        item = self._code(expr.body, inner) if expr.body else names[expr.name]
        before, action, result = _gathering(expr, item)
        if reads:
            share = item if expr.body and expr.body.type.is_collection else f"({item},)"
            before, action, result = ["found = {}"], f"found[{names[expr.name]}] = {share}", "found"
        loop = [*before, f"for {names[expr.name]} in members:", f"    if {test}: {action}", f"return {result}"]
        helper = self.module.define(["members", *(names[name] for name in taken)], [*declared(hoisted), *loop])
        if reads:
            namespace, shares = self.module.namespace, helper
            helper = self._bind(KeptSet(reads, lambda *args: namespace[shares](*args)).value)  # type: ignore[operator]
        return f"{helper}({', '.join(['p', members, *(at.names[name] for name in taken)])})"

    def _members(self, expr: x.Over, at: _Context) -> tuple[str, list[x.Expr]]:
        """What to loop over, and the tests left to make. Leading tests that never change are made only once."""
        source, tests, fixed = expr.source, x.conjuncts(expr.where) if expr.where else [], []
        if isinstance(source, x.Const) and len(source.value or ()) >= _MANY:
            while tests and self._reads.of(tests[0]).static:
                fixed.append(tests.pop(0))
        if isinstance(source, x.Survey) and expr.mode is x.Gather.ANY and not self._reads.of(source).stack:
            reach = f"{self._bind(reach_of)}({self._bind(self._host)}, p, {self._bind(source.trip)}"
            return f"{reach}, {self._env(source, at)}).places()", tests  # It searches no further than it must.
        if not fixed:
            return self._code(source, at), tests
        condition = x.And(TRUTH, expr.span, tuple(fixed))
        taken = sorted(x.free_names(condition) - {expr.name})
        members = self._host.prefiltered(source, condition, expr.name, taken)
        return f"{self._bind(members)}(p, {', '.join(at.names[name] for name in taken)})", tests


def _field_reader(expr: x.Field) -> Function:
    """`function(position)`, a quicker `read_field`."""
    owner, key = expr.owner, expr.key

    def read(position: Position) -> Value:
        stack = position.stack
        try:
            while owner not in stack.first.names:
                stack = stack.rest
            return stack.first.fields[key]
        except (AttributeError, KeyError):  # The occasion is not open, or the field is not yet fixed.
            return read_field(expr, position)

    return read if owner else partial(read_field, expr)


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


def _marked(code: str) -> str:
    """Notes that the control stack is read; see `Host.stack_mark`."""
    return f"(SET_MARK(0, NEW_MARK()) or {code})"


def _is_modified(formula: Formula) -> bool:
    return bool(formula.sets) or any(stage.modifiers or stage.rounding for stage in formula.stages)


def declared(hoisted: list[str]) -> list[str]:
    return [f"{' = '.join(hoisted)} = UNSET"] if hoisted else []
