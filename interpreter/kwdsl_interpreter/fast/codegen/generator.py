"""The generator itself. It decides what is kept and not worked out again, and writes the simpler expressions."""

from collections.abc import Iterable, Sequence
from functools import partial
from types import MappingProxyType
from typing import assert_never

from kwdsl_interpreter.actions.legal import can
from kwdsl_interpreter.errors import FAST_PATH_ERRORS, Span
from kwdsl_interpreter.evaluator import first_lapse, read_field
from kwdsl_interpreter.fast.host import Host, is_short
from kwdsl_interpreter.fast.writer import Function, ModuleWriter, indented
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir.arithmetic import bounded, total
from kwdsl_interpreter.ir.formulas import Formula
from kwdsl_interpreter.ir.program import PLACES
from kwdsl_interpreter.ir.types import TRUTH, Value
from kwdsl_interpreter.limits import check_deadline, may_skip_check
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.routes.steps import survey

from .context import Context, deadline, declared, environment, hoisted, marked
from .definitions import Definitions
from .loops import Loops
from .operations import Operations

_DEEPEST = 24
"""Nodes nested in one Python expression. A deeper part gets a function of its own, or Python's parser would fail."""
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


class CodeGenerator:
    """Writes one module, so one `of_` method is called, once; or else `inline`, any number of times."""

    def __init__(self, host: Host) -> None:
        self._host, self._program, self._reads = host, host.program, host.reads
        self.module = ModuleWriter({**_SHARED, "MARK": host.stack_mark, "SET_MARK": host.stack_mark.__setitem__})
        self._bind, self._fresh = self.module.bind, self.module.fresh
        self._operations = Operations(host, self.module)
        self._definitions = Definitions(host, self.module, self._operations, self._code)
        self._loops = Loops(host, self.module, self._operations, self._code)
        self._is_formula = False

    def of_expression(self, expr: x.Expr, given: Sequence[str] = ()) -> Function:
        """`function(position, env, *given)`."""
        names, loads = self._loaded(expr, given)
        body = [*loads, f"return {self._code(expr, Context(names))}"]
        return self._built(["e", *(names[name] for name in given)], body)

    def of_filter(self, ban: x.Expr, name: str) -> Function:
        """`function(position, env, values)` yields each value for which, as `name`, the ban does not apply."""
        names, loads = self._loaded(ban, (name,))
        kept: list[str] = []
        test = self._code(ban, Context(names, frozenset((name,)), kept))
        plain = f"{self._bind(self._host.value)}({self._bind(ban)}, p, {{**e, {self._bind(name)}: {names[name]}}})"
        each = [f"try: found = {test}", f"except ERRORS: found = {plain}", f"if not found: yield {names[name]}"]
        loop = [f"for {names[name]} in values:", *indented(each)]
        return self._built(["e", "values"], [*loads, *declared(kept), *loop])

    def of_formula(self, formula: Formula) -> Function:
        """`function(position, *arguments)`."""
        self._is_formula = True
        return self._definitions.function(formula)

    def inline(
        self,
        expr: x.Expr,
        names: dict[str, str],
        varying: Iterable[str] = (),
        kept: list[str] | None = None,
        innermost: tuple[str, ...] = (),
    ) -> str:
        """The text of an expression, for a function that the caller writes in `module`. See `Context`."""
        return self._code(expr, Context(names, frozenset(varying), kept, innermost=innermost))

    def deadline(self, span: Span) -> str:
        return deadline(self.module, span)

    def _built(self, parameters: Iterable[str], body: Iterable[str]) -> Function:
        return self.module.build(self.module.define(parameters, body))

    def _loaded(self, expr: x.Expr, given: Sequence[str]) -> tuple[dict[str, str], list[str]]:
        """Variables for an expression's locals, and the lines that read those not `given` from the environment."""
        taken = sorted(x.free_names(expr).difference(given))
        names = {name: self._fresh("v") for name in (*given, *taken)}
        return names, [f"{names[name]} = e[{self._bind(name)}]" for name in taken]

    def _code(self, expr: x.Expr, at: Context) -> str:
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
            return hoisted(self.module, self._checked(expr, inner._replace(hoisted=None)), at.hoisted)
        return self._checked(expr, inner)

    def _checked(self, expr: x.Expr, at: Context) -> str:
        """Adds a look at the clock before what may take long, and a new mark before what reads the stack."""
        code = self._translated(expr, at)
        if (isinstance(expr, x.Over) and not is_short(expr)) or (isinstance(expr, x.Op) and expr.is_linear):
            code = f"({self.deadline(expr.span)} and {code})"
        return marked(code) if self._is_formula and self._reads_stack_unmarked(expr) else code

    def _reads_stack_unmarked(self, expr: x.Expr) -> bool:
        """Whether it may read the stack other than through its parts or a definition, which set their own marks."""
        if isinstance(expr, x.Survey | x.Can) and not self._host.program.as_released:
            return self._reads.of(expr).stack  # Their arguments are evaluated outside this function.
        if isinstance(expr, x.Call):
            return False
        return self._reads.own(expr.trip if isinstance(expr, x.Survey | x.Reaches) else expr).stack

    def _translated(self, expr: x.Expr, at: Context) -> str:
        bind, host = self._bind, self._host
        match expr:
            case x.Local():
                return at.names[expr.name]
            case x.Const():
                return bind(expr.value)
            case x.Read():
                return self._read(expr, at)
            case x.Op():
                return self._operations.operation(expr, [self._code(arg, at) for arg in expr.args])
            case x.Call():
                return self._definitions.call(expr, at)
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
                return self._loops.loop(expr, at)
            case x.Field():
                if expr.owner in at.innermost:
                    return f"w[{bind(expr.key)}]"
                return f"{bind(_field_reader(expr))}(p)"
            case x.Occupants():
                return self._operations.held(PLACES, expr.type.member.name, self._code(expr.place, at))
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
                lapse = f"{bind(first_lapse)}({bind(expr)}, p, {environment(self.module, expr, at)})"
                return f"({lapse} is None and {self._code(expr.part, at)})"
            case x.Reaches():
                return f"{bind(host.reaching(expr.trip))}(p, {self._listed((*expr.trip.args, expr.goal), at)})"
            case x.Survey():
                return f"{bind(survey)}({bind(host)}, p, {bind(expr)}, {environment(self.module, expr, at)})"
            case x.Can():
                return f"{bind(can)}({bind(host)}, p, {bind(expr)}, {environment(self.module, expr, at)})"
            case x.Trip():
                raise AssertionError("A trip has no value of its own.")
            case _:
                assert_never(expr)

    def _apart(self, expr: x.Expr, at: Context, position: str = "p") -> str:
        """A call to a function of its own."""
        taken = sorted(x.free_names(expr))
        names = {name: self._fresh("v") for name in taken}
        body = f"return {self._code(expr, Context(names, folding=at.folding))}"
        helper = self.module.define(names.values(), [body])
        return f"{helper}({', '.join([position, *(at.names[name] for name in taken)])})"

    def _joined(self, operator: str, exprs: Iterable[x.Expr], at: Context) -> str:
        return f"({operator.join(self._code(expr, at) for expr in exprs)})"

    def _listed(self, exprs: Iterable[x.Expr], at: Context) -> str:
        return ", ".join(self._code(expr, at) for expr in exprs)

    def _read(self, expr: x.Read, at: Context) -> str:
        attribute = self._program.attributes[expr.attribute]
        values = self._bind(attribute.values) if attribute.column is None else f"f[{attribute.column:d}]"
        if expr.subject is None:
            return values
        found = f"{values}[{self._code(expr.subject, at)}]"
        is_hex = attribute.column == PLACES and attribute.name == "hex"
        return f"{self._bind(self._program.board.as_hex)}[{found}]" if is_hex else found

    def _tally(self, expr: x.Tally, at: Context) -> str:
        subject = self._code(expr.subject, at) if expr.subject else "None"
        key = f"({self._bind(expr.deed)}, {self._bind(expr.parameter)}, {subject})"
        tallies = f"p.tallies({self._bind(expr.occasion)})"
        if at.hoisted is not None:
            tallies = hoisted(self.module, tallies, at.hoisted)
        return f"({key} in {tallies})" if expr.type == TRUTH else f"{tallies}.get({key}, 0)"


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
