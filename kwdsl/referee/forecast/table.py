"""Gathers the branches of a battle into a heading and rows."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import groupby

from kwdsl_interpreter.english import capitalised
from kwdsl_interpreter.ir.types import Form, Type
from kwdsl_interpreter.ir.wording import Remark
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.views.wording import Narrator

from .branches import Branch, Taken
from .modifiers import modifiers_of
from .results import UNDECIDED, Modifier, Odds, Possibility, Row

_EXPLAINED = 40
"""With more branches than this, only the heading has its modifiers worked out."""


class Table:
    """`type_` is that of the result, if the battle names one."""

    def __init__(self, narrator: Narrator, position: Position, branches: Sequence[Branch], type_: Type | None) -> None:
        self._narrator, self._position, self._branches, self._type = narrator, position, branches, type_
        self._rank = {remark: index for index, remark in enumerate(narrator.program.remarks)}
        self._constant = set.intersection(*({one.told.text for one in branch.lines.values()} for branch in branches))

    def odds(self, action: str, of: str, side: str | None) -> Odds:
        heading = [one for one in self._taken(self._branches[0]) if one.told.text in self._constant]
        modifiers = [modifier for one in heading for modifier in modifiers_of(self._narrator, side, one)]
        known = {(modifier.change, modifier.rule) for modifier in modifiers}
        modifiers += (one for one in self._row_modifiers(side) if (one.change, one.rule) not in known)
        assumed = (sentence for one in self._branches for sentence in one.assumed[: one.relied_on])
        rows = self._rows()
        return Odds(
            action=action,
            of=of,
            outcomes=self._outcomes(self._type) if self._type else tuple(map(_as_outcome, rows)),
            assumed=tuple(dict.fromkeys(assumed)),
            heading=tuple(dict.fromkeys(capitalised(one.told.text) for one in heading)),
            modifiers=tuple(dict.fromkeys(modifiers)),
            rows=rows,
            partial=any(one.is_partial for one in self._branches),
        )

    def _row_modifiers(self, side: str | None) -> Iterator[Modifier]:
        """Those that change a line's figures alike, whatever the dice. Their `figure` has no value."""
        by_remark: dict[Remark, dict[str, Taken]] = {}
        for one in (one for branch in self._branches for one in branch.lines.values()):
            if one.told.text not in self._constant:
                by_remark.setdefault(one.told.remark, {}).setdefault(one.told.text, one)
        for wordings in by_remark.values() if len(self._branches) <= _EXPLAINED else ():
            first, *rest = (
                [_unvalued(m) for m in modifiers_of(self._narrator, side, one)] for one in wordings.values()
            )
            yield from (modifier for modifier in first if all(modifier in others for others in rest))

    def _taken(self, branch: Branch) -> list[Taken]:
        """In the order in which they are written."""
        taken = (one for one in branch.lines.values() if one.told.text)
        return sorted(taken, key=lambda one: self._rank[one.told.remark])

    def _lines(self, branch: Branch) -> tuple[str, ...]:
        texts = (one.told.text for one in self._taken(branch))
        return tuple(dict.fromkeys(capitalised(text) for text in texts if text not in self._constant))

    def _result(self, branch: Branch) -> str:
        if branch.is_waiting and not branch.has_result:
            return UNDECIDED
        return self._narrator.words.shown(branch.result, self._type) if self._type else ""

    def _ordered(self) -> Sequence[Branch]:
        """Numbers in order, and other results as the dice first give them; then nothing, then the undecided."""
        is_ordered = self._type and self._type.form in (Form.NUMBER, Form.TRUTH)
        return sorted(
            self._branches,
            key=lambda one: (
                self._result(one) == UNDECIDED,
                one.result is None,
                (one.result or 0) if is_ordered else 0,
            ),
        )

    def _rows(self) -> tuple[Row, ...]:
        """Where the rulebook tells no difference between the branches, each result is a row."""
        groups: dict[Hashable, list[Branch]] = {}
        for branch in self._ordered():
            groups.setdefault(self._lines(branch) or self._result(branch), []).append(branch)
        rows = list(zip(groups.values(), _deciding_rolls(list(groups.values())), strict=True))
        rows.sort(key=lambda row: row[1][:1])
        return tuple(
            Row(
                lines=self._lines(group[0]),
                chance=_total(group),
                dice=_ranges(rolls),
                results=tuple(dict.fromkeys(filter(None, map(self._result, group)))),
            )
            for group, rolls in rows
        )

    def _outcomes(self, type_: Type) -> tuple[Possibility, ...]:
        groups: dict[Hashable, list[Branch]] = {}
        for branch in self._ordered():
            groups.setdefault((self._result(branch), branch.result), []).append(branch)
        found = []
        for first, *rest in groups.values():
            text = self._result(first)
            value = UNDECIDED if text == UNDECIDED else self._narrator.words.plain(first.result, type_)
            meaning = self._narrator.meaning(first.result, type_, self._position)
            found.append(Possibility(value=value, text=text, chance=_total([first, *rest]), meaning=meaning))
        return tuple(found)


def _unvalued(modifier: Modifier) -> Modifier:
    return modifier.model_copy(update={"figure": modifier.figure.rpartition(" is ")[0]})


def _total(branches: Iterable[Branch]) -> Fraction:
    return sum((branch.chance for branch in branches), Fraction(0))


def _as_outcome(row: Row) -> Possibility:
    text = "; ".join(row.lines) or "nothing"
    return Possibility(value=text if row.lines else None, text=text, chance=row.chance)


def _deciding_rolls(groups: Sequence[Sequence[Branch]]) -> list[list[int]]:
    """For each group, the rolls of the one die that decides among them all; or none, if no die does."""
    for die, _ in groups[0][0].dice if len(groups) > 1 else ():
        thrown = [[[rolls for into, rolls in branch.dice if into is die] for branch in group] for group in groups]
        if die.type.form is Form.NUMBER and all(len(throws) == 1 for group in thrown for throws in group):
            found = [sorted({roll for (rolls,) in group for roll in rolls}) for group in thrown]
            if sum(map(len, found)) == len(set[int]().union(*found)):
                return found
    return [[] for _ in groups]


def _ranges(rolls: Sequence[int]) -> str:
    runs = ([roll for _, roll in run] for _, run in groupby(enumerate(rolls), lambda pair: pair[1] - pair[0]))
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
