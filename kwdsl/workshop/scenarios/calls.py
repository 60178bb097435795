"""The calls of the Scenarios tab."""

import re
from collections.abc import Iterator

from kwdsl import Game, Rulebook, RulebookError, State, UsageError, picture
from kwdsl.api.rulebook import rules_of
from kwdsl.compiler.assemble.items import assemble
from kwdsl.compiler.diagnostics import Report
from kwdsl.compiler.syntax import ast
from kwdsl.referee.edits import clearing
from kwdsl.workshop.calls import Opened, Saved, call
from kwdsl.workshop.creating import quoted
from kwdsl.workshop.draft import Draft
from kwdsl.workshop.rules.blocks import append, blocks, own_blocks, spliced
from kwdsl.workshop.rules.positions import beginning_at, seat_of
from kwdsl.workshop.shop import Workshop
from kwdsl_interpreter.english import listed
from kwdsl_interpreter.ir.program import Program
from kwdsl_interpreter.ir.types import NUMBER

from .lines import (
    ARRIVAL,
    ARRIVALS,
    ENDING,
    HEADING,
    LAST_TURN,
    arrival_lines,
    block_of,
    despite,
    free_numbers,
    mark_default,
    name_for,
    unquoted,
    with_title,
    with_waiting,
)
from .messages import (
    Arrival,
    Board,
    DeleteScenario,
    EditScenario,
    KeepPosition,
    Named,
    OpenBoard,
    Outset,
    SavedScenario,
    Scenario,
    Scenarios,
)


def _has_turns(program: Program) -> bool:
    return "turn" in program.attributes and program.attributes["turn"].type == NUMBER


def _is_hex(program: Program, label: str | None) -> bool:
    place = program.board.find(label or "")
    return place is not None and program.board.is_hex(place)


def _turns(state: State, program: Program) -> tuple[int | None, int | None]:
    """The present turn and the last, as far as the rules have them."""
    turn = state.why("turn", "referee").value if _has_turns(program) else None
    last = state.why("last_turn", "referee").value if "last_turn" in program.formulas else None
    return turn if isinstance(turn, int) else None, last if isinstance(last, int) else None


@call()
def scenarios(shop: Workshop, request: Opened) -> Scenarios:
    """The project's scenarios that set up a position, and the game's others."""
    draft, own = Draft(shop.project(request.project)), []
    program = rules_of(draft.project.book()).program
    for file, block in own_blocks(draft, HEADING):
        text = draft.text(file)[block.start : block.end]
        if any(blocks(text, "begin at ")):
            last_turn = LAST_TURN.search(text)
            arrivals = [
                Arrival(piece=unquoted(piece), turn=int(turn), place=unquoted(place))
                for turn, piece, _, place in ARRIVAL.findall(text)
            ]
            scenario = Scenario(
                name=block.heading["name"],
                about=block.heading["about"],
                file=file,
                line=draft.text(file).count("\n", 0, block.start) + 1,
                last_turn=int(last_turn[2]) if last_turn else None,
                arrivals=arrivals,
            )
            own.append(scenario)
    others = {name: about for name, about in program.scenarios.items() if all(one.name != name for one in own)}
    return Scenarios(
        own=own, others=others, has_turns=_has_turns(program), has_last_turn="last_turn" in program.formulas
    )


@call()
def outset(shop: Workshop, request: Named) -> Outset:
    """How a scenario starts."""
    book = shop.project(request.project).book()
    state, program = book.start(request.name), rules_of(book).program
    view = state.view("referee")
    turn, last_turn = _turns(state, program)
    return Outset(
        svg=picture.thumbnail([view]),
        when=", ".join(view.phase[-2:]),
        turn=turn,
        last_turn=last_turn,
        places={piece.name: piece.place or "" for piece in view.pieces},
        on_map=[piece.name for piece in view.pieces if _is_hex(program, piece.place)],
    )


@call()
def open_board(shop: Workshop, request: OpenBoard) -> Board:
    """Starts a game with typed dice, for its referee to set up a position on the analysis board."""
    book = shop.project(request.project).book()
    game = Game.new(book, request.name, dice="manual")
    if request.empty and (edits := clearing(rules_of(book).program)):
        game = game.edit(*edits, force=True)
    saved = shop.service.store.add(game, dict.fromkeys(book.sides, "here"), [request.project], is_scratch=True)
    return Board(seat=saved.current().seating.referee)


@call()
def keep_position(shop: Workshop, request: KeepPosition) -> SavedScenario:
    """Saves a table's position as a new scenario, or as the set-up of an old one."""
    draft, seat = Draft(shop.project(request.project)), seat_of(shop, request.moment.seat)
    project, start = draft.project, beginning_at(seat, request.moment)
    program = rules_of(project.book()).program
    if request.name is None:
        name = name_for(request.title, program)
        about = f"Starts at: {', '.join(start.turn.phase[-2:]) or 'a position of its own'}."
        about = quoted(with_title(about, request.title, name))
        lines = [f"scenario {name} {about}", f'    rule {next(free_numbers(program))} "Play begins at this position."']
        # A game's folder leaves out only those files of a variant inside it that have the variant's heading.
        is_alone = project.root != project.path or (shop.folder / "game.kw").exists()
        file = project.main() if is_alone else f"scenarios/{name.lower()}.kw"
        if not assemble(project.sources().for_play(), Report()).scenarios:
            append(draft, project.main(), 'scenario standard by default "The whole game."')
        elif len(program.scenarios) == 1:
            mark_default(draft)
        append(draft, file, "\n".join([*lines, *(f"        {line}" for line in start.lines)]))
    else:
        name, (file, block) = request.name, block_of(draft, request.name)
        text = draft.text(file)[block.start : block.end]
        for old in list(blocks(text, "begin at "))[-1:]:
            text = spliced(text, old, "".join(f"{old.indent}{line}\n" for line in start.lines))
        draft.write(file, spliced(draft.text(file), block, with_waiting(text)))
    started = _started(draft, name).state.view("referee")
    wanted = {piece.name: piece.place for piece in start.turn.view(None).pieces}
    waiting = {unquoted(found[1]) for found in ARRIVAL.findall(draft.text(file))}
    notes = [*start.notes, *_left_behind(seat.game, name)]
    if moved := [one.name for one in started.pieces if wanted.get(one.name, one.place) != one.place]:
        if moved := [piece for piece in moved if piece not in waiting]:
            notes.append(f"As play starts, the rules move {listed(moved[:6])}{' and more' if moved[6:] else ''}.")
    return SavedScenario(stamps=draft.save(request.seen).stamps, name=name, notes=notes)


def _left_behind(game: Game, name: str) -> Iterator[str]:
    assembly = assemble(rules_of(game.book).sources, Report())
    rules = [
        assembly.rules[clause.rule].label
        for clause in assembly.clauses
        if clause.rule >= 0 and isinstance(clause.node, ast.Attachment) and not isinstance(clause.node, ast.Begin)
        if any(isinstance(one, ast.ScenarioDef) and one.name.text == game.scenario != name for one in clause.conditions)
    ]
    if rules:
        labels = listed(dict.fromkeys(rules))
        yield f"These rules belong to the scenario {game.scenario}, and do not apply here: {labels}."


def _started(draft: Draft, name: str) -> Game:
    try:
        return Game.new(Rulebook(draft.compiled()), name, dice="manual")
    except RulebookError as error:
        fault = error.diagnostics[0]
        raise UsageError(f"The scenario could not start, so it was not saved. {fault.message} {fault.help}") from None


@call()
def edit_scenario(shop: Workshop, request: EditScenario) -> SavedScenario:
    """Sets a scenario's title, description, last turn and reinforcements."""
    draft = Draft(shop.project(request.project))
    file, block = block_of(draft, request.name)
    program, indent = rules_of(draft.project.book()).program, f"{block.indent}    "
    text, numbers = draft.text(file)[block.start : block.end].rstrip("\n") + "\n", free_numbers(program)
    if not any(blocks(text, "begin at ")):
        raise UsageError("This scenario sets up no position, so it can be edited only as text.")
    is_renamed = request.title != request.name.replace("-", " ")
    name = name_for(request.title, program, request.name) if is_renamed else request.name
    about = quoted(with_title(request.about, request.title, name))
    heading = f"scenario {name}{block.heading['default'] or ''} {about}"
    text = re.sub(HEADING, lambda _: heading, text, count=1)
    if request.last_turn is None:
        if ending := next(blocks(text, ENDING), None):
            text = spliced(text, ending, "")
    elif LAST_TURN.search(text):
        text = LAST_TURN.sub(rf"\g<1>{request.last_turn}", text, count=1)
        text = re.sub(r'(?<="The game ends after Turn )\d+', str(request.last_turn), text)
    else:
        text += f'{indent}rule {next(numbers)} "The game ends after Turn {request.last_turn}."\n'
        text += f"{indent}    set last_turn to {request.last_turn}{despite(draft)}\n"
    old = next(blocks(text, rf'rule (?P<number>[\w.]+) "{re.escape(ARRIVALS)}"'), None)
    number = old.heading["number"] if old else next(numbers)
    rule = "".join(f"{indent}{line}\n" for line in arrival_lines(request.arrivals, number, program))
    text = spliced(text, old, rule) if old else text + rule
    draft.write(file, spliced(draft.text(file), block, with_waiting(text)))
    first = _turns(draft.project.book().start(request.name), program)[0]
    if first is not None and request.last_turn is not None and request.last_turn < first:
        raise UsageError(f"The scenario starts on Turn {first}, so it cannot end after Turn {request.last_turn}.")
    _check_turns(_started(draft, name), request)
    return SavedScenario(stamps=draft.save(request.seen).stamps, name=name)


def _check_turns(game: Game, request: EditScenario) -> None:
    first, last = _turns(game.state, rules_of(game.book).program)
    if first is None:
        return
    for arrival in request.arrivals:
        if arrival.turn <= first:
            raise UsageError(f"The scenario starts on Turn {first}, so {arrival.piece} must arrive later than that.")
        if last is not None and arrival.turn > last:
            raise UsageError(f"{arrival.piece} would arrive on Turn {arrival.turn}, after the game has ended.")


@call()
def delete_scenario(shop: Workshop, request: DeleteScenario) -> Saved:
    """Removes a scenario, and its file if that holds nothing else."""
    draft = Draft(shop.project(request.project))
    file, block = block_of(draft, request.name)
    rest = spliced(draft.text(file), block, "")
    draft.write(file, rest if rest.strip() else None)
    draft.check()
    return draft.save(request.seen)
