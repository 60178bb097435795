"""A variant or a game under edit: a folder of ordinary files, or one rule file with its sheets beside it."""

import hashlib
import os
import re
import threading
from dataclasses import dataclass
from pathlib import Path

from kwdsl import Rulebook, UsageError
from kwdsl.compiler.load.files import gather
from kwdsl.compiler.load.sources import Sources
from kwdsl.record.format import FORMAT
from kwdsl.referee.rules import CompiledRules
from kwdsl.service.files import inside
from kwdsl.storage.encoding import decode_text
from kwdsl.storage.workbooks.text import workbook_in

HEADING = re.compile(r'^(game|variant)[ \t]+["“]([^"”\n]*)', re.MULTILINE)
TEXT_SUFFIXES = (".kw", ".csv", ".tsv")
_PART = re.compile(r'[^\x00-\x1f<>:"/\\|?*.][^\x00-\x1f<>:"/\\|?*]{0,119}')
_SHEET = re.compile(r'\bfrom[ \t]+["“]([^"”\n]+)')


def stamp_of(data: bytes | None) -> str:
    """Stands for a file's contents. It is empty for a file that does not exist."""
    return "" if data is None else hashlib.sha256(data).hexdigest()[:20]


def text_of(data: bytes) -> str:
    return re.sub("\r\n?", "\n", decode_text(data))


@dataclass(frozen=True)
class Project:
    """Files are named by their path from `root`, with `/` between its parts. `Draft` writes them."""

    id: str
    path: Path
    """Its folder, or its only rule file."""
    lock: threading.Lock
    """Held while files are compared with their stamps and replaced."""

    @property
    def root(self) -> Path:
        return self.path if self.path.is_dir() else self.path.parent

    def own_name(self, name: str) -> str:
        """The name for a new file. A lone rule file shares its folder with others, so its files start with its name."""
        return name if self.root == self.path else f"{self.path.stem}-{name}"

    def path_of(self, name: str) -> Path:
        """Raises `UsageError` for a name that is hidden or leads out of the folder, even by a link."""
        parts = name.split("/")
        path = self.root.joinpath(*parts)
        if all(map(_PART.fullmatch, parts)) and inside(path, self.root):
            if not any(part.startswith(".") for part in path.resolve().relative_to(self.root).parts):
                return path.resolve()
        raise UsageError(f"{name!r} cannot be the name of a file in {self.id}.")

    def data(self, name: str) -> bytes | None:
        """None if there is no such file."""
        try:
            return self.path_of(name).read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise UsageError(f"{name} cannot be read: {error.strerror}.") from None

    def text(self, name: str) -> str:
        """With plain line ends. It is empty if there is no such file."""
        return text_of(self.data(name) or b"")

    def names(self) -> list[str]:
        """Its files, but for records and the variants inside it. It needs no file to be sound."""
        if self.root == self.path:
            found = []
            for folder, folders, files in os.walk(self.root):
                visible = (name for name in folders if not name.startswith("."))
                folders[:] = [name for name in visible if not Path(folder, name, "variant.kw").exists()]
                found += [Path(folder, name).relative_to(self.root).as_posix() for name in files]
        else:
            beside = [name for name in os.listdir(self.root) if name.startswith(self.own_name(""))]
            cited = _SHEET.findall(self.text(self.path.name))
            found = [*beside, *((workbook_in(name) or [name])[0] for name in cited)]
            found = [self.path.name, *(name for name in found if not name.endswith(".kw"))]
        return sorted({name for name in found if self._is_file(name) and not (self._is_record(name) or "~$" in name)})

    def _is_file(self, name: str) -> bool:
        try:
            return os.path.isfile(self.path_of(name))
        except UsageError:
            return False

    def _is_record(self, name: str) -> bool:
        """Saved games lie among the files of a project that has the served folder for its own."""
        return name.endswith((".json", ".bak")) and FORMAT in self.text(name)

    def stamps(self) -> dict[str, str]:
        return {name: stamp_of(self.data(name)) for name in self.names()}

    def main(self) -> str:
        """The rule file that has the heading."""
        files = sorted((name for name in self.names() if name.endswith(".kw")), key=lambda name: name != "game.kw")
        return next((name for name in files if HEADING.search(self.text(name))), files[0] if files else "variant.kw")

    def heading(self) -> tuple[str, str]:
        """`game` or `variant`, and the title."""
        found = HEADING.search(self.text(self.main()))
        return (found[1], found[2]) if found else ("variant", self.id)

    def sources(self) -> Sources:
        """Its last layer is the project's own. Raises `RulebookError`."""
        return gather(self.path)

    def book(self) -> Rulebook:
        """As the files now stand. It comes from the cache if they have not changed. Raises `RulebookError`."""
        return Rulebook(CompiledRules.of(self.sources().for_play()))
