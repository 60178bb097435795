"""Translates a page of a block's instructions into one Python function.

Each instruction becomes `if pc == N: …`, so a jump forward is an assignment to `pc`. No rule reads the program counter,
so it is written into the position only when the function returns. `p` is the position, `f` its facts and `w` the
fields of the block's own frame.

An instruction changes `p` only in its last statement. So one that raises any of `FAST_PATH_ERRORS` has done nothing,
and is handed to the plain machine, as are the rare kinds of instruction.
"""

from typing import assert_never

from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir import instructions as i
from kwdsl_interpreter.ir.arithmetic import bounded
from kwdsl_interpreter.ir.types import Form, Value
from kwdsl_interpreter.machine import CANCELLED, Machine, placed, stored, tallied
from kwdsl_interpreter.position import NO_ENTRIES, Entries, Position

from .codegen import CodeGenerator
from .evaluator import FastEvaluator
from .prompts import FastPrompt
from .writer import Function, indented

_FIELDS = "w = p.stack.first.fields"
_PLAIN = ["return plain_step(p.at(pc))"]


def _small(value: Value) -> Value:
    """Raises `TooLarge` for a whole number that may not be stored."""
    return bounded(value) if value.__class__ is int else value


def _with_field(position: Position, owner: str, key: str, value: Value) -> Position:
    frames, stack = [], position.stack
    while owner not in stack.first.names:  # The empty stack has no `first`, and raises `AttributeError`.
        frames.append(stack.first)
        stack = stack.rest
    return position.with_frames([*frames, stack.first.with_field(key, value)])


class PageWriter:
    def __init__(self, host: FastEvaluator, machine: Machine, plain_step: Function, block: int, pcs: range) -> None:
        self._host, self._program, self._machine = host, host.program, machine
        self._index, self._block, self._pcs = block, host.program.blocks[block], pcs
        self._generator = CodeGenerator(host)
        self._bind = self._generator.module.bind
        self._generator.module.namespace.update(plain_step=plain_step, Entries=Entries, program=host.program)

    def page(self) -> Function:
        code, lines = self._block.code, list[str]()
        for pc in self._pcs:
            if pc <= len(code):
                body = self._instruction(code[pc], pc) if pc < len(code) else self._close()
                lines += [f"if pc == {pc:d}:", *indented(body)]
        body = ["_, _, pc, w, _, _, _ = p.stack.first", "try:", *indented(lines), "except ERRORS:", *indented(_PLAIN)]
        module = self._generator.module
        return module.build(module.define([], [*body, "return p.at(pc)"]))

    def _value(self, expr: x.Expr) -> str:
        return self._generator.inline(expr, {}, innermost=self._block.names)

    def _instruction(self, step: i.Instruction, pc: int) -> list[str]:
        onward = f"pc = {pc + 1:d}"
        match step:
            case i.Jump(unless=None):
                return [f"pc = {step.target:d}"]
            case i.Jump():
                assert step.unless
                return [f"pc = {pc + 1:d} if {self._value(step.unless)} else {step.target:d}"]
            case i.Store():
                value = self._value(step.value)
                if step.value.type.form is Form.NUMBER:
                    value = f"{self._bind(_small)}({value})"
                return [f"value = {value}", *self._written(step.into, pc)]
            case i.Next():
                return self._next(step, pc)
            case i.Open():
                wanted = zip(self._program.blocks[step.block].parameters, step.args, strict=True)
                return [self._opening(step.block, pc, {one.name: self._value(arg) for one, arg in wanted})]
            case i.Commit():
                return [*self._commit(), onward]
            case i.Abandon():
                return [f"if {self._bind(CANCELLED)} in w: {_PLAIN[0]}", onward]
            case i.Instead():
                return [f"if {' or '.join(map(self._value, step.guards))}: {_PLAIN[0]}", onward]
            case i.Place() if step.place.type.form is not Form.PIECE:
                return self._place(step, pc)
            case i.Decide():
                return self._decide(step, pc)
            case i.Chance():
                return ["return (p.at(pc),)"]
            case i.Walk():
                given = f"{self._bind(step)}, p.at(pc), {self._value(step.path)}, {self._value(step.pieces)}"
                return [f"return {self._bind(self._machine.walk)}({given})"]
            case i.Place() | i.Win() | i.End() | i.Reveal() | i.Note() | i.Cancel() | i.ResetSnapshots():
                return _PLAIN
            case _:
                assert_never(step)

    def _decide(self, step: i.Decide, pc: int) -> list[str]:
        """The prompt is kept, with what it has proved, for whoever answers it."""
        lines = ["p = p.at(pc)", f"prompt = {self._bind(FastPrompt)}({self._bind(self._host.agendas(step))}, p)"]
        waits = ["if prompt.is_open():", f"    {self._bind(self._host.prompts.keep)}(id(p), prompt)", "    return (p,)"]
        if step.otherwise is not None:
            waits.append(f"pc = {step.otherwise:d}")
        else:
            waits += _PLAIN if step.must and not step.repeat else [f"pc = {pc + 1:d}"]
        if step.balance:
            return [*lines, f"if prompt.balance <= 0: pc = {pc + 1:d}", "else:", *indented(waits)]
        return [*lines, *waits]

    def _opening(self, index: int, pc: int, fields: dict[str, str]) -> str:
        names = self._program.blocks[index].names
        entries = ", ".join(f"{self._bind(name)}: {code}" for name, code in fields.items())
        entries = f"Entries({{{entries}}})" if entries else self._bind(NO_ENTRIES)
        start = "".join(f"({column:d}, f[{column:d}]), " for column in self._program.kept_by(names))
        return f"return p.called({pc + 1:d}, {index:d}, {self._bind(names)}, {entries}, ({start}))"

    def _written(self, into: x.Field | x.Read, pc: int) -> list[str]:
        """The rest of an instruction that writes the variable `value`."""
        onward = f"pc = {pc + 1:d}"
        if isinstance(into, x.Field):
            if into.owner in self._block.names:
                return [f"p = p.with_top({pc + 1:d}, {{{self._bind(into.key)}: value}})", _FIELDS, onward]
            return [
                f"p = {self._bind(_with_field)}(p, {self._bind(into.owner)}, {self._bind(into.key)}, value)",
                onward,
            ]
        attribute = self._program.attributes[into.attribute]
        if into.subject is None:
            write = f"p.with_column({attribute.column:d}, value)"
        elif into.subject.type.is_collection:
            write = (
                f"{self._bind(stored)}(program, p, {self._bind(into.attribute)}, [*{self._value(into.subject)}], value)"
            )
        elif attribute.owner == "side":
            return _PLAIN
        else:
            write = f"p.with_fact({attribute.column:d}, {self._value(into.subject)}, value)"
        event = self._program.block_index.get(f"{into.attribute} changes")
        if event is None:
            return [f"p = {write}", "f = p.facts", onward]
        return [
            f"p = {write}",
            "if p.facts is not f:",
            *indented(["f = p.facts", self._opening(event, pc, {})]),
            onward,
        ]

    def _next(self, step: i.Next, pc: int) -> list[str]:
        variable, names = step.variable, self._block.names
        if not (isinstance(variable, x.Field) and variable.owner in names and step.rest.owner in names):
            return _PLAIN
        fields = f"{self._bind(step.rest.key)}: rest[1:], {self._bind(variable.key)}: rest[0]"
        taken = [f"p = p.with_top({pc + 1:d}, {{{fields}}})", _FIELDS, f"pc = {pc + 1:d}"]
        return [f"if rest := {self._value(step.rest)}:", *indented(taken), f"else: pc = {step.target:d}"]

    def _place(self, step: i.Place, pc: int) -> list[str]:
        lines = [f"pieces = {self._value(step.pieces)}", f"place = {self._value(step.place)}"]
        moved = f"{self._bind(placed)}(program, p, pieces, place)"
        if step.entering and any(name.endswith(" enters") for name in self._program.block_index):
            return [*lines, f"return {self._bind(self._machine.entered)}({moved}.at({pc + 1:d}), pieces, place)"]
        return [*lines, f"p = {moved}", "f = p.facts", f"pc = {pc + 1:d}"]

    def _commit(self) -> list[str]:
        names, after = self._block.names, "p"
        if self._program.tallies_of(names):
            after = f"{self._bind(tallied)}(program, p, {self._bind(names)})"
        if any(watch.occasion in names for watch in self._program.watches):
            after = f"{self._bind(self._machine.watched)}({after}, {self._index:d}, {self._bind(names)})"
        return [] if after == "p" else [f"p = {after}"]

    def _close(self) -> list[str]:
        names = self._block.names
        if self._index == 0:
            return _PLAIN
        if self._program.resets(names) or ("action" in names and self._program.watches):
            return [f"return {self._bind(self._machine.closed)}(p)"]
        return ["return p.popped()"]
