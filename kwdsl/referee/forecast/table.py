"""Gathers the branches of a battle into a heading and rows."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import chain, groupby

from kwdsl_interpreter.english import capitalised
from kwdsl_interpreter.ir.types import Form, Type
from kwdsl_interpreter.ir.wording import Aspect, Hole, Remark
from kwdsl_interpreter.machine import Happening
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.views.wording import Narrator

from .branches import Branch, Taken
from .modifiers import modifiers_of
from .provenance import Figure, any_reconstructed, figures_fixed
from .results import UNDECIDED, Modifier, Odds, Possibility, Row, percent

_EXPLAINED = 40
"""With more branches than this, only the heading has its modifiers worked out."""
_NO_DICE = "No die is rolled, so nothing is left to chance"


class Table:
    """`type_` is that of the result, if the battle names one, and `fixings` are the ways in which it was fixed."""

    def __init__(
        self,
        narrator: Narrator,
        position: Position,
        branches: Sequence[Branch],
        type_: Type | None,
        fixings: Sequence[Happening],
    ) -> None:
        self._fixings = fixings
        self._narrator, self._position, self._branches, self._type = narrator, position, branches, type_
        self._rank = {remark: index for index, remark in enumerate(narrator.program.remarks)}
        self._constant = set.intersection(*({one.told.text for one in self._taken(branch)} for branch in branches))
        self.heading = [one for one in self._taken(branches[0]) if one.told.text in self._constant]
        """The lines that no die changes."""

    def odds(self, action: str, of: str, side: str | None, modifiers: Sequence[Modifier] | None = None) -> Odds:
        """`modifiers` are those of the heading, if the caller has worked them out."""
        narrator = self._narrator
        if modifiers is None:
            modifiers = [modifier for one in self.heading for modifier in modifiers_of(narrator, side, one)]
        known = {(modifier.change, modifier.rule) for modifier in modifiers}
        modifiers = [*modifiers, *(one for one in self._row_modifiers(side) if (one.change, one.rule) not in known)]
        assumed = (sentence for one in self._branches for sentence in one.assumed[: one.relied_on])
        rows, heading = self._rows(), tuple(dict.fromkeys(capitalised(one.told.text) for one in self.heading))
        outcomes = self._outcomes(self._type) if self._type else tuple(map(_as_outcome, rows))
        brief = self._brief() or _likeliest(outcomes)
        if self._is_uneventful():
            rows, heading, brief = (), heading or (_NO_DICE,), "No roll needed"
        return Odds(
            action=action,
            of=of,
            outcomes=outcomes,
            assumed=tuple(dict.fromkeys(assumed)),
            heading=heading,
            modifiers=tuple(dict.fromkeys(modifiers)),
            rows=rows,
            partial=any(one.is_partial for one in self._branches),
            brief=capitalised(brief),
            reconstructed=any_reconstructed(narrator.engine, side, narrator.words.visibility, self._figures()),
        )

    def _figures(self) -> Iterator[Figure]:
        """The heading's figures stand for those that were fixed before the odds were asked for."""
        yield from figures_fixed(self._fixings[:1])
        yield from ((hole.expr, one.position, one.told.env) for one in self.heading for hole in one.told.holes)
        yield from figures_fixed(chain(self._branches[0].past, self._fixings, *(one.past for one in self._branches)))

    def _is_uneventful(self) -> bool:
        """Whether it ends with no die and no result, as an unopposed landing does."""
        first = self._branches[0]
        return bool(self._type) and not (first.dice or first.has_result or first.is_waiting or first.is_partial)

    def _brief(self) -> str:
        """The `brief` lines; or else the likeliest wording of the first `odds` line that the dice decide."""
        chances: dict[Remark, dict[str, Fraction]] = {}
        for branch in self._branches:
            for one in branch.lines.values():
                if one.told.text and (one.told.remark.aspect is Aspect.BRIEF or one.told.text not in self._constant):
                    own = chances.setdefault(one.told.remark, {})
                    own[one.told.text] = own.get(one.told.text, Fraction(0)) + branch.chance
        topics = {remark.name for remark in chances if remark.aspect is Aspect.BRIEF}
        wanted = [remark for remark in self._rank if remark.aspect is Aspect.BRIEF and remark.name in topics]
        is_whole = not any(one.is_partial or one.is_waiting for one in self._branches)
        parts = []
        for remark in wanted or sorted(chances, key=self._rank.__getitem__)[:1]:
            has_figures = any(isinstance(part, Hole) for part in remark.parts)
            if remark in chances:
                text, chance = max(chances[remark].items(), key=lambda pair: pair[1])
                parts.append(text if chance == 1 and has_figures else f"{text} {percent(chance)}")
            elif is_whole and not has_figures:
                parts.append(f"{remark.written} 0%")
        return ", ".join(parts)

    def _row_modifiers(self, side: str | None) -> Iterator[Modifier]:
        """Those that change a line's figures alike, whatever the dice. Their `figure` has no value."""
        by_remark: dict[Remark, dict[str, Taken]] = {}
        for one in (one for branch in self._branches for one in self._taken(branch)):
            if one.told.text not in self._constant:
                by_remark.setdefault(one.told.remark, {}).setdefault(one.told.text, one)
        for wordings in by_remark.values() if len(self._branches) <= _EXPLAINED else ():
            first, *rest = (
                [_unvalued(m) for m in modifiers_of(self._narrator, side, one)] for one in wordings.values()
            )
            yield from (modifier for modifier in first if all(modifier in others for others in rest))

    def _taken(self, branch: Branch) -> list[Taken]:
        """The `odds` lines, in the order in which they are written."""
        taken = (one for one in branch.lines.values() if one.told.text and one.told.remark.aspect is Aspect.ODDS)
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


def _likeliest(outcomes: Iterable[Possibility]) -> str:
    known = (one for one in outcomes if one.value not in (None, UNDECIDED))
    best = max(known, key=lambda one: one.chance, default=None)
    return f"{best.text} {percent(best.chance)}" if best else ""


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
