"""Error recovery: syntax trees for text that does not parse.

Each top-level item is repaired by itself. A faulty line is cut at its fault and completed with a few tokens, or else
blanked. No line moves, so the spans in a recovered tree are still those of the text in the editor.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from kwdsl.compiler.diagnostics import Problem, Report
from kwdsl.compiler.syntax import ast
from kwdsl.compiler.syntax.parse import parse_items, parse_text

from .next_tokens import PLACEHOLDER, line_ending

AT_CURSOR = "_cursor_"
"""The name that is parsed in place of the word that is being typed."""

CODE = re.compile(r'(?:[^"#]|"[^"]*")*')
"""It matches the start of a line that does not end inside a string or a comment."""

_ITEM_START = re.compile(r"[^\s#)}\]]")
_EMPTY_BLOCK = f": end {PLACEHOLDER}"
_REMARK = 'about ""'
_AS_CODE = f"define {PLACEHOLDER} = "
_REPAIR_LIMIT = 40


class _Repaired(NamedTuple):
    items: Sequence[ast.Item]
    """Empty if the lines could not be repaired."""
    lines: Sequence[str]


def recovered_items(file: str, text: str) -> Sequence[ast.Item]:
    """A file's items, or as much of them as can be recovered. It never raises `Problem`."""
    report = Report()
    items = parse_items(file, text, report)
    if not report.errors:
        return items
    lines = text.split("\n")
    return [item for start, end in _extents(lines) for item in _repaired(file, start, tuple(lines[start:end])).items]


def _extents(lines: list[str]) -> Iterator[tuple[int, int]]:
    """The first line of each item and the line after its last, counted from 0."""
    starts = [at for at, line in enumerate(lines) if at and _ITEM_START.match(line)]
    return zip([0, *starts], [*starts, len(lines)], strict=True)


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


@lru_cache(maxsize=512)
def _repaired(file: str, start: int, written: tuple[str, ...], keep: int | None = None) -> _Repaired:
    """Repairs the lines of one item, which starts at line `start`. It gives up if the line at `keep` is at fault."""
    lines, repairs = list(written), Counter[int]()
    for _ in range(_REPAIR_LIMIT):
        try:
            return _Repaired(parse_text(file, "\n" * start + "\n".join(lines)), lines)
        except Problem as problem:
            at, column = min(max(problem.span.line - 1 - start, 0), len(lines) - 1), problem.span.column - 1
        # A fault on a blank line or a comment means that the code above it ended too soon.
        while at and lines[at].lstrip()[:1] in ("", "#"):
            at, column = at - 1, len(lines[at - 1])
        if at == keep:
            break
        repairs[at] += 1
        above, head = lines[:at], lines[at][:column]
        if repairs[at] == 1 and head.strip() and (ending := line_ending("\n".join([*above, head]))) is not None:
            lines[at] = head + ending
        elif repairs[at] <= 2 and not head.strip() and line_ending("\n".join([*above, lines[at] + _EMPTY_BLOCK])) == "":
            lines[at] += _EMPTY_BLOCK
        else:
            lines[at] = ""
    return _Repaired((), lines)


def open_hole(head: str) -> str | None:
    """If the start of a line ends inside braces in a text, what they hold so far."""
    code, quote, text = head.rpartition('"')
    if not quote or not CODE.fullmatch(code):
        return None
    opened: list[int] = []
    for brace in re.finditer("[{}]", text):
        opened = [*opened, brace.end()] if brace[0] == "{" else opened[:-1]
    return text[opened[0] :] if opened else None


class Cursor:
    """A place in a file where a word is being typed, from `column` to `end`. Lines and columns count from 0."""

    def __init__(self, file: str, text: str, line: int, column: int, end: int) -> None:
        lines = text.split("\n")
        self.head = lines[line][:column]
        """The cursor's line, up to the word."""
        self._tail = lines[line][end:]
        lines[line] = self.head + AT_CURSOR
        self._file = file
        self._start, stop = next((start, stop) for start, stop in _extents(lines) if start <= line < stop)
        self._above: Sequence[str] = lines[self._start : line]
        self._below = lines[line + 1 : stop]
        if line_ending("\n".join([*self._above, self.head])) is None:
            self._above = self._without_faults(self._above)
        self.above = "".join(f"{line}\n" for line in self._above)
        """The earlier lines of the cursor's item, with their faults repaired."""
        self.hole = open_hole(self.head)
        # `describe` is a keyword only before a whole topic, whereas `replace describe` always is one.
        settled = re.sub(r"^(\s*)describe(?=[ \t]+[\w.-]*$)", r"\1replace describe", self.head)
        self.code = self.above + settled if self.hole is None else _AS_CODE + self.hole
        """A text that the parser reads as it would all that leads up to the word."""

    def _without_faults(self, lines: Sequence[str]) -> Sequence[str]:
        """The last line may open a block, so each sort of line that a block can hold is tried under it."""
        for body in (f"end {PLACEHOLDER}", f"box {PLACEHOLDER}", f"expect {PLACEHOLDER}", _REMARK):
            repaired = _repaired(self._file, self._start, (*lines, _indent(self.head) + body), keep=len(lines))
            if repaired.items:
                return repaired.lines[:-1]
        return lines

    def is_in_wording(self) -> bool:
        """Whether a `describe` is open above or on this line. In any other text, braces hold no expression."""
        return bool(re.search(r"^\s*(replace )?describe\b", self.above + self.head, re.MULTILINE))

    def _rests(self, line: str) -> list[str]:
        """Ways to go on from the word, so that its line parses."""
        ending = line_ending(self.code + AT_CURSOR)
        if ending is None:
            return []
        if self.hole is not None:
            return [self._tail, ending + self._tail, f"{ending}}}{self._tail}", f'{ending}}}"']
        blocks = (f"{ending}\n{_indent(line)}    {body}" for body in (f"box {PLACEHOLDER}", _REMARK))
        return [self._tail, ending, ending + _EMPTY_BLOCK, *blocks]

    def parse(self) -> tuple[ast.Item, ast.Identifier] | None:
        """The item around the cursor, and the name in it that stands for the word. None if no name can stand there."""
        line = self.head + AT_CURSOR
        # The rest of the line and of the item are kept if they parse, since they may declare names that are in scope.
        for rest in self._rests(line):
            for below in (self._below, []):
                lines = (*self._above, *(line + rest).split("\n"), *below)
                for item in _repaired(self._file, self._start, lines, keep=len(self._above)).items:
                    for node in item.walk():
                        if isinstance(node, ast.Identifier) and node.text == AT_CURSOR:
                            return item, node
        return None
