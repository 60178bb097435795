"""The files that a designer starts from: a variant with sheets to edit, or a small whole game."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from kwdsl.api.rulebook import load, rules_of
from kwdsl.compiler.load.corrections import stem
from kwdsl.compiler.load.files import gather
from kwdsl.compiler.pipeline import compile_sources
from kwdsl.compiler.syntax import ast
from kwdsl.referee.errors import UsageError
from kwdsl.referee.rules import one_of
from kwdsl.storage.paths import bundled_examples, bundled_games, bundled_variants
from kwdsl_interpreter.ir.expressions import NO_RULE
from kwdsl_interpreter.ir.formulas import StageKind
from kwdsl_interpreter.ir.program import DOCTRINE, Program
from kwdsl_interpreter.ir.types import NUMBER

from . import export

STARTERS = {"skirmish": "skirmish", "hexes": "three-bridges", "cards": "crown-and-commons", "blocks": "border-forts"}
"""The folder among the examples that each sort of new game is copied from."""

_STARTER = """\
# Try it:  kwdsl check {file}  ·  kwdsl test {file} --own  ·  kwdsl diff {file}  ·  kwdsl new {file} game.json
variant "{title}" of {base}

# To find a rule and the names in it:  kwdsl rules {game} WORD  ·  kwdsl rules {game} --names
# Delete the # from a line to use it.

# repeal {rule}

# rule H2 "Say what your rule does, in a sentence."
#     {modifier}
#     forbid {action} when {condition}

example "The game starts"
    expect within game
"""


def sheets(game: str) -> dict[str, tuple[str, export.Rows]]:
    """What can be exported, by name: the clause that reads it back, and its rows."""
    compiled = compile_sources(gather(game).for_play())
    program, found = compiled.program, {}
    for clause in compiled.assembly.of(ast.PieceDef, ast.BoardDef, ast.HexsidesDef, ast.TableDef):
        match clause.node:
            case ast.TableDef(name=name):
                found[name.text] = f"replace table {name.text}", export.table_rows(program, program.tables[name.text])
            case ast.PieceDef(name=name, sheet=ast.Sheet(file=file)):
                found[stem(file.text)] = f"extend piece {name.text}", export.sheet_rows(program, name.text)
            case ast.BoardDef(extent=ast.Sheet(file=file)):
                found[stem(file.text)] = "extend board", export.sheet_rows(program, "hex")
            case ast.BoardDef():
                found.setdefault("map", ("extend board", export.sheet_rows(program, "hex")))
            case ast.HexsidesDef(feature_kind=kind, rows=rows):
                word = "hexsides" if program.board.is_grid else "links"
                sheet = stem(rows.file.text) if isinstance(rows, ast.Sheet) else word
                found[sheet] = f"replace {word} of {kind.text}", export.hexside_rows(program)
    return found


def variant_files(game: str, target: Path, exports: Iterable[str], *, as_workbook: bool = False) -> dict[Path, bytes]:
    """A `.kw` target gets a starter that reads its sheets. Any other is a workbook, or a folder, of sheets alone."""
    known = sheets(game) if (exports := list(exports)) else {}
    names = (
        list(known) if exports == ["all"] else [one_of("sheet or table", stem(name), list(known)) for name in exports]
    )
    rows = {name: known[name][1] for name in names}
    if target.suffix.lower() == ".ods":
        raise UsageError("Workbooks are written as .xlsx, which LibreOffice opens too. Give a name that ends so.")
    if target.suffix != ".kw":
        if not names:
            help = f"for sheets alone, add --export and any of: all, {', '.join(sheets(game))}"
            raise UsageError(f"Give a file that ends in .kw; or, {help}.")
        if target.suffix.lower() == ".xlsx":
            return {target: _workbook(rows)}
        if as_workbook:
            return {target / f"{name}.xlsx": _workbook({name: rows[name]}) for name in names}
        return {target / f"{name}.csv": export.as_csv(rows[name]) for name in names}
    if as_workbook and not names:
        raise UsageError(f"Say what the workbook is to hold, with --export and any of: all, {', '.join(sheets(game))}.")
    if as_workbook:
        cited = {name: f"{target.stem}.xlsx#{name}" for name in names}
        files = {target.with_suffix(".xlsx"): _workbook(rows)}
    else:
        cited = {name: f"{target.stem}-{name}.csv" for name in names}
        files = {target.with_name(cited[name]): export.as_csv(rows[name]) for name in names}
    text = _starter(game, target)
    if files:
        clauses = "".join(f'    {known[name][0]} from "{file}"\n' for name, file in cited.items())
        text = text.replace("\n# To find", f'\nrule H1 "The figures are those in the sheets."\n{clauses}\n# To find')
    return {target: text.encode(), **files}


def _workbook(rows: dict[str, export.Rows]) -> bytes:
    from kwdsl.storage.workbooks.write import as_xlsx

    if unfit := [name for name in rows if not re.fullmatch(r"[^][:*?/\\']{1,31}", name)]:
        raise UsageError(f"Excel does not allow {unfit[0]} as the name of a sheet, so export that one as CSV.")
    return as_xlsx(rows)


def base_named(game: str, target: Path) -> str:
    """A game as it is named in the heading of a variant that is written to `target`."""
    is_bundled = game in bundled_games() or (game in bundled_variants() and not os.path.exists(game))
    return game if is_bundled else f'"{Path(os.path.relpath(game, target.parent)).as_posix()}"'


def _starter(game: str, target: Path) -> str:
    program, base = rules_of(load(game)).program, base_named(game, target)
    battles = sorted(program.actions.values(), key=lambda action: (not action.odds_of, -len(action.bans)))
    has_turn = "turn" in program.attributes and program.attributes["turn"].type == NUMBER
    return _STARTER.format(
        file=target,
        title=_title(target),
        base=base,
        game=game,
        rule=next(_plain_bans(program), "NUMBER"),
        modifier=next(_modifiers(program), "add 1 to VALUE"),
        action=battles[0].name if battles else "ACTION",
        condition="turn is 1" if has_turn else f"actor is {program.sides[0]}",
    )


def _plain_bans(program: Program) -> Iterator[str]:
    """Rules that forbid something and declare nothing, and so can be repealed alone."""
    declaring = {
        one.rule
        for group in (program.formulas, program.actions, program.routes, program.attributes, program.tables)
        for one in group.values()
    }
    declaring |= {block.rule for block in program.blocks}
    bans = (ban.guard.rule for action in program.actions.values() for ban in action.bans)
    return (program.rules[rule].label for rule in bans if rule not in declaring)


def _modifiers(program: Program) -> Iterator[str]:
    """The most modified number comes first."""
    in_play = (f for f in program.formulas.values() if f.rule == NO_RULE or program.rules[f.rule].source != DOCTRINE)
    counts = {f.name: sum(len(s.modifiers) for s in f.stages if s.kind is StageKind.ADD) for f in in_play}
    return (f"add 1 to {name}" for name in sorted(counts, key=lambda name: -counts[name]) if counts[name])


def _title(path: Path) -> str:
    words = re.sub(r'[\s_"-]+', " ", path.resolve().stem).strip()
    return words[:1].upper() + words[1:]


def game_files(folder: Path, starter: str = "skirmish") -> dict[Path, bytes]:
    """A copy of one of the `STARTERS`, named after the folder."""
    source = bundled_examples() / STARTERS[one_of("starter", starter, list(STARTERS))]
    files = {folder / file.name: file.read_bytes() for file in sorted(source.iterdir())}
    rules = re.split(r'^game ".*"', files[folder / "game.kw"].decode(), maxsplit=1, flags=re.MULTILINE)[1]
    heading = f"# Try it:  kwdsl test {folder}  ·  kwdsl demo {folder}\n"
    if "    use common/" in rules:
        heading += "# `kwdsl library` lists the mechanics that a rule can `use`, and `kwdsl library NAME` prints one.\n"
    return files | {folder / "game.kw": f'{heading}game "{_title(folder)}"{rules}'.encode()}
