"""Commands for designers: variant, init, import, diff, fmt and doc."""

import textwrap
from collections.abc import Iterator, Mapping
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kwdsl import Game, UsageError
from kwdsl.authoring.files import unformatted, write_all
from kwdsl.cli.common import FAILED, AsJson, GameName, Variants, command, invoked_as, say, say_json
from kwdsl.cli.display import WIDTH, filled, wrapped
from kwdsl.text import counted

if TYPE_CHECKING:
    from kwdsl.authoring.diff.changes import Changes
    from kwdsl.authoring.diff.contrast import Contrast

Force = Annotated[bool, typer.Option("--force", help="Overwrite files that exist.")]

_ROWS = 30
_RECENT_ACTIONS = 4


def _written(files: Mapping[Path, bytes], force: bool, as_json: bool, then: str = "") -> None:
    write_all(files, force=force)
    if as_json:
        say_json({"files": list(files)})
    else:
        say(wrapped("Wrote ", map(str, files), ", "))
        if then:
            say(then)


@command()
def variant(
    game: GameName,
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="A new .kw file; or for sheets alone, a folder or an .xlsx file.")
    ],
    exports: Annotated[
        list[str] | None,
        typer.Option("--export", metavar="NAME", help="A table or sheet to write out, or `all`. Repeat for more."),
    ] = None,
    xlsx: Annotated[bool, typer.Option("--xlsx", help="Write the sheets as a workbook, and not as CSV.")] = False,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Start a variant, with any tables, counters or map as sheets to edit."""
    from kwdsl.authoring.starter import variant_files

    then = f"check {file}" if file.suffix == ".kw" else f"diff {game} --variant {file}"
    files = variant_files(game, file, exports or (), as_workbook=xlsx)
    _written(files, force, as_json, f"Edit, and then run: {invoked_as()} {then}")


@command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Where to write the game.")],
    starter: Annotated[
        str,
        typer.Option(help="hexes, cards or blocks, which are built on the library; or skirmish, which spells all out."),
    ] = "skirmish",
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Write a small, complete game to grow a new design from."""
    from kwdsl.authoring.starter import game_files

    _written(game_files(folder, starter), force, as_json, f"Watch it play: {invoked_as()} demo {folder}")


@command("import")
def import_(
    file: Annotated[Path, typer.Argument(metavar="FILE.vmod", help="A VASSAL module.")],
    folder: Annotated[Path | None, typer.Argument(metavar="[FOLDER]", help="Default: the module's name.")] = None,
    board: Annotated[int | None, typer.Option(help="The number of one of its boards. Default: the best.")] = None,
    onto: Annotated[
        str | None, typer.Option(metavar="GAME", help="Only lay the picture under this game's or variant's map.")
    ] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Take a VASSAL module's map picture, grid and numbering, as a blank game to paint."""
    from kwdsl.workshop.vassal.folders import import_module

    found = import_module(file, folder, board, onto, force=force)
    if as_json:
        return say_json(found._asdict())
    say(f"Wrote to {found.target}.\n")
    for note in found.notes:
        say(textwrap.fill(note, WIDTH, initial_indent="- ", subsequent_indent="  "))
    if len(found.boards) > 1:
        say("\nIts boards, of which --board NUMBER takes another:")
        for number, title in enumerate(found.boards[:_ROWS], 1):
            say(f"  {number}. {title}{', taken' if number == found.board else ''}")
        if len(found.boards) > _ROWS:
            say(f"  and {len(found.boards) - _ROWS} more, which --json lists")
    say(f"\nTo paint the map, press Edit on the start page of: {invoked_as()} serve {found.target.parent}")


@command()
def fmt(
    games: Annotated[list[str], typer.Argument(metavar="GAME...", help="Games, folders or .kw files.")],
    check: Annotated[bool, typer.Option("--check", help="Change nothing, and fail if anything would change.")] = False,
    as_json: AsJson = False,
) -> None:
    """Lay rule files out in the one style: indents, spaces, blank lines and tables."""
    files = unformatted(games)
    if not check:
        write_all(files, force=True)
    if as_json:
        say_json({"files": list(files)})
    else:
        lines = (f"{'Would reformat' if check else 'Reformatted'} {file}" for file in files)
        say("\n".join(lines) or "Everything is already formatted.")
    if check and files:
        raise typer.Exit(FAILED)


@command()
def doc(
    game: GameName,
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", help="Default: the game's name, with .html.")] = None,
    variants: Variants = None,
    paper: Annotated[str | None, typer.Option(help="a4 or letter: add the map and the counters, to print.")] = None,
    counter_size: Annotated[
        float | None, typer.Option(metavar="MM", help="It scales the map too. Default: 16.")
    ] = None,
    one_sided: Annotated[bool, typer.Option("--one-sided", help="Give each side of a counter its own square.")] = False,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Write a manual of a game and its variants, as one HTML file."""
    from kwdsl.authoring.manual.page import is_manual, manual
    from kwdsl.authoring.manual.paper import USUAL, Printing

    if paper is None and (counter_size is not None or one_sided):
        raise UsageError("That option is for printing. Add --paper a4 or --paper letter.")
    size = USUAL if counter_size is None else counter_size
    printing = None if paper is None else Printing(paper.casefold(), size, one_sided)
    then = "Open it in a browser, pick a part at the top of the page, and print." if printing else ""
    file = file or Path(f"{Path((variants or [game])[-1]).resolve().stem}.html")
    _written({file: manual(game, variants or (), printing).encode()}, force or is_manual(file), as_json, then)


@command()
def diff(
    game: GameName,
    variants: Variants = None,
    seed: Annotated[int, typer.Option(help="Another seed searches other games for a position.")] = 0,
    effort: Annotated[int, typer.Option(min=0, help="How many actions to play in the search.")] = 1000,
    save: Annotated[Path | None, typer.Option(help="Save the position as a game of the variant.")] = None,
    as_json: AsJson = False,
) -> None:
    """Say what a variant changes, and show a position where it rules differently from its base."""
    from kwdsl.authoring.diff.comparison import Comparison

    if save and save.exists():
        raise UsageError(f"{save} already exists. Choose another name.")
    pair = Comparison(game, variants or ())
    found, book = pair.changes(), pair.variant
    if not as_json:
        say("\n".join((f"{' + '.join(book.variants)}, against {book.title}", *_changes(found), "")))
    position = pair.position(seed, effort)
    if save and position:
        record = Game.new(book, position.scenario, options=position.options, dice="manual")
        for action in position.actions:
            record = record.do(action)
        record.save(save, over=False)
    if as_json:
        say_json({"base": book.title, "variants": book.variants, **dict(found), "position": position})
    else:
        say("\n".join(_position(position)))


def _changes(found: "Changes") -> Iterator[str]:
    if found.rules or found.additions:
        yield ""
    for rule in found.rules:
        yield filled(f"{'+' if rule.change == 'added' else '- Repeals'} {rule.rule}: {rule.statement}")
        yield from (f"    {what} [{label}]" for what, label in rule.bears_on)
    yield from (filled(f"+ {addition}") for addition in found.additions)
    for sheet, cells in groupby(found.cells, lambda cell: cell.sheet):
        changed = list(cells)
        kept = [cell for cell in changed if cell.new is not None]
        gone = [cell for cell in changed if cell.new is None]
        rows = [(row, list(same)) for row, same in groupby(kept, lambda cell: cell.row)]
        yield f"\nIn {sheet}:"
        if gone:
            gone_rows, columns = (
                list(dict.fromkeys(names)) for names in zip(*((c.row, c.column) for c in gone), strict=True)
            )
            where = f"row {gone_rows[0]}" if len(gone_rows) == 1 else counted(len(gone_rows), "row")
            yield filled(f"Gone: {counted(len(gone), 'cell')} in {where}, under {', '.join(columns)}", "  ")
        for row, same in rows[:_ROWS]:
            steps = (
                f"{c.column} {c.new}" if c.old is None else f"{c.column} {c.old or '-'} → {c.new or '-'}" for c in same
            )
            is_new = all(cell.old is None for cell in same)
            yield wrapped(f"  {row} gains: " if is_new else f"  {row}: ", steps, " · ")
        if len(rows) > _ROWS:
            yield f"  and {len(rows) - _ROWS} more rows, which --json lists"
    if not (found.rules or found.additions or found.cells):
        yield "\nIt changes no rule and no cell."
    if found.wording:
        yield "\nWording, which has no effect on play:"
    for line in found.wording[:_ROWS]:
        yield filled(f'{"+" if line.change == "added" else "-"} {line.topic}: {line.line} "{line.text}"', "  ")
    if len(found.wording) > _ROWS:
        yield f"  and {len(found.wording) - _ROWS} more lines, which --json lists"


def _position(position: "Contrast | None") -> Iterator[str]:
    if position is None:
        yield "Random play met no position where they differ. Try a larger --effort, or see `kwdsl test`."
        return
    recent, count = position.actions[-_RECENT_ACTIONS:], len(position.actions)
    when = f"after {counted(count, 'action')}, ending `{'`, `'.join(recent)}`" if count else "at the start"
    yield f"In the scenario {position.scenario}, {when}:"
    if position.base_scenario != position.scenario:
        yield f"(The base has no such scenario, and plays {position.base_scenario}.)"
    yield position.question
    for name, answer in (("The base", position.base), ("The variant", position.variant)):
        yield f"  {name}:\n{textwrap.indent(answer, '    ')}"
