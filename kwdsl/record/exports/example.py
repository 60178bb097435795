"""A question and its answer as an `example`, cut down to what matters. It is run before it is written."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple, TypeVar

from kwdsl.compiler.check.ids import with_quotes
from kwdsl.compiler.diagnostics import RulebookError
from kwdsl.compiler.pipeline import compile_sources
from kwdsl.referee.errors import UsageError
from kwdsl.referee.rehearsal import Rehearsal
from kwdsl.referee.rules import shown_rules
from kwdsl.referee.turn import Turn
from kwdsl_interpreter.engine import Engine
from kwdsl_interpreter.errors import Fault
from kwdsl_interpreter.explain import questions, verdicts
from kwdsl_interpreter.explain.history import History
from kwdsl_interpreter.explain.reasons import Explanation
from kwdsl_interpreter.ir.expressions import Const
from kwdsl_interpreter.ir.types import Form
from kwdsl_interpreter.machine import Happening, Machine
from kwdsl_interpreter.position import Position

from .course import Course
from .facts import Fact, deeds, literal, statements, with_facts
from .scene import Scene, Scenes, action_under_way
from .variant import WIDTH, Heading, rulebook_arguments, string, variant_text, with_variant

TRIALS = 150
"""How many smaller set-ups are tried. The bound is a count so that the same question gives the same file."""
_REPLAYED = 200
"""The most actions that an example plays."""
_CITED = 3

T = TypeVar("T")


class Script(NamedTuple):
    scene: Scene
    facts: list[Fact]
    actions: list[str]
    late: list[Fact]
    """Deeds that are noted once the occasion has opened."""


def example(course: Course, question: str, heading: Heading) -> str:
    """Raises `UsageError`."""
    asked, terms = Asked(course, question), course.game.timeline.terms
    program = course.turn.rules.program
    settings = [terms.scenario] if terms.scenario != next(iter(program.scenarios), terms.scenario) else []
    options = ((name, value) for name, value in terms.options.items() if value != program.attributes[name].values)
    settings += (name if value is True else str(value) for name, value in options)
    whole, answer = _reproduced(course, asked)
    failure = ""
    for script in (_shrunk(whole, asked, answer), whole):
        body = [f"example {string(asked.title)}", *([f"    using {', '.join(settings)}"] if settings else [])]
        body += [f"    {script.scene.line}", *statements(program, script.facts, indent=4)]
        if script.late:
            body += [f"    play until {script.scene.occasion}", *statements(program, script.late, indent=4)]
        body += _plays(script.actions)
        body.append(f"    {asked.expectation(answer)}")
        if not (failure := _failure(course.turn, body)):
            command = f"Run it with: kwdsl test {rulebook_arguments(course.game, heading)} --own"
            return variant_text(course.game, heading, f"A ruling on {asked.text}", [command], body)
    raise UsageError(f"This cannot be written as an example that passes.\n{failure}")


class Asked:
    """A question in the one of an example's three forms that fits it: an action, an expression or the outcome."""

    def __init__(self, course: Course, question: str) -> None:
        self.rules, self.answer = course.turn.rules, course.why(question)
        self.text = self.answer.reading or question.rstrip("? ")
        self.is_outcome, self.is_action = self.text.casefold() == "outcome", self.answer.verdict != "value"
        if self.answer.verdict not in ("legal", "illegal", "value"):
            raise UsageError(str(self.answer))
        if self.is_outcome and not course.turn.position.ending:
            raise UsageError("The game is not over, so there is no outcome for an example to expect.")
        if not (self.is_outcome or self.is_action):
            try:
                is_name = isinstance(self.rules.question(self.text), Const)
            except UsageError:
                is_name = True
            if is_name:
                raise UsageError(f"An example tests an action or a value, and `{self.text}` is neither.")
        if self.is_action:
            with self.rules.running:
                self.answer = self.at(course.turn.position, [])

    def at(self, position: Position, happenings: list[Happening]) -> Explanation:
        """The answer as a run of the example would find it."""
        engine, history = self.rules.engine, History(lambda _: happenings, 0)
        if self.is_outcome:
            return questions.ending(engine, position, None, history)
        if self.is_action:
            return verdicts.of_action(questions.explainer_at(engine, position, None, history), position, self.text)
        return questions.ask(engine, position, None, self.text, self.rules.question(self.text), history)

    @property
    def title(self) -> str:
        sentence = self.answer.summary.replace("`", "").partition(". ")[0].rstrip(".")
        return textwrap.shorten(sentence, WIDTH - 12, placeholder=" …")

    def expectation(self, answer: Explanation) -> str:
        cited = list(_deciding(answer))[:_CITED]
        because = f" because {', '.join(cited)}" if cited else ""
        if self.is_outcome:
            return f"expect {answer.value or 'nobody'} wins{because}"
        if self.is_action:
            return f"expect {answer.verdict} {string(self.text)}{because}"
        program, type_ = self.rules.program, self.rules.question(self.text).type
        text = with_quotes(self.text, (piece.name for piece in program.pieces if not piece.name.isdigit()))
        if type_.form is Form.TRUTH and answer.value is True:
            return f"expect {text}"
        text = text if re.fullmatch(r"[\w.'-]+(\([^()]*\))?", text) else f"({text})"
        if type_.form is Form.TRUTH and answer.value is False:
            return f"expect not {text}"
        return f"expect {text} is {literal(program, answer.value, type_)}"


def _deciding(answer: Explanation) -> dict[str, None]:
    """The labels of the rules that decide a verdict."""
    return dict.fromkeys(one.rule.label for one in answer.reasons if one.rule and one.applied and one.role != "fact")


def _verdict(answer: Explanation) -> Hashable:
    return answer.verdict, repr(answer.value), frozenset(_deciding(answer) if answer.verdict != "value" else ())


def _grounds(answer: Explanation) -> Hashable:
    """The verdict with its rules, pieces, hexes and figures. A smaller set-up must keep all of them."""
    reasons = (one for top in answer.reasons for one in top.walk())
    parts = ((one.role, one.rule, one.pieces, one.hexes, one.figure and one.text) for one in reasons)
    return _verdict(answer), frozenset(parts)


def _tried(script: Script, asked: Asked) -> Explanation | None:
    """The answer at the end of a script, or None if it cannot be played."""
    rules, happenings = asked.rules, list[Happening]()
    machine = Machine(rules.engine.fast, observer=happenings.append, patient=script.scene.occasion)
    with rules.running:
        try:
            position = script.scene.started(machine, script.facts)
            if any(position.frame(fact.name) is None for fact in script.late):
                return None
            position = with_facts(rules.program, position, script.late)
            for action in script.actions:
                if (answer := Turn(rules, position).legal_answer(action, None)) is None:
                    return None
                position = machine.answer(position, answer)
                if machine.broken_invariants(position):
                    return None
            return asked.at(position, happenings)
        except (Fault, RulebookError, UsageError):
            return None


def _scripts(course: Course) -> Iterator[Script]:
    """From the position itself, and then from before the last action and from each earlier point of decision."""
    rules, scenes = course.turn.rules, Scenes(course.turn.rules, course.game.timeline.terms.settings)

    def starting(position: Position, actions: list[str]) -> Iterator[Script]:
        if not (position.ending or action_under_way(position)):
            with rules.running:
                found = list(islice(scenes.around(position), 2))
            for scene in found:
                late = [fact for depth, fact in deeds(rules.program, position) if depth >= scene.depth]
                yield Script(scene, scene.facts_of(rules.program, position), actions, late)

    def point(position: Position) -> list[tuple[int, int]]:
        return [(frame.block, frame.pc) for frame in position.frames()]

    position, actions, has_begun = course.turn.position, list[str](), False
    yield from starting(position, actions)
    for move in islice(course.moves(), _REPLAYED):
        before = move.before.position
        if actions and not action_under_way(position):
            if not has_begun or (not action_under_way(before) and point(before) != point(position)):
                yield from starting(position, actions)
            has_begun = True
        position, actions = before, [move.action, *actions]
    if actions:
        yield from starting(position, actions)


def _reproduced(course: Course, asked: Asked) -> tuple[Script, Explanation]:
    """The shortest script that gives the answer on the same grounds, or failing that, the same answer."""
    alike = []
    for script in _scripts(course):
        if (found := _tried(script, asked)) and _verdict(found) == _verdict(asked.answer):
            if _grounds(found) == _grounds(asked.answer):
                return script, found
            alike.append((script, found))
    if not alike:
        raise UsageError(
            "This answer rests on something earlier in the game that an example cannot set up. Export a page instead."
        )
    return alike[0]


def _shrunk(script: Script, asked: Asked, answer: Explanation) -> Script:
    """Without the actions, pieces and states that leave the grounds of the answer as they are."""
    grounds, trials, program = _grounds(answer), iter(range(TRIALS)), asked.rules.program

    def holds(smaller: Script) -> bool:
        found = _tried(smaller, asked) if next(trials, None) is not None else None
        return found is not None and _grounds(found) == grounds

    script = script._replace(actions=_fewest(script.actions, lambda some: holds(script._replace(actions=some))))
    script = script._replace(late=_fewest(script.late, lambda some: holds(script._replace(late=some))))
    reasons = [one for top in answer.reasons for one in top.walk()]
    names = {name for one in reasons for name in (*one.pieces, *one.hexes)}
    names.update(re.findall(r"[\w/-]+", " ".join((asked.text, *script.actions))))

    def is_of_hex(fact: Fact) -> bool:
        return fact.sort == "state" and program.attributes[fact.name].owner == "hex"

    def is_mentioned(fact: Fact) -> bool:
        if not isinstance(fact.subject, int):
            return True
        return (program.board.labels[fact.subject] if is_of_hex(fact) else program.pieces[fact.subject].name) in names

    mentioned = [fact for fact in script.facts if is_mentioned(fact)]
    others = [fact for fact in script.facts if not is_mentioned(fact)]
    others.sort(key=lambda fact: (is_of_hex(fact), fact.subject))  # A piece's place and states stand or fall together.

    def of(*kept: list[Fact]) -> Script:
        wanted = {fact for some in kept for fact in some}
        return script._replace(facts=[fact for fact in script.facts if fact in wanted])

    others = _fewest(others, lambda some: holds(of(mentioned, some)))
    return of(_fewest(mentioned, lambda some: holds(of(some, others))), others)


def _fewest(items: Sequence[T], holds: Callable[[list[T]], bool]) -> list[T]:
    """Drops all of them if it can, and otherwise each half in the same way."""
    kept, spans = dict(enumerate(items)), [range(len(items))] if items else []
    for span in spans:
        rest = {index: item for index, item in kept.items() if index not in span}
        if holds(list(rest.values())):
            kept = rest
        elif len(span) > 1:
            spans += [span[: len(span) // 2], span[len(span) // 2 :]]
    return list(kept.values())


def _plays(actions: list[str]) -> list[str]:
    """A die goes on the line of the action that led to it."""
    lines: list[str] = []
    for action in actions:
        if lines and action.startswith(("roll ", "draw ", "done")) and len(lines[-1]) + len(action) < WIDTH - 4:
            lines[-1] += f", {string(action)}"
        else:
            lines.append(f"    play {string(action)}")
    return lines


def _failure(turn: Turn, body: list[str]) -> str:
    """Compiles and runs the example as `kwdsl test` would. Empty if it passes."""
    sources = with_variant(turn.rules.sources, body)
    try:
        compiled = compile_sources(sources, examples=True, only_own=True)
    except RulebookError as error:
        return str(error)
    ours = compiled.examples[-1]
    problem = Rehearsal(ours, Engine(ours.program, shown_rules(compiled.program, sources)), {}, noting=False).failure()
    return str(sources.diagnostic(problem)) if problem else ""
