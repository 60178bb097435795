"""A readable manual of a game and its variants, as one HTML page that loads nothing else."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import NamedTuple

from kwdsl.api.rulebook import load, rules_of
from kwdsl.authoring.diff.changes import Pair, bearing, changes
from kwdsl.authoring.export import sheet_rows
from kwdsl.authoring.glossary import declared_by, used_by
from kwdsl.authoring.library import with_mechanics
from kwdsl.authoring.lookup import block_at
from kwdsl.compiler.load.files import gather
from kwdsl.compiler.pipeline import compile_sources
from kwdsl.picture import svg
from kwdsl.referee.charts import cell_text, chart
from kwdsl.storage.templates import template
from kwdsl_interpreter.engine import Engine
from kwdsl_interpreter.english import capitalised, spaced
from kwdsl_interpreter.frozen import FrozenDict
from kwdsl_interpreter.ir.program import DOCTRINE, Program
from kwdsl_interpreter.ir.tables import Table
from kwdsl_interpreter.views.cache import ViewCache
from kwdsl_interpreter.views.view import bare_map

from .counters import counter_sheets
from .keys import actions, boxes, figures
from .outline import outline
from .paper import Printing
from .tiles import map_sheets

_SIGNATURE = '<meta name="generator" content="kwdsl">'
_PAGE_WIDTH = 120
"""About how many characters of a chart fit across a printed page."""


class Cell(NamedTuple):
    text: str
    source: str = "printed"
    is_changed: bool = False


class Chart(NamedTuple):
    title: str
    rule: int
    keys: int
    """How many columns name the row."""
    headings: list[str]
    rows: list[list[Cell]]
    about: str = ""
    meanings: Mapping[str, str] = FrozenDict()
    figures: Sequence[str] = ()
    """For a type of piece, what the figures on its counters mean."""

    def widths(self) -> list[int]:
        """Of each column in characters, with its padding, if its texts are broken between words."""
        columns = zip(self.headings, *([cell.text for cell in row] for row in self.rows), strict=True)
        return [2 + max(len(word) for text in column for word in re.split("[ _]", text)) for column in columns]

    def bands(self) -> list[list[int]]:
        """Its columns, in as many groups as are needed to fit across a page. Each group starts with the keys."""
        widths = self.widths()
        keys = list(range(self.keys))
        bands = [list(keys)]
        for index in range(self.keys, len(widths)):
            if bands[-1] != keys and widths[index] + sum(widths[other] for other in bands[-1]) > _PAGE_WIDTH:
                bands.append(list(keys))
            bands[-1].append(index)
        return bands


def is_manual(path: Path) -> bool:
    """Whether a file is one of ours, which may be written afresh."""
    with suppress(OSError), path.open("rb") as file:
        return _SIGNATURE.encode() in file.read(500)
    return False


def manual(
    game: str | os.PathLike[str], variants: Iterable[str | os.PathLike[str]] = (), printing: Printing | None = None
) -> str:
    """With `printing`, the page has four parts to choose from: rules, charts, map tiles and counters."""
    variants = list(variants)
    book, sources = load(game, variants), gather(game, variants).for_play()
    pair = Pair.of(sources) if sources.layers[1:] else None
    compiled = pair.variant if pair else compile_sources(sources)
    program, changed = compiled.program, changes(pair) if pair else None
    marked = {(cell.sheet, cell.row, cell.column) for cell in changed.cells} if changed else set()
    index_of = {rule.label: index for index, rule in enumerate(program.rules)}
    bears: dict[int, dict[int, None]] = {}
    for clause in (clause for clause in compiled.assembly.clauses if clause.rule >= 0):
        if printing and program.rules[clause.rule].source == DOCTRINE:
            continue
        for _, label in bearing(compiled, compiled, clause):
            bears.setdefault(index_of[label], {})[clause.rule] = None
    chapters: dict[str, list[int]] = {}
    titles = dict(zip((layer.name for layer in sources.layers[1:]), book.variants, strict=False))
    game_rules = pair.base.program.rules if pair else ()
    replaced = {rule.label for rule in game_rules if rule.span.layer == sources.layers[0].name}
    for index, rule in enumerate(program.rules):
        if rule.source == DOCTRINE:
            title = "How the bots play"
        elif rule.span.layer == sources.layers[0].name or rule.label in replaced:
            title = _chapter(program, rule.number, sources.layers[0].files.values())
        else:
            title = f"Variant: {titles.get(rule.span.layer, rule.span.layer)}"
        if not (printing and rule.source == DOCTRINE):
            chapters.setdefault(title, []).append(index)
    engine = rules_of(book).engine
    texts = [with_mechanics(block_at(sources, rule.span), sources) for rule in program.rules]
    with rules_of(book).running:
        bare = bare_map(engine, ViewCache(engine.fast))
        tiles = map_sheets(bare, printing) if printing and program.board.labels else []
        counters = counter_sheets(engine, bare, printing) if printing else []
    return template(__package__, "manual.html").render(
        signature=_SIGNATURE,
        book=book,
        rules=program.rules,
        texts=texts,
        names=[(*declared_by(program, index), *used_by(program, index, text)) for index, text in enumerate(texts)],
        index_of=index_of,
        chapters=chapters,
        bears=bears,
        sides=[program.titles.get(side, side) for side in program.sides],
        sequence=outline(program),
        chapter_abouts=[program.about(f"chapter {_head(program.rules[own[0]].number)}") for own in chapters.values()],
        actions=list(actions(program)),
        boxes=list(boxes(program)),
        charts=[_chart(engine, table, marked) for table in program.tables.values()],
        rosters=list(_rosters(program, marked)),
        changes=changed,
        printing=printing,
        tiles=tiles,
        counters=counters,
        map=svg(book.start().view("referee"), pieces=False) if program.board.labels else "",
    )


def _head(number: str) -> str:
    return re.split(r"(?<=\d)\D|(?<=\D)\d", number)[0]


def _chapter(program: Program, number: str, texts: Iterable[str]) -> str:
    """A chapter with no `title` takes one from a file that opens with a comment such as `# 7. Supply`."""
    head = _head(number)
    if title := program.titles.get(f"chapter {head}"):
        return f"{head}. {capitalised(title)}"
    titles = (re.match(rf"# (?:.* and )?{re.escape(head)}\. (.+?)(?: and \d|[.:,\n])", text) for text in texts)
    return next((f"{head}. {title[1]}" for title in titles if title), f"Section {head}")


def _chart(engine: Engine, table: Table, marked: set[tuple[str, str, str]]) -> Chart:
    program, told, rows = engine.program, chart(engine, table), []
    for key, cells, sources in zip(
        product(*(axis.headings for axis in table.rows)), table.cells, table.sources, strict=True
    ):
        parts = zip(cells, table.types, sources, table.columns.headings, strict=True)
        shown = (
            Cell(cell_text(program, cell, type_) or "–", source, (table.name, ", ".join(key), heading) in marked)
            for cell, type_, source, heading in parts
        )
        rows.append([*map(Cell, key), *shown])
    return Chart(told.title, table.rule, len(table.keys), list(told.rows[0]), rows, told.about, told.meanings)


def _rosters(program: Program, marked: set[tuple[str, str, str]]) -> Iterator[Chart]:
    for owner in dict.fromkeys(piece.type for piece in program.pieces):
        headings, *rows = sheet_rows(program, owner)
        count = len([heading for heading in headings if heading not in ("ruling", "reconstructed")])
        shown = []
        for row in rows:
            sources = {
                name: mark for mark, names in zip(headings[count:], row[count:], strict=True) for name in names.split()
            }
            cells = zip(headings[:count], row, strict=False)
            shown.append(
                [Cell(text, sources.get(name, "printed"), (owner, row[0], name) in marked) for name, text in cells]
            )
        yield Chart(
            spaced(owner), -1, 1, headings[:count], shown, program.about(owner), figures=figures(program, owner)
        )
