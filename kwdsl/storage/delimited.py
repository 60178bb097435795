"""Delimited text, as spreadsheets save it."""

import re

from .workbooks.text import title_of

_DELIMITERS = ",;\t|"
_SAMPLE_LINES = 50
_EXCEL_HINT = re.compile(r'"?sep=.?"?', re.IGNORECASE)


def lines_and_delimiter(text: str) -> tuple[list[str], str]:
    """The delimiter is the one that Excel's `sep=` line names, or else the one found on the most lines.

    The `sep=` line is left blank, so that the others keep their numbers. `csv.Sniffer` will not do: it needs rows of
    equal length, and so fails on a sheet with a title or a comment.
    """
    lines = text.split("\n")
    if title_of(text) is not None:
        return lines, "\t"
    if _EXCEL_HINT.fullmatch(lines[0].strip(" ")):
        return ["", *lines[1:]], lines[0].strip(' "')[len("sep=") :] or ","

    def frequency(delimiter: str) -> tuple[int, int]:
        """The fullest line breaks a tie, as between semicolons and decimal commas."""
        counts = [line.count(delimiter) for line in lines[:_SAMPLE_LINES]]
        return sum(count > 0 for count in counts), max(counts)

    return lines, max(_DELIMITERS, key=frequency)
