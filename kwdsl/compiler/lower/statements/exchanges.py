"""The steps of `exchange OLD for NEW`, which are ordinary placements and stores."""

from collections.abc import Iterator

from kwdsl.compiler.check.coercion import article
from kwdsl.compiler.check.resolve import Resolver
from kwdsl.compiler.diagnostics import Problem, unknown
from kwdsl.compiler.syntax import ast
from kwdsl_interpreter.english import plural
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir import instructions as i
from kwdsl_interpreter.ir import types as t
from kwdsl_interpreter.ir.builtins import Builtin
from kwdsl_interpreter.ir.program import CARRIER, PLACES


class Exchange:
    """`old` and `new` are sets of pieces that stay the same through all the steps. The first of each speaks for it."""

    def __init__(self, node: ast.ExchangeStatement, rule: int, resolver: Resolver, old: x.Expr, new: x.Expr) -> None:
        self._node, self._rule, self._resolver, self._old, self._new = node, rule, resolver, old, new
        self._type, self._attributes = old.type.member, resolver.names.attributes
        if new.type.member != self._type:
            message = f"{article(self._type).capitalize()} cannot be exchanged for {article(new.type.member)}."
            raise Problem(message, node.span, "Both must be of one type. Otherwise, `place` each of them.")
        self._first_old = x.Op(self._type, node.old.span, Builtin.FIRST, (old,))
        self._first_new = x.Op(self._type, node.new.span, Builtin.FIRST, (new,))
        self.origin = self._read("place", self._first_new)
        """Where the new pieces are, until they arrive."""
        self.carrier = self._read(CARRIER, self._first_old) if f"{self._type}.{CARRIER}" in self._attributes else None
        """What the old pieces ride on, if pieces of their type can."""

    def _read(self, name: str, subject: x.Expr) -> x.Read:
        key = f"{self._type.name}.{name}"
        return x.Read(self._attributes[key].type, self._node.span, key, subject)

    def kept_states(self) -> Iterator[i.Store]:
        own = (one for one in self._attributes.values() if one.owner == self._type.name)
        states = [one.name for one in own if one.column not in (None, PLACES) and one.name != CARRIER]
        for name in self._node.kept:
            if name.text not in states:
                help = f"Only what is declared with `state {self._type}.NAME` can be kept."
                raise unknown(f"state of {article(self._type)}", name.text, name.span, states, help)
            into, value = self._read(name.text, self._new), self._read(name.text, self._first_old)
            yield i.Store(self._rule, self._node.span, into, value)

    def arrival(self) -> i.Place:
        return self._placed(self._new, self._read("place", self._first_old))

    def loadings(self, carrier: x.Expr | None) -> Iterator[tuple[x.Expr, i.Place]]:
        """The new pieces ride on what the old rode on, and take their cargo. Each step comes with its condition."""
        span = self._node.span
        if carrier:
            is_afoot = x.Op(t.TRUTH, span, Builtin.IS, (carrier, x.Const(t.NOTHING, span, None)))
            yield x.Not(t.TRUTH, span, is_afoot), self._placed(self._new, carrier)
        for link in self._attributes.values():
            if link.name == CARRIER and link.type == self._type:
                holder = x.Local(self._type, span, "#")
                load = self._resolver.attribute(holder, ast.Identifier(span, plural(link.owner)), span)
                cargo = x.Over(load.type, span, x.Gather.SET, holder.name, self._old, None, load)
                is_laden = x.Over(t.TRUTH, span, x.Gather.ANY, "#", cargo, None, None)
                yield is_laden, self._placed(cargo, self._first_new)

    def departure(self, origin: x.Expr) -> i.Place:
        """A piece that is among both the old and the new stays."""
        leaving = x.Op(self._old.type, self._node.span, Builtin.DIFFERENCE, (self._old, self._new))
        return self._placed(leaving, origin)

    def _placed(self, pieces: x.Expr, destination: x.Expr) -> i.Place:
        return i.Place(self._rule, self._node.span, pieces, destination, False)
