"""Enters every definition, route, action and occasion into the names. Types are worked out when first needed."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import takewhile

from kwdsl.compiler.assemble.variants import Assembly, Clause
from kwdsl.compiler.diagnostics import Problem, Report
from kwdsl.compiler.syntax.tree import Node
from kwdsl_interpreter.english import spaced
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir import types as t
from kwdsl_interpreter.ir.builtins import BUILTINS, FUNCTIONS
from kwdsl_interpreter.ir.program import Mode, Parameter
from kwdsl_interpreter.ir.types import Form, Name, Type

from .expressions import Checker
from .names import GENERAL_OCCASIONS, Lazy, OccasionInfo, Scope, Signature, known
from .resolve import article

GAME = "game"
"""The occasion that is the whole sequence of play."""


def occasion_name(node: Node) -> str:
    """A phase goes by its title in lower case."""
    text = node[0].text
    return (
        "_".join("".join(c if c.isalnum() else " " for c in text.casefold()).split()) if node.kind == "phase" else text
    )


def locals_of(parameters: tuple[Name, ...] | list[Name], node: Node) -> dict[str, x.Expr]:
    return {name: x.Local(type_, node.span, name) for name, type_ in parameters}


def statements_in(block: Node) -> Iterator[Node]:
    for statement in block:
        yield statement
        if inner := statement.find("block"):
            yield from statements_in(inner)


class Declarations:
    def __init__(self, assembly: Assembly, checker: Checker, report: Report) -> None:
        self.assembly, self.checker, self.names, self.report = assembly, checker, checker.names, report
        self.bases: dict[str, Callable[[], x.Expr]] = {}
        self.action_parameters: dict[str, Callable[[], tuple[Parameter, ...]]] = {}
        self.clauses: dict[tuple[str, str], Clause] = {}
        """Routes and actions by kind and name."""
        self._homes: dict[str, list[Callable[[], tuple[str, ...]]]] = {}

    def enter(self) -> None:
        names = self.names
        names.occasions |= {kind: OccasionInfo("general", kind) for kind in GENERAL_OCCASIONS}
        for type_name in names.piece_types:
            parameters = (Name(type_name, Type(Form.PIECE, type_name)), Name("hex", t.HEX))
            fields = {name: known(type_) for name, type_ in parameters}
            name = f"{type_name} enters"
            names.occasions[name] = OccasionInfo("event", "entry", known(parameters), known((name,)), fields)
        for name in (f"{key} changes" for key in names.attributes if "." not in key):
            names.occasions[name] = OccasionInfo("event", name, scope=known((name,)))
        self.clauses = {(c.node.kind, c.node[0].text): c for c in self.assembly.of("route", "action")}
        steps = {"define": self._formula, "value": self._formula, "route": self._route}
        for clause in self.assembly.of(*steps, "action", "procedure", "event", "sequence"):
            with self.report.catching():
                steps.get(clause.node.kind, self._routine)(clause)
        for clause in self.assembly.of("action", "procedure", "sequence", "handler", "begin"):
            self._nested(clause)
        for clause in self.assembly.of("state"):
            with self.report.catching():
                self._state(clause)

    def scope(self, clause: Clause) -> Scope:
        return Scope(occasions=self.names.scope_of(clause.inside))

    def lineage(self, clause: Clause) -> list[Clause]:
        """A route or action, and then each that it is `like`."""
        line, kind = [clause], clause.node.kind
        while like := line[-1].node.parts[2]:
            if (kind, like.text) not in self.clauses:
                raise self.names.missing(kind, like, (name for other, name in self.clauses if other == kind))
            if self.clauses[kind, like.text] in line:
                raise Problem(f"{like.text} is like itself.", like.span)
            line.append(self.clauses[kind, like.text])
        return line

    def inherited(self, clause: Clause, index: int) -> tuple[Node, Clause] | None:
        """A part of a route or action, or of the nearest that it is like, with the clause that gives it."""
        given = (one for one in self.lineage(clause) if (part := one.node.parts[index]) and part.kind != "empty")
        return next(((one.node[index], one) for one in given), None)

    def occasions_around(self, clause: Clause) -> tuple[str, ...]:
        line = self.lineage(clause) if clause.node.kind in ("route", "action") else [clause]
        return self.names.scope_of(node for one in reversed(line) for node in one.inside)

    def _formula(self, clause: Clause) -> None:
        node, name = clause.node, clause.node[0]
        if (name.text in FUNCTIONS and BUILTINS[name.text].value.reserved) or name.text in self.names.attributes:
            raise Problem(f"{name.text} already has a meaning.", name.span, "Choose another name.")
        parameters = Lazy(name.text, name.span, lambda: self.names.parameters(node.parts[1]))
        base = self.bases[name.text] = Lazy(name.text, name.span, lambda: self._base(clause, parameters()))
        self.names.formulas[name.text] = Signature(
            parameters, partial(self.occasions_around, clause), lambda: base().type
        )

    def _base(self, clause: Clause, parameters: tuple[Name, ...]) -> x.Expr:
        """A value that starts as `nothing` or `{}` takes its type from the first rule that sets it."""
        node = clause.node
        scope = self.scope(clause).binding(locals_of(parameters, node))
        base = self.checker.check(node[3], scope)
        for other in self.assembly.of("modifier") if base.type.member == t.NOTHING else ():
            change = other.node[0]
            if change.kind == "set" and change[0].text == node[0].text:
                given = self.checker.check(change[1], scope.within(self.names.scope_of(other.inside))).type
                if given.member != t.NOTHING:
                    return self.checker.coerced(
                        base, t.set_of(given.member) if base.type.is_collection else given, node
                    )
        return base

    def _route(self, clause: Clause) -> None:
        def parameters() -> tuple[Name, ...]:
            line = [self.names.parameters(one.node.parts[1]) for one in self.lineage(clause) if one.node.parts[1]]
            if len(set(line)) > 1:
                raise Problem("A route must have the same parameters as the one that it is like.", clause.node[0].span)
            return line[0] if line else ()

        self.names.routes[clause.node[0].text] = Signature(Lazy(clause.node[0].text, clause.node[0].span, parameters))

    def _routine(self, clause: Clause) -> None:
        node, names = clause.node, self.names
        name, span = (GAME, node.span) if node.kind == "sequence" else (node[0].text, node[0].span)
        if name in names.occasions or (name == GAME and node.kind != "sequence"):
            raise Problem(f"{name} already has a meaning.", span, "Choose another name.")
        info = OccasionInfo(
            node.kind, spaced(name), scope=Lazy(name, span, lambda: (*self.occasions_around(clause), name))
        )
        names.occasions[name] = info
        names.broken.add(name)
        declared, body = None if node.kind == "sequence" else node.parts[1], node.find("block")
        if node.kind == "action":
            declared, body = ((found := self.inherited(clause, index)) and found[0] for index in (1, 5))
            self.action_parameters[name] = Lazy(name, span, partial(self._action_parameters, clause, declared))
            info.parameters = Lazy(
                name, span, lambda: tuple(Name(p[0].text, self._chosen_type(p, declared)) for p in declared or ())
            )
            names.actions[name] = Signature(info.parameters)
            info.fields["actor"] = known(t.SIDE)
        else:
            info.parameters = Lazy(name, span, partial(names.parameters, declared))
        for index, parameter in enumerate(declared or ()):
            info.fields[parameter[0].text] = partial(lambda at: info.parameters()[at].type, index)
        for statement in statements_in(body) if body else ():
            variable = statement[0]
            is_counter = statement.kind == "for" and variable.text in names.attributes
            if statement.kind in ("fix", "roll", "draw", "for") and not is_counter and variable.text not in info.fields:
                make = partial(lambda s: self.variable_type(s, Scope(occasions=info.scope())), statement)
                info.fields[variable.text] = Lazy(variable.text, variable.span, make)
        names.broken.discard(name)

    def variable_type(self, statement: Node, scope: Scope) -> Type:
        if statement.kind == "roll":
            return t.NUMBER
        if statement.kind != "fix":
            hint = self.names.named_type(statement[0].text)
            return self.checker.collection(statement[1], scope, hint and t.set_of(hint)).type.member
        type_ = self.checker.check(statement[1], scope).type
        if type_.member == t.NOTHING:
            raise Problem(
                f"It is not clear what sort of value {statement[0].text} is.",
                statement[0].span,
                "Declare it with `state`.",
            )
        return type_

    def _nested(self, clause: Clause) -> None:
        """The phases and steps inside a routine or handler. One that stands in several sees only what they share."""
        node, names = clause.node, self.names
        owner = GAME if node.kind == "sequence" else node[0].text

        def home() -> tuple[str, ...]:
            if node.kind in ("handler", "begin"):
                triggers = (
                    [trigger[0] for trigger in node[1] if trigger.kind == "trigger"] if node.kind == "handler" else []
                )
                return names.scope_of((*clause.inside, *(triggers if len(triggers) == 1 else ())))
            return names.occasions[owner].scope()

        for statement in statements_in(block) if (block := node.find("block")) else ():
            if statement.kind in ("phase", "step"):
                name = occasion_name(statement)
                title = statement[0].text if statement.kind == "phase" else spaced(name)
                scope = Lazy(name, statement[0].span, partial(self._shared_scope, name))
                if (
                    names.occasions.setdefault(name, OccasionInfo(statement.kind, title, scope=scope)).kind
                    != statement.kind
                ):
                    kind = names.occasions[name].kind.replace("general", "built-in word")
                    self.report.error(
                        Problem(f"{name} is already the name of a {kind}.", statement[0].span, "Choose another name.")
                    )
                self._homes.setdefault(name, []).append(home)

    def _shared_scope(self, name: str) -> tuple[str, ...]:
        first, *others = (home() for home in self._homes[name])
        return (*(occasion for occasion in first if all(occasion in other for other in others)), name)

    def _state(self, clause: Clause) -> None:
        """A state declared inside an occasion is one of its fields."""
        node = clause.node
        if node.parts[4]:
            self.names.occasion(node[4])
        if clause.inside:
            info = self.names.occasion(clause.inside[-1])
            if node.parts[0] or node.parts[4] or info.kind == "general":
                raise Problem(
                    "A state inside an occasion is a single value, which lasts as long as that occasion.", node.span
                )
            if node[1].text in info.fields:
                raise Problem(
                    f"{clause.inside[-1].text} already has a {node[1].text}.", node[1].span, "Choose another name."
                )
            info.fields[node[1].text] = Lazy(node[1].text, node[1].span, partial(self.names.type, node[2]))

    def _chosen_type(self, node: Node, declared: Node | None) -> Type:
        if node.kind == "path_parameter":
            return t.PATH
        type_ = self.names.parameter_type(node)
        if (
            type_.form is Form.LIST
            or type_.member == t.TEXT
            or (type_.item and type_.member.form not in (Form.PIECE, Form.HEX))
        ):
            raise Problem(
                f"A player cannot choose {article(type_)}.", node.span, "A set must be of pieces or of hexes."
            )
        if node.parts[3] is None:
            return type_
        earlier = list(takewhile(lambda other: other is not node, declared or ()))
        over = next((self._chosen_type(p, declared) for p in earlier if p[0].text == node[3].text), t.NOTHING)
        if over.form is not Form.SET or over.member.form is not Form.PIECE or type_.item:
            raise Problem(f"{node[3].text} must be an earlier parameter that is a set of pieces.", node[3].span)
        return Type(Form.MAP, over.member.name, type_)

    def _action_parameters(self, clause: Clause, declared: Node | None) -> tuple[Parameter, ...]:
        scope = Scope(locals_of([Name("actor", t.SIDE)], clause.node), self.occasions_around(clause))
        found: list[Parameter] = []
        for node, (name, type_) in zip(
            declared or (), self.names.actions[clause.node[0].text].parameters(), strict=True
        ):
            if name in scope.bound:
                raise Problem(f"{name} is already the name of a parameter.", node[0].span)
            if node.kind == "path_parameter":
                found.append(
                    Parameter(
                        name, type_, Mode.PATH, trips=tuple(self.checker.trip(call, scope) for call in list(node)[1:])
                    )
                )
            else:
                wanted = t.set_of(type_.member)
                domain = (
                    self.checker.typed(node[2], scope, wanted)
                    if node.parts[2]
                    else self.checker.everything(type_.member, node.span)
                )
                if domain is None:
                    raise Problem(
                        f"It is not clear what {name} is chosen from.", node.span, "Add its range, as in `in 1 to 6`."
                    )
                mode = {Form.SET: Mode.SET, Form.MAP: Mode.EACH}.get(type_.form, Mode.ONE)
                found.append(Parameter(name, type_, mode, domain, node[3].text if node.parts[3] else ""))
            scope = scope.binding(locals_of([Name(name, type_)], node))
        return tuple(found)
