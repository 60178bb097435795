"""A variant that starts at a position. It is started before it is written, and whatever differs is reported."""

import shlex
from collections.abc import Iterator
from os.path import commonprefix
from pathlib import PurePath

from kwdsl.compiler.diagnostics import RulebookError
from kwdsl.referee.errors import DoubtfulEdit, UsageError
from kwdsl.referee.rules import CompiledRules
from kwdsl.referee.turn import Turn
from kwdsl_interpreter.english import capitalised, listed
from kwdsl_interpreter.errors import Fault
from kwdsl_interpreter.ir import instructions as i
from kwdsl_interpreter.ir.expressions import Field
from kwdsl_interpreter.ir.program import Program
from kwdsl_interpreter.position import Frame, Position

from .course import Course
from .facts import Fact, changes, deed_text, deeds, statement, statements
from .scene import Scene, Scenes, action_under_way, outermost_first
from .variant import Heading, rulebook_arguments, string, variant_text, with_variant

_SHOWN = 4
"""How many things of one sort a caveat names."""


class InexactScenario(DoubtfulEdit):
    def __str__(self) -> str:
        lines = (f"  - {caveat}" for caveat in self.caveats)
        opening = "A scenario starts at the beginning of a phase or step, and would differ from this position:"
        return "\n".join((opening, *lines, "Nothing was written, but the export can be forced."))


def scenario(course: Course, heading: Heading, *, force: bool) -> str:
    """Raises `UsageError`; or, unless it is forced, `InexactScenario`."""
    turn, terms = course.turn, course.game.timeline.terms
    if turn.position.ending:
        raise UsageError("The game is over, so no scenario can start here. Export an earlier position.")
    if action := action_under_way(turn.position):
        raise UsageError(
            f"A scenario cannot start in the middle of an action, and `{action}` is under way."
            " Export the position before it, or finish it."
        )
    with turn.rules.running:
        scene, facts = _closest(course)
    program, where = turn.rules.program, ", ".join(turn.phase[-2:]) or "this position"
    label = f"start{len(turn.rules.sources.layers)}" if turn.rules.sources.layers[1:] else "start"
    body = [f"rule X1 {label} {string(f'Play begins at: {where}.')}", f"    {scene.line}"]
    body += statements(program, facts, indent=8)
    try:
        started = Turn.first(CompiledRules(with_variant(turn.rules.sources, body)), terms.settings)
    except RulebookError as error:
        raise UsageError(f"This position cannot be written as a scenario.\n{error}") from None
    caveats = tuple(differences(turn, started))
    if caveats and not force:
        raise InexactScenario(caveats)
    chosen = [f"--scenario {terms.scenario}"] if terms.scenario != next(iter(program.scenarios), terms.scenario) else []
    for name, value in terms.options.items():
        if value != program.attributes[name].values:
            chosen.append(f"--option {shlex.quote(name if value is True else f'{name}={value}')}")
    command = " ".join(("Play it with: kwdsl new", rulebook_arguments(course.game, heading), "game.json", *chosen))
    notes = [f"Unlike the position that it was made from: {caveat}" for caveat in caveats]
    notes += _looking_back(turn, started)
    title = capitalised(" ".join(PurePath(heading.file).stem.replace("_", "-").split("-")))
    return variant_text(course.game, heading, title, [command, *notes], body)


def beginning(course: Course) -> list[str]:
    """The `begin at` that comes nearest to the position, and under it its statements. No action may be under way."""
    with course.turn.rules.running:
        scene, facts = _closest(course)
    return [scene.line, *statements(course.turn.rules.program, facts, indent=4)]


def _closest(course: Course) -> tuple[Scene, list[Fact]]:
    """The scene and facts that start at the position, or else those that come nearest."""
    turn, tried = course.turn, list[tuple[int, int, int, Scene, list[Fact]]]()
    program, machine = turn.rules.program, turn.rules.engine.machine
    for scene in Scenes(turn.rules, course.game.timeline.terms.settings).around(turn.position):
        facts = scene.facts_of(program, turn.position)
        for is_retry in (False, True):
            try:
                started = Turn(turn.rules, scene.started(machine, facts))
            except Fault:
                break
            if not (caveats := list(differences(turn, started))):
                return scene, facts
            tried.append((-len(commonprefix([_point(started), _point(turn)])), len(caveats), len(tried), scene, facts))
            if is_retry or not (wrong := changes(program, started.position, turn.position)):
                break
            facts = _before_opening(course, scene, facts, wrong)
    if not tried:
        raise UsageError(f"A scenario cannot start here: no `begin at` leads to {_point_text(turn)}.")
    return min(tried, key=lambda one: one[:3])[3:]


def _before_opening(course: Course, scene: Scene, facts: list[Fact], wrong: list[Fact]) -> list[Fact]:
    """What the occasion changes as it opens would be changed twice, so those facts are taken from before it opened."""
    program, opening = course.turn.rules.program, course.turn.position

    def way_in(position: Position) -> list[tuple[int, int]]:
        frames = outermost_first(position)
        return [(frame.block, frame.pc) for frame in frames[: scene.depth]] if len(frames) > scene.depth else []

    for happening in course.happenings():
        if way_in(happening.before) != way_in(opening) or isinstance(happening.instruction, i.ResetSnapshots):
            break
        opening = happening.before
    doubled = {(fact.name, fact.subject) for fact in wrong}
    earlier = (fact for fact in changes(program, scene.bare, opening) if (fact.name, fact.subject) in doubled)
    return [*earlier, *(fact for fact in facts if (fact.name, fact.subject) not in doubled)]


def _point(turn: Turn) -> list[str]:
    """The open occasions, and the decision in the innermost."""
    frames = outermost_first(turn.position)
    return [*(frame.names[0] for frame in frames), *(str(frame.pc) for frame in frames[-1:])]


def _point_text(turn: Turn) -> str:
    if turn.decision is None:
        return "the end of the game"
    where = ", ".join(turn.phase[-2:] or turn.decision.occasions[-1:]) or "the sequence of play"
    return f"“{turn.decision.prompt}” ({where})"


def differences(wanted: Turn, found: Turn) -> Iterator[str]:
    """A sentence for each way in which a scenario's start is not the position. Their rules have the same pieces."""
    program = wanted.rules.program
    if _point(wanted) != _point(found):
        yield f"It starts at {_point_text(found)}, and not at {_point_text(wanted)}."
    if wrong := changes(program, wanted.position, found.position):
        done = _some([f"`{statement(program, [fact])}`" for fact in wrong])
        yield f"The rules change it as play starts, as if by {done}."
    kept = set(deeds(program, found.position))
    if lost := [fact for depth, fact in deeds(program, wanted.position) if (depth, fact) not in kept]:
        yield f"It forgets that {_some([f'`{deed_text(program, [fact])}`' for fact in lost])}."
    watches = {watch.key for watch in program.watches}
    for frame, other in zip(outermost_first(wanted.position), outermost_first(found.position), strict=False):
        if frame.names != other.names:
            break
        name = program.blocks[frame.block].title or frame.names[0]
        if any(key[0] in watches for key in frame.tallies.keys() ^ other.tallies.keys()):
            yield f"It forgets what has and has not held throughout {name}."
        if keys := [key for key in _fields(program, frame) if _differs(frame, other, key)]:
            if named := [f"`{key}`" for key in keys if "#" not in key]:
                yield f"It forgets what has been settled in {name}: {_some(named)}."
            else:
                yield f"The rest of {name} goes in its usual order, whatever was chosen earlier."
        if frame.revealed != other.revealed:
            yield f"It hides again the pieces that were revealed for {name}."


def _looking_back(wanted: Turn, found: Turn) -> Iterator[str]:
    """Every scenario is its own past, so this is noted and needs no force."""
    frames = zip(outermost_first(wanted.position), outermost_first(found.position), strict=False)
    names = [frame.names[0] for frame, other in frames if frame.names == other.names and frame.start != other.start]
    if names:
        yield f"Rules that look back to the start of {listed(names, 'or')} see the pieces as they are set up here."


def _fields(program: Program, frame: Frame) -> list[str]:
    """Those that rules can name, and those that steer: what is left of each loop, and which statements were moved."""
    code = program.blocks[frame.block].code
    stores = (step for step in code if isinstance(step, i.Store) and step.quiet)
    steering = {step.into.key for step in stores if isinstance(step.into, Field)}
    loops = (step for step in code if isinstance(step, i.Next) and frame.pc >= step.target)
    spent = {step.variable.key for step in loops if isinstance(step.variable, Field)}
    return [key for key in frame.fields if key in steering or not ("#" in key or key in spent)]


def _differs(frame: Frame, other: Frame, key: str) -> bool:
    value, found = frame.fields[key], other.fields.get(key)
    return bool(value != found and ("#" not in key or value or found))


def _some(names: list[str]) -> str:
    return listed(names if len(names) <= _SHOWN else [*names[: _SHOWN - 1], f"{len(names) - _SHOWN + 1} more"])
