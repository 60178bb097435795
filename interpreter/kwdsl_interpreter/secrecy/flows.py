"""Where the value of each field comes from, and which states it goes into. It is read off the program alone."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from kwdsl_interpreter.ir import instructions as i
from kwdsl_interpreter.ir.dependencies import within
from kwdsl_interpreter.ir.expressions import Expr, Field, Read
from kwdsl_interpreter.ir.program import Program
from kwdsl_interpreter.ir.types import Form, Type

FieldName = tuple[str, str]
"""An occasion, and the key of one of its fields."""


class Writer(NamedTuple):
    """An instruction that writes a field."""

    step: i.Store | i.Next | i.Chance
    type: Type
    sources: tuple[Expr, ...]
    """What the value is made from, and the conditions that the instruction stands under."""


def fields_in(program: Program, exprs: Iterable[Expr]) -> Iterator[Field]:
    return (part for expr in exprs for part in within(program, expr) if isinstance(part, Field))


def names_of(fields: Iterable[Field]) -> set[FieldName]:
    return {(owner, field.key) for field in fields for owner in field.among or (field.owner,)}


def _conditions(code: Sequence[i.Instruction], index: int) -> Iterator[Expr]:
    """The test of each `if` or handler that an instruction is in, whether in its body or in its `otherwise`."""
    for step in code[:index]:
        if isinstance(step, i.Jump) and step.unless:
            last = code[step.target - 1]
            end = last.target if isinstance(last, i.Jump) and not last.unless else step.target
            if index < max(end, step.target):
                yield step.unless


class Flows:
    def __init__(self, program: Program) -> None:
        self.program = program
        self._writers: dict[FieldName, list[Writer]] = defaultdict(list)
        self._feeds: dict[FieldName, set[FieldName]] = defaultdict(set)
        self._states: dict[FieldName, list[Read]] = defaultdict(list)
        self._types: dict[tuple[tuple[str, ...], str], Type | None] = {}
        self._sinks: dict[tuple[tuple[str, ...], str], list[Read]] = {}
        hidden = {(hide.piece_type, name) for hide in program.hides for name in hide.attributes}
        self._hideable = {
            key
            for key, one in program.attributes.items()
            if any(("" if one.owner == "side" else one.owner, name) in hidden for name in program.hidden_as(one))
        }
        self.announced: set[FieldName] = set()
        """The results from tables that say what a side must pay. They are read out, whatever led to them."""
        self.revealed: set[FieldName] = set()
        """The fields that a `reveal` names."""
        for block in program.blocks:
            for index in range(len(block.code)):
                self._add(block.code, index)

    def writers(self, occasions: Iterable[str], key: str) -> list[Writer]:
        return [writer for occasion in occasions for writer in self._writers.get((occasion, key), ())]

    def type_of(self, occasions: tuple[str, ...], key: str) -> Type | None:
        """None for what the machine keeps among the fields for its own use."""
        if (occasions, key) not in self._types:
            known = self.program.occasions
            types = [known[name].fields.get(key) for name in occasions if name in known]
            types += (writer.type for writer in self.writers(occasions, key))
            self._types[occasions, key] = next(filter(None, types), None)
        return self._types[occasions, key]

    def sinks(self, occasions: tuple[str, ...], key: str) -> list[Read]:
        """The states that a rule may hide and that are set from a field, directly or by way of other fields."""
        if (occasions, key) not in self._sinks:
            reached = [(occasion, key) for occasion in occasions]
            for name in reached:
                reached += sorted(self._feeds.get(name, set()).difference(reached))
            self._sinks[occasions, key] = [state for name in reached for state in self._states.get(name, ())]
        return self._sinks[occasions, key]

    def is_order(self, action: str) -> bool:
        """Whether it is a written order: its choices go into a state that may be hidden, and so may its count."""
        parameters = self.program.actions[action].parameters if action in self.program.uncounted else ()
        return any(self.sinks((action,), parameter.name) for parameter in parameters)

    def _add(self, code: Sequence[i.Instruction], index: int) -> None:
        match step := code[index]:
            case i.Store(into=Field() as into):
                self._add_writer(into, Writer(step, into.type, (step.value, *_conditions(code, index))))
            case i.Store(into=Read() as state) if state.attribute in self._hideable:
                for name in self._fields_in((state, step.value, *_conditions(code, index))):
                    self._states[name].append(state)
            case i.Next(variable=Field() as into):
                self._add_writer(into, Writer(step, into.type, (step.rest,)))
            case i.Chance():
                self._add_writer(step.into, Writer(step, step.into.type, (step.pool,) if step.pool else ()))
            case i.Decide(balance=Field()):
                owed = code[index - 1]
                assert isinstance(owed, i.Store)
                self.announced |= names_of(f for f in fields_in(self.program, [owed.value]) if f.type.form is Form.CELL)
            case i.Reveal():
                self.revealed |= names_of(fields_in(self.program, [step.pieces]))
            case i.Open():
                block = self.program.blocks[step.block]
                for parameter, arg in zip(block.parameters, step.args, strict=True):
                    for name in self._fields_in((arg,)):
                        self._feeds[name].add((block.names[0], parameter.name))

    def _add_writer(self, into: Field, writer: Writer) -> None:
        self._writers[into.owner, into.key].append(writer)
        for name in self._fields_in(writer.sources):
            self._feeds[name].add((into.owner, into.key))

    def _fields_in(self, exprs: Iterable[Expr]) -> set[FieldName]:
        if not self._hideable:  # Then no field has a sink, and the search is not worth its time.
            return set()
        return names_of(fields_in(self.program, exprs))


@lru_cache(maxsize=8)
def flows_of(program: Program) -> Flows:
    return Flows(program)
