"""The numbers that a table's headings stand for.

A heading cannot always be read alone. `1-2` is a range beside `3-4` and odds beside `2-1`, and `1,2` is two faces of a
die beside `3,4` and a decimal beside `1,5`. So the headings of all the rows, or all the columns, are read together.
"""

import re
from collections.abc import Callable, Collection
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from math import inf

from kwdsl.compiler.components.sheets import THOUSANDS, SheetCell, mixed_number
from kwdsl.compiler.diagnostics import Problem, Report
from kwdsl.compiler.syntax.numerals import number_of
from kwdsl_interpreter.english import listed
from kwdsl_interpreter.ir.arithmetic import exact
from kwdsl_interpreter.ir.tables import Bound

Range = tuple[Bound, Bound]
"""The least and greatest numbers that a heading stands for, with None for an open end."""
Ranges = dict[str, Range | None]
"""By the text of each heading, with None for a word."""

_TERM = r"\d{1,9}(?:\.\d{1,9})?"
_RATIO = re.compile(rf"({_TERM}):([1-9]\d{{0,8}}(?:\.\d{{1,9}})?)")
_DASH = re.compile(r"(?<=[\d½])(?: ?[-–—] ?| to )(?=\d)")
_LIST = re.compile(r"[+-]?\d{1,4}(?:(?: ?, ?| or |, or )[+-]?\d{1,4})+", re.ASCII)


def read_headings(texts: Collection[str], rounding: bool, report: Report) -> Ranges:
    """The order of the headings does not matter, so that those of an `extend table` can be read with its table's."""
    plain = {text: range_of(text) for text in texts}
    if any(_is_misread_half(text) for text in texts) and report.reads_as_released():
        return {text: basic_range(text) for text in texts}
    if not _fit(plain, may_skip=True) and _are_odds(texts):
        return {text: range_of(_DASH.sub(":", text)) for text in texts}
    runs = {text: _run(text) for text in texts if _LIST.fullmatch(text)}
    if not runs or None in runs.values():
        return plain
    if _fit(plain, may_skip=rounding) and (not _fit(plain | runs, may_skip=rounding) or report.reads_as_released()):
        return plain
    return plain | runs


def doubt_about(cells: list[SheetCell], ranges: Ranges, rounding: bool) -> Problem | None:
    """The warning for headings whose commas could be read in another way that fits as well."""
    commas = [cell for cell in cells if _LIST.fullmatch(cell.text) and number_of(cell.text) is not None]
    if not commas or not _fit(plain := {text: range_of(text) for text in ranges}, may_skip=rounding):
        return None
    if thousands := next((cell for cell in commas if THOUSANDS.fullmatch(cell.text)), None):
        return thousands_doubt(thousands)
    cell = next((cell for cell in commas if _run(cell.text)), commas[0])
    both, decimal = listed(map(str, _members(cell.text))), cell.text.replace(",", ".")
    if ranges != plain:
        message = f"{cell.text} is read as {both}, but it could be the decimal {decimal}."
        return Problem(message, cell.span, f"To say which, write {cell.text.replace(',', ', ')} or {decimal}.")
    numbers = sorted(number for text in ranges for number in _members(text))
    are_all_there = all(after == before + 1 for before, after in pairwise(numbers))
    runs = sum(_run(one.text) is not None for one in commas)
    could_be_lists = runs > 1 or (len(set(numbers)) == len(numbers) and (are_all_there or runs))
    if could_be_lists and not cell.text.startswith("0"):
        message = f"{cell.text} is read as the decimal {decimal}, but it could mean {both}."
        help = f"Write {decimal} if it is a decimal. Numbers that share a heading must be consecutive, and in no other."
        return Problem(message, cell.span, help)
    return None


def thousands_doubt(cell: SheetCell) -> Problem:
    message = f"{cell.text} is read as a decimal, but it could be a number in the thousands."
    return Problem(message, cell.span, "Write it as a fraction, or without the mark.")


def step_of(ranges: Ranges) -> int | Fraction:
    """How far a heading starts from the end of the one before it, if there is no gap."""
    return Fraction(1, 100) if any("%" in text for text in ranges) else 1


def low_end(found: Range) -> float | Fraction:
    return -inf if found[0] is None else found[0]


def _fit(ranges: Ranges, *, may_skip: bool) -> bool:
    """Whether they are all numbers that can be put in order, with no overlap. Two spellings of one range count once."""
    found = sorted({one for one in ranges.values() if one}, key=low_end)
    if None in ranges.values() or any(low is not None and high is not None and low > high for low, high in found):
        return False
    step = step_of(ranges)
    return all(
        high is not None and low is not None and (low > high if may_skip else low == high + step)
        for (_, high), (low, _) in pairwise(found)
    )


def _are_odds(texts: Collection[str]) -> bool:
    """Odds have a 1 on one side somewhere, which tells them from ranges with a slip in them, such as 1-3 and 3-6."""
    ratios = [_DASH.sub(":", text) for text in texts]
    if not all(":" in text for text in ratios):
        return False
    return any(re.search(r"[1-9½]0*:1(?![\d.,])", text) for text in ratios) or all("1:" in text[:3] for text in ratios)


def _members(text: str) -> list[int]:
    """The whole numbers in a list, or the one that stands alone. The sign in `-2,3` is that of both."""
    parts = re.findall(r"[+-]?\d+", text) if re.fullmatch(r"[+-]?\d{1,4}", text) or _LIST.fullmatch(text) else []
    numbers = list(map(int, parts))
    if text.startswith("-") and text.count("-") == 1 and 0 not in numbers and "+" not in text:
        return [-abs(number) for number in numbers]
    return numbers


def _run(text: str) -> Range | None:
    """The range of a list of consecutive numbers. They rise, or if they are negative they may fall."""
    numbers = _members(text)
    steps = {after - before for before, after in pairwise(numbers)}
    is_run = steps == {1} or (steps == {-1} and numbers[-1] < 0)
    return (min(numbers), max(numbers)) if is_run and not re.search(r"\b0\d", text) else None


def _is_misread_half(text: str) -> bool:
    """Semantics 1 reads `1½` as 11/2."""
    return "½" in text and basic_range(text) not in (None, range_of(text))


@lru_cache(maxsize=10_000)
def range_of(text: str) -> Range | None:
    """What a heading stands for when it is read alone. None for a word."""
    found = _range(text.replace("%", "").replace("  ", " ").strip(), _bound)
    if found is None or "%" not in text:
        return found
    low, high = (None if end is None else exact(Fraction(end, 100)) for end in found)
    return low, high


@lru_cache(maxsize=10_000)
def basic_range(text: str) -> Range | None:
    """Without lists, percentages, dashed odds or mixed numbers. A rulebook may use those as words."""
    return _range(text, _basic_bound)


def _range(text: str, bound_of: Callable[[str], Bound]) -> Range | None:
    if (single := bound_of(text)) is not None:
        return single, single
    for pattern, is_low in ((r"(?:≥|>=) ?(.+)|(.+?)(?:\+| or more)", True), (r"(?:≤|<=) ?(.+)|(.+) or less", False)):
        if (found := re.fullmatch(pattern, text)) and (bound := bound_of(found[1] or found[2])) is not None:
            return (bound, None) if is_low else (None, bound)
    found = re.fullmatch(r"(.+?)(?: to | ?[-–] ?)(.+)", text)
    low, high = map(bound_of, found.groups()) if found else (None, None)
    return None if low is None or high is None else (low, high)


def _basic_bound(text: str) -> Bound:
    if ratio := _RATIO.fullmatch(text):
        return exact(Fraction(ratio[1]) / Fraction(ratio[2]))
    return number_of(text)


def _bound(text: str) -> Bound:
    text = text.strip()
    if ":" in text:
        return _basic_bound(re.sub(" ?: ?", ":", text).replace("½", ".5").replace(",", "."))
    return mixed_number(text) or number_of(text)
