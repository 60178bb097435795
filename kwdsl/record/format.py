"""The record's form on disk, and its checksums.

The settings come first, then the actions, then the rule files, so that a file cut short loses what can best be had
again. The head's checksum covers the settings and the rules; each action's covers the head and the actions up to it;
and `end` shows that none is missing. Records outlive releases, so nothing here may depend on the engine.

A record is written in the oldest format that can hold it. Format 2 adds `semantics`, the referee's moves, edits and
notes, and undone lines that share their beginning.
"""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import starmap
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import from_json

from kwdsl.storage.encoding import decode_text

from .disk import RecordError, Where
from .entries import Edit, Entry, Note, Played, Undone

# Pydantic aborts the process when memory runs out, so it is given only so many characters, or brackets and commas.
_HEAD_LIMIT, _SALVAGE_LIMIT = 1_000_000, 2_000_000

FORMAT = "kwdsl-record"
VERSION = 2
"""The newest format."""


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, defer_build=True)


class Part(_Strict):
    """The game or one variant."""

    name: str = Field(pattern=r"^[^/\x00-\x1f]+$")
    bundled: bool


class Head(_Strict):
    scenario: str
    options: dict[str, str | bool]
    dice: Literal["auto", "manual"]
    seed: int | None
    seeded_from: int = Field(ge=0)
    """The dice among this many first actions were rolled under other rules, and need not be the seed's."""
    rulebook: list[Part] = Field(min_length=1)
    rules_check: str


@dataclass(frozen=True)
class Record:
    head: Head
    entries: tuple[Entry, ...]
    files: Mapping[str, str]
    """The texts of the rules, by `part/path`."""
    semantics: int = 1
    """The oldest `Sources.semantics` under which the rules mean what they meant in this game."""

    @cached_property
    def version(self) -> int:
        return 1 if self.semantics == 1 and all(map(_is_format_1, self.entries)) else 2

    @property
    def settings(self) -> dict[str, object]:
        """What the head's checksum covers."""
        return self.head.model_dump() | ({} if self.version == 1 else {"semantics": self.semantics})

    @property
    def actions(self) -> list[str]:
        return [entry.text for entry in self.entries if isinstance(entry, Played)]

    def first(self, count: int) -> Record:
        """As it stood after so many actions."""
        places = [index for index, entry in enumerate(self.entries) if isinstance(entry, Played)]
        return replace(self, entries=self.entries[: places[count]]) if count < len(places) else self


class Damaged(RecordError):
    """`remains` is what is still good, if anything is. It has no files if those are not."""

    def __init__(self, message: str, remains: Record | None = None) -> None:
        super().__init__(message)
        self.remains = remains


def last_good(actions: list[str]) -> str:
    return f"The last good action is {len(actions)}, `{actions[-1][:200]}`." if actions else ""


def _check(data: object) -> str:
    return hashlib.sha256(json.dumps(data, sort_keys=True, separators=(",", ":")).encode()).hexdigest()[:32]


@lru_cache(maxsize=512)
def _file_check(text: str) -> str:
    """A record is saved after every action, and its rule files seldom change."""
    return _check(text)


def rules_check(files: Mapping[str, str]) -> str:
    return _check({name: _file_check(text) for name, text in files.items()})


def _is_format_1(entry: Entry) -> bool:
    if isinstance(entry, Undone):
        return not entry.shared and all(map(_is_format_1, entry.line))
    return isinstance(entry, Played) and not entry.by_referee


def _fields(entry: Entry) -> dict[str, object]:
    """An entry as it is written, but for its checksum."""
    match entry:
        case Played(text=Edit() as edit):
            return {"edit": edit.statements}
        case Played():
            return {"do": entry.text, "by": "referee"} if entry.by_referee else {"do": entry.text}
        case Undone():
            line = [_fields(one) if one.by_referee else one.text for one in entry.line]
            return {"undone": line, "shared": entry.shared} if entry.shared else {"undone": line}
        case Note():
            return {"note": entry.text}


def _entry(fields: dict[str, Any]) -> Entry | None:
    """The reverse of `_fields`. It is lenient, so the caller must check that it gives the same fields again."""
    match {"shared": 0} | fields:
        case {"do": str(text)}:
            return Played(text, "by" in fields)
        case {"edit": str(text)}:
            return Played(Edit(Edit.PREFIX + text), by_referee=True)
        case {"undone": list(line), "shared": int(shared)} if shared >= 0:
            return Undone(tuple(map(_taken_back, line)), shared)
        case {"note": str(text)}:
            return Note(text)
    return None


def _taken_back(item: object) -> Played:
    if not isinstance(item, dict):
        return Played(str(item))
    return Played(Edit(f"{Edit.PREFIX}{item['edit']}") if "edit" in item else str(item.get("do")), by_referee=True)


def _encoded(entry: Entry) -> tuple[bytes, str]:
    """What an entry's checksum covers, and its line as far as that checksum."""
    if isinstance(entry, Played) and not entry.by_referee and not isinstance(entry.text, Edit):
        return _encoded_action(entry.text)
    fields = _fields(entry)
    covered = next(iter(fields.values())) if _is_format_1(entry) else fields
    return f"\n{json.dumps(covered, sort_keys=True)}".encode(), json.dumps(fields).removesuffix("}")


@lru_cache(maxsize=16_384)
def _encoded_action(action: str) -> tuple[bytes, str]:
    """Nearly all entries are such, and every one is written again after each action."""
    text = json.dumps(action)
    return f"\n{text}".encode(), f'{{"do": {text}'


class _Chain:
    def __init__(self, start: str) -> None:
        self._hash = hashlib.sha256(start.encode())

    def add(self, covered: bytes) -> str:
        """Returns the entry's checksum, which covers every entry before it too."""
        self._hash.update(covered)
        return self._hash.hexdigest()[:8]

    def end(self) -> str:
        return _check(self._hash.hexdigest())


def dumped(record: Record) -> bytes:
    """JSON in ASCII, which no mailer or editor recodes.

    Each setting, action and rule file has a line to itself, so that records can be read and compared line by line.
    The `indent` of `json.dumps` cannot give that layout.
    """
    head = record.settings
    chain = _Chain(check := _check(head))
    actions = [f'{line}, "check": "{chain.add(covered)}"}}' for covered, line in map(_encoded, record.entries)]
    top = {"format": FORMAT, "version": record.version, **head, "check": check}
    fields = [
        *_members(top),
        f'"actions": [{_lines(actions, depth=2)}]',
        *_members({"end": chain.end()}),
        f'"files": {{{_lines(starmap(_file_line, sorted(record.files.items())), depth=2)}}}',
    ]
    return f"{{{_lines(fields, depth=1)}}}\n".encode()


@lru_cache(maxsize=512)
def _file_line(name: str, text: str) -> str:
    return _members({name: {"check": _file_check(text), "text": text}})[0]


def _members(fields: Mapping[str, object]) -> list[str]:
    return [f"{json.dumps(name)}: {json.dumps(value)}" for name, value in fields.items()]


def _lines(members: Iterable[str], depth: int) -> str:
    """What goes between a pair of brackets, with one member to a line."""
    start = "\n" + " " * depth
    return ",".join([start + member for member in members]) + start[:-1]


def parsed(raw: bytes, path: Where) -> Record:
    """Raises `Damaged` at the first thing that is not as it was written."""
    data, broken = _json(decode_text(raw), path)
    if not isinstance(data, dict) or data.pop("format", None) != FORMAT:
        raise Damaged(broken or f"{path}: This is not a game record. Start one with `kwdsl new`.")
    version = data.pop("version", None)
    if type(version) is int and version > VERSION:
        raise RecordError(f"{path}: This record is in format {version}. It needs a newer kwdsl.")

    def damaged(cause: str, remains: Record | None = None) -> Damaged:
        good = last_good(remains.actions) if remains else ""
        return Damaged(f"{broken or f'{path}: {cause}'} {good}".strip(), remains)

    check, actions, end, files = (data.pop(name, None) for name in ("check", "actions", "end", "files"))
    if type(version) is not int or version < 1:
        raise damaged(f"This record is damaged at `version`: It should be from 1 to {VERSION}.")
    added = {"semantics": data.pop("semantics", None)} if version > 1 else {}
    semantics = added.get("semantics", 1)
    if type(semantics) is not int or semantics < 1:
        raise damaged("This record is damaged at `semantics`: It should be a whole number.")
    if len(json.dumps(data)) > _HEAD_LIMIT:
        raise damaged("This record is damaged: Its settings are far too long.")
    try:
        head = Head.model_validate(data)
    except ValidationError as error:
        raise damaged(_misfit(error)) from None
    if check != _check(head.model_dump() | added):
        raise damaged("This record's settings have been changed: its scenario, options, dice, seed or rulebook.")
    entries, cause = _entries(actions, _Chain(check), end)
    texts, fault = _files(files, head.rules_check)
    record = Record(head, tuple(entries), {} if fault else texts, semantics)
    if cause or fault or broken:
        raise damaged(cause or fault, record)
    return record


def _json(text: str, path: Where) -> tuple[Any, str]:
    """As much as can be read, and what is wrong with the rest."""
    try:
        return json.loads(text), ""
    except json.JSONDecodeError as error:
        is_cut = error.msg.startswith("Unterminated") or len(text.rstrip("\0 \r\n")) - error.pos < 6
        cause = "it is cut short" if is_cut and error.msg != "Extra data" else "its JSON is broken"
        broken = f"{path}:{error.lineno}:{error.colno}: This is not a whole game record: {cause} here."
        if sum(map(text.count, "[{,")) > _SALVAGE_LIMIT:
            return None, broken
        try:
            return from_json(text[: error.pos], allow_partial=True), broken
        except ValueError:
            return None, broken if text.strip() else f"{path}: This file is empty."
    except MemoryError:
        raise RecordError(f"{path}: This needs more memory than there is, so it is hardly a game record.") from None
    except (ValueError, RecursionError):
        return None, ""


def _misfit(error: ValidationError) -> str:
    first = error.errors()[0]
    cause = "That name cannot be a folder's" if first["type"] == "string_pattern_mismatch" else first["msg"]
    where = " ".join(str(part + 1) if isinstance(part, int) else part for part in first["loc"][:3])
    return f"This record is damaged at `{where[:80]}`: {cause}."


def _entries(actions: object, chain: _Chain, end: object) -> tuple[list[Entry], str]:
    """The good ones, and what is wrong after them."""
    good: list[Entry] = []
    if not isinstance(actions, list):
        return good, "This record is damaged at `actions`: It should be a list."
    count = 0
    for item in actions:
        fields = dict(item) if isinstance(item, dict) else {}
        check, entry = fields.pop("check", None), _entry(fields)
        if entry is None or check is None or fields != _fields(entry):
            return good, f"Action {count + 1} is not written as an action with its checksum."
        if check != chain.add(_encoded(entry)[0]):
            if isinstance(entry, Played):
                cause = "it has been changed, or an action has been added or removed there"
                return good, f"Action {count + 1}, `{entry.text[:200]}`, does not match its checksum: {cause}."
            return good, f"The {entry.sort} after action {count} does not match its checksum."
        good.append(entry)
        count += isinstance(entry, Played)
    return good, "" if end == chain.end() else "Actions are missing from the end, or the `end` checksum was changed."


def _files(files: object, check: str) -> tuple[dict[str, str], str]:
    texts: dict[str, str] = {}
    for name, item in files.items() if isinstance(files, dict) else ():
        text = item.get("text") if isinstance(item, dict) else None
        if not isinstance(text, str) or item != {"check": _check(text), "text": text}:
            return {}, f"This record's copy of {name[:200]} has been changed."
        texts[name] = text
    return texts, "" if rules_check(texts) == check else "A rule file has been added, removed or replaced."
