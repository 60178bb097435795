"""The sequence of play as an outline: its phases and steps, and what is decided in each."""

from collections.abc import Iterator
from typing import NamedTuple

from kwdsl_interpreter.actions.notation import verb_of
from kwdsl_interpreter.english import listed
from kwdsl_interpreter.ir import instructions as i
from kwdsl_interpreter.ir.program import Program


class Item(NamedTuple):
    text: str
    kind: str
    """phase, step, again (a procedure that is already written out) or decision."""
    rule: int
    items: tuple["Item", ...] = ()


def outline(program: Program) -> tuple[Item, ...]:
    return tuple(_items(program, 0, {}))


def _items(program: Program, index: int, written: dict[int, bool]) -> Iterator[Item]:
    """A procedure's own name is left out. `written` says of each one met whether it held a phase or step."""
    opened = set[int]()
    for step in program.blocks[index].code:
        if isinstance(step, i.Decide):
            yield Item(_decision(program, step), "decision", step.rule)
        elif isinstance(step, i.Chance):
            yield Item(_chance(program, step), "decision", step.rule)
        elif isinstance(step, i.Open) and step.block not in opened:
            opened.add(step.block)
            block = program.blocks[step.block]
            if block.names[-1] in ("phase", "step"):
                title = block.title[:1].upper() + block.title[1:]
                yield Item(
                    title, block.names[-1], block.rule, tuple(dict.fromkeys(_items(program, step.block, written)))
                )
            elif written.get(step.block):
                yield Item(f"The {block.title}, as above", "again", block.rule)
            else:
                written[step.block] = True
                items = list(_items(program, step.block, written))
                written[step.block] = any(item.kind != "decision" for item in items)
                yield from items


def _chance(program: Program, chance: i.Chance) -> str:
    what = program.title_of(f"{chance.into.owner}.{chance.into.key}").removeprefix("the ")
    return f"{'Draw' if chance.pool else 'Roll'} the {what}"


def _decision(program: Program, decide: i.Decide) -> str:
    verbs = listed(dict.fromkeys(verb_of(program.actions[offer.action]) for offer in decide.offers), "or")
    return f"{'Must' if decide.must else 'May'}: {verbs}"
