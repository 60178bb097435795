"""Pyodide and the wheels that a site needs. They are fetched once, at pinned versions, and kept in the cache."""

import hashlib
import importlib.util
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from base64 import b64encode
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from kwdsl import UsageError
from kwdsl.storage.paths import cache_folder

PYODIDE = "314.0.8"
"""static/site/python.js relies on this version's internals, so read it before changing this."""
_INTEGRITY = "74Wq1kXOC+CCEzAfxuRAO701nAcCMLjf8NrwvWpu8S41dVMXwXmLQ05dYB+F4e46AdnGo0oq7YHSVUpHsoarLQ=="
_TARGET = ("--python-version=3.14", "--platform=pyemscripten_2026_0_wasm32", "--platform=manylinux2014_x86_64")
_PYODIDE_FILES = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip")
_WHEELS = Path(__file__).with_name("wheels.txt")

Say = Callable[[str], None]


class Runtime(NamedTuple):
    pyodide: Path
    """A folder."""
    wheels: list[Path]


def program(name: str) -> str:
    """The path of `node` or `npm`."""
    if found := shutil.which(name):
        return found
    raise UsageError(f"Publishing needs `{name}`, which is not installed. Install Node.js 20 or later, with npm.")


def run(command: list[str], failure: str, folder: Path) -> None:
    """Raises `UsageError` with the end of the program's own output."""
    done = subprocess.run(
        command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace"
    )
    if done.returncode:
        lines = [line[:300] for line in (done.stdout + done.stderr).splitlines() if line.strip()]
        raise UsageError("\n    ".join([f"{failure} Nothing was published.", *lines[-12:]]))


def fetched(say: Say) -> Runtime:
    pins = hashlib.sha256(_WHEELS.read_bytes()).hexdigest()[:12]
    pyodide = _cached(f"pyodide-{PYODIDE}", _fetch_pyodide, len(_PYODIDE_FILES), say)
    wheels = _cached(f"wheels-{pins}", _fetch_wheels, len(_pinned()), say)
    return Runtime(pyodide, sorted(wheels.glob("*.whl")))


def _pinned() -> list[str]:
    return [line.partition("==")[0] for line in _WHEELS.read_text(encoding="utf-8").splitlines() if line[:1].isalpha()]


def _cached(name: str, fetch: Callable[[Path, Say], None], count: int, say: Say) -> Path:
    """A folder of `count` files. It appears whole or not at all, and is fetched again if a cleaner has thinned it."""
    folder = cache_folder().resolve() / "publish" / name
    if len(list(folder.glob("*"))) < count:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            (draft := Path(scratch, name)).mkdir()
            fetch(draft, say)
            if len(list(folder.glob("*"))) < count:
                shutil.rmtree(folder, ignore_errors=True)
            with suppress(OSError):  # Another process has just fetched it too.
                os.rename(draft, folder)
    return folder


def _fetch_pyodide(folder: Path, say: Say) -> None:
    npm = program("npm")
    say(f"Fetching Pyodide {PYODIDE} with npm (6 MB). It is kept for next time.")
    run([npm, "pack", f"pyodide@{PYODIDE}", "--loglevel=error"], "npm could not fetch Pyodide.", folder.parent)
    archive = folder.parent / f"pyodide-{PYODIDE}.tgz"
    if b64encode(hashlib.sha512(archive.read_bytes()).digest()).decode() != _INTEGRITY:
        raise UsageError(f"What npm fetched is not Pyodide {PYODIDE}: its checksum differs. Nothing was published.")
    with tarfile.open(archive) as opened:
        for name in _PYODIDE_FILES:
            if member := opened.extractfile(f"package/{name}"):
                (folder / name).write_bytes(member.read())


def _fetch_wheels(folder: Path, say: Say) -> None:
    pip = [sys.executable, "-m", "pip"]
    if not importlib.util.find_spec("pip"):
        if not (found := shutil.which("pip3") or shutil.which("pip")):
            raise UsageError("Publishing needs `pip`, which is not installed. `python -m ensurepip` installs it.")
        pip = [found]
    say(f"Fetching {len(_pinned())} Python packages with pip (3 MB). They are kept for next time.")
    options = "--quiet", "--disable-pip-version-check", "--no-deps", "--only-binary=:all:", "--require-hashes"
    command = [*pip, "download", *options, *_TARGET, "--requirement", str(_WHEELS), "--dest", str(folder)]
    run(command, "pip could not fetch the packages.", folder.parent)
