"""Finding and reading a rulebook's files. After this stage nothing touches the disk."""

from __future__ import annotations

import codecs
import hashlib
import json
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path

from ..interpreter.errors import Span
from ..interpreter.words import listed, suggestion
from . import corrections
from .diagnostics import Diagnostic, Problem, RulebookError

COMMON = "common"
EXAMPLES = "examples/"
FILE_LIMIT = 8_000_000
RULES_LIMIT = 2_000_000
"""Characters in all the rule files together. The sheets may have `FILE_LIMIT` in all."""
FILES_LIMIT = 1000
SHEET_SUFFIXES = (".csv", ".tsv")

_VARIANT = re.compile(r'^variant[ \t]+"[^"\n]*"[ \t]+of[ \t]+(?:"([^"\n]*)"|([\w-]+))', re.MULTILINE)
_SHEET = re.compile(r'\bfrom[ \t]+"([^"\n]+)"')
_SETTING = re.compile(r"^setting\b", re.MULTILINE)
_USING = re.compile(r"\busing\b")
_USE = re.compile(r"^use[ \t]+common[ \t]*/[ \t]*([\w-]+)", re.MULTILINE)
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

Unsaved = Mapping[Path, str]
"""An editor's texts by resolved path, which are read in place of the files."""


@dataclass(frozen=True)
class Layer:
    """The game, one variant, or the common files: texts by their path inside its folder."""

    name: str
    files: dict[str, str]
    root: str = field(default="", compare=False)


@dataclass(frozen=True)
class Sources:
    """The game first, then each variant in order. A file's key is `layer/path`."""

    layers: tuple[Layer, ...]
    common: Layer

    def text(self, key: str) -> str | None:
        layer, _, path = key.partition("/")
        return next((found.files.get(path) for found in (*self.layers, self.common) if found.name == layer), None)

    def path(self, key: str) -> str:
        """Where a file is on disk, or its key if it came from a record."""
        layer, _, path = key.partition("/")
        root = next((found.root for found in (*self.layers, self.common) if found.name == layer), "")
        return os.path.normpath(os.path.join(root, path)) if root else key

    def for_play(self) -> Sources:
        """Without the examples folder, which has no say in play."""
        kept = (
            Layer(layer.name, {p: text for p, text in layer.files.items() if not p.startswith(EXAMPLES)}, layer.root)
            for layer in self.layers
        )
        return Sources(tuple(kept), self.common)

    def with_own_examples(self) -> Sources:
        """For a variant, without those of its base's examples that hold no setting for it to use."""
        base, *variants = self.layers
        may_use = any(_USING.search(text) for layer in variants for text in layer.files.values())
        kept = {p: t for p, t in base.files.items() if not p.startswith(EXAMPLES) or (may_use and _SETTING.search(t))}
        return Sources((Layer(base.name, kept, base.root), *variants), self.common) if variants else self

    def base(self) -> Sources:
        """The game without its variants."""
        return Sources(self.layers[:1], _common(self.layers[0].files.values()))

    def check_size(self) -> None:
        sizes = Counter[bool]()
        for layer in self.layers:
            for name, text in layer.files.items():
                sizes[is_rules := name.endswith(".kw")] += len(text)
                what, limit = ("rule files", RULES_LIMIT) if is_rules else ("sheets", FILE_LIMIT)
                if sizes[is_rules] > limit:
                    message = f"With this file the {what} are larger than {limit // 1_000_000} MB."
                    raise refuse(self.path(f"{layer.name}/{name}"), message)

    def digest(self) -> str:
        layers = [(layer.name, sorted(layer.files.items())) for layer in (*self.layers, self.common)]
        return hashlib.sha256(json.dumps(layers).encode()).hexdigest()

    def diagnostic(self, problem: Problem, *, warning: bool = False, text: str | None = None) -> Diagnostic:
        span = problem.span
        lines = (text or self.text(span.file) or "").split("\n")
        return Diagnostic(
            file=self.path(span.file),
            line=span.line,
            column=span.column,
            end_column=span.end,
            severity="warning" if warning else "error",
            message=problem.message,
            help=problem.help,
            excerpt=lines[span.line - 1].replace("\t", " ") if 0 < span.line <= len(lines) else "",
        )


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


def refuse(file: object, message: str, help: str = "", line: int = 1, column: int = 1) -> RulebookError:
    found = Diagnostic(
        file=str(file), line=line, column=column, end_column=column, severity="error", message=message, help=help
    )
    return RulebookError([found])


def decoded(data: bytes) -> str:
    """Text as people's editors and spreadsheets save it."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", errors="replace")
    if len(data) > 1 and b"\0" in data[:2] and data[:2] != b"\0\0":
        return data.decode("utf-16-le" if data[0] else "utf-16-be", errors="replace")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace")


def check_text(text: str, file: object) -> None:
    if found := _CONTROL.search(text):
        line, column = text.count("\n", 0, found.start()) + 1, found.start() - text.rfind("\n", 0, found.start())
        message = f"This is not plain text: it holds the control code U+{ord(found[0]):04X}."
        raise refuse(file, message, "Save a spreadsheet as CSV, and a rule file as plain text.", line, column)


def read_text(path: Path, unsaved: Unsaved | None = None) -> str:
    if unsaved and path.resolve() in unsaved:
        return cleaned(unsaved[path.resolve()], path)
    try:
        if not path.is_file():
            raise refuse(path, "This is not an ordinary file.")
        if path.stat().st_size > FILE_LIMIT:
            raise refuse(path, f"This file is larger than the limit of {FILE_LIMIT // 1_000_000} MB.")
        text = decoded(path.read_bytes())
    except OSError as error:
        raise refuse(path, f"This file cannot be read: {error.strerror}.") from None
    return cleaned(text, path)


def cleaned(text: str, path: Path) -> str:
    """Without the marks that editors and word processors add."""
    text = re.sub("\r\n?", "\n", text.rstrip("\x1a")).replace("\ufeff", "").replace("\u200b", "")
    text = unicodedata.normalize("NFC", text).replace("\xa0", " ")
    if path.suffix.lower() == ".kw":
        text = text.replace("“", '"').replace("”", '"').replace("−", "-")
    check_text(text, path)
    return text


def _locate(name: str | os.PathLike[str], beside: Path | None = None) -> Path:
    path = (beside or Path()) / name
    if isinstance(name, str) and name in bundled_games():
        return bundled_root() / name
    if isinstance(name, str) and not os.path.exists(path) and name in bundled_variants():
        return bundled_variants()[name]
    if not os.path.exists(path) or not str(name):
        hint = (
            suggestion(str(name), (*bundled_games(), *bundled_variants()))
            or f"The bundled games are {', '.join(bundled_games())}."
        )
        raise refuse(name, "There is no such game, folder or file.", hint)
    return path.parent if path.name == "game.kw" else path


def _read_all(root: Path, names: Sequence[str], unsaved: Unsaved | None) -> dict[str, str]:
    if len(names) > FILES_LIMIT:
        raise refuse(root, f"This rulebook has more than {FILES_LIMIT:,} files.")
    texts, size = dict[str, str](), 0
    for name in names:
        size += len(texts.setdefault(name, read_text(root / name, unsaved)))
        if size > FILE_LIMIT:
            raise refuse(root / name, f"With this file the rulebook is larger than {FILE_LIMIT // 1_000_000} MB.")
    return texts


def _layer(path: Path, unsaved: Unsaved | None) -> Layer:
    root = path if path.is_dir() else path.parent
    inside = root.resolve()

    def is_own(file: Path) -> bool:
        """A link counts as what it leads to."""
        if not (os.path.isfile(file) and (real := file.resolve()).is_relative_to(inside)):
            return False
        parts = (*real.relative_to(inside).parts, *Path(os.path.relpath(file, root)).parts)
        return real.suffix.lower() in (".kw", *SHEET_SUFFIXES) and not any(part.startswith(".") for part in parts)

    found = [path] if root != path else sorted(filter(is_own, root.rglob("*.kw")))
    texts = _read_all(root, [file.relative_to(root).as_posix() for file in found], unsaved)
    if not texts:
        help = "A folder of CSV files alone is a variant: name its game, and give the folder with --variant."
        raise refuse(path, "This folder holds no .kw file.", help)
    if root == path and any(re.search(r"^game[ \t]", text, re.MULTILINE) for text in texts.values()):
        texts = {name: text for name, text in texts.items() if not _VARIANT.search(text)}
    sheets = {name for text in texts.values() for name in _SHEET.findall(text) if not name.endswith(".kw")}
    texts |= _read_all(root, [name for name in sorted(sheets) if is_own(root / name)], unsaved)
    return Layer(inside.name if root == path else path.stem, texts, str(root))


def _sheets_alone(path: Path, layers: Iterable[Layer], unsaved: Unsaved | None) -> Layer | None:
    """The layer of a CSV file, or of a folder with nothing but those."""
    if not (known := list(layers)):
        return None
    root = path if path.is_dir() else path.parent
    found = sorted(root.rglob("*")) if root == path else [path]
    sheets = [file for file in found if file.suffix.lower() == ".csv" and not file.name.startswith((".", "~"))]
    if not sheets or any(file.suffix == ".kw" for file in found):
        return None
    wanted = corrections.sheets_of(text for one in known for name, text in one.files.items() if name.endswith(".kw"))
    for file in sheets:
        if corrections.stem(file.name) not in wanted or '"' in str(file.relative_to(root)):
            hint = suggestion(corrections.stem(file.name), wanted) or f"Its name may be {listed(wanted, 'or')}."
            raise refuse(file, f"{known[0].name} has no sheet or table that goes by this file's name.", hint)
        if not file.resolve().is_relative_to(root.resolve()):
            raise refuse(file, "This is a link out of its folder.")
    texts = _read_all(root, [file.relative_to(root).as_posix() for file in sheets], unsaved)
    name = path.resolve().stem
    return Layer(name, {"variant.kw": corrections.rule_file(name, known[0].name, texts, wanted), **texts}, str(root))


def _base_of(layer: Layer) -> Path | None:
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
                raise refuse(Path(layer.root, name), message, error.diagnostics[0].help, line, column + 1) from None
    return None


def gather(
    game: str | os.PathLike[str], variants: Iterable[str | os.PathLike[str]] = (), unsaved: Unsaved | None = None
) -> Sources:
    """The files of a game, given by id or path, and of its variants and whatever those are based on."""
    layers: dict[Path, Layer] = {}

    def add(path: Path, wanted_by: tuple[Path, ...]) -> None:
        if path.resolve() in wanted_by:
            raise refuse(path, "This variant is based on itself.")
        if path.resolve() not in layers:
            own = None if wanted_by else _sheets_alone(path, layers.values(), unsaved)
            layer = own or _layer(path, unsaved)
            if base := None if own else _base_of(layer):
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
        if not os.path.exists(name) and name not in bundled_variants():
            hint = suggestion(str(name), bundled_variants()) or "Give the path of its .kw file or its folder."
            raise refuse(name, "There is no such variant.", hint)
        add(Path(name) if os.path.exists(name) else bundled_variants()[str(name)], ())
    return Sources(tuple(layers.values()), _common(text for layer in layers.values() for text in layer.files.values()))


def _common(texts: Iterable[str]) -> Layer:
    root, used = bundled_root() / COMMON, dict[str, str]()
    wanted = [name for text in texts for name in _USE.findall(text)]
    while wanted:
        file = root / f"{wanted.pop()}.kw"
        if file.name not in used and file.is_file():
            used[file.name] = read_text(file)
            wanted += _USE.findall(used[file.name])
    return Layer(COMMON, dict(sorted(used.items())), str(root))


def start_of(sources: Sources) -> Span:
    game = sources.layers[0]
    name = "game.kw" if "game.kw" in game.files else next(iter(game.files), "game.kw")
    return Span(f"{game.name}/{name}", 1)
