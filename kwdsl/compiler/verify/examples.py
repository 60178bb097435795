"""Checks a rulebook's examples, and gives each the board that it asks for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from kwdsl.compiler.assemble.variants import Clause
from kwdsl.compiler.check.names import Scope
from kwdsl.compiler.check.questions import check_question
from kwdsl.compiler.diagnostics import Problem, unknown
from kwdsl.compiler.lower.program import Lowering
from kwdsl.compiler.syntax.tree import Node
from kwdsl_interpreter.errors import Span
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir import types as t
from kwdsl_interpreter.ir.program import Beginning, Program
from kwdsl_interpreter.ir.types import Form, Type, Value

_PREPARATION = ("blank", "using", "map", "map_hexside", "start")
_CHECKS = ("play", "expect", "expect_action", "expect_choices", "expect_win", "expect_sight")


@dataclass(frozen=True)
class Line:
    """`kind` is run, play, expect, legal, illegal, choices, wins, sees or blind."""

    kind: str
    span: Span
    text: str = ""
    block: int = 0
    expr: x.Expr | None = None
    words: tuple[str, ...] = ()
    because: tuple[frozenset[int], ...] = ()
    """For each rule that is cited, those that answer to it."""


@dataclass
class Example:
    title: str
    span: Span
    program: Program
    settings: dict[str, Value] = field(default_factory=dict)
    beginning: Beginning | None = None
    lines: list[Line] = field(default_factory=list)
    outdated: Problem | None = None
    """Why it no longer compiles under a variant."""


class Scripts:
    def __init__(self, lowering: Lowering, program: Program) -> None:
        self.lowering, self.program, self.report = lowering, program, lowering.report
        self.checker, self.names = lowering.checker, lowering.names
        self.settings = {node[0].text: node for node in lowering.assembly.examples if node.kind == "setting"}

    def examples(self, layers: Sequence[str], only_own: bool) -> list[Example]:
        """An example that a later variant breaks is no fault of that variant: it fails when it is run."""
        found = []
        for node in (node for node in self.lowering.assembly.examples if node.kind == "example"):
            if only_own and layers[1:] and node.span.file.partition("/")[0] == layers[0]:
                continue
            for title, span, lines in _cases(node[0].text, node.span, [], node[1]):
                example, before = Example(title, span, self.program), dict(self.report.errors)
                with self.report.catching():
                    self._example(example, lines)
                if span.file.partition("/")[0] in layers[:-1] and len(self.report.errors) > len(before):
                    example.outdated, self.report.errors = list(self.report.errors.values())[len(before)], before
                found.append(example)
        blocks = tuple(block for block in self.lowering.blocks.blocks if block)
        return [replace(example, program=replace(example.program, blocks=blocks)) for example in found]

    def _expanded(self, example: Example, lines: list[Node], using: tuple[str, ...] = ()) -> Iterator[Node]:
        """The lines with each setting written out. Scenarios and options that they name are noted."""
        for line in lines:
            if line.kind != "using":
                yield line
            for name in line[0] if line.kind == "using" else ():
                choices = (option for option, found in self.program.options.items() if name.text in found.choices)
                if name.text in using:
                    raise Problem(f"The setting {name.text} uses itself.", name.span)
                if name.text in self.settings:
                    yield from self._expanded(example, list(self.settings[name.text][1]), (*using, name.text))
                elif name.text in self.program.scenarios:
                    example.settings["scenario"] = name.text
                elif option := next(choices, None):
                    example.settings[option] = name.text
                elif name.text in self.program.options and not self.program.options[name.text].choices:
                    example.settings[name.text] = True
                else:
                    known = (*self.settings, *self.program.scenarios, *self.program.options)
                    raise unknown("setting, scenario or option", name.text, name.span, known)

    def _example(self, example: Example, written: list[Node]) -> None:
        lines = list(self._expanded(example, written))
        first = next((index for index, line in enumerate(lines) if line.kind in _CHECKS), len(lines))
        if not any(line.kind.startswith("expect") for line in lines):
            raise Problem("This example expects nothing, so it cannot fail.", example.span, "Add an `expect` line.")
        if late := [line for line in lines[first:] if line.kind in (*_PREPARATION, "case")]:
            raise Problem("This must come before the first `play` or `expect`.", late[0].span)
        for line in lines[:first]:
            if line.kind in ("blank", "map", "map_hexside"):
                example.program = self._mapped(example.program, line)
        scene = [line for line in lines[:first] if line.kind not in _PREPARATION and not self._reprinted(example, line)]
        if starts := [line for line in lines if line.kind == "start"]:
            example.beginning = self.lowering.beginning(Clause(starts[-1]), scene)
        for line in lines[first:] if starts else (*scene, *lines[first:]):
            example.lines += self._line(line)

    def _line(self, node: Node) -> list[Line]:
        cited = node.find("references") or ()
        because = tuple(frozenset(self.lowering.assembly.referred([reference])) for reference in cited)
        match node.kind:
            case "play":
                return [Line("play", action.span, action.text) for action in node]
            case "expect":
                expr = self.checker.coerced(check_question(node[0], self.program, self.names), t.TRUTH, node[0])
                return [Line("expect", node[0].span, node[0].text, expr=expr)]
            case "expect_action":
                return [Line(node[0].text, node[1].span, node[1].text, because=because)]
            case "expect_choices":
                return [Line("choices", node.span, node[0].text, words=tuple(word.text for word in list(node)[1:]))]
            case "expect_sight":
                self.checker.typed(node[0], Scope(), t.SIDE)
                expr = check_question(node[2], self.program, self.names)
                return [Line("sees" if node[1].text == "sees" else "blind", node[2].span, node[0].text, expr=expr)]
            case "expect_win":
                if node[0].text != "nobody":
                    self.checker.typed(node[0], Scope(), t.SIDE)
                return [Line("wins", node.span, node[0].text, because=because)]
        return [Line("run", node.span, block=self.lowering.blocks.scene([node], x.NO_RULE, Scope(loose=True)))]

    def _reprinted(self, example: Example, node: Node) -> bool:
        """An example may `set` a printed value of one piece or hex, to have just the counter that it needs."""
        if node.kind != "assign" or node[0].kind != "dot" or node[0][0].kind not in ("name", "number"):
            return False
        target = self.checker.check(node[0], Scope(loose=True))
        if not isinstance(target, x.Read) or not isinstance(target.subject, x.Const):
            return False
        attribute = example.program.attributes[target.attribute]
        if attribute.column is None:
            values = list(attribute.values)
            values[target.subject.value] = self._constant(node[1], attribute.type)
            changed = {target.attribute: replace(attribute, values=tuple(values))}
            example.program = replace(example.program, attributes=example.program.attributes | changed)
        return attribute.column is None

    def _constant(self, node: Node, type_: Type) -> Value:
        expr = self.checker.typed(node, Scope(), type_)
        if not isinstance(expr, x.Const):
            raise Problem("This must be a plain value, such as a number or a hex.", node.span)
        return expr.value

    def _mapped(self, program: Program, node: Node) -> Program:
        board, attributes = program.board, dict(program.attributes)
        defaults = {key: value for key, value in self.lowering.components.defaults.items() if key.startswith("hex.")}
        if node.kind == "map_hexside":
            feature = self._constant(
                Node("name", node[0].text, node[0].span, (node[0],)), Type(Form.KIND, self.names.hexside_kind or "side")
            )
            a, b = sorted(self._constant(node[index], t.HEX) for index in (1, 2))
            if b not in board.neighbours[a]:
                raise Problem("These two hexes do not share a hexside.", node.span)
            side = (a, b, board.sides.get((a, b), (frozenset(), ""))[0] | {feature}, "printed")
            return replace(
                program, board=replace(board, hexsides=(*(s for s in board.hexsides if s[:2] != (a, b)), side))
            )
        if node.kind == "blank":
            for key, value in defaults.items():
                values = (value,) * len(board.labels) + attributes[key].values[len(board.labels) :]
                attributes[key] = replace(attributes[key], values=values, sources=())
            return replace(program, board=replace(board, hexsides=()), attributes=attributes)
        hexes, word = self._constant(node[0], t.set_of(t.HEX)), node[1].text
        for key in defaults:
            attribute = attributes[key]
            is_text = node[1].kind == "STRING" and attribute.type == t.TEXT
            is_truth = attribute.name == word and attribute.type == t.TRUTH
            if is_text or is_truth or word in program.kinds.get(attribute.type.member.name, ()):
                values = list(attribute.values)
                for hex_ in hexes:
                    values[hex_] = values[hex_] | {word} if attribute.type.form is Form.SET else is_truth or word
                return replace(program, attributes=attributes | {key: replace(attribute, values=tuple(values))})
        known = (word for key in defaults for word in program.kinds.get(attributes[key].type.member.name, (key[4:],)))
        raise unknown("sort of hex", word, node[1].span, known)


def _cases(title: str, span: Span, shared: list[Node], script: Node) -> Iterator[tuple[str, Span, list[Node]]]:
    """Each `case` starts afresh from the lines above it."""
    lines = [*shared, *(line for line in script if line.kind != "case")]
    cases = [line for line in script if line.kind == "case"]
    if not cases:
        yield title, span, lines
    for case in cases:
        yield from _cases(f"{title}: {case[0].text}", case.span, lines, case[1])
