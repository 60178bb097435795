"""One file's text, however an editor or a spreadsheet has saved it."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import Path

from kwdsl.compiler.diagnostics import refuse
from kwdsl.storage.encoding import decode_text
from kwdsl.text import CONTROL

FILE_LIMIT = 8_000_000
FILES_LIMIT = 1000
Unsaved = Mapping[Path, str]
"""An editor's texts by resolved path, which are read in place of the files."""


def check_text(text: str, file: object) -> None:
    if found := CONTROL.search(text):
        line, column = text.count("\n", 0, found.start()) + 1, found.start() - text.rfind("\n", 0, found.start())
        message = f"This is not plain text: it holds the control code U+{ord(found[0]):04X}."
        raise refuse(file, message, "Save a spreadsheet as CSV, and a rule file as plain text.", line, column)


def read_text(path: Path, unsaved: Unsaved | None = None) -> str:
    if unsaved and path.resolve() in unsaved:
        return cleaned(unsaved[path.resolve()], path)
    if (data := read_bytes(path)).startswith(b"PK\x03\x04"):
        help = "If it is a workbook, its name must end in .xlsx or .ods."
        raise refuse(path, "This is not plain text, but a workbook or some other archive.", help)
    return cleaned(decode_text(data), path)


def read_bytes(path: Path) -> bytes:
    try:
        if not path.is_file():
            raise refuse(path, "This is not an ordinary file.")
        if path.stat().st_size > FILE_LIMIT:
            raise refuse(path, f"This file is larger than the limit of {FILE_LIMIT // 1_000_000} MB.")
        return path.read_bytes()
    except OSError as error:
        raise refuse(path, f"This file cannot be read: {error.strerror}.") from None


def read_all(root: Path, names: Sequence[str], unsaved: Unsaved | None) -> dict[str, str]:
    if len(names) > FILES_LIMIT:
        raise refuse(root, f"This rulebook has more than {FILES_LIMIT:,} files.")
    texts, size = dict[str, str](), 0
    for name in names:
        texts[name] = read_text(root / name, unsaved)
        size += len(texts[name])
        if size > FILE_LIMIT:
            raise refuse(root / name, f"With this file the rulebook is larger than {FILE_LIMIT // 1_000_000} MB.")
    return texts


def cleaned(text: str, path: Path) -> str:
    """Without the marks that editors and word processors add."""
    text = re.sub("\r\n?", "\n", text.rstrip("\x1a")).replace("\ufeff", "").replace("\u200b", "")
    text = unicodedata.normalize("NFC", text).replace("\xa0", " ")
    if path.suffix.lower() == ".kw":
        text = text.replace("“", '"').replace("”", '"').replace("−", "-")
    check_text(text, path)
    return text
