"""The record's form on disk."""

from __future__ import annotations

import json
import os
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ..compiler.sources import COMMON, Layer, Sources, bundled_games, check_text, decoded, gather

FORMAT = "kwdsl-record"
VERSION = 1
SIZE_LIMIT = 64_000_000


class RecordError(Exception):
    """A record cannot be read, replayed or written."""


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)


class Undone(_Strict):
    """Actions that a forced undo took back."""

    undone: list[str]


class StoredLayer(_Strict):
    name: str = Field(pattern=r"^[^/\x00-\x1f]+$")
    files: dict[str, str]


class Record(_Strict):
    format: Literal["kwdsl-record"]
    version: Literal[1]
    scenario: str
    options: dict[str, str | bool]
    dice: Literal["auto", "manual"]
    seed: int | None
    actions: list[str | Undone]
    rulebook: list[StoredLayer] = Field(min_length=1)
    """The game, and then each variant."""
    common: dict[str, str]

    def sources(self) -> tuple[Sources, str | None]:
        """The rules that it is played under, and a notice if a bundled game's have changed since."""
        layers = [Layer(layer.name, layer.files) for layer in self.rulebook]
        common = Layer(COMMON, self.common)
        for layer in (*layers, common):
            for name, text in layer.files.items():
                check_text(name + text, f"{layer.name}/{name}")
        notice = None
        if layers[0].name in bundled_games():
            installed = gather(layers[0].name).for_play()
            if installed.layers[0] == layers[0] and installed.common.files.items() <= common.files.items():
                layers[0], common = installed.layers[0], Layer(COMMON, self.common, installed.common.root)
            else:
                notice = f"The record's own copy of the rules is used. It differs from the installed {layers[0].name}."
        return Sources(tuple(layers), common), notice


def read_record(path: str | os.PathLike[str]) -> Record:
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            raise RecordError(f"{path}: This is not an ordinary file.")
        if os.path.getsize(path) > SIZE_LIMIT:
            raise RecordError(f"{path}: This is larger than a record may be ({SIZE_LIMIT // 1_000_000} MB).")
        data = json.loads(decoded(Path(path).read_bytes()))
    except OSError as error:
        raise RecordError(f"{path}: This cannot be read: {error.strerror}.") from None
    except json.JSONDecodeError as error:
        raise RecordError(
            f"{path}:{error.lineno}:{error.colno}: This is not a whole game record: its JSON breaks off here."
        ) from None
    except (ValueError, RecursionError):
        raise RecordError(f"{path}: This is not a game record.") from None
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise RecordError(f"{path}: This is not a game record. Start one with `kwdsl new`.")
    if isinstance(data.get("version"), int) and data["version"] > VERSION:
        raise RecordError(f"{path}: This record is in format {data['version']}. It needs a newer kwdsl.")
    try:
        return Record.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        cause = "That name cannot be a folder's" if first["type"] == "string_pattern_mismatch" else first["msg"]
        where = " ".join(str(part + 1) if isinstance(part, int) else part for part in first["loc"][:3])
        raise RecordError(f"{path}: This record is damaged at `{where}`: {cause}.") from None


def write_record(record: Record, path: str | os.PathLike[str]) -> None:
    """Atomic: the file is at every moment either the old record or the new one."""
    target, name = Path(os.path.realpath(path)), ""
    try:
        if target.exists() and not target.is_file():
            raise RecordError(f"{path}: This is not an ordinary file.")
        descriptor, name = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name[:80]}.")
        with open(descriptor, "w", encoding="utf-8") as file:
            file.write(record.model_dump_json(indent=1) + "\n")
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            os.chmod(name, target.stat().st_mode)
        os.replace(name, target)
    except OSError as error:
        with suppress(OSError):
            os.unlink(name)
        raise RecordError(f"{path}: This cannot be saved: {error.strerror}.") from None
