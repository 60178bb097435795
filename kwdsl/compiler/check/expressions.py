"""Gives each expression its type and its program form."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from kwdsl.compiler.diagnostics import Problem
from kwdsl.compiler.syntax.tree import Node
from kwdsl_interpreter.english import listed, suggestion
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir import types as t
from kwdsl_interpreter.ir.builtins import BUILTINS, FUNCTIONS, Builtin
from kwdsl_interpreter.ir.tables import Axis
from kwdsl_interpreter.ir.types import Form, Name, Type
from kwdsl_interpreter.limits import check_deadline

from .names import Names, Scope
from .resolve import Lookup, article, fits

_ARITHMETIC = {"plus": Builtin.ADD, "minus": Builtin.SUBTRACT, "times": Builtin.MULTIPLY, "over": Builtin.DIVIDE}
_LITERALS = {"yes": (t.TRUTH, True), "no": (t.TRUTH, False), "nothing": (t.NOTHING, None)}


class Checker(Lookup):
    """`tallies`, `earlier` and `watches` collect what expressions look back on, which the program must keep."""

    def __init__(self, names: Names) -> None:
        super().__init__(names)
        self.tallies: list[x.Tally] = []
        self.earlier: list[x.Earlier] = []
        self.cans: list[x.Can] = []
        self.watches: dict[str, x.Throughout] = {}
        self.texts: list[tuple[x.Read, x.Const]] = []
        """Each attribute that is compared with a text, for `Lint`."""

    def check(self, node: Node, scope: Scope, want: Type | None = None) -> x.Expr:
        check_deadline(node.span)
        if node.kind in _LITERALS:
            type_, value = _LITERALS[node.kind]
            return x.Const(type_, node.span, value)
        kind = "arithmetic" if node.kind in _ARITHMETIC else "any" if node.kind in ("none", "every") else node.kind
        method: Callable[[Node, Scope, Type | None], x.Expr] = getattr(self, f"_{kind}")
        return method(node, scope, want)

    def truth(self, node: Node, scope: Scope) -> x.Expr:
        return self.typed(node, scope, t.TRUTH)

    def arguments(self, name: Node, given: Sequence[Node], wanted: Sequence[Name], scope: Scope) -> tuple[x.Expr, ...]:
        if len(given) != len(wanted):
            form = f"{name.text}({', '.join(parameter.name for parameter in wanted)})" if wanted else name.text
            count = f"{len(wanted)} value{'s' * (len(wanted) != 1)}"
            raise Problem(f"{name.text} takes {count}, not {len(given)}.", name.span, f"Write {form}.")
        return tuple(self.typed(node, scope, parameter.type) for node, parameter in zip(given, wanted, strict=True))

    def trip(self, node: Node, scope: Scope) -> x.Trip:
        """A route applied to arguments. A set of pieces may stand for the one that walks it."""
        if node.kind not in ("apply", "call", "name"):
            raise Problem("A route is needed here.", node.span, "Name one that is declared with `route`.")
        name, given = node[0], node.items(1) if node.kind != "name" else []
        if name.text not in self.names.routes:
            raise self.names.missing("route", name, self.names.routes)
        wanted = self.names.routes[name.text].parameters()
        party = bool(
            given and wanted and wanted[0].type.form is Form.PIECE and self.check(given[0], scope).type.is_collection
        )
        if party:
            wanted = (Name(wanted[0].name, t.set_of(wanted[0].type)), *wanted[1:])
        return x.Trip(t.PATH, node.span, name.text, self.arguments(name, given, wanted, scope), party)

    def bound_arguments(self, call: Node, scope: Scope) -> tuple[x.Expr, ...]:
        """The leading arguments of an action that is offered or asked about."""
        name, given = call[0], call.items(1)
        if name.text not in self.names.actions:
            raise self.names.missing("action", name, self.names.actions)
        return self.arguments(name, given, self.names.actions[name.text].parameters()[: len(given)], scope)

    def _and(self, node: Node, scope: Scope, want: Type | None) -> x.Expr:
        form = x.And if node.kind == "and" else x.Or
        parts = (self.truth(part, scope) for part in node)
        return form(t.TRUTH, node.span, tuple(q for p in parts for q in (p.parts if isinstance(p, form) else (p,))))

    _or = _and

    def _not(self, node: Node, scope: Scope, want: Type | None) -> x.Expr:
        return x.Not(t.TRUTH, node.span, self.truth(node[0], scope))

    def _pair(self, left: Node, right: Node, scope: Scope, want: Type | None = None) -> tuple[x.Expr, x.Expr]:
        """Two things of one type. The one that is not a bare literal says how to read the other."""
        is_literal = left.kind in ("number", "text", "nothing") or (
            left.kind == "name" and len(self.names.kinds_of(left[0].text)) > 1
        )
        if is_literal and want is None and right.kind != "number":
            second = self.check(right, scope)
            return self.check(left, scope, second.type), second
        first = self.check(left, scope, want)
        return first, self.check(right, scope, first.type if first.type != t.NOTHING else want)

    def _conditional(self, node: Node, scope: Scope, want: Type | None) -> x.Expr:
        then, otherwise = self._pair(node[1], node[2], scope, want)
        type_ = otherwise.type if then.type.member == t.NOTHING else then.type
        type_ = t.PLACE if type_.is_place and otherwise.type.is_place and type_ != otherwise.type else type_
        branches = self.coerced(then, type_, node[1]), self.coerced(otherwise, type_, node[2])
        return x.If(type_, node.span, self.truth(node[0], scope), *branches)

    def _binder(self, binder: Node, scope: Scope) -> tuple[str, x.Expr, Scope]:
        name, type_ = binder[0].text, self.names.named_type(binder[0].text)
        if binder.parts[1]:
            source: x.Expr | None = self.collection(binder[1], scope, type_ and t.set_of(type_))
        else:
            source = self.everything(type_, binder.span) if type_ else None
        if source is None:
            raise Problem(
                f"It is not clear what {name} ranges over.", binder.span, f"Write `{name} in` and then a set."
            )
        return name, source, scope.binding({name: x.Local(source.type.member, binder.span, name)})

    def _any(self, node: Node, scope: Scope, want: Type | None) -> x.Expr:
        name, source, inner = self._binder(node[0], scope)
        where, wording = (self.truth(node[1], inner), node[1].text) if node.parts[1] else (None, "")
        if node.kind == "every" and where:
            where, wording = x.Not(t.TRUTH, where.span, where), f"it is not so that {wording}"
        found = x.Over(t.TRUTH, node.span, x.Gather.ANY, name, source, where, None, wording)
        return found if node.kind == "any" else x.Not(t.TRUTH, node.span, found)

    def _each(self, node: Node, scope: Scope, want: Type | None) -> x.Expr:
        name, source, inner = self._binder(node[0], scope)
        return x.Over(
            t.set_of(source.type.member),
            node.span,
            x.Gather.EACH,
            name,
            source,
            self.truth(node[1], inner),
            None,
            node[1].text,
        )

    def _gather(self, node: Node, scope: Scope, want: Type | None) -> x.Expr:
        mode = x.Gather(node[0][0].text.split()[0])
        name, source, inner = self._binder(node[2], scope)
        body = self.check(node[1], inner) if mode is x.Gather.SET else self.typed(node[1], inner, t.NUMBER)
        where = self.truth(node[3], inner) if node.parts[3] else None
        return x.Over(
            t.set_of(body.type.member) if mode is x.Gather.SET else t.NUMBER, node.span, mode, name, source, where, body
        )

    def _earlier(self, node: Node, scope: Scope, want: Type | None) -> x.Expr:
        self.names.occasion(node[1])
        part = self.check(node[0], scope, want)
        self.earlier.append(x.Earlier(part.type, node.span, part, node[1].text))
        return self.earlier[-1]

    def _throughout(self, node: Node, scope: Scope, want: Type | None) -> x.Expr:
        self.names.occasion(node[1])
        part = self.truth(node[0], Scope({name: e for name, e in scope.bound.items() if isinstance(e, x.Local)}))
        subjects = [e for e in scope.bound.values() if isinstance(e, x.Local) and e.name in x.free_names(part)]
        if len({subject.name for subject in subjects}) > 1 or any(
            subject.type.form is not Form.PIECE for subject in subjects
        ):
            raise Problem("What is watched `throughout` may speak of one piece at most.", node.span)
        found = x.Throughout(t.TRUTH, node.span, part, node[1].text, subjects[0] if subjects else None, node[0].text)
        return self.watches.setdefault(found.key, found)

    def _survey(self, node: Node, scope: Scope, want: Type | None) -> x.Expr:
        goal = self.typed(node[1], scope, t.set_of(t.PLACE)) if len(node.parts) > 1 else None
        return x.Survey(t.NUMBER if goal else t.set_of(t.HEX), node.span, self.trip(node[0], scope), goal)

    def _compare(self, node: Node, scope: Scope, want: Type | None) -> x.Expr:
        words = node[1][0].text.split()
        relation = " ".join(word for word in words if word not in ("not", "a", "an"))
        if relation == "in":
            test = self._in(node, scope)
        elif relation == "is":
            test = self._is(node, scope)
        else:
            test = x.Op(
                t.TRUTH, node.span, BUILTINS[relation], tuple(self.typed(node[i], scope, t.NUMBER) for i in (0, 2))
            )
        return x.Not(t.TRUTH, node.span, test) if "not" in words else test

    def _is(self, node: Node, scope: Scope) -> x.Expr:
        word = node[0][0].text if node[0].kind == "name" else ""
        if node[2].kind == "name" and (not self.names.kinds_of(word) or self.variable(word, node.span, scope)):
            if found := self.quality(self.check(node[0], scope), node[2][0], node.span, scope):
                return found
        left, right = self._pair(node[0], node[2], scope)
        if not (
            fits(left.type, right.type) or fits(right.type, left.type) or (left.type.is_place and right.type.is_place)
        ):
            help = "To ask whether it is one of them, write `in`." * fits(left.type, right.type.member)
            if fits(right.type, left.type.member):
                help = f"Write `{node[2].text} in {node[0].text}`, or compare it with {{{node[2].text}}}."
            elif right.type == t.TEXT and left.type.form is Form.KIND:
                help = "A word has no quotes."
            elif left.type.form is Form.COLUMN:
                help = f'Write its heading in quotes, as in "{self.names.tables[left.type.name].columns.headings[-1]}".'
            raise Problem(f"{article(left.type).capitalize()} is never {article(right.type)}.", node.span, help)
        if left.type.is_collection:
            right = self.coerced(right, left.type, node[2])
        for read, text in ((left, right), (right, left)):
            if isinstance(read, x.Read) and isinstance(text, x.Const) and text.type == t.TEXT and text.value:
                self.texts.append((read, text))
        return x.Op(t.TRUTH, node.span, Builtin.IS, (left, right))

    def _in(self, node: Node, scope: Scope) -> x.Expr:
        """Membership; or, of a piece and a place or places, where it is."""
        if node[2].kind in ("set_of", "span", "number"):
            member = self.check(node[0], scope)
            is_where = member.type.form is Form.PIECE and node[2].kind != "set_of"
            items = self.check(node[2], scope, t.set_of(t.HEX if is_where else member.type))
        else:
            items = self.check(node[2], scope)
            member = self.check(node[0], scope, items.type.member)
        if member.type.form is Form.PIECE and items.type.member.is_place:
            member = x.Read(t.PLACE, member.span, f"{member.type.name}.place", member)
            if not items.type.is_collection:
                return x.Op(t.TRUTH, node.span, Builtin.IS, (member, items))
        if not items.type.is_collection:
            raise Problem(
                f"This is {article(items.type)}, so nothing is in it.",
                node[2].span,
                "To compare two things, write `is`.",
            )
        if not (
            fits(member.type, items.type.member)
            or items.type.member == t.NOTHING
            or (member.type.is_place and items.type.member.is_place)
        ):
            raise Problem(f"{article(member.type).capitalize()} is never in {article(items.type)}.", node.span)
        return x.Op(t.TRUTH, node.span, Builtin.IN, (member, items))

    def _between(self, node: Node, scope: Scope, want: Type | None) -> x.Expr:
        if not self.names.hexside_kind:
            raise Problem("The board has no hexside features.", node.span, "Declare them with `hexsides of`.")
        feature = self.typed(node[0], scope, Type(Form.KIND, self.names.hexside_kind))
        return x.Op(
            t.TRUTH, node.span, Builtin.BETWEEN, (feature, *(self.typed(node[i], scope, t.HEX) for i in (1, 2)))
        )

    def _reaches(self, node: Node, scope: Scope, want: Type | None) -> x.Expr:
        return x.Reaches(t.TRUTH, node.span, self.trip(node[0], scope), self.typed(node[1], scope, t.set_of(t.PLACE)))

    def _did(self, node: Node, scope: Scope, want: Type | None) -> x.Expr:
        subject, deed = self.check(node[0], scope), node[1]
        if deed.text == "enter" and deed.text not in self.names.occasions and subject.type.form is Form.PIECE:
            deed = replace(deed, text=f"{subject.type.name} enters")
        roles = self.names.occasion(deed).parameters() + (Name("actor", t.SIDE),) * (deed.text in self.names.actions)
        role = next(
            (role for role in roles if fits(subject.type, role.type.member) and role.type.form is not Form.MAP), None
        )
        if role is None:
            raise Problem(f"{article(subject.type).capitalize()} takes no part in {deed.text}.", node[0].span)
        return self._counted(t.TRUTH, node, deed, role.name, subject)

    _failed = _did

    def _happened(self, node: Node, scope: Scope, want: Type | None) -> x.Expr:
        return self._counted(t.TRUTH, node, node[0], "", None)

    def _tally(self, node: Node, scope: Scope, want: Type | None) -> x.Expr:
        return self._counted(t.NUMBER, node, node[0], "", None)

    def _counted(self, type_: Type, node: Node, deed: Node, role: str, subject: x.Expr | None) -> x.Expr:
        self.names.occasion(deed)
        self.names.occasion(node[-1])
        name = x.FAILURE * (node.kind == "failed") + deed.text
        self.tallies.append(x.Tally(type_, node.span, name, node[-1].text, role, subject))
        return self.tallies[-1]

    def _within(self, node: Node, scope: Scope, want: Type | None) -> x.Expr:
        self.names.occasion(node[0])
        return x.Within(t.TRUTH, node.span, node[0].text)

    def _can(self, node: Node, scope: Scope, want: Type | None) -> x.Expr:
        actor = self.variable("actor", node.span, scope)
        self.cans.append(x.Can(t.TRUTH, node.span, node[0][0].text, self.bound_arguments(node[0], scope), actor))
        return self.cans[-1]

    def _span(self, node: Node, scope: Scope, want: Type | None) -> x.Expr:
        low, high = self._pair(node[0], node[1], scope, want and want.member)
        if not low.type.is_place:
            bounds = self.coerced(low, t.NUMBER, node[0]), self.coerced(high, t.NUMBER, node[1])
            return x.Op(t.list_of(t.NUMBER), node.span, Builtin.SPAN, bounds)
        if isinstance(low, x.Const) and isinstance(high, x.Const) and low.type == high.type == t.HEX:
            columns, rows = (self.names.attributes[f"hex.{axis}"].values for axis in ("column", "row"))
            (left, right), (top, bottom) = (sorted((axis[low.value], axis[high.value])) for axis in (columns, rows))
            inside = (
                h
                for h in range(len(self.names.board.labels))
                if left <= columns[h] <= right and top <= rows[h] <= bottom
            )
            return x.Const(t.set_of(t.HEX), node.span, frozenset(inside), f"hexes {node.text}")
        raise Problem("A range of hexes runs between two hex numbers.", node.span)

    def _round(self, node: Node, scope: Scope, want: Type | None) -> x.Expr:
        return x.Op(
            t.NUMBER,
            node.span,
            BUILTINS[f"round {node[1][0].text.split()[1]}"],
            (self.typed(node[0], scope, t.NUMBER),),
        )

    def _arithmetic(self, node: Node, scope: Scope, want: Type | None) -> x.Expr:
        if node.kind in ("plus", "minus") and want != t.NUMBER and {node[0].kind, node[1].kind} != {"number"}:
            left, right = self._pair(node[0], node[1], scope)
            if left.type.is_collection or right.type.is_collection:
                whole = left.type if left.type.is_collection and left.type.member != t.NOTHING else right.type
                whole = (
                    t.list_of(whole.member)
                    if left.type.form is Form.LIST and node.kind == "plus"
                    else t.set_of(whole.member)
                )
                if left.type.member.is_place and left.type.member != right.type.member:
                    whole = replace(whole, item=t.PLACE)
                name = (
                    Builtin.JOIN
                    if whole.form is Form.LIST
                    else Builtin.UNION
                    if node.kind == "plus"
                    else Builtin.DIFFERENCE
                )
                return x.Op(
                    whole, node.span, name, (self.coerced(left, whole, node[0]), self.coerced(right, whole, node[1]))
                )
            args = self.coerced(left, t.NUMBER, node[0]), self.coerced(right, t.NUMBER, node[1])
        else:
            args = self.typed(node[0], scope, t.NUMBER), self.typed(node[1], scope, t.NUMBER)
        return x.Op(t.NUMBER, node.span, _ARITHMETIC[node.kind], args)

    def _negative(self, node: Node, scope: Scope, want: Type | None) -> x.Expr:
        part = self.typed(node[0], scope, t.NUMBER)
        if isinstance(part, x.Const) and part.value is not None:
            return x.Const(t.NUMBER, node.span, -part.value)
        return x.Op(t.NUMBER, node.span, Builtin.SUBTRACT, (x.Const(t.NUMBER, node.span, 0), part))

    def _count(self, node: Node, scope: Scope, want: Type | None) -> x.Expr:
        return x.Op(t.NUMBER, node.span, Builtin.COUNT, (self.collection(node[0], scope),))

    def _first(self, node: Node, scope: Scope, want: Type | None) -> x.Expr:
        items = self.collection(node[0], scope)
        return x.Op(items.type.member, node.span, Builtin.FIRST, (items,))

    def _expected(self, node: Node, scope: Scope, want: Type | None) -> x.Expr:
        if scope.forecasts is None:
            raise Problem("`expected` can stand only in an action's score, after `by`.", node.span)
        part = self.check(node[0], replace(scope, occasions=(), loose=True, forecasts=None))
        part = part if part.type == t.TRUTH else self.coerced(part, t.NUMBER, node[0])
        name = f"#{node.span.line}:{node.span.column}"
        scope.forecasts[name] = replace(part, span=node[0].span)
        return x.Local(t.NUMBER, node.span, name)

    def _set_of(self, node: Node, scope: Scope, want: Type | None) -> x.Expr:
        nodes = node.items(0)
        member = (
            want.member
            if want and not nodes
            else self.check(nodes[0], scope, want and want.member).type
            if nodes
            else t.NOTHING
        )
        member = (
            t.PLACE if member.is_place and any(self.check(n, scope, member).type != member for n in nodes) else member
        )
        if member.item:
            raise Problem("A collection cannot hold collections.", nodes[0].span, "Join sets with +.")
        type_ = t.list_of(member) if want and want.form is Form.LIST else t.set_of(member)
        return self.operation(
            BUILTINS[type_.form], type_, node.span, *(self.typed(part, scope, member) for part in nodes)
        )

    def _apply(self, node: Node, scope: Scope, want: Type | None) -> x.Expr:
        name, given = node[0], list(node[1])
        if name.text in self.names.formulas:
            args = self.arguments(name, given, self.names.formulas[name.text].parameters(), scope)
            return self.call(name.text, args, node.span, scope)
        if name.text == "following" and len(given) == 2:
            member = self.collection(given[1], scope).type.member
            wanted, result = (Name("item", member), Name("list", t.list_of(member))), member
            return x.Op(result, node.span, Builtin.FOLLOWING, self.arguments(name, given, wanted, scope))
        if name.text == "enemy" and len(self.names.kinds["side"]) != 2:
            raise Problem("`enemy` needs a game of two sides.", name.span, "Define your own with `define`.")
        if name.text in FUNCTIONS and name.text != "following":
            return x.Op(
                FUNCTIONS[name.text].result,
                node.span,
                BUILTINS[name.text],
                self.arguments(name, given, FUNCTIONS[name.text].parameters, scope),
            )
        if name.text in self.names.routes:
            raise Problem(f"{name.text} is a route.", name.span, f"Ask where it leads, as in `{node.text} reaches …`.")
        raise self.names.missing("definition", name, (*self.names.formulas, *FUNCTIONS))

    def _index(self, node: Node, scope: Scope, want: Type | None) -> x.Expr:
        keys = list(node[1])
        if node[0].kind == "name" and node[0][0].text in self.names.tables and node[0][0].text not in scope.bound:
            return self._cell(node, keys, scope)
        items = self.check(node[0], scope)
        if len(keys) != 1 or items.type.form not in (Form.LIST, Form.MAP):
            raise Problem(f"This is {article(items.type)}, which cannot be looked into like that.", node.span)
        if items.type.form is Form.LIST:
            return x.Op(items.type.member, node.span, Builtin.ITEM, (items, self.typed(keys[0], scope, t.NUMBER)))
        return x.Op(
            items.type.member,
            node.span,
            Builtin.LOOKUP,
            (items, self.typed(keys[0], scope, Type(Form.PIECE, items.type.name))),
        )

    def _cell(self, node: Node, keys: list[Node], scope: Scope) -> x.Expr:
        table = self.names.tables[node[0][0].text]
        count = len(table.rows)
        if len(keys) != count + 1 and not (len(keys) == count and len(table.types) == 1):
            wanted = (*(table.keys if count > 1 else ("row",)), "column")
            raise Problem(
                f"A cell of {table.name} is found by {listed(f'its {key}' for key in wanted)}.",
                node.span,
                f"Write {table.name}[{', '.join(wanted)}].",
            )
        rows = [self._key(key, table.name, axis, "row", scope) for key, axis in zip(keys, table.rows, strict=False)]
        column = (
            self._key(keys[count], table.name, table.columns, "column", scope)
            if keys[count:]
            else x.Const(Type(Form.COLUMN, table.name), node.span, 0)
        )
        types = set(table.types)
        if table.columns.words and column.type.form is not Form.COLUMN:
            words = (
                (column.value,)
                if isinstance(column, x.Const)
                else self.names.kinds.get(column.type.name, table.columns.words)
            )
            types = {table.types[table.columns.words.index(word)] for word in words}
        if len(types) > 1:
            raise Problem(f"These columns of {table.name} do not all hold the same sort of value.", node.span)
        return x.Cell(types.pop(), node.span, table.name, (*rows, column))

    def _key(self, node: Node, table: str, axis: Axis, what: str, scope: Scope) -> x.Expr:
        if axis.words and node.kind == "name":
            word, variable = node[0].text, self.variable(node[0].text, node.span, scope)
            if word in axis.words and not (variable and variable.type.form in (Form.KIND, Form.COLUMN)):
                return x.Const(t.TEXT, node.span, word)
            if not variable:
                raise Problem(f"The table {table} has no {what} {word}.", node.span, suggestion(word, axis.words))
        key = self.check(
            node, scope, None if axis.words else Type(Form.COLUMN, table) if node.kind == "text" else t.NUMBER
        )
        if key.type.form is Form.COLUMN and what == "column":
            if self.names.tables[key.type.name].columns.headings != axis.headings:
                raise Problem(
                    f"This is a column of {key.type.name}, whose headings differ from those of {table}.", node.span
                )
            return key
        if not axis.words:
            return self.coerced(key, t.NUMBER, node)
        if key.type.form is not Form.KIND:
            raise Problem(
                f"This is {article(key.type)}, but the {what}s of {table} are {listed(axis.headings)}.", node.span
            )
        if missing := [word for word in self.names.kinds[key.type.name] if word not in axis.words]:
            raise Problem(
                f"The table {table} has no {what} for {listed(missing)}.",
                node.span,
                "Add it. A dash stands for no value.",
            )
        return key

    def _column(self, node: Node, scope: Scope, want: Type | None) -> x.Expr:
        name = node[0]
        if name.text not in self.names.tables:
            raise self.names.missing("table", name, self.names.tables)
        key = self._key(node[1], name.text, self.names.tables[name.text].columns, "column", scope)
        shift = self.typed(node[2], scope, t.NUMBER) if node.parts[2] else None
        return x.Column(Type(Form.COLUMN, name.text), node.span, name.text, key, shift)
