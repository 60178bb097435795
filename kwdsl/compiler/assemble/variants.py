"""Gathers the items of every file into one list of clauses, and applies each variant's repeals and replacements."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import PurePath

from kwdsl.compiler.diagnostics import Problem, Report, unknown
from kwdsl.compiler.load.sources import COMMON, Sources, start_of
from kwdsl.compiler.syntax.parse import parse_layer
from kwdsl.compiler.syntax.tree import Node
from kwdsl.storage.paths import bundled_root
from kwdsl_interpreter.english import nearest
from kwdsl_interpreter.errors import Span
from kwdsl_interpreter.ir.expressions import NO_RULE
from kwdsl_interpreter.ir.program import DOCTRINE, Rule

LANGUAGE = 1

_NAMESPACES = {
    "kind": "kind",
    "board": "board",
    "hexsides": "hexsides",
    "piece": "piece",
    "box": "name",
    "state": "name",
    "table": "name",
    "define": "name",
    "value": "name",
    "route": "route",
    "action": "occasion",
    "procedure": "occasion",
    "event": "occasion",
    "sequence": "sequence",
}
_NAMES_ONLY = frozenset(
    ("kind", "board", "hexsides", "piece", "box", "carry", "label")
    + ("extend_kind", "extend_piece", "extend_board", "extend_hexsides")
)
_OUTSIDE_RULES = _NAMES_ONLY | {"define", "state", "show"}


@dataclass(frozen=True, eq=False)
class Clause:
    node: Node
    rule: int = NO_RULE
    layer: int = 0
    inside: tuple[Node, ...] = ()
    """The occasions named by the `in` blocks around it."""
    conditions: tuple[Node, ...] = ()
    """The `while` conditions and the scenario around it."""
    replaces: Clause | None = None
    advises: bool = False
    """Whether it stands in a doctrine."""


def declared_name(node: Node) -> Node:
    return node[1] if node.kind == "state" else node[0] if node.kind not in ("board", "sequence") else node


def _key(node: Node) -> tuple[str, str]:
    space = _NAMESPACES[node.kind]
    if space in ("board", "hexsides", "sequence"):
        return space, space
    owner = node.parts[0] if node.kind == "state" else None
    return space, f"{owner.text}.{node[1].text}" if owner else declared_name(node).text


def _label(reference: Node) -> str:
    return " ".join(part.text for part in reference)


@dataclass
class Assembly:
    sources: Sources
    bases: dict[str, set[str]] = field(default_factory=dict)
    """For each variant's layer, the layers that it is built on."""
    title: str = ""
    variants: list[str] = field(default_factory=list)
    sides: Node | None = None
    options: list[Node] = field(default_factory=list)
    scenarios: list[Node] = field(default_factory=list)
    rules: list[Rule] = field(default_factory=list)
    clauses: list[Clause] = field(default_factory=list)
    examples: list[Node] = field(default_factory=list)
    by_label: dict[str, set[int]] = field(default_factory=dict)
    _by_kinds: dict[tuple[str, ...], list[Clause]] = field(default_factory=dict)
    repealed: set[str] = field(default_factory=set)
    lapsed: dict[str, str] = field(default_factory=dict)
    """Names that a repealed rule declared, each with that rule and where it is repealed."""

    def of(self, *kinds: str) -> list[Clause]:
        if kinds not in self._by_kinds:
            self._by_kinds[kinds] = [clause for clause in self.clauses if clause.node.kind in kinds]
        return self._by_kinds[kinds]

    def where(self, span: Span) -> str:
        return f"{self.sources.path(span.file)}:{span.line}"

    def are_strangers(self, one: Span, other: Span) -> bool:
        """Whether two places are in variants of which neither is built on the other."""
        a, b = (span.file.partition("/")[0] for span in (one, other))
        return a != b and a in self.bases and b in self.bases and a not in self.bases[b] and b not in self.bases[a]

    def missing(self, what: str, name: str, span: Span, known: dict[str, Span]) -> Problem:
        """It names the game that was searched, or where the likeliest target is."""
        problem = unknown(what, name, span, known, f"`kwdsl rules {self.sources.layers[0].name}` lists the rules.")
        if near := nearest(name, known, 1):
            problem.help += f" {near[0]} is at {self.where(known[near[0]])}."
        return problem

    def referred(self, references: Iterable[Node]) -> set[int]:
        """The rules that references name. A number alone names every rule that bears it."""
        found: set[int] = set()
        for reference in references:
            label = _label(reference)
            named = self.by_label.get(label, set())
            if not named and label not in self.repealed:
                raise self.missing("rule", label, reference.span, {rule.label: rule.span for rule in self.rules})
            kin = {index for index in named if not self.are_strangers(self.rules[index].span, reference.span)}
            found |= kin or named
        return found


@dataclass
class _Draft:
    node: Node
    layer: int
    clauses: list[Clause] = field(default_factory=list)
    marks: list[Node] = field(default_factory=list)

    @property
    def order(self) -> tuple[object, ...]:
        """Rule-number order, variants last."""
        pieces = [
            (0, int(p), "") if p.isdecimal() else (1, 0, p)
            for p in re.findall(r"\d{1,9}|[^\d.]+", self.node[0][0].text)
        ]
        return self.layer, pieces, self.node.span.file.rpartition("/")[2], self.node.span.line


class _Assembler:
    def __init__(self, sources: Sources, report: Report) -> None:
        self.sources, self.report, self.out = sources, report, Assembly(sources)
        self.drafts: dict[str, _Draft] = {}
        self.loose: list[Clause] = []
        self.replacements: list[tuple[Clause, list[Clause]]] = []
        self.repeals: list[tuple[Node, int]] = []

    def run(self) -> Assembly:
        layers = [(0, self.sources.common), *enumerate(self.sources.layers)]
        parsed = [(index, items) for index, layer in layers for items in parse_layer(layer, self.report)]
        if self.report.errors:
            return self.out
        for layer in range(len(self.sources.layers)):
            for items in (items for index, items in parsed if index == layer):
                self._items(items, Clause(Node("", "", start_of(self.sources)), layer=layer))
            self._amend()
        if not self.out.title:
            self.report.error(
                Problem("This is not a whole game.", start_of(self.sources), 'Start it with: game "Its title"')
            )
        elif not self.out.sides:
            self.report.error(
                Problem("The game has no sides.", start_of(self.sources), "Add a line such as: sides red, blue")
            )
        self._number()
        return self.out

    def _items(self, items: Iterable[Node], around: Clause) -> None:
        for node in items:
            with self.report.catching():
                self._item(node, around)

    def _item(self, node: Node, around: Clause) -> None:
        out = self.out
        if node.kind in ("game", "sides") and (around.layer or (out.title if node.kind == "game" else out.sides)):
            help = "A variant has its base's title and sides, so leave this out." * bool(around.layer)
            raise Problem(f"The game already has a `{node.kind}` line.", node.span, help)
        match node.kind:
            case "game":
                out.title = node[0].text or "Untitled"
            case "variant":
                out.variants.append(node[0].text)
                base = PurePath(node[1].text)
                name = base.parent.name if base.stem == "game" else base.stem
                out.bases[self.sources.layers[around.layer].name] = {name, *out.bases.get(name, ())}
            case "sides":
                out.sides = node[0]
            case "language" if node[0].text != str(LANGUAGE):
                message = f"This is written in language {node[0].text}, and this kwdsl reads language {LANGUAGE}."
                raise Problem(message, node[0].span, "A newer kwdsl may read it.")
            case "use" if node[0].text != COMMON or f"{node[1].text}.kw" not in self.sources.common.files:
                known = (f"{COMMON}/{path.stem}" for path in (bundled_root() / COMMON).glob("*.kw"))
                raise unknown("common file", f"{node[0].text}/{node[1].text}", node.span, known)
            case "language" | "use":
                pass
            case "option":
                out.options.append(node)
            case "scenario":
                out.scenarios.append(node)
                self._items(node.items(3), replace(around, conditions=(*around.conditions, node)))
            case "group":
                self._items(node[1], replace(around, conditions=(*around.conditions, node[0])))
            case "repeal" if around.conditions:
                raise Problem(
                    "A repeal holds for the whole game.", node.span, "To switch a rule off for a time, `waive` it."
                )
            case "repeal":
                self.repeals += ((reference, around.layer) for reference in node[0])
            case "example" | "setting":
                out.examples.append(node)
            case "rule":
                self._rule(node, around)
            case _:
                self._clause(replace(around, node=node), None)

    def _rule(self, node: Node, around: Clause) -> None:
        label = _label(node[0])
        if label in self.drafts and self.out.are_strangers(self.drafts[label].node.span, node.span):
            # Variants written apart may number their rules alike, so the later one's gains its variant's name.
            name = Node("NAME", " ".join((*label.split()[1:], self.sources.layers[around.layer].name)), node[0].span)
            node = replace(node, parts=(replace(node[0], parts=(node[0][0], name)), *node.parts[1:]))
            label = _label(node[0])
        if label in self.drafts:
            where = self.out.where(self.drafts[label].node.span)
            help = f"Give one of them a short name, as in: rule {node[0][0].text} name"
            raise Problem(f"There is already a rule {label}, at {where}.", node[0].span, help)
        if node.parts[2] is None:
            raise Problem(
                f"Rule {label} says nothing.", node[0].span, "Indent its clauses under it, or cite it with `also`."
            )
        draft = self.drafts[label] = _Draft(node, around.layer)
        for clause in node[2]:
            with self.report.catching():
                self._clause(replace(around, node=clause, advises=node.text.startswith(DOCTRINE)), draft)

    def _clause(self, clause: Clause, draft: _Draft | None) -> None:
        node, home = clause.node, draft.clauses if draft else self.loose
        if node.kind == "inside":
            for inner in list(node)[1:]:
                self._clause(replace(clause, node=inner, inside=(*clause.inside, node[0])), draft)
        elif draft is None and (node[0] if node.kind == "replace" else node).kind not in _OUTSIDE_RULES:
            if node.kind in ("score", "avoid"):
                help = 'Indent it under a line such as: doctrine D1 "The advice, in words."'
                raise Problem("This advises bots, so it must stand in a doctrine.", node.span, help)
            help = 'Indent it under a line such as: rule 1.1 "What the rule says."'
            raise Problem("This affects play, so it must stand in a rule.", node.span, help)
        elif draft and node.kind in ("also", "note", "telling"):
            draft.marks.append(node)
        elif node.kind == "replace":
            if clause.conditions:
                raise Problem(
                    "A replacement holds for the whole game.", node.span, "For a time only, use `set` or `instead of`."
                )
            self.replacements.append((replace(clause, node=node[0]), home))
        else:
            home.append(clause)

    def _amend(self) -> None:
        """Apply one layer's replacements and repeals to all that came before."""
        for clause, home in self.replacements:
            with self.report.catching():
                home.append(self._replacement(clause))
        for reference, layer in self.repeals:
            label = _label(reference)
            earlier = {key: draft for key, draft in self.drafts.items() if draft.layer < layer}
            named = [key for key, draft in earlier.items() if label in (key, draft.node[0][0].text)]
            if not named and label not in self.out.repealed:
                spans = {name: draft.node.span for key, draft in earlier.items() for name in (key, key.split()[0])}
                self.report.error(self.out.missing("earlier rule", label, reference.span, spans))
            for key in named:
                self.out.repealed |= {key, key.split()[0]}
                gone = (clause.node for clause in self.drafts.pop(key).clauses if clause.node.kind in _NAMESPACES)
                self.out.lapsed |= {
                    _key(node)[1]: f"{key}, which is repealed at {self.out.where(reference.span)}" for node in gone
                }
        self.replacements, self.repeals = [], []

    def _replacement(self, clause: Clause) -> Clause:
        """Remove the old declaration. The new one keeps its place and whatever parts it leaves out."""
        homes = [self.loose, *(draft.clauses for draft in self.drafts.values())]
        declared = [(old, home) for home in homes for old in home if old.node.kind in _NAMESPACES]
        space, name = _key(clause.node)
        for old, home in declared:
            if _key(old.node) == (space, name):
                if old.node.kind != clause.node.kind:
                    raise Problem(
                        f"{name} is declared with `{old.node.kind}`, so its replacement must be.", clause.node.span
                    )
                if self.out.are_strangers(old.node.span, clause.node.span):
                    message = f"Another variant also gives {name} its meaning, at {self.out.where(old.node.span)}."
                    help = "Use one of the two. To overrule the other on purpose, make this a variant of its file."
                    raise Problem(message, declared_name(clause.node).span, help)
                home.remove(old)
                pairs = zip(clause.node.parts, old.node.parts, strict=True)
                parts = tuple(
                    new if new is not None and (new.text or new.parts or new.kind != "stages") else was
                    for new, was in pairs
                )
                node = replace(clause.node, parts=parts)
                return replace(clause, node=node, inside=clause.inside or old.inside, replaces=old)
        span = declared_name(clause.node).span
        if name in self.out.lapsed:
            raise Problem(f"{name} was declared by rule {self.out.lapsed[name]}.", span, "Leave out `replace`.")
        known = {_key(old.node)[1]: old.node.span for old, _ in declared if old.node.kind == clause.node.kind}
        raise self.out.missing(clause.node.kind, name, span, known)

    def _number(self) -> None:
        out = self.out
        out.clauses += self.loose
        for index, draft in enumerate(sorted(self.drafts.values(), key=lambda draft: draft.order)):
            notes = [mark for mark in draft.marks if mark.kind == "note"]
            reference, is_doctrine = draft.node[0], draft.node.text.startswith(DOCTRINE)
            source = notes[0][0][0].text if notes else "house" if draft.layer else "printed"
            rule = Rule(
                number=reference[0].text,
                name=reference[1].text if reference.parts[1] else "",
                statement=draft.node[1].text,
                also=tuple(_label(other) for mark in draft.marks if mark.kind == "also" for other in mark[0]),
                source=DOCTRINE if is_doctrine else source,
                note=" ".join(part.text for note in notes for part in list(note)[1:]),
                telling=any(mark.kind == "telling" for mark in draft.marks),
                span=draft.node.span,
                active=not is_doctrine
                and any(clause.node.kind not in {*_NAMES_ONLY, "show"} for clause in draft.clauses),
            )
            out.rules.append(rule)
            for label in (rule.label, rule.number, " ".join(rule.label.split()[:2])):
                out.by_label.setdefault(label, set()).add(index)
            out.clauses += (replace(clause, rule=index) for clause in draft.clauses)
        seen: dict[tuple[str, str], Node] = {}
        for clause in list(out.clauses):
            if clause.node.kind in _NAMESPACES and not (clause.node.kind == "state" and clause.inside):
                first = seen.setdefault(key := _key(clause.node), clause.node)
                if first is not clause.node:
                    where = out.where(first.span)
                    help = "Choose another name, or write `replace` before this one."
                    self.report.error(
                        Problem(f"{key[1]} is already declared, at {where}.", declared_name(clause.node).span, help)
                    )
                    out.clauses.remove(clause)
        out.lapsed = {name: rule for name, rule in out.lapsed.items() if all(name != key[1] for key in seen)}


def assemble(sources: Sources, report: Report) -> Assembly:
    return _Assembler(sources, report).run()
