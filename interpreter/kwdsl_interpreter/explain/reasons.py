"""An explanation as data, and as text."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Iterator
from itertools import groupby
from math import inf
from typing import Literal, NamedTuple

from pydantic import computed_field

from kwdsl_interpreter.english import listed
from kwdsl_interpreter.fitting import Branch, fitted
from kwdsl_interpreter.results import Datum, Model, Rule, Source

SCREEN_LINES = 24
_STORY_LINES = 7
_CAUSE, _ARITHMETIC, _STORY, _FIGURE, _CONDITION = range(5)
"""The ranks of a derivation's lines, the most wanted first."""
_FURTHER_RULES = 2
_MAIN_FIGURES = 4
"""How deep the arithmetic of a derivation is wanted as much as its modifiers."""
WIDTH = 100
AFFIRMED, DENIED = "Made so by", "Ruled out by"
"""How a clause that sets a truth is introduced."""

Role = Literal["fact", "forbids", "awaits", "offers", "defeated", "excepts", "modifies", "secret"]
Verdict = Literal["legal", "illegal", "malformed", "ambiguous", "value", "unknown"]


class Reason(Model):
    """A fact, with the `rule` that defines it; or, in any other role, a rule at work, with the facts behind it."""

    text: str
    """The fact; or, in another role, the words that lead up to the rule, such as "Forbidden by"."""
    role: Role = "fact"
    """What part it plays.

    It is a plain `fact`; or a rule that `forbids` the action, `awaits` something else, `offers` the action, is
    `defeated` by an exception, `excepts` it from another rule, `modifies` a figure, or keeps a `secret`.
    """
    rule: Rule | None = None
    """The rule at work, or the one that defines the fact. It is None for a fact that needs no rule."""
    line: int | None = None
    """The line of the clause at work in the rule's file, or None if there is no such clause."""
    source: Source = "printed"
    """Where the datum itself comes from, such as a value on the map that is reconstructed."""
    applied: bool = True
    """False for a rule that was considered, and whose condition did not hold."""
    minor: bool = False
    """Whether it is a detail, which only a full explanation shows."""
    secondary: bool = False
    """Whether it holds, but a verdict is clear without it. Only a fuller text shows it."""
    figure: bool = False
    """Whether it is part of the arithmetic: a number, a modifier, a rounding or a table cell."""
    pieces: tuple[str, ...] = ()
    """The names or handles of the pieces that it is about, to highlight."""
    hexes: tuple[str, ...] = ()
    """The names of the hexes that it is about, to highlight."""
    reasons: tuple[Reason, ...] = ()
    """The reasons for this one in turn."""
    questions: tuple[str, ...] = ()
    """What to ask `why` to learn more about it."""

    def walk(self) -> Iterator[Reason]:
        """This and every reason under it that applied and is not minor."""
        if self.applied and not self.minor:
            yield self
            for reason in self.reasons:
                yield from reason.walk()


class _Cut(NamedTuple):
    """How much of a tree of reasons to show."""

    depth: int
    full: bool = False
    secondary: bool = False
    unquoted: tuple[Role, ...] = ()
    """The roles in which a rule is cited without its statement."""


class Explanation(Model):
    """An answer to a question about the rules, with a tree of the reasons for it."""

    question: str
    """What was asked."""
    verdict: Verdict
    """What kind of answer it is.

    An action is `legal`, `illegal`, `malformed` if it cannot be read, or `ambiguous`. Any other question has a `value`.
    Either is `unknown` if it rests on a secret.
    """
    summary: str
    """The answer in a sentence, ready to show."""
    value: Datum = None
    """The value that was asked for, if the verdict is `value`. Otherwise it is None."""
    reasons: tuple[Reason, ...] = ()
    """The facts and rules behind the answer, each with its own reasons."""
    story: tuple[str, ...] = ()
    """For a figure of a battle or the like, what the log told of that."""
    reading: str = ""
    """The action, expression or name that the question was taken to mean. It is empty if it was typed just so."""
    alternatives: tuple[str, ...] = ()
    """For an illegal action, legal ones that come close to it, nearest first."""
    ahead: Explanation | None = None
    """For an action whose time is still to come, the verdict as if it had. Its summary says what is supposed."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def legal(self) -> bool | None:
        """Whether the action is legal. It is None for a value, and where that rests on a secret."""
        return None if self.verdict in ("value", "unknown") else self.verdict == "legal"

    @computed_field  # type: ignore[prop-decorator]
    @property
    def rules(self) -> list[Rule]:
        """The rules that decided it, then those at work beneath them. For a value, those that define it too."""
        top = [reason for reason in self.reasons if reason.applied and reason.role != "fact"]
        below = [one for reason in self.reasons for one in reason.walk()]
        cited = top + [one for one in below if one.role != "fact" or self.verdict == "value"]
        return list(dict.fromkeys(reason.rule for reason in cited if reason.rule))

    def text(self, depth: int | None = None, *, full: bool = False) -> str:
        """What fits a screen, or everything to `depth`. `full` adds lesser facts and the rules that did not apply.

        To fit, a derivation keeps what changed the figure before all else, and a verdict is cut evenly.
        """
        if depth is not None or full:
            return "\n".join(self._lines(_Cut(depth or 99, full, secondary=True)))
        if self.legal is None:
            return "\n".join(self._derivation())
        # The rule that lists a decision in the sequence of play seldom speaks of the action that was refused.
        cuts = (_Cut(depth, unquoted=() if self.legal else ("awaits", "offers")) for depth in (4, 3, 2, 1))
        return "\n".join(
            next(lines for cut in cuts if len(lines := self._lines(cut)) <= SCREEN_LINES or cut.depth == 1)
        )

    def __str__(self) -> str:
        return self.text()

    def _derivation(self) -> list[str]:
        """The summary, the story, and as much of the reasons as there is room for."""
        heading, rests = self._heading(), _rests_on(self.reasons)
        roots = [_branch(one, 1) for one in self.reasons if one.applied and not one.minor]
        room = SCREEN_LINES - len(heading) - len(rests)
        least = len(_shortened_story(self.story, 0))
        story = _shortened_story(self.story, min(_STORY_LINES, room - len(fitted(roots, room - least, _STORY))))
        return [*heading, *story, *fitted(roots, room - len(story)), *rests]

    def _heading(self) -> list[str]:
        lines = self.summary.split("\n") if "\n" in self.summary else textwrap.wrap(self.summary, WIDTH)
        if self.reading:
            lines = [f"Read as `{self.reading}`.", *lines]
        if self.alternatives:
            lines += (f"  {'Or' if n else 'Legal instead'}: `{text}`" for n, text in enumerate(self.alternatives))
        return lines

    def _lines(self, cut: _Cut) -> list[str]:
        lines = [*self._heading(), *_shortened_story(self.story, inf if cut.full else _STORY_LINES)]
        for reason in _shown(self.reasons, cut):
            lines += _render(reason, 1, cut)
        told = [reason for reason in self.reasons if cut.secondary or not reason.secondary]
        for text in self._also_against(told):
            lines += textwrap.wrap(text, WIDTH, initial_indent="  ", subsequent_indent="    ", break_on_hyphens=False)
        if self.ahead:
            lines += textwrap.wrap(self.ahead.summary, WIDTH, break_on_hyphens=False)
            against = [] if self.ahead.legal else _shown(self.ahead.reasons, cut)
            lines += (line for reason in against for line in _render(reason, 1, cut))
            told += against
        return lines + _rests_on(told, is_full=cut.full)

    def _also_against(self, told: list[Reason]) -> list[str]:
        """A line for each of the first few other rules that forbid it, with its first fact or else its statement."""
        cited = {reason.rule.number for reason in told if reason.rule}
        lines: dict[str, str] = {}
        for reason in self.reasons:
            if reason.role == "forbids" and (rule := reason.rule) and rule.number not in cited:
                facts = (one.text for one in reason.reasons if one.applied and not one.minor and one.role == "fact")
                lines.setdefault(rule.number, f"Also against it: {next(facts, rule.statement)} [{_label(rule)}]")
        return list(lines.values())[:_FURTHER_RULES]


def rests_on_reconstructed(reasons: Iterable[Reason]) -> bool:
    applied = (one for reason in reasons for one in reason.walk())
    return any("reconstructed" in (one.source, one.rule and one.rule.source) for one in applied)


def _rests_on(reasons: Iterable[Reason], *, is_full: bool = False) -> list[str]:
    """What in an answer is not as printed. A ruling on the decision that is awaited has no bearing on it."""
    bearing = [reason for reason in reasons if reason.role != "awaits"]
    applied = [one for reason in bearing for one in reason.walk()]
    rulings = dict.fromkeys(one.rule for one in applied if one.rule and one.rule.source == "ruling")
    rests = []
    if numbers := list(dict.fromkeys(rule.number for rule in rulings)):
        rests.append(
            f"our rulings on unclear points in rules {listed(numbers)}"
            if len(numbers) > 1
            else f"our ruling on an unclear point in rule {numbers[0]}"
        )
    if rests_on_reconstructed(bearing):
        rests.append("reconstructed values")
    if not rests:
        return []
    text = f"This rests on {', and on '.join(rests)}."
    if not is_full:
        return textwrap.wrap(f"{text} The full answer says what we ruled." if rulings else text, WIDTH)
    quoted = (f"Ruling on {_label(rule)}: {rule.note or rule.statement}" for rule in rulings)
    wrapped = (textwrap.wrap(one, WIDTH, initial_indent="  ", subsequent_indent="    ") for one in quoted)
    return [*textwrap.wrap(text, WIDTH), *(line for lines in wrapped for line in lines)]


def _shown(reasons: tuple[Reason, ...], cut: _Cut) -> list[Reason]:
    told = [reason for reason in reasons if cut.secondary or not reason.secondary]
    return [reason for reason in told if cut.full or (reason.applied and not reason.minor)]


def _render(reason: Reason, level: int, cut: _Cut) -> list[str]:
    """`level` is how far the reason is indented."""
    rule, text = reason.rule, reason.text
    if reason.source != "printed":
        text += f" ({reason.source})"
    mark = "" if rule is None or rule.source == "printed" else rule.source
    paragraphs = [text]
    if rule and reason.role == "fact":
        paragraphs = [f"{text} [{_label(rule)}, {mark}]" if mark else f"{text} [{_label(rule)}]"]
    elif rule:
        parts = rule.file.replace("\\", "/").split("/")
        place = f"{'/'.join(parts[-2:] if parts[-1] == 'variant.kw' else parts[-1:])}:{reason.line or rule.line}"
        if mark == "doctrine":
            name = f"doctrine {_label(rule)}"
        else:
            name = f"rule {_label(rule)} ({mark})" if mark else f"rule {_label(rule)}"
        paragraphs = [f"{text} {name}: {rule.statement} [{place}]"]
        if reason.role in cut.unquoted:
            paragraphs = [f"{text} rule {_label(rule)}. [{place}]"]
        is_at_foot = cut.full and mark == "ruling" and reason.applied and not reason.minor and reason.role != "awaits"
        if rule.note and not is_at_foot and (cut.full or (level == 1 and reason.role == "forbids")):
            paragraphs.append(f"{rule.source.capitalize()}: {rule.note}")
    indent = "  " * level
    lines = [
        line
        for index, paragraph in enumerate(paragraphs)
        for line in textwrap.wrap(
            paragraph,
            max(WIDTH, len(indent) + 60),
            initial_indent=indent + ("  " if index else "- " if level > 1 else ""),
            subsequent_indent=indent + "  ",
            break_on_hyphens=False,
        )
    ]
    for inner in _shown(reason.reasons, cut) if level < cut.depth else ():
        lines += _render(inner, level + 1, cut)
    return lines


def _branch(reason: Reason, level: int, quoted: frozenset[Rule | None] = frozenset(), chain: int = 1) -> Branch:
    """A reason of a derivation, briefly. `quoted` holds the rules that are quoted above it.

    The modifiers are wanted most, however deep they lie. Then come the main arithmetic, the other figures and the
    conditions. `chain` counts the figures that lead down to it, and is 0 once anything else has come between.
    """
    text, rule = reason.text, reason.rule
    if reason.source != "printed":
        text += f" ({reason.source})"
    if rule and reason.role == "fact":
        text += f" [{_label(rule)}]"
    elif rule:
        text += f" {'doctrine' if rule.source == 'doctrine' else 'rule'} {_label(rule)}"
        text += " (house)" if rule.source == "house" else ""
        text += "" if rule in quoted else f": {rule.statement}"
        quoted |= {rule}
    indent = "  " * level
    first = indent + ("- " if level > 1 else "")
    width = max(WIDTH, len(indent) + 60)
    lines = textwrap.wrap(text, width, initial_indent=first, subsequent_indent=f"{indent}  ", break_on_hyphens=False)
    rank = _FIGURE if reason.figure else _CONDITION
    if reason.role in ("modifies", "secret"):
        rank = _CAUSE
    elif reason.figure and 0 < chain <= _MAIN_FIGURES:
        rank = _ARITHMETIC
    below = chain + 1 if chain and reason.figure and reason.role == "fact" else 0
    children = [_branch(one, level + 1, quoted, below) for one in _joined(_beneath(reason))]
    if reason.text in (AFFIRMED, DENIED) and children:  # Such a clause has no figure, so its fact is all that it says.
        children[0].rank = min(children[0].rank, _ARITHMETIC)
    return Branch(lines, rank, children)


def _shortened_story(story: tuple[str, ...], room: float) -> list[str]:
    """Its first sentence, which says who and where, its last, and as many before that as there is room for."""
    told = [textwrap.wrap(text, WIDTH, initial_indent="  | ", subsequent_indent="  |   ") for text in story]
    gap: list[str] = []
    while sum(map(len, told)) + len(gap) > room and len(told) > 2:
        del told[1]
        gap = ["  | …"]
    return [line for sentence in (*told[:1], gap, *told[1:]) for line in sentence]


def _label(rule: Rule) -> str:
    return rule.label.replace("_", " ")


def _beneath(reason: Reason) -> list[Reason]:
    """What is told under a reason, without a step that only hands the same figure on under another name."""
    inner = _unrepeated(reason)
    if reason.role == "modifies" and reason.text.startswith(("+0 ", "-0 ")):
        # What brought it to nothing may lie too deep to be shown by way of every figure between.
        causes = [one for one in reason.walk() if any(it.role == "modifies" for it in _unrepeated(one))]
        if causes and causes[-1] is not reason:
            return causes[-1:]
    figure = reason.text.rpartition(" is ")[2]
    parts = [one for one in inner if one.figure] or inner
    if len(parts) == 1 and parts[0].role == "fact" and parts[0].text.endswith(f" is {figure}") and reason.figure:
        return [*_beneath(parts[0]), *(one for one in inner if one is not parts[0])]
    return inner


def _unrepeated(parent: Reason) -> list[Reason]:
    """The reasons under one. A fact that only repeats the parent or a sibling hands its own reasons on to that."""
    found: list[Reason] = []
    for one in (one for one in parent.reasons if one.applied and not one.minor):
        if _repeats(one, parent):
            found += _unrepeated(one)
            continue
        for index, other in enumerate(found):
            if _repeats(one, other) or _repeats(other, one):
                fuller = other if _repeats(one, other) else one
                reasons = (*other.reasons, *(inner for inner in one.reasons if inner not in other.reasons))
                found[index] = fuller.model_copy(update={"reasons": reasons, "figure": one.figure or other.figure})
                break
        else:
            found.append(one)
    return found


def _repeats(one: Reason, other: Reason) -> bool:
    """Whether a fact says no more than another, as "A is 1" beside "A is 1, which is more than 0"."""
    is_alike = one.role == other.role == "fact" and one.rule in (None, other.rule)
    return is_alike and (other.text.startswith(f"{one.text}, which ") or (one.text == other.text and not one.figure))


def _joined(reasons: list[Reason]) -> list[Reason]:
    """Plain figures of one sort go on one line: "the attack of A is 3, of B 4"."""
    found: list[Reason] = []
    for (sort, rule, source), group in groupby(reasons, lambda one: (_sort_of(one), one.rule, one.source)):
        first, *others = group
        if sort and others:
            more = (", of " + " ".join(one.text.removeprefix(sort).rsplit(" is ", 1)) for one in others)
            found.append(Reason(text=first.text + "".join(more), rule=rule, source=source, figure=True))
        else:
            found += (first, *others)
    return found


def _sort_of(reason: Reason) -> str:
    """ "the attack of " for "the attack of A is 3", if nothing is told under it."""
    head, of, rest = reason.text.partition(" of ")
    is_plain = " is " in rest and ", which " not in rest
    return head + of if reason.figure and reason.role == "fact" and is_plain and not _beneath(reason) else ""
