"""What python-calamine does not tell of a workbook: how large it will be, and which cells are not what they seem.

It gives a formula without a stored value as a blank, knows no number formats but the Western dates, and finds no merged
cells in an .ods file. It also allocates a sheet's whole rectangle, and ends the process if that fails.
"""

import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from kwdsl.storage.archives import ArchiveError, elements, root_of

from .text import address

CELL_LIMIT, TEXT_LIMIT = 500_000, 8_000_000
"""For all the sheets together."""
UNSTORED = "formula"
"""In place of an error's text: a formula that has no stored value."""
DATE, PERCENT = "date", "%"
Place = tuple[int, int]
"""A row and a column, counted from 0."""

_BUILT_IN = dict.fromkeys((*range(27, 37), *range(50, 59), *range(71, 82)), DATE) | {9: PERCENT, 10: PERCENT}
"""Excel's numbered formats for East Asian and Thai dates, and for percentages."""
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_CALC = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}"


@dataclass
class Findings:
    """Of one sheet."""

    faults: dict[Place, str] = field(default_factory=dict)
    formats: dict[Place, str] = field(default_factory=dict)
    """`DATE`, `PERCENT`, or as many zeros as a whole number is padded to."""
    merges: list[tuple[Place, Place]] = field(default_factory=list)
    """The first and last cell of each."""


class _Budget:
    def __init__(self) -> None:
        self._cells = self._characters = self._rows = self._columns = 0

    def next_sheet(self) -> None:
        self._cells, self._rows, self._columns = self._cells + self._rows * self._columns, 0, 0

    def spend(self, title: str, last: Place, characters: int) -> None:
        self._rows, self._columns = max(self._rows, last[0] + 1), max(self._columns, last[1] + 1)
        self._characters += characters
        if self._cells + self._rows * self._columns > CELL_LIMIT:
            raise ArchiveError(f"has more than {CELL_LIMIT:,} cells, as far as cell {address(*last)} of sheet {title}")
        if self._characters > TEXT_LIMIT:
            raise ArchiveError(f"holds more than {TEXT_LIMIT // 1_000_000} MB of text")


def survey(parts: Mapping[str, bytes]) -> dict[str, Findings]:
    """By each sheet's name. Raises `ArchiveError`."""
    try:
        return dict(_ods(parts["content.xml"]) if "content.xml" in parts else _xlsx(parts))
    except (ValueError, LookupError, RecursionError):
        raise ArchiveError("is damaged") from None


def _count(text: str | None, default: int = 1) -> int:
    if (count := default if text is None else int(text)) < 0:
        raise ValueError(text)
    return count


def _ods(content: bytes) -> Iterator[tuple[str, Findings]]:
    root, budget = root_of(content, "content.xml"), _Budget()
    for table in root.iter(f"{_TABLE}table"):
        title, found, top = table.get(f"{_TABLE}name", ""), Findings(), 0
        budget.next_sheet()
        for row in table.iter(f"{_TABLE}table-row"):
            height, left = _count(row.get(f"{_TABLE}number-rows-repeated")), 0
            for cell in row:
                width = _count(cell.get(f"{_TABLE}number-columns-repeated"))
                if len(cell) or any(key.startswith(_OFFICE) or key == f"{_TABLE}formula" for key in cell.attrib):
                    spaces = sum(_count(gap.get(f"{_TEXT}c")) for gap in cell.iter(f"{_TEXT}s"))
                    size = spaces + sum(map(len, cell.itertext())) + len(cell.get(f"{_OFFICE}string-value", ""))
                    budget.spend(title, (top + height - 1, left + width - 1), size * height * width)
                    for place in ((top + down, left + across) for down in range(height) for across in range(width)):
                        _note_ods_cell(cell, place, found)
                left += width
            top += height
        yield title, found


def _note_ods_cell(cell: Element, place: Place, found: Findings) -> None:
    lines, kind = cell.findall(f"{_TEXT}p"), cell.get(f"{_OFFICE}value-type")
    shown = "".join(text for line in lines for text in line.itertext())
    if cell.get(f"{_CALC}value-type") == "error":
        found.faults[place] = shown
    elif f"{_TABLE}formula" in cell.attrib and not kind and not lines:
        found.faults[place] = UNSTORED
    elif kind in ("date", "time"):
        found.formats[place] = DATE
    elif kind == "percentage":
        found.formats[place] = PERCENT
    elif kind == "float" and re.fullmatch(r"0\d+", shown):
        found.formats[place] = "0" * len(shown)
    rows, columns = (_count(cell.get(f"{_TABLE}number-{axis}-spanned")) for axis in ("rows", "columns"))
    if rows * columns > 1:
        found.merges.append((place, (place[0] + rows - 1, place[1] + columns - 1)))


def _xlsx(parts: Mapping[str, bytes]) -> Iterator[tuple[str, Findings]]:
    by_name = {name.replace("\\", "/").casefold(): data for name, data in parts.items()}
    if len(by_name) < len(parts):
        raise ValueError("Two parts have one name.")

    def part(name: str) -> Iterator[tuple[str, Element]]:
        return elements(by_name[name.casefold()], name) if name.casefold() in by_name else iter(())

    if not (book := list(part("xl/workbook.xml"))):
        raise ArchiveError("is some other sort of ZIP archive")
    targets = {link.get("Id"): link.get("Target", "") for _, link in part("xl/_rels/workbook.xml.rels")}
    # A program that writes formulas without working them out stores a 0 for each, and asks for a recalculation.
    is_unworked = any(tag == "calcPr" and one.get("fullCalcOnLoad") in ("1", "true") for tag, one in book)
    lengths, formats, budget = _lengths(part("xl/sharedStrings.xml")), _formats(part("xl/styles.xml")), _Budget()
    for sheet in (one for tag, one in book if tag == "sheet"):
        target = targets[next((value for key, value in sheet.items() if key.endswith("}id")), "")]
        title, found = sheet.get("name", ""), Findings()
        name = posixpath.join("/" if target.startswith("xl/") else "/xl", target)[1:]
        budget.next_sheet()
        for place, cell in _xlsx_cells(by_name[name.casefold()], name, found):
            value, kind = cell.findtext("{*}v"), cell.get("t")
            budget.spend(title, place, lengths[int(value)] if kind == "s" and value else 0)
            is_stored = value is not None and (bool(value) or kind == "str") and not (is_unworked and value == "0")
            if kind == "e":
                found.faults[place] = value or "An error"
            elif not is_stored and cell.find("{*}f") is not None:
                found.faults[place] = UNSTORED
            elif value and kind in (None, "n") and (format_ := formats.get(_count(cell.get("s"), 0))):
                found.formats[place] = format_
        yield title, found


def _xlsx_cells(xml: bytes, name: str, found: Findings) -> Iterator[tuple[Place, Element]]:
    """Those that hold anything. A row or a cell that gives no address follows the one before."""
    row = 0
    for tag, element in elements(xml, name):
        if tag == "mergeCell":
            first, _, last = element.get("ref", "").partition(":")
            found.merges.append((_place(first), _place(last or first)))
        elif tag == "row":
            row, column = _count(element.get("r"), row + 1), -1
            for cell in element:
                place = _place(cell.attrib["r"]) if "r" in cell.attrib else (row - 1, column + 1)
                column = place[1]
                if len(cell):
                    yield place, cell
            element.clear()


def _place(reference: str) -> Place:
    if not (found := re.fullmatch(r"\$?([A-Z]{1,3})\$?([1-9]\d*)", reference.upper())):
        raise ValueError(reference)
    column = sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(found[1])))
    return int(found[2]) - 1, column - 1


def _lengths(strings: Iterator[tuple[str, Element]]) -> list[int]:
    lengths = []
    for tag, element in strings:
        if tag == "si":
            lengths.append(sum(map(len, element.itertext())))
            element.clear()
        elif tag == "sst" and _count(element.get("uniqueCount")) > TEXT_LIMIT:
            raise ValueError(element.get("uniqueCount"))
    return lengths


def _formats(styles: Iterator[tuple[str, Element]]) -> dict[int, str]:
    """By the index of a cell's style."""
    by_id, used = dict(_BUILT_IN), list[int]()
    for tag, element in styles:
        if tag == "numFmts":
            for own in element:
                code = re.sub(r'"[^"]*"|\\.', "", own.get("formatCode", ""))
                padding = code if re.fullmatch("0{2,12}", code) else ""
                by_id[_count(own.get("numFmtId"))] = PERCENT if "%" in code else padding
        elif tag == "cellXfs":
            used = [_count(style.get("numFmtId"), 0) for style in element]
    return {index: by_id.get(id_, "") for index, id_ in enumerate(used)}
