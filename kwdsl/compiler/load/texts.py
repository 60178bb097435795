"""One file's text, however an editor or a spreadsheet has saved it."""

from __future__ import annotations

import codecs
import re
import unicodedata
from collections.abc import Mapping
from pathlib import Path

from kwdsl.compiler.diagnostics import refuse
from kwdsl.text import CONTROL

FILE_LIMIT = 8_000_000
Unsaved = Mapping[Path, str]
"""An editor's texts by resolved path, which are read in place of the files."""


def decoded(data: bytes) -> str:
    """Text as people's editors and spreadsheets save it."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", errors="replace")
    if len(data) > 1 and b"\0" in data[:2] and data[:2] != b"\0\0":
        return data.decode("utf-16-le" if data[0] else "utf-16-be", errors="replace")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace")


def check_text(text: str, file: object) -> None:
    if found := CONTROL.search(text):
        line, column = text.count("\n", 0, found.start()) + 1, found.start() - text.rfind("\n", 0, found.start())
        message = f"This is not plain text: it holds the control code U+{ord(found[0]):04X}."
        raise refuse(file, message, "Save a spreadsheet as CSV, and a rule file as plain text.", line, column)


def read_text(path: Path, unsaved: Unsaved | None = None) -> str:
    if unsaved and path.resolve() in unsaved:
        return cleaned(unsaved[path.resolve()], path)
    try:
        if not path.is_file():
            raise refuse(path, "This is not an ordinary file.")
        if path.stat().st_size > FILE_LIMIT:
            raise refuse(path, f"This file is larger than the limit of {FILE_LIMIT // 1_000_000} MB.")
        text = decoded(path.read_bytes())
    except OSError as error:
        raise refuse(path, f"This file cannot be read: {error.strerror}.") from None
    return cleaned(text, path)


def cleaned(text: str, path: Path) -> str:
    """Without the marks that editors and word processors add."""
    text = re.sub("\r\n?", "\n", text.rstrip("\x1a")).replace("\ufeff", "").replace("\u200b", "")
    text = unicodedata.normalize("NFC", text).replace("\xa0", " ")
    if path.suffix.lower() == ".kw":
        text = text.replace("“", '"').replace("”", '"').replace("−", "-")
    check_text(text, path)
    return text
