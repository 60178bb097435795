"""A position as one side may know it."""

from math import inf

from kwdsl_interpreter.engine import Engine
from kwdsl_interpreter.english import capitalised, listed
from kwdsl_interpreter.ir.program import Program
from kwdsl_interpreter.ir.types import Value
from kwdsl_interpreter.ir.wording import Aspect, Sort
from kwdsl_interpreter.naming import Words
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.results import Line, Outcome, View
from kwdsl_interpreter.seating import players
from kwdsl_interpreter.secrecy import ScreeningEvaluator, SideEvaluator

from .cache import ViewCache
from .decision import decision
from .wording import Narrator


def phases(program: Program, position: Position) -> tuple[str, ...]:
    return tuple(program.blocks[frame.block].title for frame in position.frames() if "phase" in frame.names)[::-1]


def outcome(engine: Engine, position: Position) -> Outcome | None:
    if position.ending is None:
        return None
    winners, rule = position.ending.winners, engine.rules[position.ending.rule]
    result = engine.open_words.result(winners) if winners else "The game is drawn"
    if winners and (titles := player_titles(engine.program, position)):
        result = f"{result} for {listed(titles[side] for side in winners)}"
    return Outcome(winner=position.ending.winner, winners=winners, rule=rule, summary=f"{result} by rule {rule}")


def view(
    engine: Engine, cache: ViewCache, position: Position, side: str | None, *, hexes: bool = True, looks: bool = True
) -> View:
    """Most of a first view's work is its `hexes`, and its `looks` with the hexsides. Each may be left empty."""
    program, board = engine.program, engine.program.board
    words, pending = engine.words(position, side), engine.pending(position)

    restricted = SideEvaluator(engine.fast, words.visibility)
    narrator = Narrator(engine, words)
    # The lines about the game itself often range over the whole map, which is slow to walk.
    surveyor = narrator.using(ScreeningEvaluator(engine.fast, words.visibility)) if restricted.has_secrets else narrator
    return View(
        game=program.title,
        side=side or "referee",
        phase=phases(program, position),
        decision=decision(engine, position, pending, side) if pending else None,
        outcome=outcome(engine, position),
        tracks=_tracks(program, position, words),
        shape=board.shape,
        hexes=cache.hexes(position, words) if hexes else (),
        hexsides=cache.hexsides if looks or not board.is_grid else (),
        boxes=board.boxes,
        pieces=tuple(cache.pieces(position, words, restricted, narrator)),
        states=_states(program),
        sides=program.sides,
        titles=program.titles,
        sequence=cache.sequence.at(position),
        looks=tuple(cache.looks(position, words, restricted)) if looks else (),
        overlays=cache.overlays,
        status=game_lines(surveyor, position, Aspect.TRACK),
        standing=game_lines(surveyor, position, Aspect.STANDING),
        schedule=game_lines(surveyor, position, Aspect.SCHEDULE),
        players=player_titles(program, position),
    )


def player_titles(program: Program, position: Position) -> dict[str, str]:
    return {side: capitalised(program.title_of(player)) for side, player in players(program, position).items()}


def bare_map(engine: Engine, cache: ViewCache) -> View:
    """The map as it is printed: no piece is on it, and it has only the looks that play cannot change."""
    program, position = engine.program, Position(engine.program.initial_facts)
    looks = (look for look in program.looks if look.subject in ("hex", "hexside"))
    return View(
        game=program.title,
        side="referee",
        phase=(),
        decision=None,
        outcome=None,
        tracks={},
        shape=program.board.shape,
        hexes=cache.hexes(position, engine.open_words),
        hexsides=cache.hexsides,
        boxes=program.board.boxes,
        pieces=(),
        states=_states(program),
        sides=program.sides,
        titles=program.titles,
        sequence=(),
        looks=tuple(view for look in looks for view in cache.printed(look, position, engine.open_words)),
        overlays=(),
    )


def _states(program: Program) -> tuple[str, ...]:
    return tuple(f"{a.owner}.{a.name}" for a in program.attributes.values() if a.owner and a.column)


def game_lines(narrator: Narrator, position: Position, aspect: Aspect) -> tuple[Line, ...]:
    """A schedule is in the order of its turns, where its lines are repeated for those."""
    lines = list(map(narrator.line, narrator.all(Sort.GAME, "", aspect, position, {})))
    if aspect is Aspect.SCHEDULE:
        lines.sort(key=lambda line: line.key if isinstance(line.key, int) else inf)
    return tuple(lines)


def _tracks(program: Program, position: Position, words: Words) -> dict[str, Value]:
    """The attributes of the game itself, other than its options, and then those of each side."""
    of_game = (a for a in program.attributes.values() if not a.owner and a.name not in program.options)
    shown = (a for a in of_game if not words.visibility.hides(None, a.name))
    of_sides = [a for a in program.attributes.values() if a.owner == "side"]
    tracks = {a.name: words.held(position.values_of(a), a.type) for a in shown}
    for side in program.kinds["side"]:
        shown = (a for a in of_sides if words.visibility.state_hider(a, [side]) is None)
        tracks |= {f"{side}.{a.name}": words.held(position.values_of(a)[side], a.type) for a in shown}
    return tracks
