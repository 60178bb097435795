"""The rulebooks and variants on offer. A request names one only by its id here, and never by a path."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from kwdsl import Rulebook, RulebookError, games, load
from kwdsl.api.rulebook import rules_of
from kwdsl.compiler.load.files import gather
from kwdsl.compiler.load.texts import FILE_LIMIT, decoded
from kwdsl.storage.paths import bundled_root, bundled_variants

from .messages import Listed, Refusal

_HEADING = re.compile(r'^(game|variant)[ \t]+["“]([^"”\n]*)', re.MULTILINE)
Stamp = tuple[tuple[str, int, int], ...]


def inside(path: Path, folder: Path) -> bool:
    """False for a link that leads out of the folder."""
    with suppress(OSError, RuntimeError):
        return path.resolve().is_relative_to(folder.resolve())
    return False


def _title(path: Path) -> str | None:
    """None unless it is a game or a variant."""
    with suppress(OSError):
        files = [path / "game.kw"] if (path / "game.kw").is_file() else sorted(path.glob("*.kw")) or [path]
        for file in files:
            if file.suffix == ".kw" and inside(file, path) and file.is_file() and file.stat().st_size <= FILE_LIMIT:
                if found := _HEADING.search(decoded(file.read_bytes())):
                    return found[2]
    return None


class Shelf:
    def __init__(self, places: Sequence[Path]) -> None:
        self.places = places
        self._found: dict[str, Path] = {}

    def _own(self) -> Iterator[Path]:
        for place in self.places:
            if place.is_file() or (place / "game.kw").is_file():
                yield place.resolve()
            with suppress(OSError):
                visible = (path for path in sorted(place.iterdir()) if not path.name.startswith("."))
                yield from (path for path in visible if path.name != "game.kw" and inside(path, place))

    def _paths(self) -> dict[str, Path]:
        found = {name: bundled_root() / name for name in games()}
        found |= {f"{game}/{name}": path for game in games() for name, path in bundled_variants(game).items()}
        for path in self._own():
            if path.name.isprintable() and _title(path) is not None:
                name = f"{path.resolve().parent.name}/{path.name}" if path.name in found else path.name
                if path.resolve() not in (known.resolve() for known in found.values()):
                    found.setdefault(name, path)
        self._found = found
        return found

    def listed(self) -> list[Listed]:
        """A variant whose game is not on the shelf is listed as a game."""
        paths = self._paths()
        entries = {path.resolve(): Listed(id=name, title=_title(path) or name) for name, path in paths.items()}
        tops: list[Listed] = []
        for path, entry in entries.items():
            base = None
            with suppress(RulebookError):
                layers = () if entry.id in games() else gather(path).layers
                if len(layers) > 1:
                    root = Path(layers[0].root).resolve()
                    base = entries.get(root / f"{layers[0].name}.kw") or entries.get(root)
            (base.variants if base else tops).append(entry)
        return tops

    def load(self, ids: Sequence[str]) -> Rulebook:
        """The game, and then its variants."""
        paths = self._paths()
        if missing := [name for name in ids if name not in paths]:
            raise Refusal("usage", f"No game or variant {missing[0]!r} is served. There are: {', '.join(paths)}.")
        return load(paths[ids[0]], [paths[name] for name in ids[1:]])

    def ids_of(self, book: Rulebook) -> list[str]:
        """For a record made elsewhere: the entries with the names of its game and variants, if all are here."""
        by_name = {path.name.removesuffix(".kw"): name for name, path in self._paths().items()}
        names = [layer.name for layer in rules_of(book).sources.layers]
        return [by_name[name] for name in names] if by_name.keys() >= set(names) else []

    def stamp(self, ids: Sequence[str]) -> Stamp:
        """Changes whenever a file that these may read is saved. Empty for a bundled game with no variant."""
        own, found = [name for name in ids if name not in games()], []
        paths = self._found if self._found.keys() >= set(own) else self._paths()
        for name in own:
            path = paths.get(name)
            for file in () if path is None else sorted(path.rglob("*") if path.is_dir() else path.parent.iterdir()):
                with suppress(OSError):
                    if file.suffix.lower() in (".kw", ".csv", ".tsv"):
                        found.append((str(file), file.stat().st_mtime_ns, file.stat().st_size))
            found.append((name, 0, 0))
        return tuple(found)
