"""Figures and findings in words, alike in the terminal and in the report."""

from kwdsl.balance.summary import Change, Estimate, Spread, Summary, Unfinished
from kwdsl.text import counted

_NUMBERS_SHOWN = 8


def rate(found: Estimate | None) -> str:
    return f"{found.value:.1%} ({found.low:.1%} to {found.high:.1%})" if found else "no finished games"


def points(found: Estimate) -> str:
    value, low, high = (f"{100 * figure:+.1f}" for figure in (found.value, found.low, found.high))
    return f"{value} points ({low} to {high})"


def verdict(one: Change) -> str:
    """An interval that holds zero does not show that nothing changed, only that these games cannot tell."""
    return "more often" if one.change.low > 0 else "less often" if one.change.high < 0 else "no clear change"


def spread(found: Spread) -> str:
    return f"median {found.median:,}, mean {found.mean:,.1f}, from {found.least:,} to {found.greatest:,}"


def setting(summary: Summary) -> str:
    games = counted(summary.games, "game" if summary.pairs is None else "pair")
    if len(summary.arms) > 1:
        games += " of games"
    bots = ", ".join(f"{bot} for {summary.title(side)}" for side, bot in summary.bots.items())
    return f"{games}; scenario {summary.scenario}; seed {summary.seed}; bots: {bots}."


def arm_title(summary: Summary, index: int) -> str:
    arm = summary.arms[index]
    options = (name if value is True else f"{name}={value}" for name, value in arm.options.items())
    made_of = " + ".join((summary.game, *arm.variants)) + "".join(f", {option}" for option in options)
    return made_of if len(summary.arms) == 1 else f"{arm.name.title()}: {made_of}"


def trouble(one: Unfinished) -> str:
    numbers = ", ".join(map(str, one.games[:_NUMBERS_SHOWN]))
    if len(one.games) > _NUMBERS_SHOWN:
        numbers += ", …"
    what = "met a fault" if one.status == "fault" else "did not end"
    return f"{counted(len(one.games), 'game')} {what} (no. {numbers})"
