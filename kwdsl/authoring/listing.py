"""How `kwdsl rules` prints what it finds."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence

from kwdsl.authoring.lookup import Entry
from kwdsl.authoring.search import Topic
from kwdsl.referee.charts import Chart
from kwdsl.text import counted
from kwdsl_interpreter.english import listed
from kwdsl_interpreter.explain.reasons import WIDTH

BEST = 10
"""How many rules a search by words lists."""
_LABEL = 22
_MOST_CHANGERS = 8


def briefly(entries: Sequence[Entry], most: int | None = None) -> Iterator[str]:
    """What the rulebook says of the thing that was asked for, and then a statement for each rule."""
    shown = entries[:most]
    topics = dict.fromkeys(topic for entry in shown for topic in entry.topics)
    charts = {chart.name: chart for entry in shown for chart in entry.tables}
    for topic in topics:
        if lines := list(_chart(charts[topic.name]) if topic.name in charts else _topic(topic)):
            yield from (*lines, "")
    if shown and all(map(_only_cites_chapter, shown)):
        yield f"It needs no rule of its own, and is cited under {listed(entry.rule.label for entry in shown)}."
        return
    for entry in shown:
        rule = entry.rule
        label = rule.label if rule.source == "printed" else f"{rule.label} ({rule.source})"
        yield _labelled(label, f"{rule.statement} (Only {entry.only}.)" if entry.only else rule.statement)
    if len(entries) > len(shown):
        yield f"And {counted(len(entries) - len(shown), 'more rule')}. Add a word to narrow them."


def _only_cites_chapter(entry: Entry) -> bool:
    return any(topic.is_chapter and topic.about and not topic.holds(entry.rule.number) for topic in entry.topics)


def rulings(entries: Sequence[Entry]) -> Iterator[str]:
    for entry in entries:
        yield _labelled(entry.rule.label, entry.rule.note, lines=2)


def in_full(entries: Sequence[Entry], examples: Mapping[str, str]) -> Iterator[str]:
    """Each statement, and then the rule as it is written. An example that is in `examples` is printed whole."""
    for entry in entries:
        rule = entry.rule
        yield f"{rule.file}:{rule.line}" + (f" (only {entry.only})" if entry.only else "")
        yield entry.text
        for heading, others in (("Exception", entry.exceptions), ("An exception to", entry.excepts)):
            yield from (f"  {heading}: rule {other}" for other in others)
        yield from _names(entry)
        for title in entry.examples:
            yield f"\n{examples[title]}" if title in examples else f"  Example: {title}"
        has_rows = any(line.lstrip().startswith("|") for line in entry.text.splitlines())
        for chart in entry.tables:
            if chart.about or chart.meanings or not has_rows:
                yield from ("", *_chart(chart, has_grid=not has_rows))
        yield ""


def _names(entry: Entry) -> Iterator[str]:
    """The rules that change what it declares, and then what its other names mean."""
    others = {other.label: other for other in entry.changed_by}
    for term in (term for term in entry.declares if term.changed_by):
        yield f"  The {term.sort} {term.name} is changed by:"
        yield from (_indented(f"rule {others[label]}") for label in term.changed_by)
    if entry.uses:
        yield "  Names from other rules:"
    for term in entry.uses:
        changers = term.changed_by
        if len(changers) > _MOST_CHANGERS:
            changers = (*changers[: _MOST_CHANGERS - 1], f"{len(changers) - _MOST_CHANGERS + 1} more")
        changed = f", changed by {listed(changers)}" if changers else ""
        yield _indented(f"{term.form}: {term.about} (rule {term.rule}{changed})")


def _indented(text: str) -> str:
    return textwrap.fill(text, WIDTH, initial_indent=" " * 4, subsequent_indent=" " * 8)


def _labelled(label: str, text: str, lines: int | None = None) -> str:
    head = f"{label:<{_LABEL}} "
    return textwrap.fill(
        text or "-", WIDTH, initial_indent=head, subsequent_indent=" " * (_LABEL + 1), max_lines=lines, placeholder=" …"
    )


def _topic(topic: Topic) -> list[str]:
    others = f" (also {listed(topic.synonyms, 'or')})" if topic.synonyms else ""
    return textwrap.wrap(f"{topic.title}{others}. {topic.about}", WIDTH)


def _chart(chart: Chart, *, has_grid: bool = True) -> Iterator[str]:
    yield from textwrap.wrap(f"{chart.title}. {chart.about}", WIDTH)
    widths = [max(map(len, column)) for column in zip(*chart.rows, strict=True)]
    for row in chart.rows if has_grid else ():
        yield "  " + "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
    width = max(map(len, chart.meanings), default=0)
    for result, meaning in chart.meanings.items():
        yield textwrap.fill(
            meaning, WIDTH, initial_indent=f"  {result:<{width}}  ", subsequent_indent=" " * (width + 4)
        )
