"""Tables, and how a key finds its row or column."""

from fractions import Fraction

from kwdsl_interpreter.frozen import record

from .types import Type, Value

Bound = int | Fraction | None


@record
class Axis:
    """The headings of a table's rows or columns: words, or number ranges in rising order.

    With `rounding`, a number between two ranges takes the lower, and one beyond the ends takes the end.
    """

    headings: tuple[str, ...]
    words: tuple[str, ...] = ()
    ranges: tuple[tuple[Bound, Bound], ...] = ()
    rounding: bool = False

    def find(self, key: Value) -> int | None:
        if self.words:
            return self.words.index(key) if key in self.words else None
        if key is None:
            return None
        if self.rounding:
            return max((i for i, (low, _) in enumerate(self.ranges) if low is None or low <= key), default=0)
        for index, (low, high) in enumerate(self.ranges):
            if (low is None or low <= key) and (high is None or key <= high):
                return index
        return None

    def shifted(self, index: int, shift: int) -> int:
        return max(0, min(len(self.headings) - 1, index + shift))


@record
class Table:
    name: str
    rule: int
    keys: tuple[str, ...]
    rows: tuple[Axis, ...]
    """An axis for each of `keys`. There is a row for every combination, and the last key changes fastest."""
    columns: Axis
    types: tuple[Type, ...]
    """The type of each column's cells."""
    cells: tuple[tuple[Value, ...], ...]
    sources: tuple[tuple[str, ...], ...]
    rules: tuple[tuple[int, ...], ...]
    """The rule that gives each cell: the table's own, or one that extends it."""
    parts: dict[str, tuple[tuple[str, Value], ...]]
    """For a table whose cells have named parts: each part's value, by cell."""
