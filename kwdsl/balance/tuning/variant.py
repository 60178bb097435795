"""A tuning in words, and as a variant."""

import textwrap
from itertools import count
from pathlib import Path

from kwdsl.api.rulebook import Rulebook, rules_of
from kwdsl.authoring.files import write_all
from kwdsl.authoring.starter import base_named
from kwdsl.balance.report.wording import points
from kwdsl.text import counted

from .tuner import Check

_VERDICTS = (
    ("better", "The new figures are better than the old."),
    ("worse", "The new figures are worse than the old."),
    ("unclear", "These games cannot tell whether the new figures are better than the old."),
)


def finding(check: Check) -> str:
    if check.lead is None:
        return "No pair of games in the check finished, so the new figures are untried."
    by_margin = f" The margin decided {check.by_margin:,} of those pairs." if check.by_margin else ""
    return (
        f"{dict(_VERDICTS)[check.verdict]} In {counted(check.pairs, 'pair')} of games on fresh seeds, they did"
        f" better in {check.better:,} and worse in {check.worse:,}: a lead of {points(check.lead)}.{by_margin}"
    )


def write_variant(folder: Path, game: str, book: Rulebook, figures: dict[str, str], check: Check) -> Path:
    """Its name and its doctrine's label are new to `book`, which may itself be the result of a tuning."""
    layers, numbers = {layer.name for layer in rules_of(book).sources.layers}, {rule.number for rule in book.rules}
    name = next(name for n in count(1) if (name := f"tuned-{n}" if n > 1 else "tuned") not in layers)
    label = next(label for n in count(1) if (label := f"T{n}") not in numbers)
    path = folder / f"{name}.kw"
    lines = [
        *textwrap.wrap(
            f"{finding(check)} Brackets give the 95% interval.", 118, initial_indent="# ", subsequent_indent="# "
        ),
        f'variant "Tuned doctrine" of {base_named(game, path)}',
        "",
        f'doctrine {label} "These figures were fitted by self-play."',
        *(f"    replace value {figure} = {value}" for figure, value in figures.items()),
    ]
    write_all({path: "".join(f"{line}\n" for line in lines).encode()}, force=True)
    return path
