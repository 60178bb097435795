"""Sheets of paper as SVG, measured in millimetres, so that what is drawn on them prints at its true size."""

from dataclasses import dataclass

from kwdsl.picture.counters import SIZE
from kwdsl.picture.markup import FONT, fitted, tag, text
from kwdsl.referee.errors import UsageError

PAPERS = {"a4": (210.0, 297.0), "letter": (215.9, 279.4)}
MARGIN = 10
HEADER = 10
"""The height of the strip that names a sheet."""
MARK = 4
"""The room round a drawing for its crop marks."""
SMALLEST, USUAL, LARGEST = 10, 16, 40
_RULER = 50


@dataclass(frozen=True)
class Printing:
    paper: str = "a4"
    counter_size: float = USUAL
    """In millimetres. The map's scale follows from it."""
    is_one_sided: bool = False

    def __post_init__(self) -> None:
        if self.paper not in PAPERS:
            raise UsageError(f"There is no paper named {self.paper}. It may be a4 or letter.")
        if not SMALLEST <= self.counter_size <= LARGEST:
            raise UsageError(f"A counter's size is in millimetres, from {SMALLEST} to {LARGEST}.")

    @property
    def scale(self) -> float:
        """The millimetres in one unit of the table's drawings."""
        return self.counter_size / SIZE

    @property
    def width(self) -> float:
        return PAPERS[self.paper][0] - 2 * MARGIN

    @property
    def height(self) -> float:
        """A little short of the page, lest rounding push a sheet on to a second one."""
        return PAPERS[self.paper][1] - 2 * MARGIN - 1

    def sheet(self, title: str, note: str, drawing: str) -> str:
        """Its header has a line by which to check the printer's scale."""
        room, left = self.width - _RULER - 5, self.width - _RULER - 0.5
        header = (
            fitted(title, 0, 3.6, 3.6, room, text_anchor="start", font_weight="bold")
            + fitted(note, 0, 7.6, 2.6, room, text_anchor="start")
            + lines(f"M{left:.2f} 1v3m0-1.5h{_RULER}m0-1.5v3")
            + text(f"{_RULER} mm at full size", left + _RULER / 2, 7.6, font_size=2.6)
        )
        size = {"width": f"{self.width:.2f}mm", "height": f"{self.height:.2f}mm"}
        return tag(
            "svg",
            header + drawing,
            class_="sheet",
            viewBox=f"0 0 {self.width:.2f} {self.height:.2f}",
            font_family=FONT,
            text_anchor="middle",
            role="img",
            aria_label=title,
            **size,
        )


def lines(data: str) -> str:
    return tag("path", d=data, fill="none", stroke="#000000", stroke_width=0.15)


def placed(inner: str, x: float, y: float, scale: float = 1) -> str:
    """As `markup.moved`, but exact enough for sheets that must meet."""
    return tag("g", inner, transform=f"translate({x:.3f} {y:.3f}) scale({scale:.6f})")


def crop_marks(xs: list[float], ys: list[float], gap: float) -> str:
    """Marks for a cut at each of these, which start `gap` outside the outermost cuts."""
    length = MARK - 0.5
    down = (f"M{x:.2f} {ys[0] - gap:.2f}v{-length}M{x:.2f} {ys[-1] + gap:.2f}v{length}" for x in xs)
    across = (f"M{xs[0] - gap:.2f} {y:.2f}h{-length}M{xs[-1] + gap:.2f} {y:.2f}h{length}" for y in ys)
    return lines("".join((*down, *across)))
