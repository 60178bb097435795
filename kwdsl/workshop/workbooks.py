"""Keeps a save from losing what someone has typed into a workbook. The workshop itself writes only CSV."""

from kwdsl import UsageError
from kwdsl.compiler.load import workbooks
from kwdsl.storage.workbooks.text import workbook_in

from .project import Project


def refuse_workbook(name: str) -> None:
    if book := workbook_in(name):
        raise UsageError(f"These cells are kept in the workbook {book[0]}, so change them in your spreadsheet.")


def check_none_is_newer(project: Project, name: str) -> None:
    """Saving a sheet makes it the newer file, which would end the warning about a workbook of the same name."""
    if not name.lower().endswith((".csv", ".tsv")):
        return
    sheet = project.path_of(name)
    for book in workbooks.beside(sheet):
        cited = f'"{book.relative_to(project.root).as_posix()}'
        if any(cited in project.text(one) for one in project.names() if one.endswith(".kw")):
            continue
        if not sheet.exists() or workbooks.is_newer(book, None, sheet, project.text(name)):
            raise UsageError(
                f"Nothing was saved, because {book.name} may hold changes that {sheet.name} lacks, and the rules do "
                f"not read it. Save it as {sheet.name}, or move it out of the folder."
            )
