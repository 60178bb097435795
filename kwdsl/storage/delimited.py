"""Delimited text, as spreadsheets save it."""

import re


def lines_and_delimiter(text: str) -> tuple[list[str], str]:
    """Excel's `sep=` line is left blank, so that the others keep their numbers."""
    lines = text.split("\n")
    delimiter = max(
        ",;\t|",
        key=lambda mark: sum(mark in line for line in lines[:50]) * 99 + max(line.count(mark) for line in lines[:50]),
    )
    if re.fullmatch(r'"?sep=.?"?', lines[0].strip(" "), re.I):
        delimiter, lines[0] = lines[0].strip(' "')[4:] or ",", ""
    return lines, delimiter
