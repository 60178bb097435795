"""Gathers the items of every file into one `Assembly`, a layer at a time."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TypeVar, assert_never

from kwdsl.compiler.diagnostics import Problem, Report
from kwdsl.compiler.load.sources import Sources, start_of
from kwdsl.compiler.syntax import ast
from kwdsl.compiler.syntax.parse import parse_layer

from .added import give_way
from .clauses import Assembly, Clause, Placed
from .mechanics import Mechanics, as_value
from .needs import unmet_needs
from .rules import Bearing, RuleDraft, bearing_of, drop_duplicates, number_rules
from .variants import base_of, repeal, replacement, withdraw

LANGUAGE = 1

_Node = TypeVar("_Node", bound=ast.Provision)


def assemble(sources: Sources, report: Report) -> Assembly:
    """If any file does not parse, the assembly is left empty."""
    return _Assembler(sources, report).run()


@dataclass(frozen=True)
class _Around:
    """What encloses an item or a clause. The fields are those of `Placed`."""

    layer: int
    inside: tuple[ast.Identifier, ...] = ()
    conditions: tuple[ast.Expression | ast.ScenarioDef, ...] = ()
    advises: bool = False
    use: ast.Use | None = None
    """The line that took it from a mechanic. `Placed` does not keep this."""

    def placed(self, node: _Node) -> Placed[_Node]:
        return Placed(node, layer=self.layer, inside=self.inside, conditions=self.conditions, advises=self.advises)


class _Assembler:
    def __init__(self, sources: Sources, report: Report) -> None:
        self.sources, self.report, self.out = sources, report, Assembly(sources)
        self.mechanics = Mechanics(self.out)
        self.drafts: dict[str, RuleDraft] = {}
        """By label."""
        self.loose: list[Clause] = []
        """The clauses that stand in no rule."""
        self.replacements: list[tuple[Placed[ast.Declaration], list[Clause]]] = []
        """Those of the layer at hand, each with the list that it is to join."""
        self.repeals: list[ast.Reference] = []
        """Those of the layer at hand."""
        self.withdrawn: list[Clause] = []
        """What the rules that this layer replaces had themselves replaced. Their new texts may replace it again."""

    def run(self) -> Assembly:
        out = self.out
        common, *layers = (
            [item for items in parse_layer(layer, self.report) for item in items]
            for layer in (self.sources.common, *self.sources.layers)
        )
        if self.report.errors:
            return out
        layers = give_way(self.sources, layers)
        layers[0] = [*common, *layers[0]]
        for node in (node for items in layers for node in items if isinstance(node, ast.MechanicDef)):
            with self.report.catching():
                self.mechanics.declare(node)
        for layer, items in enumerate(layers):
            self._items(items, _Around(layer))
            self._amend(layer)
        start = start_of(self.sources)
        if not out.title:
            self.report.error(Problem("This is not a whole game.", start, 'Start it with: game "Its title"'))
        elif not out.sides:
            self.report.error(Problem("The game has no sides.", start, "Add a line such as: sides red, blue"))
        out.clauses += self.loose
        number_rules(out, self.drafts.values())
        drop_duplicates(out, self.report)
        if out.is_whole:
            self._check_mechanics()
        return out

    def _check_mechanics(self) -> None:
        for problem in unmet_needs(self.out, (need for draft in self.drafts.values() for need in draft.needs)):
            self.report.error(problem)
            self.out.is_whole = False
        for node in self.mechanics.untaken():
            if node.span.layer == self.sources.layers[-1].name:
                help = f"Its clauses are not checked until a rule says: use {node.name.text}"
                self.report.warn(Problem(f"No rule uses {node.name.text}.", node.name.span, help))

    def _items(self, items: Iterable[ast.Item], around: _Around) -> None:
        for node in items:
            with self.report.catching():
                self._item(node, around)

    def _item(self, node: ast.Item, around: _Around) -> None:
        out = self.out
        match node:
            case ast.RuleDef():
                self._rule(node, around)
            case ast.ExampleDef():
                out.examples.append(node)
            case ast.SettingDef():
                out.settings[node.name.text] = node
            case ast.GameHeading():
                _check_first("game", node, around, is_given=bool(out.title))
                out.title = node.title.text or "Untitled"
            case ast.SidesDef():
                _check_first("sides", node, around, is_given=bool(out.sides))
                out.sides = node.members
            case ast.VariantHeading():
                out.variants.append(node.title.text)
                name = base_of(node)
                out.bases[self.sources.layers[around.layer].name] = {name, *out.bases.get(name, ())}
            case ast.LanguageVersion(version=version):
                if version.text != str(LANGUAGE):
                    message = f"This is written in language {version.text}, and this kwdsl reads language {LANGUAGE}."
                    raise Problem(message, version.span, "A newer kwdsl may read it.")
            case ast.MechanicDef():
                if around.conditions:
                    help = "Put the rule that takes it here instead."
                    raise Problem("A mechanic is declared for the whole game.", node.name.span, help)
            case ast.OptionDef():
                out.options.append(node)
            case ast.ScenarioDef():
                out.scenarios.append(node)
                self._items(node.items, replace(around, conditions=(*around.conditions, node)))
            case ast.WhileGroup():
                self._items(node.items, replace(around, conditions=(*around.conditions, node.condition)))
            case ast.AddedNames():
                if around.conditions:
                    raise Problem("Added names are listed for the whole game.", node.span, "Take out the indent.")
            case ast.Repeal():
                if around.conditions:
                    help = "To switch a rule off for a time, `waive` it."
                    raise Problem("A repeal holds for the whole game.", node.span, help)
                self.repeals += node.rules
            case _:
                self._clause(node, around, None)

    def _rule(self, node: ast.RuleDef, around: _Around) -> None:
        reference = node.reference
        replaced = withdraw(node, around.layer, self.drafts, self.out) if node.is_replacement else None
        if replaced:
            if around.conditions:
                raise Problem("A replacement holds for the whole game.", node.span, "For a time only, use `waive`.")
            around = replace(around, conditions=replaced.conditions)
            self.withdrawn += (clause for clause in replaced.clauses if clause.replaces)
        earlier = self.drafts.get(reference.label)
        if earlier and self.out.are_strangers(earlier.node.span, node.span):
            # Variants written apart may number their rules alike, so the later one's gains its variant's name.
            words = (*reference.label.split()[1:], self.sources.layers[around.layer].name)
            reference = replace(reference, name=ast.Identifier(reference.span, " ".join(words)))
            node = replace(node, reference=reference)
        label = reference.label
        if label in self.drafts:
            where = self.out.where(self.drafts[label].node.span)
            help = f"Give one of them a short name, as in: rule {reference.number.text} name"
            raise Problem(f"There is already a rule {label}, at {where}.", reference.span, help)
        if not node.clauses:
            help = "Indent its clauses under it, or cite it with `also`."
            raise Problem(f"Rule {label} says nothing.", reference.span, help)
        draft = self.drafts[label] = RuleDraft(node, around.layer, conditions=around.conditions, replaces=replaced)
        around = replace(around, advises=node.is_doctrine)
        for clause in node.clauses:
            with self.report.catching():
                self._clause(clause, around, draft)

    def _clause(self, node: ast.ClauseNode, around: _Around, draft: RuleDraft | None) -> None:
        home = draft.clauses if draft else self.loose
        match node:
            case ast.Inside():
                for inner in node.clauses:
                    self._clause(inner, replace(around, inside=(*around.inside, node.occasion)), draft)
            case ast.Also() | ast.Note() | ast.Telling():
                if draft is None:
                    raise _outside_rule(node)
                draft.marks.append(node)
            case ast.Replace():
                if draft is None and bearing_of(node.declaration) is Bearing.DECIDES:
                    raise _outside_rule(node)
                if around.conditions:
                    help = "For a time only, use `set` or `instead of`."
                    raise Problem("A replacement holds for the whole game.", node.span, help)
                self.replacements.append((around.placed(node.declaration), home))
            case ast.Use():
                self._take(node, around, draft)
            case ast.Given() | ast.Needs():
                if draft is None or around.use is None:
                    help = "In a rule, declare a figure with `value`." if isinstance(node, ast.Given) else ""
                    raise Problem("This can stand only in a mechanic.", node.span, help)
                if isinstance(node, ast.Given):
                    home.append(replace(around.placed(as_value(node, self.out)), figure=node.type))
                else:
                    draft.needs += ((around.use, need) for need in node.members)
            case ast.ClauseBase():
                if draft is None and bearing_of(node) is Bearing.DECIDES:
                    raise _outside_rule(node)
                home.append(around.placed(node))
            case _:
                assert_never(node)

    def _take(self, use: ast.Use, around: _Around, draft: RuleDraft | None) -> None:
        """Makes a mechanic's clauses the rule's own."""
        try:
            for clause in self.mechanics.clauses(use):
                if draft is None:
                    raise _outside_rule(use)
                self._clause(clause, replace(around, use=use), draft)
        except Problem:
            self.out.is_whole = False
            raise

    def _amend(self, layer: int) -> None:
        """Applies one layer's replacements and repeals to all that came before."""
        for clause, home in self.replacements:
            with self.report.catching():
                homes = [self.loose, self.withdrawn, *(draft.clauses for draft in self.drafts.values())]
                home.append(replacement(clause, homes, self.out))
        for reference in self.repeals:
            with self.report.catching():
                repeal(reference, layer, self.drafts, self.out)
        self.replacements, self.repeals, self.withdrawn = [], [], []


def _check_first(keyword: str, node: ast.Node, around: _Around, *, is_given: bool) -> None:
    if around.layer or is_given:
        help = "A variant has its base's title and sides, so leave this out." if around.layer else ""
        raise Problem(f"The game already has a `{keyword}` line.", node.span, help)


def _outside_rule(node: ast.ClauseNode) -> Problem:
    if isinstance(node, ast.ScoreClause | ast.Avoid):
        help = 'Indent it under a line such as: doctrine D1 "The advice, in words."'
        return Problem("This advises bots, so it must stand in a doctrine.", node.span, help)
    help = 'Indent it under a line such as: rule 1.1 "What the rule says."'
    return Problem("This affects play, so it must stand in a rule.", node.span, help)
