"""The calls that tell what a project's rules do: its examples' results, and what it changes in its game."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from kwdsl.authoring.diff.changes import Changes, Pair, changes
from kwdsl.authoring.examples.suite import run_examples
from kwdsl.service.messages import Text
from kwdsl.workshop.calls import Opened, call
from kwdsl.workshop.shop import Workshop


class RunExamples(Opened):
    own: bool = Field(True, description="Leave out the examples of the game that a variant is based on.")
    matching: Text = ""


class Outcome(BaseModel):
    title: str
    verdict: Literal["passed", "failed", "changed"]
    message: str
    expected: str = Field(description="The line of the example that did not hold.")
    own_file: str = Field(description="The project's file that it is in, or nothing if it is the base game's.")
    line: int


class Outcomes(BaseModel):
    outcomes: list[Outcome]


@call()
def list_changes(shop: Workshop, request: Opened) -> Changes:
    """What `kwdsl diff` lists."""
    return changes(Pair.of(shop.project(request.project).sources()))


@call()
def test_project(shop: Workshop, request: RunExamples) -> Outcomes:
    """What `kwdsl test` finds. An example of the base game that a variant breaks is changed, and has not failed."""
    project, outcomes = shop.project(request.project), []
    names = {project.path_of(name): name for name in project.names()}
    for result in run_examples(project.path, (), request.matching, own=request.own).examples:
        fault = result.failure or result.change
        outcome = Outcome(
            title=result.title,
            verdict="failed" if result.failure else "changed" if result.change else "passed",
            message=shop.redactor.text(fault.message) if fault else "",
            expected=fault.excerpt.strip() if fault else "",
            own_file=names.get(Path((fault or result).file).resolve(), ""),
            line=(fault or result).line,
        )
        outcomes.append(outcome)
    return Outcomes(outcomes=outcomes)
