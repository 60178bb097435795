"""One layout for rule files. It changes only white space, and leaves the choice of line breaks to the writer."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, zip_longest

from kwdsl.compiler.diagnostics import Report, RulebookError
from kwdsl.compiler.load.sources import Layer, Sources
from kwdsl.compiler.syntax import ast
from kwdsl.compiler.syntax.lark_tables import TAB, parser
from kwdsl.compiler.syntax.parse import parse_items

_PARTS = re.compile(r"""("[^"\n]*"|['‘][^\n]+?['’](?!\w)|#.*)""")
_SET_APART = re.compile(r"(rule|mechanic|example|setting|scenario|while)\b")
_SPACING = (
    (r"[ \t]+", " "),
    (r" ?, ?", ", "),
    (r" ?: ?", ": "),
    (r" ?([=+*]) ?", r" \1 "),
    (r"([(\[{]) ", r"\1"),
    (r" ([)\]}])", r"\1"),
)


@dataclass
class _Line:
    """`depth` is None for a blank line, and for a comment until the line that it stands over is known."""

    text: str
    depth: int | None = None
    indent: int = 0
    opens: bool = False
    """Whether it starts a statement."""


def formatted(text: str, file: str = "text") -> str:
    """Raises `RulebookError` if the text does not parse."""
    meaning = _meaning(text, file)
    lines = list(_lines(text))
    _place_comments(lines)
    _align_tables(lines)
    result = "".join(f"{line}\n" for line in _spaced_out(lines))
    return result if _meaning(result, file) == meaning else text


def _meaning(text: str, file: str) -> list[object]:
    """What the layout must not change. Raises `RulebookError` if the text does not parse."""
    report = Report()
    items = parse_items("/text", text, report)
    if report.errors:
        sources = Sources((Layer("", {"text": text}),), Layer("common", {}))
        found = (sources.diagnostic(report.errors[key]) for key in sorted(report.errors))
        raise RulebookError(one.model_copy(update={"file": file}) for one in found)
    return [_essence(item) for item in items]


def _essence(part: object) -> object:
    """A part of a syntax tree without its spans and its white space."""
    match part:
        case ast.Row():
            return ast.Row, _cells(part.text)
        case ast.Token():
            return type(part), part.text
        case ast.Node():
            return type(part), [_essence(value) for _, value in part.fields()]
        case tuple():
            return [_essence(member) for member in part]
    return part


def _lines(text: str) -> Iterator[_Line]:
    """Each line with its depth, found as the parser would find it. A continuation is one deeper than its start."""
    continues = next(one for one in parser().lark.terminals if one.name == "CONTINUATION").pattern.to_regexp()
    indents, brackets, after_comma = [0], list[int](), False
    for raw in text.split("\n"):
        body = raw.strip()
        indent = len(raw[: len(raw) - len(raw.lstrip())].replace("\t", " " * TAB))
        if not body or body.startswith("#"):
            yield _Line(body, indent=indent)
            continue
        if brackets or (after_comma and indent > indents[-1]) or re.match(continues, f"\n{raw}"):
            depth, opens = brackets[-1] + 1 if brackets else len(indents), False
            if body[0] in ")]}":
                depth -= 1
        else:
            indents = [*(known for known in indents if known < indent), indent]
            depth, opens = len(indents) - 1, True
        if body.startswith("|"):
            yield _Line(body, depth, indent)
            continue
        code = _PARTS.sub(lambda found: "" if found[0].startswith("#") else '""', body).rstrip()
        for mark in re.findall(r"[][(){}]", code):
            brackets = [*brackets, depth] if mark in "([{" else brackets[:-1]
        after_comma = code.endswith(",")
        yield _Line(_respaced(body), depth, indent, opens)


def _respaced(body: str) -> str:
    """Texts in quotes and comments, which are the odd-numbered parts, are left alone."""
    parts = _PARTS.split(body)
    for index in range(0, len(parts), 2):
        for pattern, replacement in _SPACING:
            parts[index] = re.sub(pattern, replacement, parts[index])
    if len(parts) > 1 and parts[-2].startswith("#"):
        parts[-3] = f"{parts[-3].rstrip()}  "
    return "".join(parts).strip()


def _place_comments(lines: list[_Line]) -> None:
    """A comment goes with the line under it, unless it is indented further, like the end of the block above."""
    above = _Line("", 0)
    for index, line in enumerate(lines):
        if line.opens:
            above = line
        elif line.text.startswith("#"):
            below = next((other for other in lines[index + 1 :] if other.depth is not None), _Line("", 0))
            line.depth = max(above.depth or 0, below.depth or 0) if line.indent > below.indent else below.depth


def _cells(row: str) -> list[str]:
    """With single spaces, and with any rule under a heading as three dashes."""
    cells = (" ".join(cell.split()) for cell in row.removeprefix("|").removesuffix("|").split("|"))
    return [re.sub("^:?-{3,}:?$", "---", cell) for cell in cells]


def _width(text: str) -> int:
    """In columns of a terminal."""
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text if not unicodedata.combining(c))


def _align_tables(lines: list[_Line]) -> None:
    code = (line for line in lines if line.text and not line.text.startswith("#"))
    for rows in (list(run) for is_table, run in groupby(code, lambda line: line.text[0] == "|") if is_table):
        grid = [_cells(row.text) for row in rows]
        widths = [max(map(_width, column)) for column in zip_longest(*grid, fillvalue="")]
        for row, cells in zip(rows, grid, strict=True):
            fill = "-" if set(cells) == {"---"} else " "
            padded = (cell + fill * (width - _width(cell)) for cell, width in zip(cells, widths, strict=False))
            row.text = f"| {' | '.join(padded)} |"


def _spaced_out(lines: list[_Line]) -> list[str]:
    """Never two blank lines, and always one before an outermost rule or example and the comment over it."""
    out: list[str] = []
    for line in lines:
        if line.opens and not line.depth and _SET_APART.match(line.text):
            start = next((at for at in range(len(out), 0, -1) if not out[at - 1].startswith("#")), 0)
            if start and out[start - 1]:
                out.insert(start, "")
        if line.text or (out and out[-1]):
            out.append(" " * TAB * (line.depth or 0) + line.text)
    return out[:-1] if out and not out[-1] else out
