"""The calls that find a rule of the game, and write it into a variant: to be edited, or repealed."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from pydantic import BaseModel, Field

from kwdsl import Rule, Rulebook, RulebookError, UsageError
from kwdsl.authoring.lookup import block_at, look_up_in
from kwdsl.compiler.assemble.clauses import Assembly
from kwdsl.compiler.assemble.items import assemble
from kwdsl.compiler.diagnostics import Report
from kwdsl.compiler.load.sources import COMMON, Sources
from kwdsl.compiler.syntax import ast
from kwdsl.compiler.syntax.parse import parse_text
from kwdsl.referee.rules import CompiledRules
from kwdsl.service.messages import Name, Text
from kwdsl.workshop.calls import Change, Opened, Saved, call
from kwdsl.workshop.creating import quoted
from kwdsl.workshop.draft import Draft
from kwdsl.workshop.project import Project
from kwdsl.workshop.shop import Workshop
from kwdsl_interpreter.ir.expressions import NO_RULE
from kwdsl_interpreter.ir.program import DOCTRINE

from .blocks import append, blocks, own_blocks, spliced

_MOST_FOUND, _MOST_SOURCES = 30, 4
_FIGURES = ast.TableDef, ast.NumberLiteral
_LOOKS = ast.Label, ast.Show, ast.Describe, ast.Carry
_REPEALED = "# Rule {} is repealed."
_NOTE = r'(?:printed|ruling|reconstructed|house)[ \t]+"'


class FindRules(Opened):
    query: Text


class ChangeRule(Change):
    label: Name
    way: Literal["edit", "repeal", "restore"]


class FoundRules(BaseModel):
    rules: list[Rule]


class ChangedRule(Saved):
    file: str
    line: int = Field(description="Where the project's own text for the rule starts, or 0 if it has none.")
    statement: str = Field(description="What the rule says in the game that the project is based on.")
    sources: list[tuple[str, str]] = Field(description="The label and statement of each rule that gives it figures.")


def _base(project: Project) -> Sources:
    """What a variant is based on, which is sound whatever state the variant is in; or a whole game."""
    sources = project.sources().for_play()
    return replace(sources, layers=sources.layers[:-1] or sources.layers)


@call()
def find_rules(shop: Workshop, request: FindRules) -> FoundRules:
    """The rules that can be changed, by number or word, best first."""
    found = look_up_in(Rulebook(CompiledRules.of(_base(shop.project(request.project)))), request.query)
    return FoundRules(rules=[entry.rule for entry in found if entry.rule.source != DOCTRINE][:_MOST_FOUND])


@call()
def change_rule(shop: Workshop, request: ChangeRule) -> ChangedRule:
    """Copies a rule into the variant for editing, unless it is there; or repeals it; or takes either change back."""
    draft, label = Draft(shop.project(request.project)), " ".join(request.label.split())
    main, base = draft.project.main(), _base(draft.project)
    assembly = assemble(base, Report())
    index = next((index for index, rule in enumerate(assembly.rules) if rule.label == label), None)
    written = rf'(?:replace )?rule {re.escape(label)}\s+"'
    own = next(own_blocks(draft, written), None)
    if index is None and own is None:
        raise UsageError(f"{draft.project.heading()[1]} has no rule {label}. It may belong to another variant.")
    is_own = index is None or draft.project.heading()[0] == "game"
    is_repealed = _REPEALED.format(label) in draft.text(main)
    if is_own and request.way != "edit":
        raise UsageError(f"Rule {label} is written in this project itself. To repeal it, delete its lines.")
    if index is not None and not is_own and (request.way != "edit" or is_repealed or own is None):
        _restore(draft, label, written)
        _drop_unchanged(draft, assembly)
        if request.way == "edit":
            append(draft, main, _copy(assembly, index))
        elif request.way == "repeal":
            _repeal(draft, assembly, index)
    stamps = draft.save(request.seen).stamps
    places = (*own_blocks(draft, re.escape(_REPEALED.format(label))), *own_blocks(draft, written))
    file, line = next(((name, draft.text(name).count("\n", 0, one.start) + 1) for name, one in places), (main, 0))
    statement = "" if index is None or is_own else assembly.rules[index].statement
    rules = [assembly.rules[one] for one in ([] if index is None else _sources_of(assembly, index))]
    sources = [(rule.label, rule.statement) for rule in rules]
    return ChangedRule(stamps=stamps, file=file, line=line, statement=statement, sources=sources)


def _sources_of(assembly: Assembly, index: int) -> list[int]:
    """The other rules that hold the tables and numbers which this one reads, by at most two steps. Nearest first."""
    declared = {one.node.name.text: one for one in assembly.of(ast.TableDef, ast.ValueDef, ast.Definition)}
    clauses, found = [clause for clause in assembly.clauses if clause.rule == index], list[int]()
    for _ in range(2):
        names = (node.text for clause in clauses for node in clause.node.walk() if isinstance(node, ast.Identifier))
        clauses = [declared[name] for name in dict.fromkeys(names) if name in declared]
        has_figures = (one for one in clauses if any(isinstance(node, _FIGURES) for node in one.node.walk()))
        found += (one.rule for one in has_figures if one.rule not in (index, NO_RULE))
    return list(dict.fromkeys(found))[:_MOST_SOURCES]


def _drop_unchanged(draft: Draft, assembly: Assembly) -> None:
    """A rule that was only looked at would otherwise go on being called a house rule."""
    main, indices = draft.project.main(), {rule.label: index for index, rule in enumerate(assembly.rules)}
    for block in reversed(list(blocks(draft.text(main), r'replace rule (?P<label>[^"\n]+?) "'))):
        index, text = indices.get(block.heading["label"]), draft.text(main)
        if index is not None and text[block.start : block.end] == _copy(assembly, index):
            draft.write(main, spliced(text, block, ""))


def _restore(draft: Draft, label: str, written: str) -> None:
    """A repeal is a comment that says so, and the item after it."""
    for heading in (rf"{re.escape(_REPEALED.format(label))}\n", rf"repeal {re.escape(label)}[ \t]*$", written):
        while found := next(own_blocks(draft, heading), None):
            draft.write(found[0], spliced(draft.text(found[0]), found[1], ""))


def _copy(assembly: Assembly, index: int) -> str:
    """As a house rule, so without its note of provenance, and with every figure that its mechanics would assume."""
    text = block_at(assembly.sources, assembly.rules[index].span) + "\n"
    text = re.sub(r'\A(?:replace )?(rule [^"\n]*?)\s*"', r'replace \1 "', text)
    while note := next(blocks(text, _NOTE), None):
        text = text[: note.start] + text[note.end :]
    if text.count("\n") == 1:
        text += '    house "Changed in the workshop."\n'
    lines = text.split("\n")
    uses = (node for item in parse_text("rule", text) for node in item.walk() if isinstance(node, ast.Use))
    for use in uses:
        if terms := ", ".join(_assumed(use, assembly.sources)):
            line, end = lines[use.name.span.line - 1], use.name.span.end - 1
            rest = line[end:].replace("with", f"with {terms},", 1) if use.terms else f" with {terms}{line[end:]}"
            lines[use.name.span.line - 1] = line[:end] + rest
    return "\n".join(lines)


def _assumed(use: ast.Use, sources: Sources) -> Iterator[str]:
    """The plain numbers that one of the library's mechanics takes for what a `use` does not give it."""
    file, given = (
        f"{COMMON}/{use.name.text}.kw",
        {one.name.text for one in use.terms if isinstance(one, ast.FigureTerm)},
    )
    for item in parse_text(file, sources.text(file) or "") if use.folder else ():
        for node in item.walk():
            if isinstance(node, ast.Given) and node.name.text not in given and node.value:
                if re.fullmatch(r"-?\d+(/\d+)?", node.value.text):
                    yield f"{node.name.text} = {node.value.text}"


def _repeal(draft: Draft, assembly: Assembly, index: int) -> None:
    """Uses the plainest form that compiles. Other rules may need what this one declares."""
    rule, main = assembly.rules[index], draft.project.main()
    before, trouble = draft.text(main), None
    for form in _repeals(assembly, index, before):
        draft.write(main, before)
        append(draft, main, f"{_REPEALED.format(rule.label)}\n{form}")
        try:
            draft.compiled()
            return
        except RulebookError as error:
            trouble = trouble or error.diagnostics[0].message
    raise UsageError(f"Rule {rule.label} cannot be repealed, because other rules need it. {trouble} Edit it instead.")


def _repeals(assembly: Assembly, index: int, text: str) -> Iterator[str]:
    rule = assembly.rules[index]
    clauses = [clause.node for clause in assembly.clauses if clause.rule == index]
    has_effects = any(isinstance(node, ast.Attachment) and not isinstance(node, _LOOKS) for node in clauses)
    statement = quoted(f"Rule {rule.label} does not apply.")
    # `repeal` and `waive` take a number alone to mean every rule that bears it.
    if assembly.by_label[rule.label] == {index}:
        yield f"repeal {rule.label}"
        taken = {one.number for one in assembly.rules} | set(re.findall(r"rule (H\d+)", text))
        number = next(f"H{number}" for number in range(1, len(taken) + 2) if f"H{number}" not in taken)
        if has_effects:
            yield f"rule {number} {statement}\n    waive {rule.label}"
        return
    heading = f'replace rule {rule.label} {statement}\n    house "Repealed."\n'
    yield heading
    declarations = (node for node in clauses if isinstance(node, ast.Declaration | ast.Extension))
    kept = [block_at(assembly.sources, node.span) for node in declarations if not node.span.origin]
    if has_effects and kept:
        yield heading + "".join(f"    {line}\n" for block in kept for line in block.split("\n"))
