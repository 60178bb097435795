"""The one way in which the workshop writes: changes to several files, which are saved together or not at all."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from kwdsl import RulebookError, UsageError
from kwdsl.compiler.load.files import common_for
from kwdsl.compiler.load.sources import Sources
from kwdsl.compiler.load.texts import FILE_LIMIT, cleaned
from kwdsl.referee.rules import CompiledRules
from kwdsl.service import Refusal
from kwdsl.storage import atomic
from kwdsl.storage.encoding import encode_like

from .calls import Saved
from .project import TEXT_SUFFIXES, Project, stamp_of, text_of
from .sheet import Sheet
from .workbooks import check_none_is_newer, refuse_workbook

OWN_RULE = 'rule Own "The owner\'s components."\n    printed "Typed in."\n'
_OWN_BLOCK = re.compile(r'^rule Own ".*\n(?:\n*[ \t]+\S.*\n)*', re.MULTILINE)


class Draft:
    """Reads through to the disk, and holds what is written until `save`.

    draft = Draft(shop.project(request.project))
    draft.sheet("hexes.csv", ["hex"]).put(["0101"], {"terrain": "woods"})
    draft.add_clause('extend board from "hexes.csv", printed')
    return draft.save(request.seen)
    """

    def __init__(self, project: Project) -> None:
        self.project = project
        self._read: dict[str, bytes | None] = {}
        self._written: dict[str, str | bytes | None] = {}
        self._sheets: dict[str, Sheet] = {}

    def _old(self, name: str) -> bytes | None:
        if name not in self._read:
            self._read[name] = self.project.data(name)
        return self._read[name]

    def text(self, name: str) -> str:
        """With plain line ends. It is empty if there is no such file."""
        if name in self._sheets and self._sheets[name].is_changed:
            return self._sheets[name].text()
        found = self._written.get(name, self._old(name))
        return found if isinstance(found, str) else text_of(found or b"")

    def write(self, name: str, contents: str | bytes | None) -> None:
        """A text keeps the encoding and line ends of the file that it replaces. None deletes the file."""
        refuse_workbook(name)
        self._old(name)
        self._sheets.pop(name, None)
        self._written[name] = contents

    def sheet(self, name: str, keys: Sequence[str]) -> Sheet:
        """A CSV file to edit in place, which need not exist yet. `keys` head the columns that tell its rows apart."""
        refuse_workbook(name)
        if name not in self._sheets:
            self._sheets[name] = Sheet(name, self.text(name), keys)
        return self._sheets[name]

    def add_clause(self, clause: str) -> None:
        """Puts a line at the end of the rule for the owner's components, unless the main file has that line."""
        main = self.project.main()
        text = self.text(main).rstrip("\n") + "\n"
        if clause not in (line.strip() for line in text.split("\n")):
            if found := _OWN_BLOCK.search(text):
                self.write(main, f"{text[: found.end()]}    {clause}\n{text[found.end() :]}")
            else:
                self.write(main, f"{text}\n{OWN_RULE}    {clause}\n")

    def remove_clause(self, clause: str) -> None:
        main = self.project.main()
        self.write(main, re.sub(rf"(?m)^[ \t]+{re.escape(clause)}[ \t]*(\n|\Z)", "", self.text(main)))

    def changes(self) -> dict[str, bytes | None]:
        """The new contents of each file that would differ. Rule files come last, after the sheets that they name."""
        written = self._written | {name: sheet.text() for name, sheet in self._sheets.items() if sheet.is_changed}
        names = sorted(written, key=lambda name: name.endswith(".kw"))
        found = {name: self._encoded(name, written[name]) for name in names}
        return {name: data for name, data in found.items() if data != self._old(name)}

    def _encoded(self, name: str, text: str | bytes | None) -> bytes | None:
        if not isinstance(text, str):
            return text
        if (old := self._old(name)) is not None and text == text_of(old):
            return old
        # Without a byte-order mark, Excel misreads the accents in a new sheet.
        data = encode_like(text, old or (b"" if name.endswith(".kw") else "\r\n".encode("utf-8-sig")))
        if len(data) > FILE_LIMIT:
            raise UsageError(f"{name} would be larger than the limit of {FILE_LIMIT // 1_000_000} MB.")
        return data

    def compiled(self) -> CompiledRules:
        """The rules as they would be once this is saved. Raises `RulebookError`."""
        sources = self.project.sources()
        *bases, own = sources.layers
        files, changes = dict(own.files), self.changes()
        for name, data in changes.items():
            if data is None:
                files.pop(name, None)
            elif name.lower().endswith(TEXT_SUFFIXES):
                files[name] = cleaned(text_of(data), Path(name))
        layers = (*bases, replace(own, files=files))
        common = common_for(text for layer in layers for text in layer.files.values())
        return CompiledRules.of(Sources(layers, common).for_play())

    def check(self) -> None:
        """Raises `UsageError` if the rules would not compile. A fault in a changed file is told first."""
        try:
            self.compiled()
        except RulebookError as error:
            paths = {self.project.path_of(name) for name in self.changes()}
            errors = [one for one in error.diagnostics if one.severity == "error"]
            fault = next((one for one in errors if Path(one.file).resolve() in paths), errors[0])
            raise UsageError(f"{fault.message} {fault.help}".strip()) from None

    def save(self, seen: Mapping[str, str]) -> Saved:
        """`seen` has the stamps of the files as the page read them. If one to be written differs now, none is."""
        changes = self.changes()
        with self.project.lock:
            for name in changes:
                if not seen.get(name, "") == stamp_of(self._old(name)) == stamp_of(self.project.data(name)):
                    raise Refusal("stale", f"{name} has changed on disk since this page read it, so nothing was saved.")
                check_none_is_newer(self.project, name)
            self._replace(changes)
        return Saved(stamps={name: stamp_of(data) for name, data in changes.items()})

    def _replace(self, changes: Mapping[str, bytes | None]) -> None:
        """Every new file is on the disk before any is put in place. If one cannot be, the earlier ones are put back."""
        paths, done, name = {name: self.project.path_of(name) for name in changes}, [], ""
        try:
            with ExitStack() as stack:
                drafts: dict[str, Path] = {}
                for name, data in changes.items():
                    if paths[name].exists() and not os.access(paths[name], os.W_OK):
                        raise PermissionError(0, "It is read-only")
                    if data is not None:
                        paths[name].parent.mkdir(parents=True, exist_ok=True)
                        drafts[name] = stack.enter_context(atomic.drafted(paths[name], data, mode=0o644, durable=True))
                for name in sorted(changes, key=lambda name: name not in drafts):
                    if name in drafts:
                        atomic.replace(drafts[name], paths[name])
                    else:
                        paths[name].unlink()
                    done.append(name)
                for folder in {path.parent for path in paths.values()}:
                    atomic.sync_folder(folder)
        except OSError as error:
            for earlier in done:
                self._put_back(earlier, paths[earlier])
            raise UsageError(f"{name} cannot be written: {error.strerror}. Nothing was saved.") from None

    def _put_back(self, name: str, path: Path) -> None:
        with suppress(OSError):
            if (old := self._old(name)) is None:
                path.unlink()
            else:
                atomic.write(path, old, durable=True)
