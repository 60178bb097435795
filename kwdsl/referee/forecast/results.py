"""Odds as data, and as text."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import groupby
from string import ascii_uppercase

from kwdsl_interpreter.english import capitalised, spaced
from kwdsl_interpreter.explain.reasons import WIDTH
from kwdsl_interpreter.ir.types import Value
from kwdsl_interpreter.results import Datum, Model, Probability, Rule

UNDECIDED, UNKNOWN = "undecided", "unknown"
_RESULTS = 3
"""The most results that are listed in one row."""
_LABEL = 14
"""The longest answer that can head a column."""
_PARTIAL = "Some consequences may be missing, because they rest on what is hidden."


class Possibility(Model):
    """One way in which an action may turn out, with its chance."""

    value: Datum
    """The result, or the value of the expression that was asked about."""
    text: str
    """That value, ready to show."""
    chance: Probability
    """Its exact probability, from 0 to 1."""
    meaning: str = ""
    """What the rulebook says that this result means. It may be empty."""


class Modifier(Model):
    """A rule that changes one of a battle's figures."""

    figure: str
    """What it changes; and the value that this comes to, unless the dice decide that."""
    change: str
    """What it does to the figure, such as "+1" or "÷2"."""
    causes: tuple[str, ...]
    """The facts that bring it about. It is empty where the statement of the rule says that better."""
    rule: Rule
    """The rule that makes the change."""
    question: str = ""
    """In a `Battle`, what to ask `why` for its derivation. It is empty if the figure has no value yet."""


class Row(Model):
    """The ways for the dice to fall that have the same consequences."""

    lines: tuple[str, ...]
    """The consequences, in the rulebook's sentences."""
    chance: Probability
    """Their exact probability, from 0 to 1."""
    dice: str = ""
    """The rolls that lead here, such as "2-3", if one die decides the row."""
    results: tuple[str, ...] = ()
    """The `text` of each of the `outcomes` that leads here."""


class Odds(Model):
    """The exact chances of what may come of an action.

    They sum to one. A branch that waits on a player has the value "undecided", and one that rests on a secret
    "unknown".
    """

    action: str
    """The action whose odds these are."""
    of: str
    """What the `outcomes` are values of, such as the battle's result. It may be empty."""
    outcomes: tuple[Possibility, ...]
    """Each value that it may take, with its chance."""
    assumed: tuple[str, ...] = ()
    """The decisions on the way that were taken for granted, each as a clause to follow "Assuming that"."""
    hidden_by: Rule | None = None
    """The rule that hides what the odds rest on, or None if they are known."""
    heading: tuple[str, ...] = ()
    """The rulebook's `odds` lines that no die changes."""
    modifiers: tuple[Modifier, ...] = ()
    """The modifiers behind the figures in the lines, if they apply whatever the dice."""
    rows: tuple[Row, ...] = ()
    """What each fall of the dice leads to. It is empty if the caller chose the expression, or the result is hidden."""
    partial: bool = False
    """Whether some line may be missing because it rests on a secret."""
    brief: str = ""
    """A few words by which to compare it with other answers, such as "3:1, defenders retreat 50%"."""
    ahead: str = ""
    """For an action that cannot be taken yet, a sentence that says what is supposed so that it can."""
    reconstructed: bool = False
    """Whether a factor, table cell or other value behind them is reconstructed, and not from the printed game."""

    @property
    def distribution(self) -> dict[Value, Fraction]:
        return {tuple(o.value) if isinstance(o.value, list) else o.value: Fraction(o.chance) for o in self.outcomes}

    def __str__(self) -> str:
        return "\n".join(_odds_text(self))


class OddsComparison(Model):
    """The odds of the answers to one decision."""

    prompt: str
    """The question that the answers are to."""
    answers: tuple[Odds, ...]
    """The odds of up to eight of the answers on offer."""
    more: bool = False
    """Whether other answers have odds too."""

    def __str__(self) -> str:
        return "\n".join(_comparison_text(self))


def _odds_text(found: Odds) -> Iterator[str]:
    yield from _wrapped(found.ahead)
    if found.hidden_by:
        yield f"The odds of `{found.action}` are unknown. They rest on what is hidden by rule {found.hidden_by}"
        return
    if found.heading or any(row.lines for row in found.rows) or any(one.meaning for one in found.outcomes):
        yield f"Odds for `{found.action}`:"
        yield from _heading(found)
        yield from _rows(found)
    else:
        yield f"Odds of {found.of or 'the result'} for `{found.action}`:"
        width = max(len(outcome.text) for outcome in found.outcomes)
        for outcome in found.outcomes:
            bar = "█" * round(30 * outcome.chance)
            yield f"  {outcome.text:<{width}}  {outcome.chance!s:>7}  {float(outcome.chance):6.1%}  {bar}"
    yield from _caveats([found])


def _comparison_text(found: OddsComparison) -> Iterator[str]:
    """A column for each answer, and a row for each thing that may happen."""
    answers = found.answers
    yield from _wrapped(found.prompt)
    if len(answers) == 1:
        yield from _odds_text(answers[0])
        return
    is_short = all(len(one.action) <= _LABEL for one in answers) and len(answers) <= _RESULTS
    labels = [one.action for one in answers] if is_short else list(ascii_uppercase[: len(answers)])
    for label, one in zip(labels, answers, strict=True):
        told = (
            [f"Unknown, because of rule {spaced(one.hidden_by.label)}."]
            if one.hidden_by
            else map(_sentence, one.heading)
        )
        name = f"`{one.action}`" if is_short else f"{label}  `{one.action}`"
        if (text := " ".join(told)) or not is_short:
            yield from _wrapped(f"{name}: {text}" if text else name, "  ", "     ")
    known = {label: _chances(one) for label, one in zip(labels, answers, strict=True) if not one.hidden_by}
    events = _merged([list(chances) for chances in known.values()])
    cells = [[*(percent(chances.get(event, Fraction(0))) for chances in known.values()), event] for event in events]
    if cells:
        yield ""
        yield from _columns([[*known, ""], *cells])
    if found.more:
        yield "Other answers have odds too. Name one to see them."
    yield from _caveats(answers)


def _chances(found: Odds) -> dict[str, Fraction]:
    """The chance of each line by itself. Where there are no lines, that of each result."""
    chances: dict[str, Fraction] = {}
    for row in found.rows:
        for line in row.lines:
            chances[line] = chances.get(line, Fraction(0)) + row.chance
    name = capitalised(spaced(found.of))
    return chances or {f"{name} {one.text}".strip(): one.chance for one in found.outcomes}


def _merged(orders: Sequence[Sequence[str]]) -> list[str]:
    """Each text once. One that is new goes after the text that it follows in its own list."""
    merged: list[str] = []
    for order in orders:
        place = 0
        for text in order:
            if text not in merged:
                merged.insert(place, text)
            place = merged.index(text) + 1
    return merged


def _heading(found: Odds) -> Iterator[str]:
    for line in found.heading:
        yield from _wrapped(_sentence(line))
    for figure, modifiers in groupby(found.modifiers, lambda modifier: modifier.figure):
        yield from _wrapped(f"{capitalised(figure)}:", "  ", "    ")
        for one in modifiers:
            cause = "; ".join(one.causes) or one.rule.statement
            yield from _wrapped(
                f"{one.change}  {cause} [{spaced(one.rule.label)}]", "    ", " " * (len(one.change) + 6)
            )


def _rows(found: Odds) -> Iterator[str]:
    """A column that no row fills is left out, and so are results that are too many to list."""
    if not found.rows:
        return
    meanings = {outcome.text: outcome.meaning for outcome in found.outcomes}
    has_results = all(len(row.results) <= _RESULTS for row in found.rows)
    table = [["Die", "Chance", capitalised(spaced(found.of)), ""]]
    for row in found.rows:
        results = ", ".join(row.results) if has_results else ""
        table.append([row.dice, percent(row.chance), results, _consequences(row, meanings)])
    filled = [index for index in range(len(table[0])) if any(cells[index] for cells in table[1:])]
    yield ""
    yield from _columns([[cells[index] for index in filled] for cells in table])


def _consequences(row: Row, meanings: dict[str, str]) -> str:
    """What a result means in general is needed only if the rulebook does not say what it does here."""
    return " ".join(map(_sentence, row.lines or filter(None, map(meanings.get, row.results))))


def _caveats(answers: Sequence[Odds]) -> Iterator[str]:
    if any(one.partial for one in answers):
        yield _PARTIAL
    for assumed in dict.fromkeys(assumed for one in answers for assumed in one.assumed):
        yield f"Assuming that {assumed}."
    if any(one.reconstructed for one in answers):
        yield "This rests on reconstructed values."


def _columns(table: Sequence[Sequence[str]]) -> Iterator[str]:
    """The last column is wrapped."""
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for *cells, last in table:
        lead = "  " + "".join(f"{cell:<{width}}  " for cell, width in zip(cells, widths, strict=False))
        yield from _wrapped(last, lead, " " * len(lead)) or [lead.rstrip()]


def _wrapped(text: str, first: str = "", rest: str = "") -> list[str]:
    width = max(WIDTH, len(first) + 40)
    return textwrap.wrap(text, width, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False)


def _sentence(text: str) -> str:
    return text if text.endswith((".", "!", "?")) else f"{text}."


def percent(chance: Fraction) -> str:
    """Only what is impossible or certain is rounded to look so."""
    if chance == 0:
        return "-"
    if chance < Fraction(1, 100):
        return "<1%"
    return ">99%" if Fraction(99, 100) < chance < 1 else f"{float(chance):.0%}"
