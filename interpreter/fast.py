"""The fast evaluator: expressions compiled to closures, with definitions remembered between positions."""

from __future__ import annotations

from collections.abc import Callable

from . import expressions as x
from .drafts import can
from .errors import Fault
from .evaluator import Evaluator, first_lapse, read_field
from .lifting import LiftedRoute
from .memo import Closure, Latest, Memo
from .operations import CHANGES, ROUNDINGS, exact
from .plain import Plain
from .position import Position
from .program import PLACES, Formula, Program, Route
from .routes import Steps, fills, party_of, survey, trip_args, walks_to
from .types import Env, Value

_SLIPS = (TypeError, LookupError, ArithmeticError, ValueError, AttributeError)
_NOBODY: frozenset[int] = frozenset()


class Fast(Evaluator):
    """Closures make no checks. When one slips, the plain evaluator runs again to say what is wrong, and where."""

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self._closures: dict[x.Expr, Closure] = {}
        self._formulas: dict[str, Closure] = {}
        self._routes: dict[str, LiftedRoute] = {}
        self._stacks = Memo((PLACES,))

    def value(self, expr: x.Expr, position: Position, env: Env) -> Value:
        try:
            closure = self._closures[expr]
        except KeyError:
            closure = self._closures[expr] = self.compiled(expr)
        try:
            return closure(position, env)
        except _SLIPS:
            return Plain(self.program).value(expr, position, env)

    def steps(self, position: Position, route: Route, env: Env) -> Steps:
        if route.name not in self._routes:
            self._routes[route.name] = LiftedRoute(self, route)
        return self._routes[route.name].steps(position, env)

    def compiled(self, expr: x.Expr) -> Closure:
        compile_: Callable[[x.Expr], Closure] = getattr(self, f"_{type(expr).__name__.lower()}")
        return compile_(expr)

    def _const(self, expr: x.Const) -> Closure:
        value = expr.value
        return lambda p, e: value

    def _local(self, expr: x.Local) -> Closure:
        name = expr.name
        return lambda p, e: e[name]

    def _field(self, expr: x.Field) -> Closure:
        return lambda p, e: read_field(expr, p)

    def _read(self, expr: x.Read) -> Closure:
        attribute = self.program.attributes[expr.attribute]
        column, values = attribute.column, attribute.values
        if expr.subject is None:
            assert column is not None
            return lambda p, e: p[0][column]
        subject = self.compiled(expr.subject)
        name = expr.subject.name if isinstance(expr.subject, x.Local) else None
        if column is None:
            return (lambda p, e: values[e[name]]) if name else (lambda p, e: values[subject(p, e)])
        if column == PLACES and attribute.name == "hex":
            board = self.program.board
            hexes = {None: None} | {at: at if board.is_hex(at) else None for at in range(len(board.places))}
            return (lambda p, e: hexes[p[0][0][e[name]]]) if name else (lambda p, e: hexes[p[0][0][subject(p, e)]])
        return (lambda p, e: p[0][column][e[name]]) if name else (lambda p, e: p[0][column][subject(p, e)])

    def _occupants_of(self, position: Position, type_name: str) -> dict[int, frozenset[int]]:
        memo = self._stacks.table(position.facts)
        if type_name not in memo:
            found: dict[int, frozenset[int]] = {}
            for piece, (place, (_, type_)) in enumerate(zip(position.facts[PLACES], self.program.pieces, strict=True)):
                if place is not None and type_ == type_name:
                    found[place] = found[place] | {piece} if place in found else frozenset((piece,))
            memo[type_name] = found
        index: dict[int, frozenset[int]] = memo[type_name]
        return index

    def _op(self, expr: x.Op) -> Closure:
        function, args = self.operations[expr.name], [self.compiled(arg) for arg in expr.args]
        if len(args) == 1:
            (a,) = args
            return lambda p, e: function(a(p, e))
        if len(args) != 2:
            return lambda p, e: function(*[arg(p, e) for arg in args])
        a, b = args
        if expr.name == "in":
            return lambda p, e: a(p, e) in b(p, e)
        if expr.name == "is" and isinstance(expr.args[1], x.Const):
            constant = expr.args[1].value
            return lambda p, e: a(p, e) == constant
        if expr.name == "is":
            return lambda p, e: a(p, e) == b(p, e)
        return lambda p, e: function(a(p, e), b(p, e))

    def _and(self, expr: x.And) -> Closure:
        return _chain([self.compiled(part) for part in expr.parts], lambda a, b: lambda p, e: a(p, e) and b(p, e))

    def _or(self, expr: x.Or) -> Closure:
        return _chain([self.compiled(part) for part in expr.parts], lambda a, b: lambda p, e: a(p, e) or b(p, e))

    def _not(self, expr: x.Not) -> Closure:
        part = self.compiled(expr.part)
        return lambda p, e: not part(p, e)

    def _if(self, expr: x.If) -> Closure:
        condition, then, otherwise = map(self.compiled, (expr.condition, expr.then, expr.otherwise))
        return lambda p, e: then(p, e) if condition(p, e) else otherwise(p, e)

    def _guard(self, expr: x.Guard) -> Closure:
        condition = self.compiled(expr.condition)
        if not expr.exceptions:
            return condition
        excepted = self._or(x.Or(expr.type, expr.span, expr.exceptions))
        return lambda p, e: condition(p, e) and not excepted(p, e)

    def _cargo(self, holder: x.Read, carrier: x.Expr) -> Closure:
        column, type_name = self.program.attributes[holder.attribute].column or 0, holder.attribute.partition(".")[0]
        subject, table = self.compiled(carrier), Memo((column,)).table

        def cargo(p: Position, e: Env) -> Value:
            memo, key = table(p[0]), subject(p, e)
            if key not in memo:
                pieces = zip(p[0][column], self.program.pieces, strict=True)
                memo[key] = frozenset(
                    n for n, (on, piece) in enumerate(pieces) if on == key and piece.type == type_name
                )
            return memo[key]

        return cargo

    def _over(self, expr: x.Over) -> Closure:
        if expr.name == x.CARGO and isinstance(expr.where, x.Op) and isinstance(expr.where.args[0], x.Read):
            return self._cargo(expr.where.args[0], expr.where.args[1])
        name, source, mode = expr.name, self.compiled(expr.source), expr.mode
        where = self.compiled(expr.where) if expr.where else None
        body = self.compiled(expr.body) if expr.body else None

        def any_member(p: Position, e: Env) -> bool:
            inner = dict(e)
            for inner[name] in source(p, e):
                if where is None or where(p, inner):
                    return True
            return False

        def gathered(p: Position, e: Env) -> list[Value]:
            inner, found = dict(e), []
            for inner[name] in source(p, e):
                if where is None or where(p, inner):
                    found.append(body(p, inner) if body else inner[name])
            return found

        if mode == "any":
            return any_member
        if mode == "each":
            return lambda p, e: frozenset(gathered(p, e))
        if mode == "sum":
            return lambda p, e: exact(sum(gathered(p, e)))
        if mode != "set":
            extreme = min if mode == "least" else max
            return lambda p, e: extreme((value + 0 for value in gathered(p, e)), default=None)
        if expr.body and expr.body.type.is_collection:
            return lambda p, e: _NOBODY.union(*gathered(p, e))
        return lambda p, e: frozenset(gathered(p, e)) - {None}

    def _call(self, expr: x.Call) -> Closure:
        formula = self.program.formulas[expr.formula]
        if formula.name not in self._formulas:
            self._formulas[formula.name] = self._formula(formula)
        body, args = self._formulas[formula.name], [self.compiled(arg) for arg in expr.args]
        names = [parameter.name for parameter in formula.parameters]
        if not args:
            return lambda p, e: body(p, {})
        if len(args) == 1:
            (name,), (arg,) = names, args
            return lambda p, e: body(p, {name: arg(p, e)})
        if len(args) == 2:
            (one, two), (a, b) = names, args
            return lambda p, e: body(p, {one: a(p, e), two: b(p, e)})
        pairs = list(zip(names, args, strict=True))
        return lambda p, e: body(p, {name: arg(p, e) for name, arg in pairs})

    def _formula(self, formula: Formula) -> Closure:
        body = self._staged(formula)
        reads = self.reads.of_declaration(formula)
        is_staged = formula.sets or any(stage.modifiers for stage in formula.stages)
        if not (reads.costly or (is_staged and not reads.stack and PLACES not in reads.columns)):
            return body
        # What reads the control stack is good for one position only.
        table, whole = (Latest().table, True) if reads.stack else (Memo(reads.columns).table, False)

        def remembered(p: Position, e: Env) -> Value:
            memo, key = table(p if whole else p[0]), tuple(e.values())
            try:
                return memo[key]
            except KeyError:
                found = memo[key] = body(p, e)
                return found

        return remembered

    def _staged(self, formula: Formula) -> Closure:
        base = self.compiled(formula.base)
        sets = [(self.compiled(m.guard), self.compiled(m.amount)) for m in formula.sets]
        changes: list[tuple[Closure | None, Closure | None, Callable[..., Value]]] = []
        for stage in formula.stages:
            changes += [(self.compiled(m.guard), self.compiled(m.amount), CHANGES[m.change]) for m in stage.modifiers]
            changes += [(None, None, ROUNDINGS[stage.name])] if stage.name in ROUNDINGS else []
        if not sets and not changes:
            return base

        def staged(p: Position, e: Env) -> Value:
            chosen = {amount(p, e) for guard, amount in sets if guard(p, e)}
            (result,) = chosen or (base(p, e),)  # Two that disagree are a slip.
            for guard, amount, change in changes:
                if guard is None or amount is None:
                    result = change(result)
                elif guard(p, e):
                    result = change(result, amount(p, e))
            return result

        return staged

    def _occupants(self, expr: x.Occupants) -> Closure:
        place, type_name, index = self.compiled(expr.place), expr.type.member.name, self._occupants_of
        return lambda p, e: index(p, type_name).get(place(p, e), _NOBODY)

    def _cell(self, expr: x.Cell) -> Closure:
        keys, cells = [self.compiled(key) for key in expr.keys], self.program.tables[expr.table].cells

        def cell(p: Position, e: Env) -> Value:
            row, column = self.find_cell(expr, [key(p, e) for key in keys])
            return cells[row][column]

        return cell

    def _column(self, expr: x.Column) -> Closure:
        key, shift = self.compiled(expr.key), expr.shift and self.compiled(expr.shift)
        return lambda p, e: self.find_column(expr, key(p, e), shift(p, e) if shift else 0)

    def _within(self, expr: x.Within) -> Closure:
        return lambda p, e: p.frame(expr.occasion) is not None

    def _earlier(self, expr: x.Earlier) -> Closure:
        part = self.compiled(expr.part)
        return lambda p, e: part(p.at_start_of(expr.occasion), e)

    def _tally(self, expr: x.Tally) -> Closure:
        subject = expr.subject and self.compiled(expr.subject)
        latest, deed, parameter, is_truth = Latest(), expr.deed, expr.parameter, expr.type.form == "truth"

        def tally(p: Position, e: Env) -> Value:
            memo = latest.table(p)
            if not memo:
                frame = p.frame(expr.occasion)
                found = frame.tallies.items() if frame else ()
                memo[deed] = {key[2]: count for key, count in found if key[:2] == (deed, parameter)}
            count = memo[deed].get(subject(p, e) if subject else None, 0)
            return count > 0 if is_truth else count

        return tally

    def _throughout(self, expr: x.Throughout) -> Closure:
        part = self.compiled(expr.part)
        return lambda p, e: first_lapse(expr, p, e) is None and part(p, e)

    def _survey(self, expr: x.Survey) -> Closure:
        return lambda p, e: survey(self, p, expr, e)

    def _can(self, expr: x.Can) -> Closure:
        return lambda p, e: can(self, p, expr, e)

    def _reaches(self, expr: x.Reaches) -> Closure:
        trip, goal = expr.trip, self.compiled(expr.goal)
        route = self.program.routes[trip.route]
        used, reads = fills(route), self.reads.of_declaration(route)
        if used is None or trip.party or reads.stack:
            return lambda p, e: walks_to(
                party_of(self, p, route.name, trip_args(self, p, trip, e), trip.party), goal(p, e)
            )
        args = [
            (parameter.name, self.compiled(arg)) for parameter, arg in zip(route.parameters, trip.args, strict=True)
        ]
        start, bans, table = (
            self.compiled(route.start),
            [self.compiled(b) for b in route.bans],
            Memo(reads.columns).table,
        )

        def reaches(p: Position, e: Env) -> bool:
            env = {name: arg(p, e) for name, arg in args}
            origin, ends = start(p, env), goal(p, e)
            if origin is None or (bans and any(ban(p, env) for ban in bans)):
                return False
            memo, key = table(p[0]), (ends, *[env[name] for name in used])
            if key not in memo:
                try:
                    memo[key] = self.steps(p, route, env).filled(ends)
                except Fault:  # The fill looks at steps that this walker may never come to.
                    return walks_to([Steps(self, p, route, env)], ends)
            return origin in memo[key]

        return reaches


def _chain(parts: list[Closure], join: Callable[[Closure, Closure], Closure]) -> Closure:
    """Join closures as a balanced tree, so that a long list does not nest deeply."""
    half = len(parts) // 2
    return join(_chain(parts[:half], join), _chain(parts[half:], join)) if half else parts[0]
