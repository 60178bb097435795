"""Finds the rulebook that a file is part of. Its root is a game's folder, a variant's folder, or a single file."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from kwdsl.compiler.diagnostics import RulebookError
from kwdsl.compiler.load.files import base_of, common_for, gather, read_layer
from kwdsl.compiler.load.sources import COMMON, EXAMPLES, Layer, Sources
from kwdsl.compiler.load.texts import FILE_LIMIT, Unsaved, cleaned
from kwdsl.storage.encoding import decode_text
from kwdsl.storage.workbooks.text import workbook_in

_HEADING = re.compile(r"^\ufeff?(game|variant)\b", re.MULTILINE)


def is_rule_file(path: Path) -> bool:
    return path.suffix == ".kw"


def text_of(path: Path, unsaved: Unsaved) -> str:
    """A file's text as the editor shows it. Empty if it cannot be read."""
    if path in unsaved:
        return unsaved[path]
    with suppress(OSError):
        if path.is_file() and not workbook_in(path.name) and path.stat().st_size <= FILE_LIMIT:
            return decode_text(path.read_bytes())
    return ""


def rulebook_root(path: Path, unsaved: Unsaved) -> Path:
    """The path that `kwdsl check` would be given to check this file."""
    if is_rule_file(path) and _heading(path, unsaved):
        return path.parent if _heading_file(path.parent, unsaved) == path else path
    return next((folder for folder in path.parents if _heading_file(folder, unsaved)), path)


def _heading(path: Path, unsaved: Unsaved) -> str:
    """`game` or `variant` if the file has such a line, and otherwise empty."""
    found = _HEADING.search(text_of(path, unsaved))
    return found[1] if found else ""


def _heading_file(folder: Path, unsaved: Unsaved) -> Path | None:
    """The file whose heading makes a whole folder one rulebook. None for a folder of separate games or variants."""
    if os.path.isfile(folder / "game.kw"):
        return folder / "game.kw"
    headings = {file: _heading(file, unsaved) for file in _rule_files(folder)}
    games = [file for file, heading in headings.items() if heading == "game"]
    heads = games or [file for file, heading in headings.items() if heading]
    if len(heads) != 1:
        return None
    has_parts = "" in headings.values() or any(not _heading(file, unsaved) for file in _rule_files(folder / EXAMPLES))
    return heads[0] if has_parts or heads[0].name == "variant.kw" else None


def _rule_files(folder: Path) -> list[Path]:
    try:
        return [file for file in folder.glob("*.kw") if not file.name.startswith(".")]
    except OSError:
        return []


def sources_of(root: Path, unsaved: Unsaved) -> Sources:
    """A rulebook's files, with those that the editor has yet to save for the first time. Raises `RulebookError`."""
    if os.path.exists(root):
        gathered = gather(root, unsaved=unsaved, quiet=True)
        (*bases, own), passed_over = gathered.layers, gathered.passed_over
        new = (path for path in unsaved if is_rule_file(path) and not os.path.exists(path))
        for path in (path for path in new if path != root and rulebook_root(path, unsaved) == root):
            files = read_layer(path, unsaved).files if path.parent == root else {}
            text = cleaned(unsaved[path], path)
            own = replace(own, files=own.files | files | {path.relative_to(root).as_posix(): text})
    else:
        own, passed_over = read_layer(root, unsaved), ()
        bases = list(gather(base, unsaved=unsaved).layers) if (base := base_of(own)) else []
        if own.name in (COMMON, *(layer.name for layer in bases)):
            own = replace(own, name=f"{own.name}-{len(bases) + 1}")
    common = common_for(text for layer in (*bases, own) for text in layer.files.values())
    return Sources((*bases, own), common, passed_over=passed_over)


def single_file(path: Path, unsaved: Unsaved) -> Sources:
    """The sources of just one file, for when its rulebook cannot be gathered."""
    text = re.sub("\r\n?", "\n", text_of(path, unsaved))
    with suppress(RulebookError):
        text = cleaned(text, path)
    return Sources((Layer(f"{path.parent.name}.", {path.name: text}, str(path.parent)),), Layer(COMMON, {}))


def key_of(path: Path, sources: Sources) -> str | None:
    """The name by which the compiler knows a file, or None if it is not among the sources."""
    for layer in (*sources.layers, sources.common):
        folder = Path(layer.root).resolve()
        if layer.root and path.is_relative_to(folder) and (name := path.relative_to(folder).as_posix()) in layer.files:
            return f"{layer.name}/{name}"
    return None


def rulebooks_with(path: Path, others: Iterable[Path], unsaved: Unsaved) -> list[tuple[Sources, str]]:
    """The file's own rulebook, then those of the `others` that build on it, each with the file's key there.

    It is never empty: a file that is in no rulebook is taken by itself.
    """
    found = []
    for root in dict.fromkeys(rulebook_root(file, unsaved) for file in (path, *others)):
        with suppress(RulebookError):
            sources = sources_of(root, unsaved)
            if (key := key_of(path, sources)) and not (root == path and not _heading(path, unsaved)):
                found.append((sources, key))
    single = single_file(path, unsaved)
    return found or [(single, f"{single.layers[0].name}/{path.name}")]
