"""What this installation holds, and where it keeps its cache."""

import hashlib
import os
from functools import cache
from importlib.resources import files
from pathlib import Path

from platformdirs import user_cache_path


def bundled_root() -> Path:
    return Path(str(files("kwdsl.rulebooks")))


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
def digest_of(*packages: str) -> str:
    """Of the code in some of our packages. It is the same on every system."""
    digest = hashlib.sha256()
    for root in (Path(str(files(f"kwdsl.{package}"))) for package in packages):
        for file in sorted((*root.rglob("*.py"), *root.glob("*.lark")), key=Path.as_posix):
            digest.update(file.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()
