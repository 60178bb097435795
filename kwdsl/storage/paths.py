"""What this installation holds, and where it keeps its cache."""

import hashlib
import os
from functools import cache
from itertools import chain
from pathlib import Path

from platformdirs import user_cache_path

import kwdsl_interpreter

_PACKAGE = Path(__file__).parents[1]
_INTERPRETER = Path(kwdsl_interpreter.__file__).parent
_DATA = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent
"""Where the grammar, rulebooks and examples are: inside the package in a wheel, and beside it in a checkout."""

GRAMMAR = _DATA / "grammar" / "kw.lark"


def bundled_root() -> Path:
    return _DATA / "rulebooks"


def bundled_games() -> list[str]:
    return sorted(path.parent.name for path in bundled_root().glob("*/game.kw"))


def bundled_examples() -> Path:
    return bundled_root().parent / "examples"


def bundled_variants(game: str = "*") -> dict[str, Path]:
    """Each is a .kw file or a folder, and goes by its name."""
    found = sorted((bundled_examples() / "variants").glob(f"{game}/*"))
    return {path.stem: path for path in found if path.is_dir() or path.suffix == ".kw"}


def cache_folder() -> Path:
    return Path(os.environ.get("KWDSL_CACHE") or user_cache_path("kwdsl"))


@cache
def code_digest() -> str:
    """A hash of the grammar and all our Python, so that no cache outlives the code that filled it.

    It is the same on every system. A published site holds only bytecode, and is given the hash of its sources.
    """
    if (given := _PACKAGE / "data" / "digest").is_file():
        return given.read_text(encoding="ascii")
    digest = hashlib.sha256()
    files = [str(GRAMMAR)]
    for folder, folders, names in chain(os.walk(_PACKAGE), os.walk(_INTERPRETER)):
        folders[:] = sorted(set(folders) - {"__pycache__", "data", "static"})
        files += (os.path.join(folder, name) for name in sorted(names) if name.endswith(".py"))
    for name in files:
        with open(name, "rb", buffering=0) as file:
            digest.update(file.read().replace(b"\r\n", b"\n"))
    return digest.hexdigest()
