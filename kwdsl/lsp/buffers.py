"""The editor's texts at one moment, and conversions between its positions and the compiler's lines and columns.

The editor counts code units of its encoding in the text as it is. The compiler counts characters, after it has composed
accents and Hangul and dropped invisible marks.
"""

import re
from bisect import bisect_right
from contextlib import suppress
from pathlib import Path

from lsprotocol import types as lsp
from pygls.uris import to_fs_path
from pygls.workspace import Workspace

from kwdsl.compiler.diagnostics import RulebookError
from kwdsl.compiler.load.texts import cleaned
from kwdsl_interpreter.errors import Span

from .workspace import is_rule_file, text_of

_NEWLINE = re.compile("\r\n|\r|\n")


class Buffers:
    """The texts are copied, so another thread can read them while the editor makes further changes."""

    def __init__(self, workspace: Workspace) -> None:
        self._units = workspace.position_codec.client_num_units
        self._root = Path(workspace.root_path or ".")
        self._open = {self.path(document.uri): document for document in workspace.text_documents.values()}
        self.unsaved = {path: document.source for path, document in self._open.items()}
        self.versions = {document.uri: document.version for document in self._open.values()}
        self.rule_files = [path for path in self.unsaved if is_rule_file(path)]
        self._lines: dict[Path, list[str]] = {}

    def path(self, uri: str) -> Path:
        """A buffer that has no file is taken to be a new one in the workspace's folder."""
        name = to_fs_path(uri)
        return Path(name or self._root / f"{re.sub(r'[^a-zA-Z0-9]+', '-', uri)[-100:]}.kw").resolve()

    def uri(self, path: Path) -> str:
        """An open file keeps the URI that the editor gave it, since editors escape characters in different ways."""
        return self._open[path].uri if path in self._open else path.as_uri()

    def lines(self, path: Path) -> list[str]:
        if path not in self._lines:
            self._lines[path] = _NEWLINE.split(text_of(path, self.unsaved))
        return self._lines[path]

    def _line(self, path: Path, line: int) -> str:
        return next(iter(self.lines(path)[line : line + 1]), "")

    def column(self, path: Path, position: lsp.Position) -> int:
        """The compiler's column for an editor's position, counted from 0."""
        text = self._line(path, position.line)
        count = bisect_right(range(len(text) + 1), position.character, key=lambda at: self._units(text[:at])) - 1
        return _width(text[:count])

    def position(self, path: Path, line: int, column: int) -> lsp.Position:
        """The editor's position for the compiler's line and column, both counted from 0."""
        text = self._line(path, line)
        count = bisect_right(range(len(text) + 1), column, key=lambda at: _width(text[:at])) - 1
        return lsp.Position(line, self._units(text[: max(count, 0)]))

    def range(self, path: Path, span: Span) -> lsp.Range:
        line = min(max(span.line, 1), len(self.lines(path))) - 1
        ends = span.column - 1, max(span.column, span.end) - 1
        return lsp.Range(*(self.position(path, line, column) for column in ends))

    def location(self, path: Path, span: Span) -> lsp.Location:
        return lsp.Location(self.uri(path), self.range(path, span))

    def whole(self, path: Path) -> lsp.Range:
        lines = self.lines(path)
        return lsp.Range(lsp.Position(0, 0), lsp.Position(len(lines) - 1, self._units(lines[-1])))


def _width(text: str) -> int:
    """How many columns the compiler counts in a text."""
    with suppress(RulebookError):
        return len(cleaned(text, Path()))
    return len(text)
