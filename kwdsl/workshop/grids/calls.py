"""The calls of the Counters and Tables tabs."""

import csv
import io
from pathlib import Path

from kwdsl import RulebookError, UsageError, picture
from kwdsl.authoring.export import protected
from kwdsl.compiler.components.sheets import REMOVED, folded
from kwdsl.referee.rules import CompiledRules
from kwdsl.workshop.calls import Opened, call
from kwdsl.workshop.draft import Draft
from kwdsl.workshop.shop import Workshop
from kwdsl.workshop.workbooks import refuse_workbook
from kwdsl_interpreter.english import listed

from . import messages as m
from .editing import GridFile, uncorrected
from .subjects import Subject, subjects


def _subject(rules: CompiledRules, part: m.Part, name: str) -> Subject:
    if found := next((one for one in subjects(rules, part) if one.name == name), None):
        return found
    raise UsageError(f"The game has no {part} named {name!r}.")


def _opened(shop: Workshop, project: str, part: m.Part, name: str) -> GridFile:
    draft = Draft(shop.project(project))
    return GridFile(draft, _subject(uncorrected(draft.project), part, name))


def _is_unchecked(cell: m.Cell) -> bool:
    return cell.is_reconstructed and cell.own is None


@call()
def grids(shop: Workshop, request: m.ListGrids) -> m.Grids:
    """The types of counter, or the players' tables."""
    draft, entries = Draft(shop.project(request.project)), []
    for subject in subjects(uncorrected(draft.project), request.part):
        unchecked = sum(_is_unchecked(cell) for row in GridFile(draft, subject).grid().rows for cell in row.cells)
        entries.append(m.GridEntry(name=subject.name, title=subject.title, unchecked=unchecked))
    return m.Grids(entries=entries)


@call()
def read_grid(shop: Workshop, request: m.ReadGrid) -> m.Grid:
    """The game's cells, with the project's over them."""
    return _opened(shop, request.project, request.part, request.name).grid()


@call()
def edit_grid(shop: Workshop, request: m.EditGrid) -> m.SavedGrid:
    """Saves cells, unless one of them is no value for its column."""
    file = _opened(shop, request.project, request.part, request.name)
    known = {tuple(map(str.casefold, key)) for key in file.subject.rows}
    file.edit(request.rows, request.source)
    if removed := [row.key[0] for row in request.rows if file.subject.may_remove and (row.cells or {}).get(REMOVED)]:
        _check_removal(file.draft, removed)
    # Compiling takes seconds, so it is spared where the check of each cell is enough.
    has_parts = request.part == "tables" and uncorrected(file.draft.project).program.tables[request.name].parts
    if file.is_in_place or has_parts or any(tuple(map(str.casefold, row.key)) not in known for row in request.rows):
        file.draft.check()
    grid = file.grid()
    return m.SavedGrid(stamps=file.draft.save(request.seen).stamps, grid=grid)


def _check_removal(draft: Draft, counters: list[str]) -> None:
    try:
        draft.compiled()
    except RulebookError as error:
        fault = next(one for one in error.diagnostics if one.severity == "error")
        raise UsageError(
            f"The rules need {listed(counters, 'or')}, at line {fault.line} of {Path(fault.file).name}. "
            "Change or repeal that rule first."
        ) from None


@call()
def replace_table(shop: Workshop, request: m.ReplaceTable) -> m.SavedGrid:
    """Gives a table other rows and columns. A cell that was reconstructed, and is left as it was, stays so."""
    file = _opened(shop, request.project, "tables", request.name)
    draft, old, count = file.draft, file.grid(), len(file.subject.keys)
    header, *rows = _cells_in(request.text)
    unchecked = {
        (*map(folded, row.key), folded(column.name), cell.base)
        for row in old.rows
        for column, cell in zip(old.columns, row.cells, strict=True)
        if _is_unchecked(cell)
    }
    for row in rows:
        for index, (heading, text) in enumerate(zip(header, row, strict=False)):
            if index >= count and (*map(folded, row[:count]), folded(heading), text) in unchecked:
                row[index] = f"{text} (reconstructed)"
    for cited in file.cited():
        refuse_workbook(cited)
    name = file.declared or draft.project.own_name(f"{request.name}-table.csv")
    out = io.StringIO()
    out.writelines(f"{line}\n" for line in draft.text(name).split("\n") if line.startswith("#"))
    csv.writer(out, lineterminator="\n").writerows([protected(cell) for cell in row] for row in (header, *rows))
    draft.write(name, out.getvalue())
    if not file.declared:
        draft.add_clause(f'replace table {request.name} from "{name}", {old.source}')
    file.drop_corrections()
    draft.check()
    stamps = draft.save(request.seen).stamps
    return m.SavedGrid(stamps=stamps, grid=_opened(shop, request.project, "tables", request.name).grid())


def _cells_in(text: str) -> list[list[str]]:
    lines = [line for line in text.splitlines() if line.strip()]
    if len(lines) < 2:
        raise UsageError("A table needs a row of headings and at least one row of cells.")
    if not any("|" in line for line in lines):
        return [[cell.strip() for cell in line.split("\t")] for line in lines]
    return [[cell.strip() for cell in line.strip().removeprefix("|").removesuffix("|").split("|")] for line in lines]


@call()
def counter_faces(shop: Workshop, request: Opened) -> m.Faces:
    """Each counter as the table draws it when a game starts."""
    view = shop.project(request.project).book().start().view("referee")
    drawn, faces = picture.position(view, out_of_play=True).counters, {}
    for piece in view.pieces:
        values = piece.label.split("-")
        figures = list(zip(piece.figures, values, strict=True)) if len(values) == len(piece.figures) else []
        faces[piece.name] = m.Face(
            svg=drawn[piece.name], title=str(piece.attributes.get("name") or ""), figures=figures
        )
    return m.Faces(faces=faces)
