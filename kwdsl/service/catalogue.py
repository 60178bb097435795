"""The rulebooks and variants on offer. A request names one only by its id here, and never by a path."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from kwdsl import Diagnostic, Game, Rulebook, RulebookError, games, load
from kwdsl.api.rulebook import rules_of
from kwdsl.authoring.lookup import description_in
from kwdsl.compiler.load.files import SHEET_SUFFIXES, gather
from kwdsl.compiler.load.sources import COMMON, Layer, Sources
from kwdsl.compiler.load.texts import FILE_LIMIT
from kwdsl.record.game import playthrough_of
from kwdsl.referee.rules import CompiledRules
from kwdsl.storage.encoding import decode_text
from kwdsl.storage.paths import bundled_root, bundled_variants

from .files import inside
from .messages import Listed, Refusal
from .redaction import Redactor

_HEADING = re.compile(r'^(game|variant)[ \t]+["“]([^"”\n]*)', re.MULTILINE)
_FIRST_LINE = re.compile(r"^[ \t]*[^#\s].*", re.MULTILINE)
Stamp = tuple[tuple[str, int, int], ...]


def _rule_files(path: Path) -> list[Path]:
    """Those in which a heading may be: the file itself, or the files at the top of a folder."""
    with suppress(OSError):
        files = [path / "game.kw"] if (path / "game.kw").is_file() else sorted(path.glob("*.kw")) or [path]
        return [file for file in files if file.suffix == ".kw" and inside(file, path) and file.is_file()]
    return []


def _search(pattern: re.Pattern[str], path: Path) -> re.Match[str] | None:
    for file in _rule_files(path):
        with suppress(OSError):
            if file.stat().st_size <= FILE_LIMIT and (found := pattern.search(decode_text(file.read_bytes()))):
                return found
    return None


def _description(path: Path) -> str:
    with suppress(OSError):
        files = [file for file in sorted(path.glob("*.kw")) if inside(file, path)] or _rule_files(path)
        readable = (file for file in files if file.is_file() and file.stat().st_size <= FILE_LIMIT)
        return description_in(decode_text(file.read_bytes()) for file in readable)
    return ""


def _base(path: Path) -> tuple[Layer | None, list[Diagnostic]]:
    """The game that a variant is for, or the faults that keep it from being known. A game has neither."""
    heading = _search(_HEADING, path)
    try:
        layers = gather(path).layers
        if len(layers) > 1:
            return layers[0], []
        if not heading or heading[1] != "game":
            load(path)
    except RulebookError as error:
        return None, error.diagnostics
    return None, []


def _layers(path: Path) -> tuple[Layer, ...]:
    with suppress(RulebookError):
        return gather(path).for_play().layers
    return ()


def _files_near(path: Path) -> list[str]:
    """The rule files and sheets that a file or a folder of rules may read."""
    found = []
    for folder, folders, names in os.walk(path if os.path.isdir(path) else path.parent):
        folders[:] = [name for name in folders if os.path.isdir(path) and not name.startswith(".")]
        read = (name for name in names if name.lower().endswith((".kw", *SHEET_SUFFIXES)) and name[:2] != "~$")
        found += [os.path.join(folder, name) for name in read]
    return sorted(found)


class Catalogue:
    def __init__(self, places: Sequence[Path], redactor: Redactor) -> None:
        self.places, self._redactor = list(places), redactor
        self._bundled = {name: bundled_root() / name for name in games()}
        self._found: dict[str, Path] = {}

    def _own(self) -> Iterator[Path]:
        for place in self.places:
            if os.path.isfile(place) or os.path.isfile(place / "game.kw"):
                yield place.resolve()
            with suppress(OSError):
                visible = (path for path in sorted(place.iterdir()) if not path.name.startswith("."))
                others = (path for path in visible if path.name != "game.kw" and path.suffix != ".json")
                yield from (path for path in others if inside(path, place))

    def paths(self) -> dict[str, Path]:
        """A file keeps its id whatever its text, so that a slip in its heading is reported as a fault."""
        found = self._bundled | {
            f"{game}/{name}": path for game in self._bundled for name, path in bundled_variants(game).items()
        }
        taken = {path.resolve() for path in (*found.values(), bundled_root() / COMMON)}
        for path in self._own():
            if path.name.isprintable() and _rule_files(path) and path.resolve() not in taken:
                taken.add(path.resolve())
                found.setdefault(f"{path.resolve().parent.name}/{path.name}" if path.name in found else path.name, path)
        self._found = found
        return found

    def _base_of(self, id_: str, path: Path) -> tuple[Layer | None, list[Diagnostic]]:
        """What is bundled is known by its id, which spares reading a whole game for each of its variants."""
        game, _, variant = id_.partition("/")
        if id_ in self._bundled:
            return None, []
        bundled = bundled_variants(game).get(variant) if game in self._bundled else None
        if bundled and bundled.resolve() == path:
            return Layer(game, {}, str(self._bundled[game])), []
        return _base(path)

    def listed(self) -> list[Listed]:
        """A variant whose game is not on offer is listed as a game."""
        entries: dict[Path, Listed] = {}
        for name, path in self.paths().items():
            heading = _search(_HEADING, path)
            is_part_of_a_game = not heading and os.path.isfile(path.parent / "game.kw")
            if not is_part_of_a_game:
                entries[path.resolve()] = Listed(
                    id=name, title=(heading and heading[2]) or name, description=_description(path)
                )
        bases = {path: self._base_of(entry.id, path) for path, entry in entries.items()}
        sound_games = [entries[path] for path, (base, faults) in bases.items() if not base and not faults]
        tops: list[Listed] = []
        for path, (base, faults) in bases.items():
            entry, game = entries[path], None
            if base:
                root = Path(base.root).resolve()
                game = entries.get(root / f"{base.name}.kw") or entries.get(root)
            elif faults:
                entry.diagnostics = self._redactor.diagnostics(faults)
                line = _search(_FIRST_LINE, path)
                words = re.findall(r"[\w.-]+", line[0]) if line else []
                game = next((one for one in sound_games if one.id in words), None)
            (game.variants if game else tops).append(entry)
        return tops

    def load(self, ids: Sequence[str]) -> Rulebook:
        return Rulebook(CompiledRules.of(self.sources(ids)))

    def sources(self, ids: Sequence[str]) -> Sources:
        """`ids` are the game's, and then its variants'."""
        paths = self.paths()
        if missing := [name for name in ids if name not in paths]:
            raise Refusal("usage", f"No game or variant {missing[0]!r} is served. There are: {', '.join(paths)}.")
        return gather(paths[ids[0]], [paths[name] for name in ids[1:]]).for_play()

    def ids_of(self, game: Game) -> list[str]:
        """For a record made elsewhere: the entries that its rules came from, or none unless all of them are here.

        A name proves nothing, since anyone may have a `house.kw`. A part is either bundled, or has the same text here.
        """
        paths, layers = self.paths(), rules_of(game.book).sources.layers
        ids, found = [], list[Layer]()
        for layer, part in zip(layers, playthrough_of(game).parts, strict=True):
            bundled_id = layer.name if layer is layers[0] else f"{layers[0].name}/{layer.name}"
            if part.bundled and bundled_id in paths:
                ids.append(bundled_id)
                found.append(layer)
                continue
            for name, path in paths.items():
                if path.name.removesuffix(".kw") == layer.name and layer in (own := _layers(path)):
                    ids.append(name)
                    found += own
                    break
        return ids if all(layer in found for layer in layers) else []

    def stamp(self, ids: Sequence[str]) -> Stamp:
        """Changes whenever a file that these may read is saved. Empty for a bundled game with no variant."""
        own, found = [name for name in ids if name not in self._bundled], []
        paths = self._found if self._found.keys() >= set(own) else self.paths()
        for path in filter(None, map(paths.get, own)):
            for file in _files_near(path):
                with suppress(OSError):
                    stat = os.stat(file)
                    found.append((file, stat.st_mtime_ns, stat.st_size))
        return tuple(found)
