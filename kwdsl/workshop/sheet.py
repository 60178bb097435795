"""A CSV file, edited in place. Comments, titles, other columns and the rows that are not touched stay as they were."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from unicodedata import normalize

from kwdsl import UsageError
from kwdsl.authoring.export import protected
from kwdsl.compiler.components.sheets import folded
from kwdsl.storage.delimited import lines_and_delimiter
from kwdsl.text import CONTROL


def plain(cell: str) -> str:
    """A cell as the compiler reads it, without the `'` or `="…"` that marks text in a spreadsheet."""
    return re.sub(r'^="(.*)"$|^\'', lambda found: found[1] or "", " ".join(normalize("NFC", cell).split()))


def _key(cells: Sequence[str]) -> tuple[str, ...]:
    """A spreadsheet drops the zeros before a hex's number."""
    return tuple(re.sub(r"^0+(?=\d+$)", "", plain(cell).casefold()) for cell in cells)


@dataclass(eq=False)
class Line:
    cells: list[str]
    """As they are written, with any apostrophe."""
    raw: str | None = None
    """Its text in the file, until it is changed."""


class Sheet:
    """The header is the first row that has every one of the `keys`. Headings are compared as the compiler does."""

    def __init__(self, name: str, text: str, keys: Sequence[str]) -> None:
        self.name, self.keys, self.is_changed = name, [folded(key) for key in keys], False
        self._delimiter = lines_and_delimiter(text)[1]
        self._lines = list(self._read(text))
        rows = [line for line in self._lines if any(map(str.strip, line.cells)) and not line.cells[0].startswith("#")]
        header = next((row for row in rows if set(self.keys) <= {folded(plain(cell)) for cell in row.cells}), None)
        if header is None and rows:
            raise UsageError(f"No row of {name} has the heading {' and '.join(keys)}.")
        if header is None:
            header = Line(list(keys))
            self._lines.append(header)
        self._header = header
        self.headings = [folded(plain(cell)) for cell in header.cells]
        body = rows[rows.index(header) + 1 :] if rows else []
        self._rows = {_key([self._cell(row, key) for key in self.keys]): row for row in body}

    def _read(self, text: str) -> Iterator[Line]:
        lines = [f"{line}\n" for line in text.removesuffix("\n").split("\n")] if text else []
        reader, start = csv.reader(lines, delimiter=self._delimiter, skipinitialspace=True), 0
        try:
            for cells in reader:
                yield Line(cells, "".join(lines[start : reader.line_num]))
                start = reader.line_num
        except csv.Error:
            raise UsageError(f"{self.name}:{reader.line_num}: This row cannot be read as CSV.") from None

    def _cell(self, row: Line, heading: str) -> str:
        index = self.headings.index(heading)
        return row.cells[index] if index < len(row.cells) else ""

    def _record(self, row: Line) -> dict[str, str]:
        return {heading: plain(self._cell(row, heading)) for heading in self.headings if heading}

    def rows(self, but: Iterable[Sequence[str]] = ()) -> list[dict[str, str]]:
        """Each by folded heading. Those with the keys in `but` are left out."""
        left_out = set(map(_key, but))
        return [self._record(row) for key, row in self._rows.items() if key not in left_out]

    def get(self, key: Sequence[str]) -> dict[str, str] | None:
        row = self._rows.get(_key(key))
        return self._record(row) if row else None

    def put(self, key: Sequence[str], cells: Mapping[str, str]) -> None:
        """Sets cells by heading, and adds the row and the columns if they are new. Each is written to stay text."""
        row = self._rows.get(_key(key))
        if row is None:
            row = self._rows[_key(key)] = Line([])
            self._lines.append(row)
            cells = {**dict(zip(self.keys, key, strict=True)), **cells}
        for heading, text in cells.items():
            text = " ".join(text.split())
            if CONTROL.search(text):
                raise UsageError("A cell cannot hold a control code.")
            if folded(heading) not in self.headings and text:
                self.headings.append(folded(heading))
                self._set(self._header, len(self.headings) - 1, heading)
            if folded(heading) in self.headings and plain(self._cell(row, folded(heading))) != text:
                self._set(row, self.headings.index(folded(heading)), text)

    def _set(self, row: Line, index: int, text: str) -> None:
        row.cells += [""] * (index + 1 - len(row.cells))
        row.cells[index], row.raw, self.is_changed = protected(text), None, True

    def remove(self, key: Sequence[str]) -> None:
        if row := self._rows.pop(_key(key), None):
            row.raw, self.is_changed = "", True

    def text(self) -> str:
        out = io.StringIO()
        writer = csv.writer(out, delimiter=self._delimiter, lineterminator="\n")
        for line in self._lines:
            if line.raw is None:
                writer.writerow(line.cells + [""] * (len(self.headings) - len(line.cells)))
            else:
                out.write(line.raw)
        return out.getvalue()
