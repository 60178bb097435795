"""Commands that look after a record: upgrade, verify, salvage and export."""

import os
from collections import Counter
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from kwdsl import Game, RecordError, UsageError
from kwdsl.record import rules
from kwdsl.record.format import Damaged
from kwdsl.record.game import playthrough_of
from kwdsl.text import counted

from .common import FAILED, AsJson, RecordFile, Side, command, opened, say, say_json
from .games import At, Suppose

OwnGame = Annotated[str | None, typer.Option("--game", metavar="GAME", help="Where the game's own rules are now.")]
OwnVariants = Annotated[
    list[str] | None, typer.Option("--variant", help="A variant, in place of the one of its name, or added.")
]
_SHOWN = 12


@command()
def upgrade(
    file: RecordFile,
    game: OwnGame = None,
    variants: OwnVariants = None,
    force: Annotated[bool, typer.Option("--force", help="Go on although the game comes out differently.")] = False,
    side: Side = None,
    as_json: AsJson = False,
) -> None:
    """Replay a game under the installed rules, and keep a copy of the old record."""
    from kwdsl.record.upgrade import Upgrade

    old = Game.open(file)
    try:
        plan = Upgrade.of(old, game, variants or ())
    except Damaged as error:
        refusal = f"{file} is unchanged, and goes on under its own rules. The newer ones refuse it.\n{error}"
        say_json({"upgraded": False, "error": refusal}) if as_json else say(refusal)
        raise typer.Exit(FAILED) from None
    differences = plan.differences(side or old.viewer())
    backup = plan.save(file) if plan.is_needed and (force or not differences) else None
    if as_json:
        found = {"files": plan.files, "kept": plan.kept, "differences": differences, "backup": backup}
        say_json({"upgraded": backup is not None, **found})
    else:
        for name in plan.kept:
            option = "--game" if name == playthrough_of(old).parts[0].name else "--variant"
            say(f"{name} stays as the record holds it. To take a newer one, name it with {option}.")
        if plan.files:
            say(f"The rules have changed in {rules.some(plan.files)}.")
        elif plan.is_needed:
            say("The rules are the same, but a fault in how kwdsl read them has been corrected.")
        else:
            say("There is nothing to upgrade.")
        if differences:
            more = [f"… and {len(differences) - _SHOWN} more."] if len(differences) > _SHOWN else []
            say("\n  ".join(("Every action is still legal, but the game differs:", *differences[:_SHOWN], *more)))
        if backup:
            say(f"Upgraded {file}{'' if differences else ', and nothing in the game changed'}. It was as in {backup}.")
        elif plan.is_needed:
            say(f"{file} is unchanged. Add --force to accept this.")
    if plan.is_needed and not backup:
        raise typer.Exit(FAILED)


@command()
def verify(
    file: RecordFile,
    extends: Annotated[
        Path | None, typer.Option(metavar="OLD", help="Your own copy, which FILE must go on from.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Check that a record is whole and legal, and that a mailed one continues your copy."""
    from kwdsl.record.verify import departure

    old = Game.open(extends) if extends else None
    try:
        new = Game.open(file)
        cause = departure(new, old) if old else ""
        fault = cause and f"{file} does not continue {extends}. {cause}"
    except Damaged as error:
        fault = str(error)
    if fault:
        say_json({"verified": False, "error": fault}) if as_json else say(fault)
        raise typer.Exit(FAILED)
    count = len(new.actions)
    by_referee, added_at = playthrough_of(new).by_referee, range(len(old.actions) if old else count, count)
    actors = Counter("referee" if index + 1 in by_referee else str(new.at(index).actor) for index in added_at)
    undos = len(playthrough_of(new).forced_undos)
    if old:
        undos -= len(playthrough_of(old).forced_undos)
    edits = [number for number in playthrough_of(new).edits if not old or number > len(old.actions)]
    if as_json:
        added = dict(actors) if old else None
        say_json(
            {
                "verified": True,
                "actions": count,
                "added": added,
                "forced_undos": undos,
                "dice": _dice(new),
                "edits": edits,
            }
        )
        return
    say(f"{file} is whole and legal: {counted(count, 'action')} of {new.book.title}.")
    if old:
        parts = (f"{number} by {actor}" for actor, number in actors.items())
        say(f"It continues {extends}, under the same rules. New actions: {', '.join(parts) or 'none'}.")
    if edits:
        which = f"{counted(len(edits), 'new edit' if old else 'edit')} of the position"
        say(f"It has {which}, at action {', '.join(map(str, edits))}, which `kwdsl log` shows.")
    if undos:
        say(f"It has {counted(undos, 'new forced undo' if old else 'forced undo')}, which `kwdsl log` shows.")
    say(_dice(new))
    if new.notice:
        say(f"Note: {new.notice}", error=True)


def _dice(game: Game) -> str:
    if game.dice == "manual":
        return "The dice were typed, and cannot be checked."
    if game.seed is None:
        return "The dice have no seed, so they cannot be checked."
    start = playthrough_of(game).timeline.terms.seeded_from
    dice = f"The dice after action {start}" if start else "The dice"
    return f"{dice} are the seed's, and so could be foreseen."


@command()
def salvage(
    file: RecordFile,
    into: Annotated[Path, typer.Argument(metavar="NEW", help="A new record.")],
    game: OwnGame = None,
    variants: OwnVariants = None,
    as_json: AsJson = False,
) -> None:
    """Copy the good part of a damaged record to a new one."""
    from kwdsl.record.verify import salvaged

    if os.path.lexists(into):
        raise UsageError(f"{into} already exists. Choose another name.")
    try:
        found = salvaged(file, game, variants or ())
    except Damaged as error:
        raise RecordError(f"{error}\nNothing can be salvaged without the record's settings.") from None
    found.save(into, over=False)
    if as_json:
        say_json({"record": into, "actions": len(found.actions), "notice": found.notice})
    else:
        say(f"Saved {counted(len(found.actions), 'action')} in {into}. {found.notice or ''}".strip())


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
