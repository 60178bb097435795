"""What the rulebook says of its actions, boxes and counters, as far as that holds in every position."""

from collections.abc import Iterator
from typing import NamedTuple

from kwdsl_interpreter.actions.notation import form_of, verb_of
from kwdsl_interpreter.english import capitalised, spaced
from kwdsl_interpreter.ir.expressions import Const
from kwdsl_interpreter.ir.program import Program
from kwdsl_interpreter.ir.wording import Aspect, Remark, Sort


class ActionKey(NamedTuple):
    title: str
    form: str
    help: str
    rule: int


def actions(program: Program) -> Iterator[ActionKey]:
    """Those that have help, each with that of its usual case."""
    for action in sorted(program.actions.values(), key=lambda action: action.rule):
        names = program.blocks[action.block].names
        lines = next(filter(None, (program.remarks_on(Sort.ACTION, name, Aspect.HELP) for name in names)), [])
        if usual := [line for line in lines if _is_usual(line)][-1:] or lines[:1]:
            title = capitalised(program.titles.get(action.name) or verb_of(action))
            yield ActionKey(title, form_of(action), _in_general(usual[0]), action.rule)


def boxes(program: Program) -> Iterator[tuple[str, str]]:
    """Each box's title, and what it is for."""
    places = (name for index, name in enumerate(program.board.places) if not program.board.is_hex(index))
    return ((capitalised(program.title_of(name)), program.about(name)) for name in places)


def figures(program: Program, piece_type: str) -> list[str]:
    """Lines with conditions that follow each other are taken as the meanings that one figure may have."""
    found: list[str] = []
    is_open = False
    lines = program.remarks_on(Sort.THING, piece_type, Aspect.FIGURE)
    spare = len(lines) - len(program.labels.get(piece_type, ()))
    for line in lines:
        if is_open and spare > 0 and not _is_usual(line):
            found[-1], spare = f"{found[-1]} or {_in_general(line)}", spare - 1
        else:
            found.append(_in_general(line))
        is_open = not _is_usual(line)
    return found


def _is_usual(line: Remark) -> bool:
    return isinstance(line.condition, Const) and isinstance(line.context, Const)


def _in_general(line: Remark) -> str:
    """A figure that depends on the position is shown as what it is, in brackets."""
    return "".join(part if isinstance(part, str) else f"[{spaced(part.source)}]" for part in line.parts)
