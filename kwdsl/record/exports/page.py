"""A ruling as one HTML page that loads nothing else. It is made only of one side's view and that side's answer."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kwdsl.picture import excerpt
from kwdsl.referee.errors import UsageError
from kwdsl.storage.templates import template
from kwdsl_interpreter.explain.reasons import Reason

from .course import Course

_ODDS_OF = re.compile(r"(?:the )?odds (?:of |for )?", re.IGNORECASE)
_OPEN_LEVELS = 3
"""How deep the reasons are unfolded at first. The map is centred on what those mention."""


class Point(NamedTuple):
    reason: Reason
    points: list["Point"]


def _points(reasons: tuple[Reason, ...]) -> list[Point]:
    return [Point(one, _points(one.reasons)) for one in reasons if one.applied and not one.minor]


def _mentioned(points: list[Point], levels: int) -> Iterator[str]:
    for point in points if levels else ():
        yield from (*point.reason.pieces, *point.reason.hexes, *_mentioned(point.points, levels - 1))


def page(course: Course, question: str) -> str:
    """Raises `UsageError` for a question that cannot be read."""
    answer, view, terms = course.why(question), course.view(), course.game.timeline.terms
    asked = question
    if answer.verdict == "malformed" and (opening := _ODDS_OF.match(question)):
        answer = course.why(asked := question[opening.end() :])
    if answer.verdict in ("malformed", "ambiguous"):
        raise UsageError(str(answer))
    odds = course.odds(asked) if (answer.ahead or answer).legal else None
    cited = [modifier.rule for modifier in odds.modifiers] if odds else []
    reasons = [one for top in answer.reasons for one in top.walk()]
    words = set((answer.reading or asked).replace("(", " ").replace(")", " ").replace(",", " ").split())
    words |= {word.partition(".")[0] for word in words}
    names = words | {name for one in reasons for name in (*one.pieces, *one.hexes)}
    focus = words | set(_mentioned(points := _points(answer.reasons), _OPEN_LEVELS + 1))
    program = terms.rules.program
    return template(__package__, "page.html").render(
        question=question,
        answer=answer,
        odds=odds,
        view=view,
        variants=program.variants,
        scenario=terms.scenario if len(program.scenarios) > 1 else "",
        options={name: value for name, value in terms.options.items() if value != program.attributes[name].values},
        points=points,
        open_levels=_OPEN_LEVELS,
        rules=list(dict.fromkeys([*answer.rules, *(one.rule for one in reasons if one.rule), *cited])),
        map=excerpt(view, names, focus),
        pieces=[piece for piece in view.pieces if piece.name in names],
        suppositions=course.suppositions,
        caveats=course.warnings(),
        is_edited=any(number <= course.count for number in course.game.edits),
        is_reconstructed=any(one.source == "reconstructed" for one in reasons) or (odds and odds.reconstructed),
    )
