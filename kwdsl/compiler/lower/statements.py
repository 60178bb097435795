"""Lowers statements to instructions."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Protocol

from kwdsl.compiler.check.declarations import occasion_name
from kwdsl.compiler.check.expressions import Checker
from kwdsl.compiler.check.names import Scope
from kwdsl.compiler.check.resolve import article, fits
from kwdsl.compiler.diagnostics import Problem, Report
from kwdsl.compiler.syntax.tree import Node
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir import instructions as i
from kwdsl_interpreter.ir import types as t
from kwdsl_interpreter.ir.builtins import Builtin
from kwdsl_interpreter.ir.program import CARRIER
from kwdsl_interpreter.ir.types import Form, Type

DICE_LIMIT = (20, 1000)


@dataclass(frozen=True)
class Site:
    """Where a statement stands. Variables are the fields of `owner`, unless they are private to a handler."""

    rule: int
    scope: Scope
    owner: str
    private: bool = False
    because: x.Expr | None = None
    in_handler: bool = False
    """Whether it stands directly in a handler, and so is not its block's own."""


class Surroundings(Protocol):
    """What the rest of the rulebook has to say about the statements of a block."""

    def block_for(self, statement: Node, site: Site) -> int: ...
    def procedure(self, name: Node) -> int: ...
    def offers(self, names: tuple[str, ...], site: Site, account: Node | None) -> list[i.Offer]: ...
    def reorderings(self, names: Sequence[str], site: Site) -> list[tuple[int, int, x.Guard]]: ...


class Code:
    """The instructions of one block, as they are written."""

    def __init__(self, names: tuple[str, ...], checker: Checker, report: Report, around: Surroundings) -> None:
        self.block_names, self.checker, self.names, self.report, self.around = (
            names,
            checker,
            checker.names,
            report,
            around,
        )
        self.instructions: list[i.Instruction] = []
        self._privates = 0

    @property
    def here(self) -> int:
        return len(self.instructions)

    def emit(self, instruction: i.Instruction) -> int:
        self.instructions.append(instruction)
        return self.here - 1

    def aim(self, *jumps: int) -> None:
        """Point earlier jumps at the next instruction."""
        for jump in jumps:
            step = self.instructions[jump]
            assert isinstance(step, i.Jump | i.Next)
            self.instructions[jump] = replace(step, target=self.here)

    @contextmanager
    def only_if(self, condition: x.Expr, rule: int) -> Iterator[None]:
        jump = self.emit(i.Jump(rule, condition.span, 0, condition))
        yield
        self.aim(jump)

    def private(self, type_: Type, node: Node, name: str = "") -> x.Field:
        self._privates += 1
        return x.Field(type_, node.span, self.block_names[0], f"{name}#{self._privates}")

    def statements(self, block: Node | Sequence[Node], site: Site) -> None:
        nodes = list(block)
        names = [
            occasion_name(n) if n.kind in ("phase", "step") else n[0][0].text if n.kind == "do" else "" for n in nodes
        ]
        reorderings = sorted(self.around.reorderings(names, site), key=lambda move: move[0])
        moves = [(early, late, guard, self.private(t.TRUTH, nodes[late])) for early, late, guard in reorderings]
        for index, node in enumerate(nodes):
            with self.report.catching():
                for at, (_, late, guard, flag) in ((at, move) for at, move in enumerate(moves) if move[0] == index):
                    # Several rules may ask for the same change, and it is made once.
                    rivals = (x.Not(t.TRUTH, guard.span, other[3]) for other in moves[:at] if other[1] == late)
                    self.emit(
                        i.Store(guard.rule, guard.span, flag, x.And(t.TRUTH, guard.span, (*rivals, guard)), quiet=True)
                    )
                    with self.only_if(flag, guard.rule):
                        self._statement(nodes[late], None, site)
                following = nodes[index + 1] if index + 1 < len(nodes) else None
                flags = tuple(flag for _, late, _, flag in moves if late == index)
                if node.kind == "otherwise":
                    if not index or not _takes_otherwise(nodes[index - 1]):
                        raise Problem("`otherwise` must follow an `if`, a `must` or a `must pay`.", node.span)
                elif flags:
                    with self.only_if(x.Not(t.TRUTH, node.span, x.Or(t.TRUTH, node.span, flags)), site.rule):
                        self._statement(node, None, site)
                else:
                    site = (
                        self._statement(node, following if following and following.kind == "otherwise" else None, site)
                        or site
                    )

    def _statement(self, node: Node, otherwise: Node | None, site: Site) -> Site | None:
        """Returns the site for the statements after it, if it adds a variable."""
        if node.kind in ("if", "decide", "pay"):
            fork: Callable[[Node, Node | None, Site], None] = getattr(self, f"_{node.kind}")
            fork(node, otherwise, site)
            return None
        method: Callable[[Node, Site], Site | None] = getattr(self, f"_{node.kind}")
        return method(node, site)

    def _variable(self, name: Node, type_: Type, site: Site) -> tuple[x.Field, Site]:
        if name.text in self.names.attributes:
            help = f"Use another name here, and then: set {name.text} to NAME"
            raise Problem(f"{name.text} is a state, which only `set` can change.", name.span, help)
        if site.private:
            self.names.confined.add(name.text)
            field = self.private(type_, name, name.text)
            return field, replace(site, scope=site.scope.binding({name.text: field}))
        declared = self.names.occasions[site.owner].fields[name.text]()
        if not fits(type_, declared):
            raise Problem(
                f"{name.text} is {article(declared)} elsewhere in {site.owner}, but {article(type_)} here.", name.span
            )
        return x.Field(declared, name.span, site.owner, name.text), site

    def _phase(self, node: Node, site: Site) -> None:
        self.emit(i.Open(site.rule, node.span, self.around.block_for(node, site), ()))

    _step = _phase

    def _do(self, node: Node, site: Site) -> None:
        name = node[0][0]
        block = self.around.procedure(name)
        args = self.checker.arguments(name, node[0].items(1), self.names.occasions[name.text].parameters(), site.scope)
        self.emit(i.Open(site.rule, node.span, block, args))

    def _for(self, node: Node, site: Site) -> None:
        name, hint = node[0], self.names.named_type(node[0].text)
        items = self.checker.collection(node[1], site.scope, hint and t.set_of(hint))
        items = self.checker.coerced(items, t.list_of(items.type.member), node[1])
        variable: x.Field | x.Read
        if name.text in self.names.attributes:
            variable = self._target(Node("name", name.text, name.span, (name,)), replace(site, scope=Scope()))
            self.checker.coerced(x.Local(items.type.member, name.span, ""), variable.type, node[1])
        else:
            variable, site = self._variable(name, items.type.member, site)
        rest = self.private(items.type, node)
        self.emit(i.Store(site.rule, node.span, rest, items, quiet=True))
        top = self.emit(i.Next(site.rule, node.span, variable, rest, 0))
        if node.parts[2]:
            self.emit(i.Jump(site.rule, node.span, top, self.checker.truth(node[2], site.scope)))
        self.statements(node[3], site)
        self.emit(i.Jump(site.rule, node.span, top))
        self.aim(top)

    def _repeat(self, node: Node, site: Site) -> None:
        top = self.here
        with self.only_if(x.Not(t.TRUTH, node[0].span, self.checker.truth(node[0], site.scope)), site.rule):
            self.statements(node[1], site)
            self.emit(i.Jump(site.rule, node.span, top))

    def _if(self, node: Node, otherwise: Node | None, site: Site) -> None:
        condition = self.checker.truth(node[0], site.scope)
        with self.only_if(condition, site.rule):
            self.statements(node[1], replace(site, because=condition))
            done = self.emit(i.Jump(site.rule, node.span, 0)) if otherwise else None
        if otherwise and done is not None:
            self.statements(otherwise[0], replace(site, because=condition))
            self.aim(done)

    def _decide(self, node: Node, otherwise: Node | None, site: Site) -> None:
        always = x.Guard(t.TRUTH, node.span, site.rule, x.Const(t.TRUTH, node.span, True))
        named = [i.Offer(call[0].text, self.checker.bound_arguments(call, site.scope), always) for call in node[2]]
        offers = (*named, *self.around.offers(self.block_names, site, None))
        side = self.checker.typed(node[0], site.scope, t.SIDE)
        self._asking(
            i.Decide(site.rule, node.span, side, node[1].text == "must", bool(node.parts[3]), offers), otherwise, site
        )

    def _pay(self, node: Node, otherwise: Node | None, site: Site) -> None:
        balance = x.Field(t.NUMBER, node.span, self.block_names[0], "owed")
        self.emit(i.Store(site.rule, node.span, balance, self.checker.typed(node[2], site.scope, t.NUMBER), quiet=True))
        side, offers = (
            self.checker.typed(node[0], site.scope, t.SIDE),
            self.around.offers(self.block_names, site, node[3]),
        )
        decide = i.Decide(
            site.rule, node.span, side, node[1].text == "must pay", True, tuple(offers), node[3].text, balance
        )
        self._asking(decide, otherwise, site)

    def _asking(self, decide: i.Decide, otherwise: Node | None, site: Site) -> None:
        self.emit(replace(decide, otherwise=self.here + 2 if otherwise else None, attached=site.in_handler))
        if otherwise:
            done = self.emit(i.Jump(site.rule, decide.span, 0))
            self.statements(otherwise[0], site)
            self.aim(done)

    def _roll(self, node: Node, site: Site) -> Site:
        dice, faces = (int(part[:9] or 1) for part in re.split("d", node[1].text))
        if not (0 < dice <= DICE_LIMIT[0] and 0 < faces <= DICE_LIMIT[1]):
            raise Problem(f"A roll is of 1 to {DICE_LIMIT[0]} dice, with 1 to {DICE_LIMIT[1]} faces.", node[1].span)
        if node.parts[2] and not re.fullmatch(r"\d{1,6}", node[2].text):
            raise Problem("A die's lowest face is a whole number.", node[2].span)
        field, site = self._variable(node[0], t.NUMBER, site)
        self.emit(i.Chance(site.rule, node.span, field, dice, faces, int(node[2].text) if node.parts[2] else 1))
        return site

    def _draw(self, node: Node, site: Site) -> Site:
        pool = self.checker.collection(node[1], site.scope)
        field, site = self._variable(node[0], pool.type.member, site)
        self.emit(i.Chance(site.rule, node.span, field, pool=pool))
        return site

    def _fix(self, node: Node, site: Site) -> Site:
        value = self.checker.check(node[1], site.scope)
        field, site = self._variable(node[0], value.type, site)
        self.emit(i.Store(site.rule, node.span, field, value))
        return site

    def _target(self, node: Node, site: Site) -> x.Field | x.Read:
        found = self.checker.check(node, site.scope)
        if isinstance(found, x.Over) and node.kind == "dot" and isinstance(found.body, x.Read):
            found = replace(found.body, subject=found.source)
        if isinstance(found, x.Field) and (found.owner or len(found.among) == 1):
            return replace(found, owner=found.owner or min(found.among), among=frozenset())
        if isinstance(found, x.Read):
            attribute = self.names.attributes[found.attribute]
            if attribute.owner and (attribute.values is None or attribute.name == CARRIER):
                raise Problem("A piece's place is changed with `place` or `move`.", node.span)
            if attribute.column is not None and found.attribute not in self.names.settings:
                return found
        help = "Only a `state` can be set. To change a `value`, write `set` directly under the rule."
        if isinstance(found, x.Cell):
            help = f"To change a cell for the whole game, write `extend table {found.table}` under a rule."
        raise Problem(f"{node.text} cannot be changed in play.", node.span, help)

    def _assign(self, node: Node, site: Site) -> None:
        into = self._target(node[0], site)
        value = self.checker.typed(node[1], site.scope, into.type)
        self.emit(i.Store(site.rule, node.span, into, value, because=site.because))

    def _pieces(self, several: Node, site: Site) -> x.Expr:
        sets = []
        for node in several:
            found = self.checker.check(node, site.scope)
            if found.type.member.form is not Form.PIECE:
                raise Problem(f"This is {article(found.type)}, but pieces are needed here.", node.span)
            sets.append(self.checker.coerced(found, t.set_of(found.type.member), node))
        while len(sets) > 1:
            pairs = [sets[index : index + 2] for index in range(0, len(sets), 2)]
            sets = [
                x.Op(pair[0].type, several.span, Builtin.UNION, tuple(pair)) if pair[1:] else pair[0] for pair in pairs
            ]
        return sets[0]

    def _place(self, node: Node, site: Site) -> None:
        place = self.checker.typed(node[1], site.scope, t.PLACE)
        self.emit(i.Place(site.rule, node.span, self._pieces(node[0], site), place, node.kind == "move"))

    _move = _place

    def _load(self, node: Node, site: Site) -> None:
        pieces = self._pieces(node[0], site)
        carrier = self.names.attributes.get(f"{pieces.type.member.name}.{CARRIER}")
        if carrier is None:
            help = f"Put it `in` a place, or declare what carries it: carry {pieces.type.member} on TYPE"
            raise Problem(f"Nothing carries {article(pieces.type.member)}.", node[0].span, help)
        found = self.checker.typed(node[1], site.scope, carrier.type)
        self.emit(i.Place(site.rule, node.span, pieces, replace(found, type=carrier.type), False))

    def _walk(self, node: Node, site: Site) -> None:
        self.emit(
            i.Walk(site.rule, node.span, self._pieces(node[0], site), self.checker.typed(node[1], site.scope, t.PATH))
        )

    def _reveal(self, node: Node, site: Site) -> None:
        self.names.occasion(node[1])
        self.emit(i.Reveal(site.rule, node.span, self._pieces(node[0], site), node[1].text))

    def _end(self, node: Node, site: Site) -> None:
        self.names.occasion(node[0])
        self.emit(i.End(site.rule, node.span, node[0].text))

    def _cancel(self, node: Node, site: Site) -> None:
        self.emit(i.Cancel(site.rule, node.span, tuple(name.text for name in node[0] if self.names.occasion(name))))

    def _wins(self, node: Node, site: Site) -> None:
        side = None if node[0].text == "nobody" else self.checker.typed(node[0], site.scope, t.SIDE)
        self.emit(i.Win(site.rule, node.span, side, site.because))


def _takes_otherwise(node: Node) -> bool:
    return node.kind == "if" or (node.kind in ("decide", "pay") and node[1].text.startswith("must"))
