"""Finds and reads a rulebook's files. The later stages read its texts only from the `Sources` that this gives.

Nothing has been parsed yet, so regular expressions find the lines that name other files.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from pathlib import Path

from kwdsl.compiler.diagnostics import Diagnostic, RulebookError, refuse
from kwdsl.storage.paths import bundled_games, bundled_root, bundled_variants
from kwdsl.storage.workbooks.text import SUFFIXES, workbook_in
from kwdsl_interpreter.english import suggestion

from . import workbooks
from .library import USE
from .owned import sheets_alone
from .sources import COMMON, Layer, Sources
from .texts import Unsaved, read_all, read_text

SHEET_SUFFIXES = (".csv", ".tsv", *SUFFIXES)
_VARIANT = re.compile(r'^variant[ \t]+"[^"\n]*"[ \t]+of[ \t]+(?:"([^"\n]*)"|([\w-]+))', re.MULTILINE)
_SHEET = re.compile(r'from(?<!\wfrom)[ \t]+"([^"\n]+)"')  # A leading `\b` would make the search much slower.


def check_access(path: str | os.PathLike[str]) -> None:
    """Refuses what may not be looked at, which `exists` and `rglob` would take to be missing or empty."""
    try:
        os.listdir(path) if os.path.isdir(path) else os.stat(path)
    except PermissionError as error:
        help = "Check the permissions of this path, and of the folders above it."
        raise refuse(path, f"This cannot be read: {error.strerror}.", help) from None
    except (OSError, ValueError):
        pass  # The caller has a better message for a name that leads nowhere.


def _locate(name: str | os.PathLike[str], beside: Path | None = None) -> Path:
    """A bundled game's id comes before a path, and a path before the id of a bundled variant."""
    path = (beside or Path()) / name
    if isinstance(name, str) and name in bundled_games():
        return bundled_root() / name
    if isinstance(name, str) and not os.path.exists(path) and name in bundled_variants():
        return bundled_variants()[name]
    check_access(path)
    if not os.path.exists(path) or not str(name):
        hint = (
            suggestion(str(name), (*bundled_games(), *bundled_variants()))
            or f"The bundled games are {', '.join(bundled_games())}."
        )
        raise refuse(name, "There is no such game, folder or file.", hint)
    return path.parent if path.name == "game.kw" else path


def read_layer(path: Path, unsaved: Unsaved | None) -> Layer:
    """A folder's rule files, or a single one, with the sheets that they name. A game's folder omits its variants."""
    root = path if path.is_dir() else path.parent
    inside = root.resolve()

    def is_own(file: Path) -> bool:
        """Whether it is a rule file or a sheet, is not hidden, and is inside the folder even if it is a link."""
        if not (os.path.isfile(file) and (real := file.resolve()).is_relative_to(inside)):
            return False
        parts = (*real.relative_to(inside).parts, *Path(os.path.relpath(file, root)).parts)
        return real.suffix.lower() in (".kw", *SHEET_SUFFIXES) and not any(part.startswith(".") for part in parts)

    if root != path and path.suffix.lower() in SUFFIXES:
        help = "A workbook alone is a variant: name its game, and give the workbook with --variant."
        workbooks.refuse_lock_file(path)
        raise refuse(path, "This is a workbook, and not a rule file.", help)
    found = [path] if root != path else sorted(filter(is_own, root.rglob("*.kw")))
    texts = read_all(root, [file.relative_to(root).as_posix() for file in found], unsaved)
    if not texts:
        help = "A folder of CSV files alone is a variant: name its game, and give the folder with --variant."
        raise refuse(path, "This folder holds no .kw file.", help)
    if root == path and any(re.search(r"^game[ \t]", text, re.MULTILINE) for text in texts.values()):
        texts = {name: text for name, text in texts.items() if not _VARIANT.search(text)}
    sheets = {name for text in texts.values() for name in _SHEET.findall(text) if not name.endswith(".kw")}
    in_books = {name: book for name in sorted(sheets) if (book := workbook_in(name))}
    texts |= read_all(root, [name for name in sorted(sheets - in_books.keys()) if is_own(root / name)], unsaved)
    for name, (file, title) in in_books.items():
        if is_own(root / file):
            texts[name] = workbooks.read_sheet(root / file, title)
    return Layer(inside.name if root == path else path.stem, texts, str(root))


def base_of(layer: Layer) -> Path | None:
    """What a variant's heading says that it is a variant of. None for a game."""
    for name, text in layer.files.items():
        if name.endswith(".kw") and (found := _VARIANT.search(text)):
            try:
                base = _locate(found[1] or found[2], Path(layer.root))
                if not (any(base.glob("*.kw")) if base.is_dir() else base.resolve().suffix == ".kw"):
                    raise refuse(base, "", "A base is a .kw file, or a folder that holds one.")
                return base
            except RulebookError as error:
                line, column = text.count("\n", 0, found.start()) + 1, found.start(found.lastindex or 0) - found.start()
                message = f"There is no game named {found[1] or found[2]} to base this variant on."
                where = "A path goes in quotes, and starts from the folder of the variant's file"
                if os.path.isfile(Path(layer.root, "game.kw")):
                    where += ': the game beside it is "game.kw"'
                help = f"{error.diagnostics[0].help}\n    {where}."
                raise refuse(Path(layer.root, name), message, help, line, column + 1) from None
    return None


def gather(
    game: str | os.PathLike[str],
    variants: Iterable[str | os.PathLike[str]] = (),
    unsaved: Unsaved | None = None,
    *,
    quiet: bool = False,
) -> Sources:
    """The files of a game, given by id or path, and of its variants and whatever those are based on.

    It logs a warning for each workbook that it passes over, unless it is `quiet` because the caller will show those.
    """
    layers: dict[Path, Layer] = {}
    passed_over: list[Diagnostic] = []

    def add(path: Path, wanted_by: tuple[Path, ...]) -> None:
        if path.resolve() in wanted_by:
            raise refuse(path, "This variant is based on itself.")
        if path.resolve() not in layers:
            own = None if wanted_by else sheets_alone(path, list(layers.values()), unsaved)
            layer = own[0] if own else read_layer(path, unsaved)
            passed_over.extend(own[1] if own else workbooks.newer_beside(Path(layer.root), layer.files, is_named=True))
            base = None if own else base_of(layer)
            if base:
                add(base, (*wanted_by, path.resolve()))
            elif layers and not own:
                first = next(iter(layers.values())).name
                if wanted_by:
                    raise refuse(wanted_by[0], f"This is a variant of {layer.name}, not of {first}.")
                raise refuse(path, "This is not a variant.", f'A variant starts with: variant "Its title" of {first}')
            taken = {COMMON, *(known.name for known in layers.values())}
            name = layer.name if layer.name not in taken else f"{layer.name}-{len(layers) + 1}"
            layers[path.resolve()] = Layer(name, layer.files, layer.root)

    add(_locate(game), ())
    for name in variants:
        if name not in bundled_variants():
            check_access(name)
        if not os.path.exists(name) and name not in bundled_variants():
            hint = suggestion(str(name), bundled_variants()) or "Give the path of its .kw file or its folder."
            raise refuse(name, "There is no such variant.", hint)
        add(Path(name) if os.path.exists(name) else bundled_variants()[str(name)], ())
    for warning in () if quiet else passed_over:
        workbooks.announce(warning)
    common = common_for(text for layer in layers.values() for text in layer.files.values())
    return Sources(tuple(layers.values()), common, passed_over=tuple(passed_over))


def common_for(texts: Iterable[str]) -> Layer:
    """The common files that these texts use."""
    root, used = bundled_root() / COMMON, dict[str, str]()
    wanted = [name for text in texts for name in USE.findall(text)]
    while wanted:
        file = root / f"{wanted.pop()}.kw"
        if file.name not in used and file.is_file():
            used[file.name] = read_text(file)
            wanted += USE.findall(used[file.name])
    return Layer(COMMON, dict(sorted(used.items())), str(root))


def without_variants(sources: Sources) -> Sources:
    return Sources(sources.layers[:1], common_for(sources.layers[0].files.values()))
