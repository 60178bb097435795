"""Trees for text that does not parse. A faulty line is cut at its fault and given an ending, or else left out."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from kwdsl.compiler.diagnostics import Problem, Report
from kwdsl.compiler.syntax.parse import parse, parse_file
from kwdsl.compiler.syntax.tree import Node

from .next_tokens import FILLER, ending

HOLE = "_cursor_"
"""The name that stands for what is being typed."""

_ITEM = re.compile(r"[^\s#)}\]]")
_BODY = f": end {FILLER}"
_REPAIR_LIMIT = 40


def items_of(file: str, text: str) -> list[Node]:
    report = Report()
    items = parse_file(file, text, report)
    if not report.errors:
        return items
    lines = text.split("\n")
    return [item for start, end in _extents(lines) for item in _mended(file, start, tuple(lines[start:end]))[0]]


def _extents(lines: list[str]) -> Iterator[tuple[int, int]]:
    """The lines of each item, counted from 0."""
    starts = [at for at, line in enumerate(lines) if at and _ITEM.match(line)]
    return zip([0, *starts], [*starts, len(lines)], strict=True)


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


@lru_cache(maxsize=512)
def _mended(file: str, start: int, written: tuple[str, ...], keep: int = -1) -> tuple[list[Node], list[str]]:
    """One item's tree and its lines as mended. There is no tree if the line to `keep` is at fault."""
    lines, repairs = list(written), Counter[int]()
    for _ in range(_REPAIR_LIMIT):
        try:
            return list(parse(file, "\n" * start + "\n".join(lines), "file")), lines
        except Problem as problem:
            at, column = min(max(problem.span.line - 1 - start, 0), len(lines) - 1), problem.span.column - 1
        while at and lines[at].lstrip()[:1] in ("", "#"):
            at, column = at - 1, len(lines[at - 1])
        if at == keep:
            break
        repairs[at] += 1
        head = lines[at][:column]
        if repairs[at] == 1 and head.strip() and (words := ending("\n".join([*lines[:at], head]))) is not None:
            lines[at] = head + words
        elif repairs[at] <= 2 and not head.strip() and ending("\n".join([*lines[:at], lines[at] + _BODY])) == "":
            lines[at] += _BODY
        else:
            lines[at] = ""
    return [], lines


class Cursor:
    """A place in a file where a word is being typed, from `column` to `end`. All count from 0."""

    def __init__(self, file: str, text: str, line: int, column: int, end: int) -> None:
        lines = text.split("\n")
        self.head, self._tail = lines[line][:column], lines[line][end:]
        lines[line] = self.head + HOLE
        self._file = file
        self._start, stop = next(pair for pair in _extents(lines) if pair[0] <= line < pair[1])
        self._above, self._below = lines[self._start : line], lines[line + 1 : stop]
        if ending("\n".join([*self._above, self.head])) is None:
            self._above = self._without_faults(self._above)
        self.above = "".join(f"{line}\n" for line in self._above)
        """The item's earlier lines, with their faults mended."""

    def _without_faults(self, lines: list[str]) -> list[str]:
        """The last line may open a block, so it is mended with one under it."""
        for body in (f"end {FILLER}", f"box {FILLER}", f"expect {FILLER}"):
            items, mended = _mended(self._file, self._start, (*lines, _indent(self.head) + body), len(lines))
            if items:
                return mended[:-1]
        return lines

    def item(self) -> Node | None:
        """The item around the cursor, with `HOLE` for the word. None if no name can stand there."""
        line = self.head + HOLE
        if (words := ending(self.above + line)) is None:
            return None
        for rest in (self._tail, words, words + _BODY, f"{words}\n{_indent(line)}    box {FILLER}"):
            for below in (self._below, []):
                lines = (*self._above, *(line + rest).split("\n"), *below)
                for item in _mended(self._file, self._start, lines, len(self._above))[0]:
                    if any(node.text == HOLE for node in item.walk()):
                        return item
        return None
