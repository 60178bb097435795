"""Reads a variant that is nothing but sheets: a CSV file, a workbook, or a folder of those."""

from collections.abc import Sequence
from pathlib import Path

from kwdsl.compiler.diagnostics import Diagnostic, RulebookError, refuse
from kwdsl_interpreter.english import listed, suggestion

from . import workbooks
from .corrections import rule_file, sheets_of, stem
from .sources import Layer
from .texts import Unsaved, read_all


def sheets_alone(path: Path, bases: Sequence[Layer], unsaved: Unsaved | None) -> tuple[Layer, list[Diagnostic]] | None:
    """Its layer, and a warning for each workbook that is not read. None if it is anything else."""
    if not bases:
        return None
    root = path if path.is_dir() else path.parent
    found = sorted(root.rglob("*")) if root == path else [path]
    files = [file for file in found if file.suffix.lower() == ".csv" and not file.name.startswith((".", "~"))]
    books = [file for file in found if workbooks.is_workbook(file)]
    if not (files or books) or any(file.suffix == ".kw" for file in found):
        return None
    owned = _Owned(root, bases, files, unsaved)
    if root != path and files:
        owned.passed_over += workbooks.newer_beside(root, owned.texts, is_named=False)
    for book in books:
        owned.add_workbook(book)
    name = path.resolve().stem
    texts = {"variant.kw": rule_file(name, bases[0].name, owned.clauses), **owned.texts}
    return Layer(name, texts, str(root)), owned.passed_over


class _Owned:
    """A CSV file comes before a workbook's sheet of the same name."""

    def __init__(self, root: Path, bases: Sequence[Layer], files: list[Path], unsaved: Unsaved | None) -> None:
        self._root, self._game, self._has_csv = root, bases[0].name, bool(files)
        self._wanted = sheets_of(text for one in bases for name, text in one.files.items() if name.endswith(".kw"))
        self.clauses = {self._own_name(file): self._clause(file, stem(file.name), "this file's name") for file in files}
        self.texts = read_all(root, list(self.clauses), unsaved)
        self.passed_over: list[Diagnostic] = []
        self._by_stem = {stem(name): name for name in self.clauses}

    def _own_name(self, file: Path) -> str:
        if not file.resolve().is_relative_to(self._root.resolve()):
            raise refuse(file, "This is a link out of its folder.")
        return file.relative_to(self._root).as_posix()

    def _clause(self, file: Path, name: str, what: str) -> str:
        if name not in self._wanted or '"' in str(file.relative_to(self._root)):
            hint = suggestion(name, self._wanted) or f"Its name may be {listed(self._wanted, 'or')}."
            if workbooks.is_workbook(file):
                hint += " A workbook's sheet is left out if its name starts with #."
            raise refuse(file, f"{self._game} has no sheet or table that goes by {what}.", hint)
        return self._wanted[name]

    def _set_aside(self, book: Path, error: RulebookError) -> None:
        """A folder of CSV files may hold other workbooks, such as its owner's notes, so there this only warns."""
        if not self._has_csv:
            raise error
        fault = error.diagnostics[0]
        self.passed_over.append(workbooks.not_read(book, f"{fault.message} It is not read.", fault.help))

    def add_workbook(self, book: Path) -> None:
        """Each sheet goes by its own name, but a lone one by its file's if the game knows that."""
        try:
            own_name, titles = self._own_name(book), workbooks.titles_in(book)
        except RulebookError as error:
            if stem(book.name) in self._wanted.keys() - self._by_stem.keys():
                raise
            return self._set_aside(book, error)
        for title in titles:
            key, name, what = f"{own_name}#{title}", stem(f"{title}.csv"), f"the name of the sheet {title}"
            if len(titles) == 1 and (stem(book.name) in self._wanted or name not in self._wanted):
                key, name, what = own_name, stem(book.name), "this file's name"
            try:
                clause = self._clause(book, name, what)
            except RulebookError as error:
                self._set_aside(book, error)
                continue
            if (other := self._by_stem.setdefault(name, key)) == key:
                self.texts[key], self.clauses[key] = workbooks.read_sheet(book, title), clause
            elif not other.lower().endswith(".csv"):
                raise refuse(book, f"Both {key} and {other} give {name}.", "Remove one of them.")
            elif workbooks.is_newer(book, title, self._root / other, self.texts[other]):
                self.passed_over.append(workbooks.newer_than(book, self._root / other, is_named=False))
