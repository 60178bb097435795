"""Sheets of counters. Each sheet of fronts is followed by its backs, mirrored to line up when it is turned."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from kwdsl.picture.counters import SIZE, faces, printed
from kwdsl.picture.markup import tag
from kwdsl_interpreter.engine import Engine
from kwdsl_interpreter.results import View
from kwdsl_interpreter.views.faces import face_views

from .paper import HEADER, MARK, Printing, crop_marks, lines, placed

BLEED = 1
"""In millimetres: how far colour runs past a counter that has no neighbour."""


class Side(NamedTuple):
    fill: str
    drawing: str


class Counter(NamedTuple):
    group: tuple[str, str]
    """Its type of piece and its side. Each group starts a row."""
    front: Side
    back: Side


def counters(engine: Engine, bare: View, *, is_one_sided: bool) -> Iterator[Counter]:
    """A piece's faces are paired in order, so one with three or four gets two counters. A spare back is plain."""
    for type_name in dict.fromkeys(piece.type for piece in engine.program.pieces):
        found: dict[str, dict[Side, None]] = {p.name: {} for p in engine.program.pieces if p.type == type_name}
        owners: dict[str, str] = {}
        for view in face_views(engine, bare, type_name):
            looks = faces(view)
            for piece in view.pieces:
                found[piece.name][Side(looks[piece.name].traits["fill"], printed(view, piece, looks[piece.name]))] = (
                    None
                )
                owners[piece.name] = str(piece.attributes.get("side"))
        own = []
        for name, distinct in found.items():
            sides = list(distinct)
            for index in range(0, len(sides), 1 if is_one_sided else 2):
                has_back = index + 1 < len(sides) and not is_one_sided
                back = sides[index + 1] if has_back else Side(sides[index].fill, "")
                own.append(Counter((type_name, owners[name]), sides[index], back))
        # Like colours lie together, so that a cut which is slightly out does not show.
        yield from sorted(own, key=lambda counter: (counter.group, counter.front.fill))


def counter_sheets(engine: Engine, bare: View, printing: Printing) -> list[str]:
    size, edge = printing.counter_size, 2 * (MARK + BLEED)
    across, down = int((printing.width - edge) // size), int((printing.height - HEADER - edge) // size)
    every = counters(engine, bare, is_one_sided=printing.is_one_sided)
    groups = (list(group) for _, group in groupby(every, lambda counter: counter.group))
    rows = [group[start : start + across] for group in groups for start in range(0, len(group), across)]
    pages, sheets = [rows[start : start + down] for start in range(0, len(rows), down)], []
    for number, page in enumerate(pages, 1):
        title = f"Counters {number} of {len(pages)}"
        fronts = [{column: counter.front for column, counter in enumerate(row)} for row in page]
        backs = [{across - 1 - column: counter.back for column, counter in enumerate(row)} for row in page]
        if printing.is_one_sided:
            sides = [(title, "Print on one side, at 100%.", fronts)]
        else:
            sides = [
                (
                    f"{title}, fronts",
                    "Print on both sides, at 100%, flipping on the long edge. Cut from this side.",
                    fronts,
                ),
                (f"{title}, backs", "These are mirrored, so that each lies behind its front.", backs),
            ]
        for name, note, cells in sides:
            drawing = _drawn(cells, across, printing, is_cut=cells is fronts)
            sheets.append(printing.sheet(f"{name} · {bare.game}", note, drawing))
    return sheets


def _drawn(rows: list[dict[int, Side]], across: int, printing: Printing, *, is_cut: bool) -> str:
    """The block is centred on the page, which is what makes a mirrored one line up with it."""
    size = printing.counter_size
    xs = [(printing.width - across * size) / 2 + column * size for column in range(across + 1)]
    ys = [HEADER + MARK + BLEED + row * size for row in range(len(rows) + 1)]
    cells = [(xs[column], ys[row], side) for row, line in enumerate(rows) for column, side in line.items()]
    parts = [
        tag("rect", x=x - more, y=y - more, width=size + 2 * more, height=size + 2 * more, fill=side.fill)
        for more in (BLEED, 0)
        for x, y, side in cells
    ]
    parts += (placed(side.drawing, x + size / 2, y + size / 2, size / SIZE) for x, y, side in cells if side.drawing)
    if is_cut:
        parts.append(
            tag("g", lines("".join(f"M{x:.2f} {y:.2f}h{size}v{size}h{-size}z" for x, y, _ in cells)), opacity=0.4)
        )
    return "".join(parts) + crop_marks(xs, ys, BLEED + 0.3)
