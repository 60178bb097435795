"""Enters every formula, route, action and occasion into the names. Types are worked out when first needed."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import TypeVar, assert_never

from kwdsl.compiler.assemble.clauses import Assembly, Clause, Placed, block_of, is_a
from kwdsl.compiler.diagnostics import Problem, Report
from kwdsl.compiler.syntax import ast
from kwdsl_interpreter.english import spaced
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir import types as t
from kwdsl_interpreter.ir.actions import Parameter
from kwdsl_interpreter.ir.builtins import BUILTINS, FUNCTIONS
from kwdsl_interpreter.ir.formulas import Change
from kwdsl_interpreter.ir.types import Form, Name, Type

from .coercion import coerced
from .expressions import Checker
from .names import ACTOR, GENERAL_OCCASIONS, Lazy, LazySignature, Names, OccasionInfo, Scope, known, locals_of
from .parameters import chosen_names, chosen_parameters, given_parameters

GAME = "game"
"""The occasion that is the whole sequence of play."""

_Likeable = TypeVar("_Likeable", bound=ast.RouteDef | ast.ActionDef)
_Part = TypeVar("_Part")
_Binding = ast.FixStatement | ast.RollStatement | ast.DrawStatement | ast.ForLoop


def routine_name(node: ast.RoutineDef) -> str:
    return GAME if isinstance(node, ast.SequenceDef) else node.name.text


def heading_of(statement: ast.PhaseStatement | ast.StepStatement) -> tuple[str, ast.Token]:
    """The sort of occasion that a statement opens, and its title or name."""
    return ("phase", statement.title) if isinstance(statement, ast.PhaseStatement) else ("step", statement.name)


def inherited(parts: Iterable[_Part | None]) -> _Part | None:
    """Given one part of each declaration in a lineage, the nearest that is not left out."""
    return next((part for part in parts if part), None)


class Declarations:
    """`enter` fills in the checker's names. The rest is what lowering needs to know of the declarations."""

    def __init__(self, assembly: Assembly, checker: Checker, report: Report) -> None:
        self.assembly, self.checker, self.names, self.report = assembly, checker, checker.names, report
        self.bases: dict[str, Callable[[], x.Expr]] = {}
        """Each formula's expression, before any modifier."""
        self.action_parameters: dict[str, Callable[[], tuple[Parameter, ...]]] = {}
        self._routes = {clause.node.name.text: clause for clause in assembly.of(ast.RouteDef)}
        self._actions = {clause.node.name.text: clause for clause in assembly.of(ast.ActionDef)}
        self._homes: dict[str, list[Callable[[], tuple[str, ...]]]] = {}
        """For each phase or step, the scope around each place where it stands."""

    def enter(self) -> None:
        self._built_in_occasions()
        self._readings()
        for clause in self.assembly.clauses:
            if isinstance(node := clause.node, ast.FormulaDef | ast.RouteDef | ast.RoutineDef):
                with self.report.catching():
                    if isinstance(node, ast.FormulaDef):
                        self._formula(clause, node)
                    elif isinstance(node, ast.RouteDef):
                        self._route(node.name)
                    else:
                        self._routine(clause, node)
        for clause in self.assembly.clauses:
            for statement in ast.statements_in(block_of(clause.node)):
                if isinstance(statement, ast.PhaseStatement | ast.StepStatement):
                    self._nested(statement, clause)
        for state in self.assembly.of(ast.StateDef):
            with self.report.catching():
                self._state(state)

    def route_lineage(self, name: str) -> list[Placed[ast.RouteDef]]:
        """A route, and then each that it is `like`."""
        return _lineage(name, self._routes, self.names)

    def action_lineage(self, name: str) -> list[Placed[ast.ActionDef]]:
        """An action, and then each that it is `like`."""
        return _lineage(name, self._actions, self.names)

    def occasions_around(self, clause: Clause) -> tuple[str, ...]:
        """The occasions whose fields a declaration sees. A route or action also sees what those that it is like do."""
        line: list[Clause] = [clause]
        if is_a(clause, ast.RouteDef):
            line = [*self.route_lineage(clause.node.name.text)]
        elif is_a(clause, ast.ActionDef):
            line = [*self.action_lineage(clause.node.name.text)]
        return self.names.scope_of(name for one in reversed(line) for name in one.inside)

    def _built_in_occasions(self) -> None:
        """Besides the general ones, there is an event for a piece's entering a place and for a change of state."""
        names = self.names
        names.occasions |= {kind: OccasionInfo("general", kind) for kind in GENERAL_OCCASIONS}
        for type_name in names.piece_types:
            parameters = (Name(type_name, Type(Form.PIECE, type_name)), Name("hex", t.HEX))
            fields = {name: known(type_) for name, type_ in parameters}
            name = f"{type_name} enters"
            names.occasions[name] = OccasionInfo("event", "entry", known(parameters), known((name,)), fields)
        for name in (f"{state} changes" for state in names.game_states):
            names.occasions[name] = OccasionInfo("event", name, scope=known((name,)))

    def _formula(self, clause: Clause, node: ast.FormulaDef) -> None:
        name, span = node.name.text, node.name.span
        if (name in FUNCTIONS and BUILTINS[name].value.reserved) or name in self.names.attributes:
            raise Problem(f"{name} already has a meaning.", span, "Choose another name.")
        parameters = Lazy(name, span, partial(given_parameters, node.parameters, self.names))
        base = self.bases[name] = Lazy(name, span, lambda: self._base(clause, node, parameters()))
        self.names.formulas[name] = LazySignature(
            parameters, partial(self.occasions_around, clause), lambda: base().type
        )

    def _readings(self) -> None:
        for formula in (clause.node for clause in self.assembly.of(ast.Definition, ast.ValueDef)):
            if formula.reads:
                self.names.readings[formula.name.text] = formula.reads.text
        for node in (clause.node for clause in self.assembly.of(ast.Describe)):
            for line in node.lines:
                if isinstance(line, ast.RemarkLine) and line.aspect.text == "title" and line.templates:
                    self.names.readings |= {topic.name.text: line.templates[0].string.text for topic in node.topics}

    def _base(self, clause: Clause, node: ast.FormulaDef, parameters: tuple[Name, ...]) -> x.Expr:
        """A value that starts as `nothing` or `{}` takes its type from the first rule that sets it."""
        scope = Scope(locals_of(parameters, node.span), self.names.scope_of(clause.inside))
        if clause.figure:
            return self._figure(node, self.names.type(clause.figure), scope)
        base = self.checker.check(node.value, scope)
        if base.type.member != t.NOTHING:
            return base
        for modifier in self.assembly.of(ast.ModifierClause):
            change = modifier.node.change
            if change.adjustment is Change.SET and change.target.text == node.name.text:
                given = self.checker.check(change.amount, scope.within(self.names.scope_of(modifier.inside))).type
                if given.member != t.NOTHING:
                    return coerced(base, t.set_of(given.member) if base.type.is_collection else given, node)
        return base

    def _figure(self, node: ast.FormulaDef, type_: Type, scope: Scope) -> x.Expr:
        """A mechanic's default may not suit the game, which must then give the figure itself."""
        try:
            return self.checker.typed(node.value, scope, type_)
        except Problem as problem:
            if not (problem.span.origin and any(part.span == problem.span for part in node.value.walk())):
                raise
            name, default = node.name.text, node.value.text
            term = self.assembly.added_term(problem.span, f"{name} = …")
            help = f"This mechanic takes {name} to be `{default}` unless you give it: add `{term}`."
            raise Problem(problem.message, problem.span._replace(origin=()), help) from None

    def _route(self, name: ast.Identifier) -> None:
        def parameters() -> tuple[Name, ...]:
            written = (one.node.parameters for one in self.route_lineage(name.text))
            line = [given_parameters(nodes, self.names) for nodes in written if nodes]
            if len(set(line)) > 1:
                raise Problem("A route must have the same parameters as the one that it is like.", name.span)
            return line[0] if line else ()

        self.names.routes[name.text] = LazySignature(Lazy(name.text, name.span, parameters))

    def _routine(self, clause: Clause, node: ast.RoutineDef) -> None:
        """Its fields are its parameters and the variables of its block."""
        names, name = self.names, routine_name(node)
        span = node.span if isinstance(node, ast.SequenceDef) else node.name.span
        if name in names.occasions or (name == GAME and not isinstance(node, ast.SequenceDef)):
            raise Problem(f"{name} already has a meaning.", span, "Choose another name.")
        scope = Lazy(name, span, lambda: (*self.occasions_around(clause), name))
        info = names.occasions[name] = OccasionInfo(node.keyword, spaced(name), scope=scope)
        names.broken.add(name)
        if isinstance(node, ast.ActionDef):
            line = self.action_lineage(name)
            declared = inherited(one.node.parameters for one in line) or ()
            body = inherited(one.node.body for one in line) or ()
            self.action_parameters[name] = Lazy(name, span, partial(self._action_parameters, clause, name, declared))
            info.parameters = Lazy(name, span, partial(chosen_names, declared, names))
            names.actions[name] = LazySignature(info.parameters)
            if paths := [one for one in declared if isinstance(one, ast.PathParameter)]:
                names.paths[name] = paths[0]
            info.fields[ACTOR.name] = known(ACTOR.type)
        else:
            declared, body = () if isinstance(node, ast.SequenceDef) else node.parameters, block_of(node)
            info.parameters = Lazy(name, span, partial(given_parameters, declared, names))
        for index, parameter in enumerate(declared):
            info.fields[parameter.name.text] = partial(_parameter_type, info, index)
        for statement in filter(None, map(self._binding, ast.statements_in(body))):
            variable = statement.variable
            make = partial(self._variable_type, statement, info)
            info.fields.setdefault(variable.text, Lazy(variable.text, variable.span, make))
        names.broken.discard(name)

    def _action_parameters(self, clause: Clause, name: str, declared: ast.Parameters) -> tuple[Parameter, ...]:
        scope = Scope(locals_of([ACTOR], clause.node.span), self.occasions_around(clause))
        return chosen_parameters(declared, self.names.actions[name].parameters(), scope, self.checker)

    def _binding(self, statement: ast.Statement) -> _Binding | None:
        """The statement, if it introduces a variable. A `for` that counts in a state of the game does not."""
        match statement:
            case ast.FixStatement() | ast.RollStatement() | ast.DrawStatement():
                return statement
            case ast.ForLoop():
                return None if statement.variable.text in self.names.attributes else statement
            case ast.PhaseStatement() | ast.StepStatement() | ast.RepeatLoop() | ast.IfStatement() | ast.Otherwise():
                return None
            case ast.DoStatement() | ast.SetStatement() | ast.PlaceStatement() | ast.RevealStatement():
                return None
            case ast.DecideStatement() | ast.PayStatement() | ast.NoteStatement() | ast.ExchangeStatement():
                return None
            case ast.EndStatement() | ast.CancelStatement() | ast.WinStatement():
                return None
            case _:
                assert_never(statement)

    def _variable_type(self, statement: _Binding, owner: OccasionInfo) -> Type:
        scope, variable = Scope(occasions=owner.scope()), statement.variable
        match statement:
            case ast.RollStatement():
                return t.NUMBER
            case ast.DrawStatement(pool=items) | ast.ForLoop(items=items):
                return self.checker.collection(items, scope, variable.text).type.member
            case ast.FixStatement():
                type_ = self.checker.check(statement.value, scope).type
                if type_.member == t.NOTHING:
                    message = f"It is not clear what sort of value {variable.text} is."
                    raise Problem(message, variable.span, "Declare it with `state`.")
                return type_
            case _:
                assert_never(statement)

    def _nested(self, statement: ast.PhaseStatement | ast.StepStatement, clause: Clause) -> None:
        """A phase or step inside a routine or handler. It may stand in several."""
        name, (kind, heading) = statement.occasion, heading_of(statement)
        title = heading.text if isinstance(statement, ast.PhaseStatement) else spaced(name)
        scope = Lazy(name, heading.span, partial(self._shared_scope, name))
        info = self.names.occasions.setdefault(name, OccasionInfo(kind, title, scope=scope))
        if info.kind != kind:
            taken = "built-in word" if info.kind == "general" else info.kind
            self.report.error(
                Problem(f"{name} is already the name of a {taken}.", heading.span, "Choose another name.")
            )
        self._homes.setdefault(name, []).append(partial(self._scope_of_block, clause))

    def _scope_of_block(self, clause: Clause) -> tuple[str, ...]:
        """A handler sees the fields of what it waits for only if that is one named occasion."""
        node = clause.node
        if isinstance(node, ast.RoutineDef):
            return self.names.occasions[routine_name(node)].scope()
        triggers = node.triggers if isinstance(node, ast.Handler) else ()
        named = [trigger.name for trigger in triggers if trigger.form is ast.TriggerForm.NAMED]
        return self.names.scope_of((*clause.inside, *named) if len(named) == 1 else clause.inside)

    def _shared_scope(self, name: str) -> tuple[str, ...]:
        """A phase or step that stands in several places sees only what they share."""
        first, *others = (home() for home in self._homes[name])
        return (*(occasion for occasion in first if all(occasion in other for other in others)), name)

    def _state(self, clause: Placed[ast.StateDef]) -> None:
        """A state declared inside an occasion is one of its fields. The others are entered with the components."""
        node, name = clause.node, clause.node.name
        if node.until:
            self.names.occasion(node.until)
        if not clause.inside:
            return
        info = self.names.occasion(clause.inside[-1])
        if node.owner or node.until or node.is_seating or info.kind == "general":
            message = "A state inside an occasion is a single value, which lasts as long as that occasion."
            raise Problem(message, node.span)
        if name.text in info.fields:
            raise Problem(f"{clause.inside[-1].text} already has a {name.text}.", name.span, "Choose another name.")
        info.fields[name.text] = Lazy(name.text, name.span, partial(self.names.type, node.type))


def _parameter_type(owner: OccasionInfo, index: int) -> Type:
    return owner.parameters()[index].type


def _lineage(name: str, declared: dict[str, Placed[_Likeable]], names: Names) -> list[Placed[_Likeable]]:
    line = [declared[name]]
    while like := line[-1].node.like:
        if like.text not in declared:
            raise names.missing(line[0].node.keyword, like, declared)
        if declared[like.text] in line:
            raise Problem(f"{like.text} is like itself.", like.span)
        line.append(declared[like.text])
    return line
