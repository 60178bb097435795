"""The server has its own resolver, so go-to-definition is compared with the compiler on every shipped rulebook.

The compiled program says what each name was bound to, such as the field `die` of `attack`. This module finds where
that is declared from the syntax trees, without any of the server's code, and expects go-to-definition to lead there.
"""

from collections import Counter, defaultdict
from dataclasses import fields, is_dataclass

import pytest
from support import SKIRMISH

import kwdsl
from kwdsl.compiler.load.files import gather
from kwdsl.compiler.pipeline import compile_sources
from kwdsl.compiler.syntax import ast
from kwdsl.lsp.features.navigation import definitions
from kwdsl.lsp.names.index import SymbolIndex
from kwdsl_interpreter.english import plural
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir import instructions as i
from kwdsl_interpreter.ir import program as p
from kwdsl_interpreter.ir import wording as w
from kwdsl_interpreter.ir.types import Form

BUILT_IN = [None]
"""The declarations of a name that has none, where go-to-definition must lead nowhere."""


class Syntax:
    """Where things are declared, and where names are written."""

    def __init__(self, items):
        """Later layers' items must come later."""
        self.declared = defaultdict(list)
        self.written = defaultdict(list)
        self.route_likes = {}
        for item in items:
            self.read(item, ())

    def read(self, node, around):
        rule = next((outer.span for outer in around if isinstance(outer, ast.RuleDef)), None)
        for key, name in declarations(node, around, rule):
            self.declared[key].append(name.span)
        for name in names_in(node):
            self.written[node.span, name.text.casefold()].append(name)
        if isinstance(node, ast.RouteDef) and node.like:
            self.route_likes[node.name.text] = node.like.text
        for child in node.children():
            self.read(child, (node, *around))

    def in_force(self, *key):
        """The declarations in the last layer that has any, since a replacement overrules its original.

        There are several only for a phase or step that stands in several places, and for a variable that several
        statements of one occasion write.
        """
        spans = self.declared[key]
        return [span for span in spans if layer_of(span) == layer_of(spans[-1])] or BUILT_IN


def layer_of(span):
    return span.file.partition("/")[0]


def declarations(node, around, rule):
    """What a node declares, each with a key that the compiled program can supply too."""
    routine = next((outer for outer in around if isinstance(outer, ast.RoutineDef)), None)
    owner = "game" if isinstance(routine, ast.SequenceDef) else routine and routine.name.text
    match node:
        case ast.RuleDef():
            yield ("rule", node.span), node.reference
        case ast.Definition() | ast.ValueDef():
            yield ("formula", node.name.text, rule), node.name
            yield from ((("formula parameter", node.name.text, one.name.text), one.name) for one in node.parameters)
        case ast.RouteDef():
            yield ("route", node.name.text, rule), node.name
            yield from ((("route parameter", node.name.text, one.name.text), one.name) for one in node.parameters)
        case ast.ActionDef() | ast.ProcedureDef() | ast.EventDef():
            yield ("routine", node.name.text, rule), node.name
            yield from ((("field", node.name.text, one.name.text), one.name) for one in node.parameters)
        case ast.SequenceDef():
            yield ("routine", "game", rule), node
        case ast.PhaseStatement():
            yield ("phase or step", node.occasion), node.title
        case ast.StepStatement():
            yield ("phase or step", node.occasion), node.name
        case ast.FixStatement() | ast.RollStatement() | ast.DrawStatement() | ast.ForLoop() if owner:
            yield ("field", owner, node.variable.text), node.variable
        case ast.Repetition():
            yield ("repetition", around[0].span), node.variable
        case ast.Binder():
            for part in (node, *around[0].children()):
                yield ("binder beside", part.span, node.name.text), node.name
            yield ("binder", around[0].span, node.name.text), node.name
        case ast.StateDef() if node.owner:
            yield ("attribute", f"{node.owner.text}.{node.name.text}"), node.name
        case ast.StateDef():
            inside = next((outer.occasion.text for outer in around if isinstance(outer, ast.Inside)), None)
            yield ("field", inside, node.name.text) if inside else ("attribute", node.name.text), node.name
        case ast.AttributeDef():
            holder = around[1].name.text if isinstance(around[1], ast.PieceDef | ast.PieceExtension) else "hex"
            yield ("attribute", f"{holder}.{node.name.text}"), node.name
        case ast.Carry():
            yield ("attribute", f"{node.cargo.text}.{p.CARRIER}"), node
        case ast.OptionDef():
            yield ("attribute", node.name.text), node.name
            yield from ((("word", node.name.text, choice.text), choice) for choice in node.choices)
        case ast.ScenarioDef():
            yield ("word", "scenario", node.name.text), node.name
        case ast.Member():
            kind = "side" if isinstance(around[0], ast.SidesDef) else around[0].name.text
            yield ("word", kind, node.name.text), node.name
        case ast.KindDef() | ast.PieceDef():
            yield ("plural", plural(node.name.text)), node.name
        case ast.BoxDef():
            yield ("box", node.name.text), node.name
        case ast.TableDef():
            yield ("table", node.name.text), node.name
            if node.reads:
                yield ("parts", node.name.text), node.reads


def names_in(node):
    """The names that the compiler resolves to make an expression, instruction or guard with this node's span."""
    match node:
        case ast.Comparison(right=ast.NameExpr(name=name)) | ast.Index(subject=ast.NameExpr(name=name)):
            return [name]
        case ast.SetLiteral():
            return [member.name for member in node.members if isinstance(member, ast.NameExpr)]
        case ast.CanExpr(action=call) | ast.DoStatement(call=call):
            return [call.name]
        case ast.DecideStatement():
            return [call.name for call in node.actions]
        case ast.OfferClause():
            return [node.action.name, *node.homes]
        case ast.ModifierClause():
            return [node.change.target]
        case ast.Handler():
            return [trigger.name for trigger in node.triggers if trigger.form is ast.TriggerForm.NAMED]
        case ast.Forbid() | ast.Allow() | ast.Stop() | ast.Prefer() | ast.ScoreClause() | ast.Avoid() | ast.Skip():
            return node.targets
        case ast.StateDef() | ast.ParameterDef() | ast.Binder() | ast.Repetition() | ast.Shorthand():
            return []
    return [child for child in node.children() if isinstance(child, ast.Identifier)]


class Bindings:
    """For each name that the compiler resolved, the declarations that it was bound to.

    A clause is compiled once for each of its targets, so one name may be bound to several.
    """

    def __init__(self, compiled, syntax):
        self.program, self.syntax = compiled.program, syntax
        self.found = defaultdict(set)
        self.sorts, self.variables = {}, {}
        program = self.program
        blocks = compiled.examples[0].program.blocks if compiled.examples else program.blocks
        self.blocks = blocks
        self.routines = {block.names[0]: block for block in program.blocks}
        for name, formula in program.formulas.items():
            local = {one.name: syntax.in_force("formula parameter", name, one.name) for one in formula.parameters}
            self.walk(formula, local, {name: self.formula(name)})
        for name, route in program.routes.items():
            self.walk(
                route,
                {one.name: self.route_parameter(name, one.name) for one in route.parameters},
                {name: self.route(name)},
            )
        for name, action in program.actions.items():
            self.walk(action, self.parameters(name), {name: self.occasion(name)})
        for block in blocks:
            self.walk(block.code, {}, {name: self.occasion(name) for name in block.names})
        lines = [expr for example in compiled.examples for expr in example.secrets]
        beginnings = [*program.beginnings, *(example.beginning for example in compiled.examples)]
        others = program.free_offers, program.hides, program.looks, program.invariants, program.standing
        self.walk((*others, *program.labels.values(), *lines, *beginnings), {}, {})
        for remark in program.remarks:
            local = self.seen_by(remark)
            holes = (part.expr for part in remark.parts if isinstance(part, w.Hole))
            self.walk(remark.items, local, {})
            repeated = {remark.variable: syntax.in_force("repetition", remark.span)}
            self.walk((remark.condition, *holes), local | repeated, {})

    def seen_by(self, remark):
        """The declarations of the local names that a line of wording is given."""
        if remark.sort is w.Sort.ACTION:
            return self.parameters(remark.name)
        parameters = self.program.formulas[remark.name].parameters if remark.sort is w.Sort.FORMULA else ()
        return {one.name: self.syntax.in_force("formula parameter", remark.name, one.name) for one in parameters}

    def rule_of(self, thing):
        return None if thing.rule == x.NO_RULE else self.program.rules[thing.rule].span

    def formula(self, name):
        return self.syntax.declared["formula", name, self.rule_of(self.program.formulas[name])]

    def route(self, name):
        return self.syntax.declared["route", name, self.rule_of(self.program.routes[name])]

    def route_parameter(self, route, name):
        found = self.syntax.in_force("route parameter", route, name)
        return self.route_parameter(self.syntax.route_likes[route], name) if found is BUILT_IN else found

    def occasion(self, name):
        if self.syntax.declared["phase or step", name] or name not in self.routines:
            return self.syntax.in_force("phase or step", name)
        return self.syntax.declared["routine", name, self.rule_of(self.routines[name])]

    def field(self, owner, name):
        """An action has the fields of those that it is like, unless it declares them itself."""
        lineage = self.routines[owner].names if owner in self.program.actions else [owner]
        found = (self.syntax.in_force("field", one, name) for one in lineage)
        return next((spans for spans in found if spans is not BUILT_IN), BUILT_IN)

    def parameters(self, action):
        return {one.name: self.field(action, one.name) for one in self.program.actions[action].parameters}

    def note(self, node, name, spans):
        for token in self.syntax.written.get((node.span, name.casefold()), ()):
            if spans != [token.span]:
                self.found[token].update(spans)
                self.sorts[token] = type(node).__name__

    def walk(self, node, local, targets):
        """`local` has the local names' declarations, and `targets` those of what the guards here are attached to."""
        if isinstance(node, tuple):
            for part in node:
                self.walk(part, local, targets)
            return
        if not is_dataclass(node):
            return
        self.bind(node, local, targets)
        match node:
            case x.Const():
                pass
            case x.Over():
                self.walk(node.source, local, targets)
                binder = self.syntax.in_force("binder", node.span, node.name)
                # A shorthand's expression takes the span of each place where it is used, but its parts keep theirs.
                for part in filter(None, (node.where, node.body) if binder is BUILT_IN else ()):
                    found = self.syntax.in_force("binder beside", part.span, node.name)
                    binder = binder if found is BUILT_IN else found
                self.walk((node.where, node.body), local | {node.name: binder}, targets)
            case i.Offer():
                self.walk((node.args, node.guard), local, targets)
                self.walk(node.price, self.parameters(node.action), targets)
            case p.Look():
                self.walk((node.condition, *node.traits.values()), local, targets)
            case _:
                self.walk(tuple(getattr(node, one.name) for one in fields(node) if one.name != "type"), local, targets)

    def bind(self, node, local, targets):
        in_force = self.syntax.in_force
        match node:
            case x.Local():
                self.note(node, node.name.removesuffix("#"), local.get(node.name, BUILT_IN))
            case i.Store(into=x.Field() as field) | i.Chance(into=field) | i.Next(variable=x.Field() as field):
                # A handler's variable is a field with a number in its key, and is written before it is read.
                if "#" in field.key:
                    self.variables[field.owner, field.key] = local.setdefault(field.key, [field.span])
            case x.Field() if "#" in node.key:
                self.note(node, node.key.partition("#")[0], local.get(node.key) or self.variables[node.owner, node.key])
            case x.Field():
                for owner in node.among or [node.owner]:
                    self.note(node, node.key, self.field(owner, node.key))
            case x.Read():
                self.note(node, node.attribute.rpartition(".")[2], in_force("attribute", node.attribute))
            case x.Occupants():
                self.note(node, plural(node.type.member.name), in_force("plural", plural(node.type.member.name)))
            case x.Over(name=x.CARGO):
                cargo = node.type.member.name
                self.note(node, plural(cargo), in_force("attribute", f"{cargo}.{p.CARRIER}"))
            case x.Const():
                self.bind_constant(node)
            case x.Call():
                self.note(node, node.formula, self.formula(node.formula))
            case x.Op(args=(x.Const(name=part), cell)) if str(node.builtin) == "part":
                self.note(node, part, in_force("parts", cell.type.name))
            case x.Op():
                self.note(node, str(node.builtin), BUILT_IN)
            case x.Cell():
                self.note(node, node.table, in_force("table", node.table))
                for key in node.keys:
                    if isinstance(key, x.Const) and key.type.form is Form.TEXT:
                        self.headings(key, node.table)
            case x.Column():
                self.note(node, node.table, in_force("table", node.table))
            case x.Trip():
                self.note(node, node.route, self.route(node.route))
            case x.Can():
                self.note(node, node.action, self.occasion(node.action))
            case x.Tally():
                for name in (node.deed.removeprefix(x.FAILURE), node.occasion):
                    self.note(node, name, self.occasion(name))
            case x.Within() | x.Earlier() | x.Throughout() | i.End() | i.Reveal():
                self.note(node, node.occasion, self.occasion(node.occasion))
            case i.Cancel():
                for name in node.occasions:
                    self.note(node, name, self.occasion(name))
            case i.Open():
                name = self.blocks[node.block].names[0]
                self.note(node, name, self.occasion(name))
            case i.Offer():
                self.note(node.guard, node.action, self.occasion(node.action))
            case x.Guard():
                for name, spans in targets.items():
                    self.note(node, name, spans)

    def headings(self, key, table):
        """A heading leads to its table. One that is spelt like a word of a kind may lead to that word."""
        kinds = [kind for kind, words in self.program.kinds.items() if key.value in words]
        words = [span for kind in kinds for span in self.syntax.in_force("word", kind, key.value)]
        self.note(key, key.value, self.syntax.in_force("table", table) + words)

    def bind_constant(self, node):
        in_force, type_ = self.syntax.in_force, node.type
        if node.name and type_.is_collection:
            self.note(node, node.name, in_force("plural", node.name))
        elif type_.member.form is Form.KIND and node.value is not None:
            for word in node.value if type_.is_collection else [node.value]:
                self.note(node, word, in_force("word", type_.member.name, word))
        elif type_.form is Form.PIECE and node.value is not None:
            name = self.program.pieces[node.value].name
            self.note(node, name, [name])  # It is declared in a row, which is known by the name in its cell.
        elif type_.form is Form.BOX and node.value is not None:
            name = self.program.board.places[node.value]
            self.note(node, name, in_force("box", name))


def compare(game, *variants):
    """The names on which the two disagree, and how many of each sort were compared. Variants leave out the base's."""
    sources = gather(game, variants)
    index = SymbolIndex(sources)
    bindings = Bindings(compile_sources(sources, examples=True, only_own=True), Syntax(index.items()))
    wrong, compared = [], Counter()
    for token, expected in bindings.found.items():
        if len(sources.layers) > 1 and layer_of(token.span) == sources.layers[0].name:
            continue
        compared[bindings.sorts[token]] += 1
        found = next(iter(definitions(index, token)), None)
        if found and any(isinstance(one, str) for one in expected):
            found = sources.text(found.file).split("\n")[found.line - 1][found.column - 1 : found.end - 1]
        if found not in expected:
            wrong.append(f"{token.text} at {token.span}: the server gives {found}, and the compiler {expected}")
    return wrong, compared


@pytest.mark.parametrize("game", [SKIRMISH, *kwdsl.games()], ids=["skirmish", *kwdsl.games()])
def test_each_name_leads_to_what_the_compiler_bound_it_to(game):
    wrong, compared = compare(game)
    assert not wrong, "\n".join(wrong)
    assert {"Local", "Field", "Read", "Call"} <= set(compared)
