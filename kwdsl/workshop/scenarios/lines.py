"""Finds and writes the lines of a scenario."""

import re
from collections.abc import Iterator
from itertools import count

from kwdsl import UsageError
from kwdsl.compiler.assemble.items import assemble
from kwdsl.compiler.check.ids import spelt, spelt_label
from kwdsl.compiler.diagnostics import Report
from kwdsl.compiler.syntax import ast
from kwdsl.workshop.draft import Draft
from kwdsl.workshop.rules.blocks import Block, blocks, own_blocks
from kwdsl_interpreter.english import capitalised, listed, plural
from kwdsl_interpreter.ir.formulas import Change as Adjustment
from kwdsl_interpreter.ir.program import Program

from .messages import Arrival

HEADING = r'scenario (?P<name>[\w-]+)(?P<default> by default)?\s+"(?P<about>[^"\n]*)"'
ENDING = r'rule [\w.]+ "The game ends after Turn \d+\."'
LAST_TURN = re.compile(r"^([ \t]+set last_turn to )(\d+)(?=[ \t]*$| despite)", re.MULTILINE)
ARRIVALS = "Reinforcements arrive as their turn begins, or on the first later turn that no enemy holds their hex."
ARRIVAL = re.compile(
    r"after turn changes when turn is at least (\d+) and (.+) in (\w+)\n.*place \2 in (.+)$", re.MULTILINE
)


def block_of(draft: Draft, name: str) -> tuple[str, Block]:
    for file, block in own_blocks(draft, HEADING):
        if block.heading["name"] == name:
            return file, block
    raise UsageError(f"{draft.project.heading()[1]} has no scenario {name!r} of its own.")


def unquoted(text: str) -> str:
    return text[1:-1] if text.startswith("'") else text


def name_for(title: str, program: Program, old: str = "") -> str:
    """The start page shows a scenario's name as its title, with spaces for the hyphens."""
    name = "-".join(re.findall(r"[^\W_]+", re.sub("['’]", "", title)))[:60].strip("-")
    if not name:
        raise UsageError("Give the scenario a title.")
    name = capitalised(name) if name[0].isalpha() else f"Scenario-{name}"
    if any(name.casefold() == other.casefold() for other in program.scenarios if other != old):
        raise UsageError(f"There is already a scenario named {name.replace('-', ' ')}. Choose another title.")
    return name


def with_title(about: str, title: str, name: str) -> str:
    """A title that a name cannot hold, such as one with punctuation, stands in full before the description."""
    title = title.strip()
    if title.casefold() == name.replace("-", " ").casefold() or about.startswith(title):
        return about
    return f"{title}{'.' if title[-1].isalnum() else ''} {about}"


def free_numbers(program: Program) -> Iterator[str]:
    taken = {rule.number for rule in program.rules}
    return (f"S{number}" for number in count(1) if f"S{number}" not in taken)


def mark_default(draft: Draft) -> None:
    """A game's only scenario need not say that it is the default, but one of two must."""
    for file, block in list(own_blocks(draft, HEADING))[:1]:
        if not block.heading["default"]:
            text, end = draft.text(file), block.heading.end("name")
            draft.write(file, f"{text[:end]} by default{text[end:]}")


def with_waiting(text: str) -> str:
    """A scenario's text, in which the set-up ends by putting each of its reinforcements in their box."""
    arrivals = ARRIVAL.findall(text)
    begin = [*blocks(text, "begin at ")][-1]
    lines = re.sub(r"(?m)^[ \t]+place .* in arrivals_\w+\n", "", text[begin.start : begin.end].rstrip("\n") + "\n")
    if arrivals:
        lines = re.sub(r"\A(.*?):[ \t]*", rf"\1\n{begin.indent}    ", lines)
    added = (f"{begin.indent}    place {piece} in {box}\n" for _, piece, box, _ in arrivals)
    return text[: begin.start] + lines + "".join(added) + text[begin.end :]


def despite(draft: Draft) -> str:
    """An option may set the last turn too, and two `set`s that disagree are a fault."""
    assembly = assemble(draft.project.sources().for_play(), Report())
    labels = [
        assembly.rules[clause.rule].label
        for clause in assembly.of(ast.ModifierClause)
        if clause.node.change.target.text == "last_turn" and clause.node.change.adjustment is Adjustment.SET
        if not any(isinstance(one, ast.ScenarioDef) for one in clause.conditions)
    ]
    return f" despite {', '.join(dict.fromkeys(labels))}" if labels else ""


def _place_of(arrival: Arrival, program: Program) -> int:
    """By its label, or by the name that the map shows."""
    typed, board = arrival.place.strip(), program.board
    if (place := board.find(typed)) is not None:
        return place
    names = program.attributes["hex.name"].values if "hex.name" in program.attributes else ()
    named = [hex_ for hex_, name in enumerate(names) if typed and str(name).casefold() == typed.casefold()]
    if not named:
        raise UsageError(f"{arrival.piece} cannot arrive in {typed!r}, which is no hex or box.")
    if named[1:]:
        raise UsageError(f"{typed} is several hexes. Give {listed([board.places[hex_] for hex_ in named], 'or')}.")
    return named[0]


def arrival_lines(arrivals: list[Arrival], number: str, program: Program) -> Iterator[str]:
    box, seen = f"arrivals_{number.lower().replace('.', '_')}", set[int]()
    if arrivals:
        yield f'rule {number} "{ARRIVALS}"'
        yield f'    box {box} "the reinforcements"'
    for arrival in arrivals:
        index = program.piece_index.get(arrival.piece.casefold())
        if index is None:
            raise UsageError(f"There is no counter {arrival.piece}.")
        place = _place_of(arrival, program)
        if index in seen:
            raise UsageError(f"{arrival.piece} is listed twice.")
        seen.add(index)
        piece, type_ = spelt(program.pieces[index].name), program.pieces[index].type
        where, guard = spelt_label(program.board.places[place]), ""
        if program.board.is_hex(place) and f"{type_}.side" in program.attributes:
            guard = f"if no other in {where}.{plural(type_)} where other.side is not {piece}.side: "
        yield f"    after turn changes when turn is at least {arrival.turn} and {piece} in {box}"
        yield f"        {guard}place {piece} in {where}"
