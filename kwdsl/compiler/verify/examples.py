"""Checks a rulebook's examples, and turns each into the steps that `kwdsl.referee.rehearsal` runs."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import assert_never

from kwdsl.compiler.assemble.clauses import Placed
from kwdsl.compiler.check.coercion import coerced
from kwdsl.compiler.check.names import Scope
from kwdsl.compiler.check.questions import check_question
from kwdsl.compiler.diagnostics import Problem, unknown
from kwdsl.compiler.lower.program import Lowering
from kwdsl.compiler.syntax import ast
from kwdsl_interpreter.english import listed
from kwdsl_interpreter.errors import Span
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir import types as t
from kwdsl_interpreter.ir.expressions import NO_RULE
from kwdsl_interpreter.ir.program import Program
from kwdsl_interpreter.ir.tables import Table
from kwdsl_interpreter.naming import Words

from .boards import Boards
from .steps import (
    ChoicesCheck,
    Citations,
    Example,
    ExampleStep,
    LegalityCheck,
    PlayStep,
    ResultStep,
    RunStep,
    SightCheck,
    TruthCheck,
    UntilStep,
    WinCheck,
)

_LISTED = 20

_Played = ast.Play | ast.Expectation | ast.Effect
"""The lines that may come once play has started. The others only prepare for it."""


class Examples:
    def __init__(self, lowering: Lowering, program: Program) -> None:
        self.lowering, self.program, self.report = lowering, program, lowering.report
        self.assembly, self.checker, self.names = lowering.assembly, lowering.checker, lowering.names
        self._boards = Boards(lowering.checker, lowering.components.defaults)

    def checked(self, only_own: bool) -> list[Example]:
        """One for each case. With `only_own`, those of a variant's base game are left out.

        An example that a later variant breaks is no fault of that variant: it fails when it is run.
        """
        layers, found = [layer.name for layer in self.assembly.sources.layers], []
        for node in self.assembly.examples:
            if only_own and len(layers) > 1 and node.span.layer == layers[0]:
                continue
            for title, span, lines in _cases(node.title.text, node.span, [], node.lines):
                example, before = Example(title, span, self.program), dict(self.report.errors)
                with self.report.catching():
                    self._fill(example, lines)
                if span.layer in layers[:-1] and len(self.report.errors) > len(before):
                    example.outdated, self.report.errors = list(self.report.errors.values())[len(before)], before
                found.append(example)
        blocks = self.lowering.blocks.built()
        return [replace(example, program=replace(example.program, blocks=blocks)) for example in found]

    def _expanded(
        self, example: Example, lines: Iterable[ast.ExampleLine], above: tuple[str, ...] = ()
    ) -> Iterator[ast.ExampleLine]:
        """The lines with each `using` replaced by its settings' lines. Scenarios and options are noted instead."""
        for line in lines:
            if not isinstance(line, ast.Using):
                yield line
                continue
            for name in line.names:
                if name.text in above:
                    raise Problem(f"The setting {name.text} uses itself.", name.span)
                if setting := self.assembly.settings.get(name.text):
                    yield from self._expanded(example, setting.lines, (*above, name.text))
                else:
                    self._choose(example, name)

    def _choose(self, example: Example, name: ast.Identifier) -> None:
        """The name is a scenario, a choice of some option, or an option that is on or off."""
        options = self.program.options
        if name.text in self.program.scenarios:
            example.settings["scenario"] = name.text
        elif option := next((key for key, found in options.items() if name.text in found.choices), None):
            example.settings[option] = name.text
        elif name.text in options and not options[name.text].choices:
            example.settings[name.text] = True
        else:
            known = (*self.assembly.settings, *self.program.scenarios, *options)
            raise unknown("setting, scenario or option", name.text, name.span, known)

    def _fill(self, example: Example, written: list[ast.ExampleLine]) -> None:
        """The statements before the first `play` or `expect` set the scene, at the last `begin at` if there is one."""
        lines = list(self._expanded(example, written))
        if not any(isinstance(line, ast.Expectation) for line in lines):
            raise Problem("This example expects nothing, so it cannot fail.", example.span, "Add an `expect` line.")
        first = next(index for index, line in enumerate(lines) if isinstance(line, ast.Play | ast.Expectation))
        played: list[_Played] = []
        for line in lines[first:]:
            if not isinstance(line, _Played):
                raise Problem("This must come before the first `play` or `expect`.", line.span)
            played.append(line)
        start, scene = self._prepare(example, lines[:first])
        if start:
            begin = ast.Begin(start.span, start.text, start.occasion, start.condition, scene)
            example.beginning = self.lowering.beginning(Placed(begin))
        else:
            played = [*scene, *played]
        for line in played:
            example.steps += self._steps(line)

    def _prepare(
        self, example: Example, lines: Sequence[ast.ExampleLine]
    ) -> tuple[ast.StartLine | None, tuple[ast.Effect, ...]]:
        """Changes the example's map and then its printed values. Gives its start, and the statements that are left."""
        start, statements = None, []
        for line in lines:
            match line:
                case ast.BlankBoard():
                    example.program = self._boards.blank(example.program)
                case ast.MapHexes():
                    example.program = self._boards.with_hexes(example.program, line)
                case ast.MapHexside():
                    example.program = self._boards.with_hexside(example.program, line)
                case ast.StartLine():
                    start = line
                case ast.Case():
                    raise Problem("A setting cannot have cases.", line.span, "Put them in the example that uses it.")
                case _ if isinstance(line, ast.Using | ast.Play | ast.Expectation):
                    raise AssertionError("The caller has dealt with these.")
                case _:
                    statements.append(line)
        scene: list[ast.Effect] = []
        for statement in statements:
            if changed := self._boards.reprinted(example.program, statement):
                example.program = changed
            else:
                scene.append(statement)
        return start, tuple(scene)

    def _steps(self, node: _Played) -> list[ExampleStep]:
        match node:
            case ast.PlayLine():
                return [PlayStep(action.span, action.text) for action in node.actions]
            case ast.PlayUntil():
                begin = ast.Begin(node.span, node.text, node.occasion, node.condition, ())
                return [UntilStep(node.span, node.occasion.text, self.lowering.beginning(Placed(begin)).condition)]
            case ast.PlayResult():
                return [ResultStep(node.span, self._uniform(node))]
            case ast.Expect(condition=condition):
                expr = check_question(condition, self.program, self.names)
                return [TruthCheck(condition.span, coerced(expr, t.TRUTH, condition))]
            case ast.ExpectAction():
                return [LegalityCheck(node.action.span, node.action.text, node.is_legal, self._cited(node.because))]
            case ast.ExpectChoices():
                return [ChoicesCheck(node.span, node.prefix.text, tuple(word.text for word in node.words))]
            case ast.ExpectWin():
                because = self._cited(node.because)
                named = self.checker.sides(node.side, Scope(), or_word="nobody")
                if named is None:
                    return [WinCheck(node.span, frozenset(), because)]
                if not isinstance(named, x.Const):
                    raise Problem("Name the winner, or the winners in braces.", node.side.span)
                sides = named.value if named.type.is_collection else [named.value]
                return [WinCheck(node.span, frozenset(sides), because)]
            case ast.ExpectSight():
                self.checker.typed(node.side, Scope(), t.SIDE)
                expr = check_question(node.value, self.program, self.names)
                return [SightCheck(node.value.span, node.side.text, node.sees, expr)]
            case (
                ast.DoStatement()
                | ast.FixStatement()
                | ast.SetStatement()
                | ast.PlaceStatement()
                | ast.RevealStatement()
                | ast.NoteStatement()
            ):
                return [RunStep(node.span, self.lowering.blocks.scene([node], NO_RULE, Scope(loose=True)))]
            case _:
                assert_never(node)

    def _uniform(self, node: ast.PlayResult) -> Table:
        """The table with the given result in every cell of that type. It must be one that the table has somewhere."""
        if node.table.text not in self.program.tables:
            raise unknown("table", node.table.text, node.table.span, self.program.tables)
        table, words = self.program.tables[node.table.text], Words(self.program)
        results = {
            "-" if cell is None else words.token(cell, type_): (cell, type_)
            for row in table.cells
            for cell, type_ in zip(row, table.types, strict=True)
        }
        if node.cell.text not in results:
            help = f"It has {listed(list(results)[:_LISTED])}{', among others' if len(results) > _LISTED else ''}."
            raise Problem(f"No cell of {table.name} holds this.", node.cell.span, help)
        given, wanted = results[node.cell.text]
        cells = (
            tuple(given if type_ == wanted else cell for cell, type_ in zip(row, table.types, strict=True))
            for row in table.cells
        )
        return replace(table, cells=tuple(cells))

    def _cited(self, references: Iterable[ast.Reference]) -> Citations:
        return tuple(frozenset(self.assembly.referred([reference])) for reference in references)


def _cases(
    title: str, span: Span, shared: list[ast.ExampleLine], written: Sequence[ast.ExampleLine]
) -> Iterator[tuple[str, Span, list[ast.ExampleLine]]]:
    """The title, place and lines of each innermost `case`, which starts afresh from the lines around it."""
    lines = [*shared, *(line for line in written if not isinstance(line, ast.Case))]
    cases = [line for line in written if isinstance(line, ast.Case)]
    if not cases:
        yield title, span, lines
    for case in cases:
        yield from _cases(f"{title}: {case.title.text}", case.span, lines, case.lines)
