"""Reads a grid's cells from the project's sheet, and writes them there."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from kwdsl import UsageError
from kwdsl.compiler.components.sheets import BLANKS, TOTAL, TRUTHS, folded
from kwdsl.compiler.diagnostics import Problem
from kwdsl.referee.rules import CompiledRules
from kwdsl.workshop.draft import OWN_RULE, Draft
from kwdsl.workshop.project import HEADING, Project
from kwdsl.workshop.sheet import Sheet

from .messages import Cell, Grid, Row, RowEdit, Source
from .subjects import Subject

_CORRECTIONS = re.compile(
    r'^[ \t]+extend (?:piece|table) [\w-]+ from "([^"\n]*corrections-[^"\n]*)", (printed|house)[ \t]*$', re.MULTILINE
)


def uncorrected(project: Project) -> CompiledRules:
    """The rules without the sheets of corrections. They stay the same, and so stay compiled, while cells are edited."""
    sources = project.sources().for_play()
    *bases, own = sources.layers
    sheets = {found[1] for text in own.files.values() for found in _CORRECTIONS.finditer(text)}
    files = {name: _CORRECTIONS.sub("", text) for name, text in own.files.items() if name not in sheets}
    lines = {line for text in files.values() for line in text.split("\n") if line.strip() and not HEADING.match(line)}
    if bases and lines <= set(OWN_RULE.split("\n")):
        return CompiledRules.of(replace(sources, layers=tuple(bases)))
    return CompiledRules.of(replace(sources, layers=(*bases, replace(own, files=files))))


class GridFile:
    """One subject, and the sheet in a draft that holds the project's cells for it."""

    def __init__(self, draft: Draft, subject: Subject) -> None:
        self.draft, self.subject = draft, subject
        self.corrections = draft.project.own_name(f"corrections-{subject.name}-{subject.keyword}.csv")
        self.declared = self._declared_sheet()
        """The sheet from which the project itself declares the subject, if it does."""
        self.is_in_place = self._can_edit_in_place()
        self.name = self.declared if self.is_in_place else self.corrections
        if not self.is_in_place:
            self.subject = subject.removable()

    def cited(self) -> list[str]:
        """What the project's own declarations of the subject name after `from`."""
        project, subject = self.draft.project, self.subject
        line = rf'(?m)^[ \t]*(?:replace )?{subject.keyword} {re.escape(subject.name)}(?![\w-])[^\n]*? from "([^"\n]+)"'
        found = (re.search(line, self.draft.text(name)) for name in project.names() if name.endswith(".kw"))
        return [one[1] for one in found if one]

    def _declared_sheet(self) -> str:
        sheets = [name for name in self.draft.project.names() if name.lower().endswith((".csv", ".tsv"))]
        return next((name for name in self.cited() if name in sheets), "")

    def _can_edit_in_place(self) -> bool:
        """Marks of provenance, and rows that come from elsewhere, are more than that sheet's cells can show."""
        rows = self.subject.rows
        if not self.declared or self.source or any(is_marked for row in rows.values() for _, is_marked in row):
            return False
        with suppress(UsageError):
            sheet = Sheet(self.declared, self.draft.text(self.declared), self.subject.keys)
            return all(sheet.get(key) is not None for key in rows)
        return False

    @property
    def source(self) -> Source | None:
        """What the clause that reads the corrections marks them as, if there is one."""
        clauses = _CORRECTIONS.finditer(self.draft.text(self.draft.project.main()))
        return next(
            ("house" if one[2] == "house" else "printed" for one in clauses if one[1] == self.corrections), None
        )

    @property
    def sheet(self) -> Sheet:
        return self.draft.sheet(self.name, self.subject.keys)

    def grid(self) -> Grid:
        subject, headings = self.subject, [folded(column.name) for column in self.subject.columns]
        rows, sheet = [], self.sheet
        for key, cells in {} if self.is_in_place else subject.rows.items():
            own = sheet.get(key) or {}
            made = [
                Cell(base=text, own=self._shown(own.get(heading), text), is_reconstructed=is_reconstructed)
                for heading, (text, is_reconstructed) in zip(headings, cells, strict=True)
            ]
            if subject.may_remove and TRUTHS.get(folded(made[-1].own or "")):
                made = [cell.model_copy(update={"is_reconstructed": False}) for cell in made]
                made[-1].own = "yes"
            rows.append(Row(key=list(key), cells=made))
        for own in sheet.rows(but=[row.key for row in rows]):
            name = own[sheet.keys[0]]
            if (name,) not in subject.rows and (not name or TOTAL.fullmatch(name)):
                continue  # The compiler passes over a row of totals.
            made = [Cell(base=None, own=own.get(heading, ""), is_reconstructed=False) for heading in headings]
            rows.append(Row(key=[own[key] for key in sheet.keys], cells=made))
        return Grid(
            name=subject.name,
            title=subject.title,
            about=subject.about,
            keys=subject.keys,
            columns=subject.columns,
            rows=rows,
            meanings=subject.meanings,
            tables=subject.tables,
            may_remove=subject.may_remove,
            file=self.name,
            source=None if self.is_in_place else self.source or "printed",
        )

    def _shown(self, own: str | None, base: str) -> str | None:
        """A blank correction keeps the game's value, so a dash stands for a counter's blank."""
        if not own:
            return None
        if self.subject.part == "counters" and own in BLANKS and base not in BLANKS:
            return ""
        return own

    def edit(self, edits: Sequence[RowEdit], source: Source | None) -> None:
        """Raises `UsageError` at the first cell that is no value for its column."""
        sheet, known = self.sheet, {tuple(map(str.casefold, key)): row for key, row in self.subject.rows.items()}
        for edit in edits:
            key = [" ".join(part.split()) for part in edit.key]
            base = None if self.is_in_place else known.get(tuple(map(str.casefold, key)))
            if len(key) != len(sheet.keys) or not any(key):
                raise UsageError(f"A row needs its {' and '.join(self.subject.keys)}.")
            if edit.cells is None:
                sheet.remove(key)
                continue
            sheet.put(key, {name: self._written(key, name, text, base) for name, text in edit.cells.items()})
            row = sheet.get(key) or {}
            if base and not any(text for name, text in row.items() if name not in (*sheet.keys, "reconstructed")):
                sheet.remove(key)
        if self.is_in_place and not sheet.rows():
            raise UsageError("The last row cannot be removed.")
        if not self.is_in_place:
            self._keep_blanks_reconstructed()
            self._attach(source or self.source or "printed")

    def _written(self, key: list[str], name: str, text: str | None, base: list[tuple[str, bool]] | None) -> str:
        names = [column.name for column in self.subject.columns]
        if name not in names:
            raise UsageError(f"{self.subject.title} has no column {name!r}.")
        if text is None:
            return ""
        if not (text := " ".join(text.split())):
            return "-" if base or self.subject.part == "tables" else ""
        try:
            self.subject.check(name, text)
        except Problem as problem:
            row = key if self.subject.part == "counters" else [f"Row {key[0]}", *key[1:]]
            where = f"{', '.join(row)}, {self.subject.columns[names.index(name)].title}"
            raise UsageError(f"{where}: {problem.message} {problem.help}".strip()) from None
        choices = self.subject.columns[names.index(name)].choices
        return next((choice for choice in choices if folded(choice) == folded(text)), text)

    def _keep_blanks_reconstructed(self) -> None:
        """Where the game's cell is blank too, the compiler takes a blank correction to vouch for it, unless marked."""
        sheet, subject = self.sheet, self.subject
        for key, cells in subject.rows.items() if subject.part == "counters" else ():
            if (own := sheet.get(key)) is not None:
                unchecked = (
                    column.name
                    for column, (text, is_reconstructed) in zip(subject.columns, cells, strict=True)
                    if is_reconstructed and text in ("", "no", "0") and own.get(folded(column.name)) == ""
                )
                sheet.put(key, {"reconstructed": " ".join(unchecked)})

    def _attach(self, source: Source) -> None:
        """A sheet with no row left is read no longer. It is deleted too, unless someone has written a comment in it."""
        clause = f'extend {self.subject.keyword} {self.subject.name} from "{self.corrections}", '
        if self.source and (self.source != source or not self.sheet.rows()):
            self.draft.remove_clause(clause + self.source)
        if self.sheet.rows():
            self.draft.add_clause(clause + source)
        elif self.sheet.text().count("\n") <= 1:
            self.draft.write(self.corrections, None)

    def drop_corrections(self) -> None:
        if self.source:
            for row in self.sheet.rows():
                self.sheet.remove([row[key] for key in self.sheet.keys])
            self._attach(self.source)
