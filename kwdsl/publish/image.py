"""Python as a browser will resume it: a snapshot of its memory with the game loaded, and the files beneath it.

Node runs Pyodide here, since bytecode and snapshots are good only for the very Python that made them.
"""

import hashlib
import io
import json
import shutil
import tempfile
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import kwdsl_interpreter
from kwdsl.storage import atomic

from .contents import Contents
from .runtime import PYODIDE, Runtime, Say, program, run
from .worker.warming import CACHE, OFFER

LIBRARY = "/lib/python3.14/site-packages"
SHIPPED = (
    *("__init__.py", "api", "authoring", "bots", "compiler", "doctrine", "picture", "public.py", "record"),
    *("referee", "service", "storage", "text.py", "publish/__init__.py", "publish/worker"),
)
"""The parts of this package that the browser may import."""
_PACKAGE = Path(__file__).parents[1]
STATIC = _PACKAGE / "web" / "static"
_UNUSED = ("pydantic/v1/", "pydantic/mypy.py", "lark/tools/", "lark/__pyinstaller/")
UNUSED_STDLIB = (
    *("_pydatetime", "_pyio", "_pyrepl", "argparse", "bdb", "cProfile", "configparser", "ctypes", "doctest", "ftplib"),
    *("http", "imaplib", "mailbox", "modulefinder", "multiprocessing", "optparse", "pdb", "pickletools", "plistlib"),
    *("poplib", "profile", "pstats", "pydoc", "pydoc_data", "smtplib", "socketserver", "sqlite3", "tarfile", "trace"),
    *("unittest", "wave", "wsgiref", "xmlrpc"),
)
"""Modules and packages that a site leaves out. They serve networks, terminals, debugging and other systems."""
_KEPT = (".py", ".html", ".lark", "-emscripten.so")

_COMPILE = """
import py_compile, zipfile
from pathlib import Path

with zipfile.ZipFile("/made.zip", "w") as made:
    for source in Path("/sources").rglob("*.py"):
        key, *path = source.parts[2:]
        optimize = 0 if path[0].startswith("kwdsl") else 2  # The libraries' docstrings are large.
        py_compile.compile(source, "/one.pyc", "/".join(path), doraise=True, optimize=optimize,
                           invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH)
        made.write("/one.pyc", key)
"""
_WARM = "from kwdsl.publish.worker import warming; host = warming.warmed('/made.zip')"


class Image(NamedTuple):
    memory: bytes
    files: bytes
    """As `bundled` gives them."""
    stdlib: bytes
    """A zip file of what the snapshot lacks."""
    extension: bytes
    """pydantic-core's compiled library. It is apart from the files so that browsers keep it between publishings."""


def bundled(files: Mapping[str, bytes]) -> bytes:
    """A line of JSON with each file's path and size, and then their contents. static/site/python.js reads it."""
    index = json.dumps([[name, len(data)] for name, data in files.items()])
    return b"".join([index.encode(), b"\n", *files.values()])


def built(contents: Contents, runtime: Runtime, say: Say) -> Image:
    library = _library(runtime)
    extension = library.pop(next(name for name in library if name.endswith(".so")))
    sources = {name: data for name, data in library.items() if name.endswith(".py")}
    library = {name: data for name, data in library.items() if name not in sources}
    with tempfile.TemporaryDirectory() as scratch:
        baker = _Baker(runtime, Path(scratch), extension)
        library |= _bytecode(sources, baker, runtime.pyodide.with_name(f"bytecode-{PYODIDE}.zip"), say)
        library |= {f"kwdsl/data/{name}": data for name, data in contents.data_files().items()}
        files = {f"{LIBRARY}/{name}": data for name, data in library.items()}
        contents.fill_cache(cache := Path(scratch, "cache"))
        files |= {f"{CACHE}/{path.relative_to(cache).as_posix()}": path.read_bytes() for path in cache.rglob("*.*")}
        say("Starting the game under Pyodide, so that browsers need only resume it.")
        made = baker.run(_WARM, files | {OFFER: contents.offer.model_dump_json().encode()}, snapshot=True)
        # A module that is in the snapshot is never imported again.
        loaded = set(json.loads(made["loaded"]))
        files = {name: data for name, data in files.items() if name not in loaded}
        return Image(Path(scratch, "memory").read_bytes(), bundled(files), _stdlib(runtime, loaded), extension)


def _library(runtime: Runtime) -> dict[str, bytes]:
    """By their paths in site-packages."""
    files: dict[str, bytes] = {}
    for wheel in runtime.wheels:
        files |= _unzipped(wheel.read_bytes())
    for part in (Path(kwdsl_interpreter.__file__).parent, *(_PACKAGE / name for name in SHIPPED)):
        top = _PACKAGE.parent if part.is_relative_to(_PACKAGE) else part.parent
        found = (path for path in (part, *sorted(part.rglob("*"))) if path.is_file())
        files |= {path.relative_to(top).as_posix(): path.read_bytes() for path in found}
    return {name: data for name, data in files.items() if name.endswith(_KEPT) and not name.startswith(_UNUSED)}


def _stdlib(runtime: Runtime, loaded: set[str]) -> bytes:
    """Its entries are not compressed, since the whole compresses better."""
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, data in _unzipped((runtime.pyodide / "python_stdlib.zip").read_bytes()).items():
            module = name.partition("/")[0].partition(".")[0]
            if f"/lib/python314.zip/{name}" not in loaded and module not in UNUSED_STDLIB:
                archive.writestr(zipfile.ZipInfo(name), data)
    return packed.getvalue()


def _unzipped(data: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


class _Baker:
    def __init__(self, runtime: Runtime, scratch: Path, extension: bytes) -> None:
        self._pyodide, self._scratch = runtime.pyodide, scratch
        (scratch / "extension").write_bytes(extension)
        shutil.copyfile(STATIC / "site" / "python.js", scratch / "python.mjs")
        shutil.copyfile(Path(__file__).with_name("bake.mjs"), scratch / "bake.mjs")

    def run(self, script: str, files: Mapping[str, bytes], *, snapshot: bool = False) -> dict[str, bytes]:
        """Runs Python among these files, and gives what it has put in `/made.zip`."""
        (self._scratch / "files").write_bytes(bundled(files))
        (self._scratch / "script.py").write_text(script, encoding="utf-8")
        command = [program("node"), "bake.mjs", str(self._pyodide), *(["memory"] if snapshot else [])]
        run(command, "Node could not run Pyodide. It needs Node.js 20 or later.", self._scratch)
        return _unzipped((self._scratch / "made.zip").read_bytes())


def _bytecode(sources: Mapping[str, bytes], baker: _Baker, cache: Path, say: Say) -> dict[str, bytes]:
    """Each source's `.pyc`. The cache holds those of the last publishing, by the hash of their paths and sources."""
    keys = {name: hashlib.sha256(f"{_COMPILE}{name}\0".encode() + data).hexdigest() for name, data in sources.items()}
    known: dict[str, bytes] = {}
    with suppress(OSError, zipfile.BadZipFile):
        known = _unzipped(cache.read_bytes())
    if missing := {f"/sources/{key}/{name}": sources[name] for name, key in keys.items() if key not in known}:
        say("Compiling the referee for Pyodide. This too is kept for next time.")
        known |= baker.run(_COMPILE, missing)
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            for key in keys.values():
                archive.writestr(key, known[key])
        with suppress(OSError):
            atomic.write(cache, packed.getvalue())
    return {f"{name}c": known[key] for name, key in keys.items()}
