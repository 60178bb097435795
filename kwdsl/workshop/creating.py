"""New projects: a variant of a game or of another variant, or a blank game."""

import os
import re
import shutil
import tempfile
import unicodedata
from collections.abc import Mapping
from importlib.resources import files
from itertools import count
from pathlib import Path

from kwdsl import UsageError
from kwdsl.authoring.export import as_csv
from kwdsl.compiler.load.sources import COMMON
from kwdsl.service.lobby.names import file_name, folded
from kwdsl.storage import atomic
from kwdsl.storage.paths import bundled_games, bundled_variants

from .project import Project
from .shop import Workshop


def quoted(text: str) -> str:
    """A user's words as a text in a rule file, which has no way to escape a quote or a line break."""
    words = " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())
    return '"' + re.sub('["“”]', "'", words) + '"'


def variant_files(shop: Workshop, title: str, base: str) -> dict[str, bytes]:
    """`base` is an id in the catalogue."""
    path = shop.service.rulebooks.paths().get(base)
    if path is None:
        raise UsageError(f"No game or variant {base!r} is served.")
    bundled = {found.resolve(): name for name, found in bundled_variants().items()}
    if base in bundled_games():
        named = base
    elif path.resolve() in bundled:
        named = bundled[path.resolve()]
    else:
        named = f'"{Path(os.path.relpath(path, shop.folder / "new")).as_posix()}"'
    return {"variant.kw": f"variant {quoted(title)} of {named}\n".encode()}


def game_files(title: str, columns: int, rows: int) -> dict[str, bytes]:
    """A small game on the library's mechanics, with a clear map and one counter a side."""
    found = {file.name: file.read_bytes() for file in files(__package__).joinpath("blank").iterdir()}
    found["game.kw"] = found["game.kw"].replace(b'"Blank"', quoted(title).encode(), 1)
    hexes = ([f"{column:02}{row:02}", "clear"] for column in range(1, columns + 1) for row in range(1, rows + 1))
    return found | {"hexes.csv": as_csv(iter([["hex", "terrain"], *hexes]))}


def create(shop: Workshop, title: str, contents: Mapping[str, bytes]) -> Project:
    """Its folder is named after the title, and appears whole. Nothing that is there already is touched."""
    if not title.strip():
        raise UsageError("Give it a name.")
    if "game.kw" in contents and (shop.folder / "game.kw").exists():
        raise UsageError("The served folder is itself a game, and cannot hold another. Serve the folder above it.")
    try:
        draft = Path(tempfile.mkdtemp(prefix=".", dir=shop.folder))
        try:
            shutil.copymode(shop.folder, draft)
            for name, data in contents.items():
                with atomic.drafted(draft / name, data, mode=0o644, durable=True) as written:
                    atomic.replace(written, draft / name)
            folder = draft.rename(shop.folder / _free_name(shop, title))
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        atomic.sync_folder(shop.folder)
    except OSError as error:
        raise UsageError(f"The served folder cannot be written: {error.strerror}.") from None
    return shop.project(folder.name)


def _free_name(shop: Workshop, title: str) -> str:
    """A name that the catalogue gives to something else would not be this folder's id."""
    stem = re.sub(r"\W+", "-", re.sub("['’]", "", unicodedata.normalize("NFC", title).lower()))[:40].strip("-_")
    try:
        file_name(stem)
    except UsageError:
        stem = f"my-{stem or 'game'}"
    names = (*os.listdir(shop.folder), *shop.service.rulebooks.paths(), *bundled_variants(), COMMON)
    taken = {folded(name).removesuffix(".kw") for name in names}
    return next(name for number in count(1) if (name := stem if number == 1 else f"{stem}-{number}") not in taken)
