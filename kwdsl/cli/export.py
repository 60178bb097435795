"""The command that keeps a position: export."""

import os
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from kwdsl import Game, UsageError
from kwdsl.record.game import playthrough_of

from .common import RecordFile, Side, command, opened, say
from .games import At, Suppose


class Kind(StrEnum):
    scenario = "scenario"
    example = "example"
    page = "page"


@command()
def export(
    file: RecordFile,
    out: Annotated[Path, typer.Argument(metavar="OUT", help="The file to write: .kw, or .html for a page.")],
    kind: Annotated[Kind, typer.Option("--as", help="A variant that starts here, a test of a ruling, or a web page.")],
    question: Annotated[
        list[str] | None, typer.Argument(metavar="[QUESTION]", help="For an example or a page, as for `why`.")
    ] = None,
    at: At = None,
    side: Side = None,
    suppose: Suppose = None,
    rulebook: Annotated[
        Path | None, typer.Option("--game", metavar="PATH", help="Where the rulebook is, if it is not a bundled one.")
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Overwrite OUT, and go on although a scenario or supposition is in doubt.")
    ] = False,
) -> None:
    """Keep a position as a scenario, or a question and its answer as an example or a page."""
    from kwdsl.authoring.files import write_all
    from kwdsl.record.exports import Course, Heading, exported

    game, suffixes = opened(file), (".html", ".htm") if kind is Kind.page else (".kw",)
    if out.suffix not in suffixes or out.resolve() == file.resolve():
        raise UsageError(f"The {kind} goes in a file of its own, whose name ends in {suffixes[0]}.")
    if os.path.lexists(out) and not force:
        raise UsageError(f"{out} already exists. Choose another name, or add --force to overwrite it.")
    course = Course(playthrough_of(game), at, side, suppose or (), force=force)
    heading = Heading(out.as_posix(), _base(game, rulebook, out))
    text = exported(course, kind, " ".join(question or ()), heading, force=force)
    write_all({out: text.encode()}, force=force)
    say(f"Wrote {out}.")
    if kind is Kind.page:
        say(f"It shows what {'the referee' if course.viewer is None else course.viewer} can see.")
    else:
        say("\n".join(line.removeprefix("# ") for line in text.partition("\nvariant ")[0].splitlines()))


def _base(game: Game, rulebook: Path | None, out: Path) -> str:
    """A record does not say where its rulebook came from, so one of that name is looked for in this folder."""
    first = playthrough_of(game).parts[0]
    if rulebook and not rulebook.exists():
        raise UsageError(f"There is no folder or file {rulebook}.")
    guesses = () if first.bundled else (Path(first.name), Path(f"{first.name}.kw"))
    found = rulebook or next((path for path in guesses if path.exists()), None)
    return Path(os.path.relpath(found, out.parent)).as_posix() if found else ""
