"""Writes an .xlsx workbook whose cells a spreadsheet leaves as they are typed."""

from collections.abc import Iterable, Mapping, Sequence
from io import BytesIO

from xlsxwriter import Workbook

_SPARE_COLUMNS = 10
_WIDEST = 40
_TEXT = 49
"""The number of Excel's built-in format for text."""


def as_xlsx(sheets: Mapping[str, Iterable[Sequence[str]]]) -> bytes:
    """Whole columns are formatted as text, with some to spare, so that new rows and columns are text too."""
    out = BytesIO()
    with Workbook(out, {"in_memory": True}) as book:
        plain, bold = book.add_format({"num_format": _TEXT}), book.add_format({"num_format": _TEXT, "bold": True})
        for title, given in sheets.items():
            sheet, rows = book.add_worksheet(title), list(given)
            widths = [max(map(len, column)) for column in zip(*rows, strict=False)]
            for column, width in enumerate([*widths, *[8] * _SPARE_COLUMNS]):
                sheet.set_column(column, column, min(width + 3, _WIDEST), plain)
            for row, cells in enumerate(rows):
                for column, cell in enumerate(cells):
                    # What begins as a comment, or as a mark of text, must be marked if it is to read back the same.
                    marked = f"'{cell}" if cell.startswith(("'", '="', "#")) else cell
                    if cell:
                        sheet.write_string(row, column, marked, plain if row else bold)
            sheet.freeze_panes(1, 1)
            sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
    return out.getvalue()
