"""A ruling as one HTML page that loads nothing else. It is made only of one side's view and that side's answer."""

from typing import NamedTuple

from kwdsl.picture import excerpt
from kwdsl.referee.edits import breaches
from kwdsl.referee.errors import UsageError
from kwdsl.storage.templates import template
from kwdsl_interpreter.explain.reasons import Reason

from .course import Course


class Point(NamedTuple):
    reason: Reason
    points: list["Point"]


def _points(reasons: tuple[Reason, ...]) -> list[Point]:
    return [Point(one, _points(one.reasons)) for one in reasons if one.applied and not one.minor]


def page(course: Course, question: str) -> str:
    """Raises `UsageError` for a question that cannot be read."""
    answer, view, terms = course.why(question), course.turn.view(course.viewer), course.game.timeline.terms
    if answer.verdict in ("malformed", "ambiguous"):
        raise UsageError(str(answer))
    reasons = [one for top in answer.reasons for one in top.walk()]
    words = set((answer.reading or question).replace("(", " ").replace(")", " ").replace(",", " ").split())
    words |= {word.partition(".")[0] for word in words}
    pieces = {name for one in reasons for name in one.pieces} | words
    hexes = {name for one in reasons for name in one.hexes} | words
    program = terms.rules.program
    return template(__package__, "page.html").render(
        question=question,
        answer=answer,
        view=view,
        variants=program.variants,
        scenario=terms.scenario if len(program.scenarios) > 1 else "",
        options={name: value for name, value in terms.options.items() if value != program.attributes[name].values},
        points=_points(answer.reasons),
        rules=list(dict.fromkeys([*answer.rules, *(one.rule for one in reasons if one.rule)])),
        map=excerpt(view, hexes, pieces),
        pieces=[piece for piece in view.pieces if piece.name in pieces],
        suppositions=course.suppositions,
        caveats=list(dict.fromkeys([*course.supposed.caveats, *breaches(course.turn, course.viewer)])),
        is_edited=any(number <= course.count for number in course.game.edits),
        is_reconstructed=any(one.source == "reconstructed" for one in reasons),
    )
