"""The texts that a rulebook is made of, layer by layer."""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections import Counter
from dataclasses import dataclass, field, replace

from kwdsl.compiler.diagnostics import Diagnostic, Problem, refuse
from kwdsl.storage.workbooks.text import cell_at, workbook_in
from kwdsl_interpreter.errors import LIBRARY, Span

from .texts import FILE_LIMIT

COMMON = LIBRARY
EXAMPLES = "examples/"
RULES_LIMIT = 2_000_000
"""Characters in all the rule files together. The sheets may have `FILE_LIMIT` in all."""
SEMANTICS = 2
"""It rises when a correction changes what some rules mean, so that a record can still be replayed as it was played.

In 1, a definition that searches from a field could give a stale value, an `end` in an occasion's last statement skipped
its `after` handlers, and some sheets were misread.
"""

_SETTING = re.compile(r"^setting\b", re.MULTILINE)
_USING = re.compile(r"\busing\b")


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
    semantics: int = SEMANTICS
    passed_over: tuple[Diagnostic, ...] = field(default=(), compare=False)
    """A warning for each workbook that someone may think is read. These depend on the disk, so no cache holds them."""

    def text(self, key: str) -> str | None:
        layer, _, path = key.partition("/")
        return next((found.files.get(path) for found in (*self.layers, self.common) if found.name == layer), None)

    def path(self, key: str) -> str:
        """Where a file is on disk, or its key if it came from a record."""
        layer, _, path = key.partition("/")
        root = next((found.root for found in (*self.layers, self.common) if found.name == layer), "")
        file, _ = workbook_in(path) or (path, None)
        return os.path.normpath(os.path.join(root, file)) if root else key

    def sheet_key(self, name: str, own_layer: str) -> str | None:
        """A sheet is sought in its clause's own layer first, and then in each, so a variant may read its base's."""
        keys = (f"{layer}/{name}" for layer in (own_layer, *(layer.name for layer in self.layers)))
        return next((key for key in keys if self.text(key) is not None), None)

    def for_play(self) -> Sources:
        """Without the examples folder, which has no say in play."""
        kept = (
            Layer(layer.name, {p: text for p, text in layer.files.items() if not p.startswith(EXAMPLES)}, layer.root)
            for layer in self.layers
        )
        return replace(self, layers=tuple(kept))

    def with_own_examples(self) -> Sources:
        """Without the base game's example files, if there is a variant, but for those with settings that it may use."""
        base, *variants = self.layers
        may_use = any(_USING.search(text) for layer in variants for text in layer.files.values())
        kept = {p: t for p, t in base.files.items() if not p.startswith(EXAMPLES) or (may_use and _SETTING.search(t))}
        return replace(self, layers=(Layer(base.name, kept, base.root), *variants)) if variants else self

    def check_size(self) -> None:
        """Raises `RulebookError` if the rule files, or the sheets, are too large in all."""
        sizes = Counter[bool]()
        for layer in self.layers:
            for name, text in layer.files.items():
                sizes[is_rules := name.endswith(".kw")] += len(text)
                what, limit = ("rule files", RULES_LIMIT) if is_rules else ("sheets", FILE_LIMIT)
                if sizes[is_rules] > limit:
                    message = f"With this file the {what} are larger than {limit // 1_000_000} MB."
                    raise refuse(self.path(f"{layer.name}/{name}"), message)

    def digest(self) -> str:
        """It depends on the names and texts of the files, and not on where they are."""
        layers = [(layer.name, sorted(layer.files.items())) for layer in (*self.layers, self.common)]
        return hashlib.sha256(json.dumps([self.semantics, layers]).encode()).hexdigest()

    def revision(self) -> Revision:
        return Revision(self.digest(), tuple(layer.root for layer in self.layers), self)

    def diagnostic(self, problem: Problem, *, warning: bool = False, text: str | None = None) -> Diagnostic:
        """`text` stands in for the file, if the problem is in a question."""
        span = problem.span
        lines = (text or self.text(span.file) or "").split("\n")
        cell = "" if text else cell_at(self.text(span.file) or "", span.line, span.column)
        return Diagnostic(
            file=self.path(span.file),
            line=span.line,
            column=span.column,
            end_column=span.end,
            severity="warning" if warning else "error",
            message=f"{cell}: {problem.message}" if cell else problem.message,
            help="\n    ".join(filter(None, (self._cause(problem.cause), problem.help, self._origin(span)))),
            excerpt=lines[span.line - 1].replace("\t", " ") if 0 < span.line <= len(lines) else "",
        )

    def _cause(self, span: Span | None) -> str:
        if span is None:
            return ""
        where = f"It arises at {self.path(span.file)}:{span.line}: {self._line(span)}"
        return "\n    ".join(filter(None, (where, self._origin(span))))

    def _line(self, span: Span) -> str:
        return "".join((self.text(span.file) or "").split("\n")[span.line - 1 : span.line]).strip()

    def _origin(self, span: Span) -> str:
        """Which line of a mechanic a message is about, if any."""
        if not span.origin:
            return ""
        file, line = span.written[:2]
        return f"The mechanic says, at {file}:{line}: {self._line(span.written)}"


@dataclass(frozen=True)
class Revision:
    """Sources as the key of a cache. Their folders count as well as their texts, since diagnostics name them."""

    digest: str
    roots: tuple[str, ...]
    sources: Sources = field(compare=False)


def start_of(sources: Sources) -> Span:
    """Where a message about the whole rulebook points."""
    game = sources.layers[0]
    name = "game.kw" if "game.kw" in game.files else next(iter(game.files), "game.kw")
    return Span(f"{game.name}/{name}", 1)
