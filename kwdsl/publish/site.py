"""The site's files, and the folder that they go in.

All but a few files are in two folders that are named for their contents. So no cache can mix the files of two
publishings, and a browser keeps the runtime when only the game has changed.
"""

import gzip
import hashlib
import html
import json
import os
import re
import shutil
import zipfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from kwdsl import UsageError
from kwdsl.authoring.files import write_all
from kwdsl.storage.templates import template

from .contents import Contents, gathered
from .image import STATIC, Image, built, bundled
from .runtime import PYODIDE, Runtime, Say, fetched, program

MARKER = "kwdsl-site.json"
"""Says that a folder is a site of ours, and lists the names in it that publishing may replace."""
_AT_THE_TOP = ("icon.svg", "kwdsl-table.js", "site/launch.js")
_UNUSED = re.compile(r"index\.html|workshop/.+/.+")
"""A site has a page of its own, and never opens the workshop's tabs."""
_OWN_NAME = re.compile(r"(game|runtime)-[0-9a-f]{12}|index\.html|LICENCES\.txt|icon\.svg|kwdsl-table\.js|launch\.js")

Files = dict[str, bytes]


def publish(game: str, variants: Sequence[str], folder: Path, *, map_picture: bool, say: Say) -> int:
    """Gives the site's size in bytes. Raises `UsageError` or `RulebookError`, having changed nothing."""
    _own_names(folder)
    contents = gathered(game, variants)
    if contents.clash:
        say("These variants cannot all be played together, so the site starts with only the first one ticked.")
    pictures = contents.pictures() if map_picture else {}
    if map_picture and not pictures:
        raise UsageError("There is no fitted picture of the printed map beside these rules. The workshop adds one.")
    if contents.pictured() and not map_picture:
        say("The picture of the printed map is left out. If you have the right to publish it, add --map-picture.")
    program("node")
    runtime = fetched(say)
    files = _files(contents, runtime, built(contents, runtime, say), pictures)
    _write(folder, files)
    return sum(map(len, files.values()))


def _packed(data: bytes) -> bytes:
    """A plain file server compresses nothing. These are named `.bin`, since some servers would unpack a `.gz`."""
    return gzip.compress(data, 6, mtime=0)


def _in_folder(stem: str, files: Files) -> tuple[str, Files]:
    digest = hashlib.sha256(bundled(files)).hexdigest()[:12]
    return f"{stem}-{digest}", {f"{stem}-{digest}/{name}": data for name, data in files.items()}


def _files(contents: Contents, runtime: Runtime, image: Image, pictures: Mapping[str, bytes]) -> Files:
    runtime_folder, files = _in_folder(
        "runtime",
        {
            # Some servers give `.mjs` a type that browsers will not run.
            "pyodide.js": (runtime.pyodide / "pyodide.mjs").read_bytes(),
            "module.bin": _packed((runtime.pyodide / "pyodide.asm.mjs").read_bytes()),
            "wasm.bin": _packed((runtime.pyodide / "pyodide.asm.wasm").read_bytes()),
            "extension.bin": _packed(image.extension),
        },
    )
    static = {path.relative_to(STATIC).as_posix(): path for path in sorted(STATIC.rglob("*")) if path.is_file()}
    own = {name: path.read_bytes() for name, path in static.items() if not _UNUSED.fullmatch(name)}
    files |= {Path(name).name: own.pop(name) for name in _AT_THE_TOP}
    own |= {"memory.bin": _packed(image.memory), "files.bin": _packed(image.files), "stdlib.bin": _packed(image.stdlib)}
    if pictures:
        own["pictures.bin"] = _packed(bundled(pictures))
    game_folder, own = _in_folder("game", own)
    files |= own
    settings = {
        "title": contents.offer.game.title,
        "ticked": contents.offer.ticked,
        "downloads": {Path(name).stem: [name, len(data)] for name, data in files.items() if name.endswith(".bin")},
        "runtime": runtime_folder,
        "game": game_folder,
    }
    return files | {"LICENCES.txt": _licences(runtime), "index.html": _page(game_folder, settings).encode()}


def _page(folder: str, settings: Mapping[str, object]) -> str:
    """It takes its styles and the table's markup from the served page."""
    served = (STATIC / "index.html").read_text(encoding="utf-8")
    styles = map(html.unescape, re.findall(r'<link rel="stylesheet" href="([^"]+)"', served))
    return template(__package__, "index.html").render(
        settings=settings,
        styles=[f"{folder}/{name}" for name in (*styles, "site/site.css")],
        templates=re.findall(r"<template.*?</template>", served, re.DOTALL),
    )


def _licences(runtime: Runtime) -> bytes:
    texts = Path(__file__).with_name("licences")
    source = f"unchanged. Its source is at https://github.com/pyodide/pyodide/tree/{PYODIDE}"
    parts = {
        "kwdsl, the referee and the table": (texts / "kwdsl.txt").read_bytes(),
        f"Pyodide {PYODIDE}, {source}": (texts / "pyodide.txt").read_bytes(),
        "Python, which is part of Pyodide": (texts / "python.txt").read_bytes(),
    }
    for wheel in runtime.wheels:
        with zipfile.ZipFile(wheel) as archive:
            names = (name for name in archive.namelist() if re.search(r"\.dist-info/(licenses/.|LICEN)", name))
            parts[" ".join(wheel.name.split("-")[:2])] = b"\n".join(map(archive.read, names))
    opening = b"This site includes the software below. These licences do not cover the game's own rules or pictures.\n"
    return opening + b"".join(f"\n\n{'=' * 80}\n{name}\n{'=' * 80}\n\n".encode() + text for name, text in parts.items())


def _own_names(folder: Path) -> set[str]:
    """What an earlier publishing put there. A folder with nothing but hidden files, such as `.git`, counts as empty."""
    if not os.path.lexists(folder):
        return set()
    if not folder.is_dir():
        raise UsageError(f"{folder} is not a folder. Name a new folder for the site.")
    with suppress(OSError, ValueError, LookupError, TypeError):
        return set(filter(_OWN_NAME.fullmatch, json.loads((folder / MARKER).read_bytes())["published"]))
    if others := sorted(name for name in os.listdir(folder) if not name.startswith(".")):
        raise UsageError(
            f"{folder} holds {others[0]}, and is not a site that `kwdsl publish` made. Name a new or empty folder."
        )
    return set()


def _write(folder: Path, files: Files) -> None:
    """The old site works until the page is replaced, which is done last. The owner's other files are left alone."""
    old, new = _own_names(folder), {name.partition("/")[0] for name in files}
    if taken := sorted(name for name in new - old if os.path.lexists(folder / name)):
        raise UsageError(f"{folder / taken[0]} was not made by `kwdsl publish`. Move it away, or name another folder.")

    def marker(names: set[str]) -> dict[Path, bytes]:
        return {folder / MARKER: json.dumps({"published": sorted(names)}, indent=1).encode()}

    write_all(marker(old | new), force=True)
    write_all({folder / name: data for name, data in files.items()}, force=True)
    for path in (folder / name for name in old - new):
        shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink(missing_ok=True)
    write_all(marker(new), force=True)
