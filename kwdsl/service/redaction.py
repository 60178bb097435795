"""Takes the host's folders out of messages. A seat is told a file's name, and never where the file is."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from kwdsl import Diagnostic, RulebookError
from kwdsl.storage.paths import bundled_root

_ROOT = r"(?:[A-Za-z]:[\\/]|\\\\|/)"
_FOLDER = r"""(?:[^\s\\/"'`:]+[\\/])"""
_QUOTED = rf'(?<="){_ROOT}(?:[^\n\\/"]+[\\/])+'


class Redactor:
    """Any absolute path is cut to its last part. The folders given are known whole, so they may hold spaces."""

    def __init__(self, places: Iterable[Path]) -> None:
        folders = {folder for place in (*places, bundled_root()) for folder in (place, *place.parents) if folder.name}
        known = "|".join(re.escape(f"{folder}{os.sep}") for folder in sorted(map(str, folders), key=len, reverse=True))
        self._folders = re.compile(rf"{_QUOTED}|(?<![\w./\\])(?:(?:{known}){_FOLDER}*|{_ROOT}{_FOLDER}+)")

    def text(self, text: str) -> str:
        return self._folders.sub("", text)

    def diagnostics(self, found: Iterable[Diagnostic]) -> list[Diagnostic]:
        return [
            one.model_copy(
                update={
                    "file": Path(one.file).name,
                    "message": self.text(one.message),
                    "help": self.text(one.help),
                    "excerpt": self.text(one.excerpt),
                }
            )
            for one in found
        ]

    def error(self, error: Exception) -> str:
        if isinstance(error, RulebookError):
            return str(RulebookError(self.diagnostics(error.diagnostics)))
        return self.text(str(error))
