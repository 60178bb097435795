"""The one way in to the three kinds of export."""

from typing import Literal, get_args

from kwdsl.referee.errors import UsageError
from kwdsl.referee.rules import one_of

from .course import Course
from .variant import Heading

Kind = Literal["scenario", "example", "page"]


def exported(course: Course, kind: str, question: str, heading: Heading, *, force: bool) -> str:
    """The text of the file. Raises `UsageError`."""
    from .example import example  # The parser and the templates are slow to import, and most commands do without.
    from .page import page
    from .scenario import scenario

    kind, question = one_of("kind of export", kind, list(get_args(Kind))), " ".join(question.split())
    if kind == "scenario" and question:
        raise UsageError("A scenario is only a position. To keep a question with it, export an example or a page.")
    if kind != "scenario" and not question:
        raise UsageError(f"The {kind} needs a question, as you would put it to `why`.")
    if kind == "page":
        return page(course, question)
    _check_all_known(course, kind)
    return scenario(course, heading, force=force) if kind == "scenario" else example(course, question, heading)


def _check_all_known(course: Course, kind: str) -> None:
    """The test is what the rules can hide, since what they hide at present may itself be a secret."""
    turn = course.game.turn_at(course.count)
    if hideable := turn.words(course.viewer).visibility.hideable:
        rule = turn.rules.engine.rules[min(rule for names in hideable.values() for rule in names.values())]
        raise UsageError(
            f"Rule {rule.label} can hide things from {course.viewer}, and the {kind} would name them."
            " Export it as the referee, or export a page, which holds only what a side may see."
        )
    if any(step.is_guess for step in course.supposed.steps):
        raise UsageError(f"A supposed figure cannot go into the {kind}. Export a page, or change it in a variant.")
