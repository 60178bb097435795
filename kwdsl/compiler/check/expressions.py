"""Gives each expression its type and its form in the program."""

from collections.abc import Sequence
from dataclasses import replace
from typing import assert_never

from kwdsl.compiler.diagnostics import Problem
from kwdsl.compiler.syntax import ast
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir import types as t
from kwdsl_interpreter.ir.builtins import BUILTINS, FUNCTIONS, Builtin
from kwdsl_interpreter.ir.types import Form, Name, Type
from kwdsl_interpreter.limits import check_deadline

from .coercion import article, coerced, collected
from .comparisons import Comparisons
from .compass import Compass
from .groups import grouped
from .lookups import TableLookups
from .names import ACTOR, Names, Scope
from .past import Past
from .resolve import Resolver

_ARITHMETIC = {
    ast.Operator.PLUS: Builtin.ADD,
    ast.Operator.MINUS: Builtin.SUBTRACT,
    ast.Operator.TIMES: Builtin.MULTIPLY,
    ast.Operator.OVER: Builtin.DIVIDE,
}
_TOTALS = {
    ast.Total.SUM: x.Gather.SUM,
    ast.Total.LEAST: x.Gather.LEAST,
    ast.Total.GREATEST: x.Gather.GREATEST,
    ast.Total.SET: x.Gather.SET,
}
_GROUPS = "`grouped by` goes in a total, such as `sum of`, or in a test with `any`, `no` or `every`."


class Checker:
    """Walks an expression's tree, and leaves its names and literals to the `Resolver`.

    Each public method raises `Problem` at the first fault.
    """

    def __init__(self, names: Names) -> None:
        self.names, self.resolver = names, Resolver(names)
        self.past = Past(self, names)
        self.comparisons = Comparisons(self, self.resolver)
        self._compass = Compass(self, names)
        self._lookups = TableLookups(self, self.resolver)
        self.cans: list[x.Can] = []
        """Each `can`, which is checked again once the actions have been built."""

    def check(self, node: ast.Expression, scope: Scope, want: Type | None = None) -> x.Expr:
        """`want` only helps to read a literal or an ambiguous word; `typed` insists on it."""
        check_deadline(node.span)
        match node:  # The commonest come first.
            case ast.NameExpr():
                return self.resolver.name(node.name, scope, want)
            case ast.Dot():
                return self._dot(node, scope)
            case ast.Comparison():
                return self.comparisons.comparison(node, scope)
            case ast.NumberLiteral():
                return self.resolver.number(node, want)
            case ast.Logical():
                return self._logical(node, scope)
            case ast.Apply():
                return self._apply(node, scope)
            case ast.Negation():
                return x.Not(t.TRUTH, node.span, self.truth(node.operand, scope))
            case ast.Quantified():
                return self._quantified(node, scope)
            case ast.Arithmetic():
                return self._piece_or_arithmetic(node, scope, want)
            case ast.Constant():
                return x.Const(t.NOTHING if node.value is None else t.TRUTH, node.span, node.value)
            case ast.TextLiteral():
                return self.resolver.text(node, want)
            case ast.SetLiteral():
                return self._set_literal(node, scope, want)
            case ast.Conditional():
                return self._conditional(node, scope, want)
            case ast.Selection():
                return self._selection(node, scope)
            case ast.Aggregate():
                return self._aggregate(node, scope)
            case ast.Prefixed():
                return self._prefixed(node, scope)
            case ast.Index():
                return self._index(node, scope)
            case ast.ColumnExpr():
                return self._lookups.column(node, scope)
            case ast.RangeExpr():
                return self._range(node, scope, want)
            case ast.Rounded():
                rounding = Builtin.ROUND_UP if node.is_up else Builtin.ROUND_DOWN
                return x.Op(t.NUMBER, node.span, rounding, (self.typed(node.operand, scope, t.NUMBER),))
            case ast.Between():
                return self._between(node, scope)
            case ast.Bearing():
                return self._compass.bearing(node, scope)
            case ast.HowFar():
                return self._compass.how_far(node, scope)
            case ast.ReachesExpr():
                trip = self.trip(node.route, scope)
                return x.Reaches(t.TRUTH, node.span, trip, self.typed(node.goal, scope, t.set_of(t.PLACE)))
            case ast.SurveyExpr():
                goal = self.typed(node.goal, scope, t.set_of(t.PLACE)) if node.goal else None
                return x.Survey(t.NUMBER if goal else t.set_of(t.HEX), node.span, self.trip(node.route, scope), goal)
            case ast.CanExpr():
                return self._can(node, scope)
            case ast.WithinExpr():
                self.names.occasion(node.occasion)
                return x.Within(t.TRUTH, node.span, node.occasion.text)
            case ast.AtStart():
                return self.past.at_start(node, scope, want)
            case ast.ThroughoutExpr():
                return self.past.throughout(node, scope)
            case ast.Did():
                return self.past.did(node, scope)
            case ast.Happened():
                return self.past.happened(node)
            case _:
                assert_never(node)

    def typed(self, node: ast.Expression, scope: Scope, want: Type) -> x.Expr:
        try:
            return coerced(self.check(node, scope, want), want, node)
        except Problem as problem:
            if want.is_collection and self.resolver.is_quality(node, one := want.member, scope):
                problem.help = f"For all of that sort, write `each {one} where {one} is {node.text}`."
            raise

    def truth(self, node: ast.Expression, scope: Scope) -> x.Expr:
        return self.typed(node, scope, t.TRUTH)

    def sides(self, node: ast.Expression, scope: Scope, or_word: str) -> x.Expr | None:
        """A side or a set of sides; or None for the word, such as `nobody`, that may stand in their place."""
        if isinstance(node, ast.NameExpr) and node.name.text == or_word:
            return None
        expr = self.check(node, scope, t.SIDE)
        return coerced(expr, t.set_of(t.SIDE) if expr.type.is_collection else t.SIDE, node)

    def collection(self, node: ast.Expression, scope: Scope, variable: str = "") -> x.Expr:
        """A set or a list. If the `variable` that ranges over it is named after a type, that helps to read it."""
        member = self.names.named_type(variable)
        expr = self.check(node, scope, t.set_of(member) if member else None)
        if not expr.type.is_collection:
            raise Problem(f"This is {article(expr.type)}, but a set or list is needed here.", node.span)
        return expr

    def arguments(
        self, name: ast.Identifier, given: Sequence[ast.Expression], wanted: Sequence[Name], scope: Scope
    ) -> tuple[x.Expr, ...]:
        if len(given) != len(wanted):
            form = f"{name.text}({', '.join(parameter.name for parameter in wanted)})" if wanted else name.text
            count = "1 value" if len(wanted) == 1 else f"{len(wanted)} values"
            raise Problem(f"{name.text} takes {count}, not {len(given)}.", name.span, f"Write {form}.")
        return tuple(self.typed(node, scope, parameter.type) for node, parameter in zip(given, wanted, strict=True))

    def trip(self, node: ast.Expression | ast.Invocation, scope: Scope) -> x.Trip:
        """A route applied to arguments. A set of pieces may stand for the one that walks it."""
        if not isinstance(node, ast.Apply | ast.Invocation | ast.NameExpr):
            raise Problem("A route is needed here.", node.span, "Name one that is declared with `route`.")
        name, given = node.name, () if isinstance(node, ast.NameExpr) else node.arguments
        if name.text not in self.names.routes:
            raise self.names.missing("route", name, self.names.routes)
        wanted, is_party = self.names.routes[name.text].parameters(), False
        if given and wanted and wanted[0].type.form is Form.PIECE and self.check(given[0], scope).type.is_collection:
            wanted, is_party = (Name(wanted[0].name, t.set_of(wanted[0].type)), *wanted[1:]), True
        return x.Trip(t.PATH, node.span, name.text, self.arguments(name, given, wanted, scope), is_party)

    def bound_arguments(self, action: ast.Invocation, scope: Scope) -> tuple[x.Expr, ...]:
        """The leading arguments of an action that is offered or asked about."""
        name, given = action.name, action.arguments
        if name.text not in self.names.actions:
            raise self.names.missing("action", name, self.names.actions)
        return self.arguments(name, given, self.names.actions[name.text].parameters()[: len(given)], scope)

    def _dot(self, node: ast.Dot, scope: Scope) -> x.Expr:
        """An attribute of a collection is the set of its members' values."""
        subject = self.check(node.subject, scope, t.HEX if isinstance(node.subject, ast.NumberLiteral) else None)
        if isinstance(subject, x.Const) and subject.type.form in (Form.PIECE, Form.KIND):
            of_hex, own = (
                f"{owner}.{node.attribute.text}" in self.names.attributes for owner in ("hex", subject.type.name)
            )
            if of_hex and not own:  # A place may share its name with a card or a side.
                subject = self.check(node.subject, scope, t.HEX)
        if not subject.type.is_collection:
            return self.resolver.attribute(subject, node.attribute, node.span)
        body = self.resolver.attribute(x.Local(subject.type.member, node.span, "#"), node.attribute, node.span)
        return x.Over(t.set_of(body.type.member), node.span, x.Gather.SET, "#", subject, None, body)

    def _logical(self, node: ast.Logical, scope: Scope) -> x.Expr:
        """A chain of one connective becomes a single node."""
        form = x.And if node.connective is ast.Connective.AND else x.Or
        parts: list[x.Expr] = []
        for operand in (node.left, node.right):
            part = self.truth(operand, scope)
            parts += part.parts if isinstance(part, form) else (part,)
        return form(t.TRUTH, node.span, tuple(parts))

    def _conditional(self, node: ast.Conditional, scope: Scope, want: Type | None) -> x.Expr:
        then, otherwise = self.comparisons.pair(node.then, node.otherwise, scope, want)
        type_ = otherwise.type if then.type.member == t.NOTHING else then.type
        if type_.is_place and otherwise.type.is_place and type_ != otherwise.type:
            type_ = t.PLACE
        then, otherwise = coerced(then, type_, node.then), coerced(otherwise, type_, node.otherwise)
        return x.If(type_, node.span, self.truth(node.condition, scope), then, otherwise)

    def members(self, binder: ast.Binder, scope: Scope) -> x.Expr:
        """What a binder ranges over, where it cannot be groups."""
        if binder.keys:
            raise Problem("Statements cannot run for each group.", binder.span, _GROUPS)
        return self._binder(binder, scope)[1]

    def _binder(self, binder: ast.Binder, scope: Scope) -> tuple[str, x.Expr, Scope]:
        """The variable's name, what it ranges over, and the scope in which it is bound."""
        name, source = binder.name.text, None
        if binder.source:
            source = self.collection(binder.source, scope, name)
        elif type_ := self.names.named_type(name):
            source = self.resolver.everything(type_, binder.span)
        if source is None:
            help = f"Write `{name} in` and then a set."
            raise Problem(f"It is not clear what {name} ranges over.", binder.span, help)
        if binder.keys:
            return grouped(binder, source, scope, self.resolver)
        # A group is worked out wherever it is named, so no variable may hide one that it is made from.
        is_hiding = any(name in x.free_names(one) for one in scope.bound.values() if isinstance(one, x.Over))
        local = f"{name}#{binder.span.key}" if is_hiding else name
        return local, source, scope.binding({name: x.Local(source.type.member, binder.span, local)})

    def _quantified(self, node: ast.Quantified, scope: Scope) -> x.Expr:
        """`no` is the negation of `any`, and `every` says that there is not any that fails."""
        name, source, inner = self._binder(node.binder, scope)
        where, wording = None, ""
        if node.condition:
            where, wording = self.truth(node.condition, inner), node.condition.text
            if node.quantifier is ast.Quantifier.EVERY:
                where, wording = x.Not(t.TRUTH, where.span, where), f"it is not so that {wording}"
        found = x.Over(t.TRUTH, node.span, x.Gather.ANY, name, source, where, None, wording)
        return found if node.quantifier is ast.Quantifier.ANY else x.Not(t.TRUTH, node.span, found)

    def _selection(self, node: ast.Selection, scope: Scope) -> x.Expr:
        if node.binder.keys:
            raise Problem("A set cannot hold groups.", node.binder.span, _GROUPS)
        name, source, inner = self._binder(node.binder, scope)
        type_, where = t.set_of(source.type.member), self.truth(node.condition, inner)
        return x.Over(type_, node.span, x.Gather.EACH, name, source, where, None, node.condition.text)

    def _aggregate(self, node: ast.Aggregate, scope: Scope) -> x.Expr:
        name, source, inner = self._binder(node.binder, scope)
        if node.total is ast.Total.SET:
            body = self.check(node.body, inner)
            type_ = t.set_of(body.type.member)
        else:
            body, type_ = self.typed(node.body, inner, t.NUMBER), t.NUMBER
        where = self.truth(node.condition, inner) if node.condition else None
        return x.Over(type_, node.span, _TOTALS[node.total], name, source, where, body)

    def _between(self, node: ast.Between, scope: Scope) -> x.Expr:
        if not self.names.hexside_kind:
            what, word = ("hexside features", "hexsides") if self.names.board.is_grid else ("links", "links")
            raise Problem(f"The board has no {what}.", node.span, f"Declare them with `{word} of`.")
        feature = self.typed(node.feature, scope, Type(Form.KIND, self.names.hexside_kind))
        one, other = self.typed(node.one, scope, t.HEX), self.typed(node.other, scope, t.HEX)
        return x.Op(t.TRUTH, node.span, Builtin.BETWEEN, (feature, one, other))

    def _can(self, node: ast.CanExpr, scope: Scope) -> x.Expr:
        actor = self.resolver.variable(ACTOR.name, node.span, scope)
        args = self.bound_arguments(node.action, scope)
        self.cans.append(x.Can(t.TRUTH, node.span, node.action.name.text, args, actor))
        return self.cans[-1]

    def _range(self, node: ast.RangeExpr, scope: Scope, want: Type | None) -> x.Expr:
        """A list of numbers; or the rectangle of hexes that has two hexes at its corners."""
        low, high = self.comparisons.pair(node.low, node.high, scope, want.member if want else None)
        if not low.type.is_place:
            bounds = coerced(low, t.NUMBER, node.low), coerced(high, t.NUMBER, node.high)
            return x.Op(t.list_of(t.NUMBER), node.span, Builtin.SPAN, bounds)
        if not (isinstance(low, x.Const) and isinstance(high, x.Const) and low.type == high.type == t.HEX):
            raise Problem("A range of hexes runs between two hex numbers.", node.span)
        columns, rows = self.names.attributes["hex.column"].values, self.names.attributes["hex.row"].values
        left, right = sorted((columns[low.value], columns[high.value]))
        top, bottom = sorted((rows[low.value], rows[high.value]))
        hexes = range(len(self.names.board.labels))
        inside = frozenset(h for h in hexes if left <= columns[h] <= right and top <= rows[h] <= bottom)
        return x.Const(t.set_of(t.HEX), node.span, inside, f"hexes {node.text}")

    def _piece_or_arithmetic(self, node: ast.Arithmetic, scope: Scope, want: Type | None) -> x.Expr:
        """An id such as 1-Line or II/44 parses as arithmetic. It names the piece if it makes no sense as that."""
        try:
            return self._arithmetic(node, scope, want)
        except Problem:
            if " " in node.text or not self.resolver.piece(node.text, node.span):
                raise
        return self.resolver.name(ast.Identifier(node.span, node.text), scope, want)

    def _arithmetic(self, node: ast.Arithmetic, scope: Scope, want: Type | None) -> x.Expr:
        """`+` and `-` also work on collections, unless a number is wanted or both sides are numerals."""
        are_numerals = isinstance(node.left, ast.NumberLiteral) and isinstance(node.right, ast.NumberLiteral)
        if node.operator in (ast.Operator.PLUS, ast.Operator.MINUS) and want != t.NUMBER and not are_numerals:
            left, right = self.comparisons.pair(node.left, node.right, scope)
            if left.type.is_collection or right.type.is_collection:
                return _combined(node, left, right)
            args = coerced(left, t.NUMBER, node.left), coerced(right, t.NUMBER, node.right)
        else:
            args = self.typed(node.left, scope, t.NUMBER), self.typed(node.right, scope, t.NUMBER)
        return x.Op(t.NUMBER, node.span, _ARITHMETIC[node.operator], args)

    def _prefixed(self, node: ast.Prefixed, scope: Scope) -> x.Expr:
        match node.prefix:
            case ast.Prefix.NEGATIVE:
                part = self.typed(node.operand, scope, t.NUMBER)
                if isinstance(part, x.Const) and part.value is not None:
                    return x.Const(t.NUMBER, node.span, -part.value)
                return x.Op(t.NUMBER, node.span, Builtin.SUBTRACT, (x.Const(t.NUMBER, node.span, 0), part))
            case ast.Prefix.COUNT:
                return x.Op(t.NUMBER, node.span, Builtin.COUNT, (self.collection(node.operand, scope),))
            case ast.Prefix.FIRST:
                items = self.collection(node.operand, scope)
                return x.Op(items.type.member, node.span, Builtin.FIRST, (items,))
            case ast.Prefix.EXPECTED:
                return self._expected(node, scope)
            case _:
                assert_never(node.prefix)

    def _expected(self, node: ast.Prefixed, scope: Scope) -> x.Expr:
        """It becomes a local, which a bot binds to the mean of the operand over the action's outcomes."""
        if scope.forecasts is None:
            raise Problem("`expected` can stand only in an action's score, after `by`.", node.span)
        part = self.check(node.operand, replace(scope, occasions=(), loose=True, forecasts=None))
        if part.type != t.TRUTH:
            part = coerced(part, t.NUMBER, node.operand)
        name = f"#{node.span.key}"
        scope.forecasts[name] = replace(part, span=node.operand.span)
        return x.Local(t.NUMBER, node.span, name)

    def _set_literal(self, node: ast.SetLiteral, scope: Scope, want: Type | None) -> x.Expr:
        """The first member gives the type, but hexes and boxes together are places. It is a list if one is wanted."""
        if node.members:
            member = self.check(node.members[0], scope, want.member if want else None).type
        else:
            member = want.member if want else t.NOTHING
        if member.is_place and any(self.check(one, scope, member).type != member for one in node.members):
            member = t.PLACE
        if member.item:
            raise Problem("A collection cannot hold collections.", node.members[0].span, "Join sets with +.")
        type_ = t.list_of(member) if want and want.form is Form.LIST else t.set_of(member)
        return collected(type_, node.span, tuple(self.typed(one, scope, member) for one in node.members))

    def _apply(self, node: ast.Apply, scope: Scope) -> x.Expr:
        """A formula comes before a built-in function of the same name."""
        name, given = node.name, node.arguments
        if name.text in self.names.formulas:
            args = self.arguments(name, given, self.names.formulas[name.text].parameters(), scope)
            return self.resolver.call(name.text, args, node.span, scope)
        builtin = BUILTINS[name.text] if name.text in FUNCTIONS else None
        if builtin is Builtin.FOLLOWING:
            if len(given) == 2:
                member = self.collection(given[1], scope).type.member
                wanted = Name("item", member), Name("list", t.list_of(member))
                return x.Op(member, node.span, builtin, self.arguments(name, given, wanted, scope))
        elif builtin:
            if builtin is Builtin.ENEMY and len(self.names.kinds["side"]) != 2:
                raise Problem("`enemy` needs a game of two sides.", name.span, "Define your own with `define`.")
            if builtin.value.needs_grid and not self.names.board.is_grid:
                message = f"`{name.text}` needs hexes or squares, and this is a board of {self.names.board.shape}s."
                raise Problem(message, name.span, "Use `neighbours`, `distance` or a route.")
            parameters, result = FUNCTIONS[name.text]
            return x.Op(result, node.span, builtin, self.arguments(name, given, parameters, scope))
        if name.text in self.names.routes:
            raise Problem(f"{name.text} is a route.", name.span, f"Ask where it leads, as in `{node.text} reaches …`.")
        raise self.names.missing("definition", name, (*self.names.formulas, *FUNCTIONS))

    def _index(self, node: ast.Index, scope: Scope) -> x.Expr:
        """A cell of a table, an item of a list, or what an allocation gives to one piece."""
        subject = node.subject
        if isinstance(subject, ast.NameExpr) and subject.name.text not in scope.bound:
            if table := self.names.tables.get(subject.name.text):
                return self._lookups.cell(node, table, scope)
        items = self.check(subject, scope)
        if len(node.keys) != 1 or items.type.form not in (Form.LIST, Form.MAP):
            raise Problem(f"This is {article(items.type)}, which cannot be looked into like that.", node.span)
        if items.type.form is Form.LIST:
            builtin, key_type = Builtin.ITEM, t.NUMBER
        else:
            builtin, key_type = Builtin.LOOKUP, Type(Form.PIECE, items.type.name)
        return x.Op(items.type.member, node.span, builtin, (items, self.typed(node.keys[0], scope, key_type)))


def _combined(node: ast.Arithmetic, left: x.Expr, right: x.Expr) -> x.Expr:
    """`+` or `-` with a collection on at least one side. Only adding to a list gives a list."""
    member = left.type.member if left.type.is_collection and left.type.member != t.NOTHING else right.type.member
    if left.type.member.is_place and left.type.member != right.type.member:
        member = t.PLACE
    if node.operator is ast.Operator.MINUS:
        whole, builtin = t.set_of(member), Builtin.DIFFERENCE
    elif left.type.form is Form.LIST:
        whole, builtin = t.list_of(member), Builtin.JOIN
    else:
        whole, builtin = t.set_of(member), Builtin.UNION
    return x.Op(whole, node.span, builtin, (coerced(left, whole, node.left), coerced(right, whole, node.right)))
