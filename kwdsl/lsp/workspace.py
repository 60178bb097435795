"""The rulebook that a file is part of: a game's folder, a variant's folder, or the file by itself."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from kwdsl.compiler.diagnostics import RulebookError
from kwdsl.compiler.load.files import base_of, common_for, gather, read_layer
from kwdsl.compiler.load.sources import COMMON, EXAMPLES, Layer, Sources
from kwdsl.compiler.load.texts import FILE_LIMIT, Unsaved, cleaned, decoded

_HEADING = re.compile(r"^\ufeff?(game|variant)\b", re.MULTILINE)


def is_rule_file(path: Path) -> bool:
    return path.suffix == ".kw"


def text_of(path: Path, unsaved: Unsaved) -> str:
    """As an editor shows it. Empty if it cannot be read."""
    if path in unsaved:
        return unsaved[path]
    with suppress(OSError):
        if path.is_file() and path.stat().st_size <= FILE_LIMIT:
            return decoded(path.read_bytes())
    return ""


def home_of(path: Path, unsaved: Unsaved) -> Path:
    """What `kwdsl check` would be given."""
    if is_rule_file(path) and _heading(path, unsaved):
        return path.parent if _head_of(path.parent, unsaved) == path else path
    return next((folder for folder in path.parents if _head_of(folder, unsaved)), path)


def _heading(path: Path, unsaved: Unsaved) -> str:
    found = _HEADING.search(text_of(path, unsaved))
    return found[1] if found else ""


def _head_of(folder: Path, unsaved: Unsaved) -> Path | None:
    """The file whose heading makes a whole folder one rulebook."""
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


def sources_of(home: Path, unsaved: Unsaved) -> Sources:
    """Its files, with those that the editor has yet to save for the first time. Raises `RulebookError`."""
    if os.path.exists(home):
        *bases, own = gather(home, unsaved=unsaved).layers
        new = (path for path in unsaved if is_rule_file(path) and not os.path.exists(path))
        for path in (path for path in new if path != home and home_of(path, unsaved) == home):
            files = read_layer(path, unsaved).files if path.parent == home else {}
            text = cleaned(unsaved[path], path)
            own = replace(own, files=own.files | files | {path.relative_to(home).as_posix(): text})
    else:
        own = read_layer(home, unsaved)
        bases = list(gather(base, unsaved=unsaved).layers) if (base := base_of(own)) else []
        if own.name in (COMMON, *(layer.name for layer in bases)):
            own = replace(own, name=f"{own.name}-{len(bases) + 1}")
    return Sources((*bases, own), common_for(text for layer in (*bases, own) for text in layer.files.values()))


def alone(path: Path, unsaved: Unsaved) -> Sources:
    """One file, for when its rulebook cannot be gathered."""
    text = re.sub("\r\n?", "\n", text_of(path, unsaved))
    with suppress(RulebookError):
        text = cleaned(text, path)
    return Sources((Layer(f"{path.parent.name}.", {path.name: text}, str(path.parent)),), Layer(COMMON, {}))


def key_of(path: Path, sources: Sources) -> str | None:
    """The name by which the compiler knows a file."""
    for layer in (*sources.layers, sources.common):
        root = Path(layer.root).resolve()
        if layer.root and path.is_relative_to(root) and (name := path.relative_to(root).as_posix()) in layer.files:
            return f"{layer.name}/{name}"
    return None


def rulebooks_with(path: Path, others: Iterable[Path], unsaved: Unsaved) -> list[tuple[Sources, str]]:
    """The file's own rulebook, then those of other files that build on it, each with the file's key there."""
    found = []
    for home in dict.fromkeys(home_of(file, unsaved) for file in (path, *others)):
        with suppress(RulebookError):
            sources = sources_of(home, unsaved)
            if (key := key_of(path, sources)) and not (home == path and not _heading(path, unsaved)):
                found.append((sources, key))
    single = alone(path, unsaved)
    return found or [(single, f"{single.layers[0].name}/{path.name}")]
