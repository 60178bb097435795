"""Finding rules by number or word, with what bears on each."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from kwdsl.api.rulebook import Rulebook, load, rules_of
from kwdsl.api.state import State, turn_of
from kwdsl.authoring.glossary import Term, declared_by, used_by
from kwdsl.authoring.library import with_mechanics
from kwdsl.authoring.search import Found, Match, Query, Topic
from kwdsl.compiler.load.files import gather
from kwdsl.compiler.load.sources import Sources
from kwdsl.referee.charts import Chart, chart
from kwdsl.storage.paths import bundled_games, bundled_variants
from kwdsl_interpreter.errors import Span
from kwdsl_interpreter.ir.program import DOCTRINE
from kwdsl_interpreter.ir.types import Value
from kwdsl_interpreter.results import Model, Rule

_TITLE = re.compile(r'^variant "(.*?)"', re.MULTILINE)
_GAME_WORDING = re.compile(r"^(?:replace )?describe game\b.*(?:\n(?:[ \t#].*)?$)*", re.MULTILINE)
_ABOUT = re.compile(r'(?:^[ \t]+|^[a-z ]+:[ \t]*)about((?:\s*"[^"\n]*")+)', re.MULTILINE)


class Entry(Model):
    """A rule that was looked up, with what bears on it."""

    rule: Rule
    """The rule that was found."""
    text: str
    """The rule as it is written, and then any mechanics that it takes."""
    exceptions: tuple[Rule, ...]
    """The rules that make exceptions to it."""
    excepts: tuple[Rule, ...]
    """The rules that it is itself an exception to."""
    examples: tuple[str, ...]
    """The titles of the examples that cite its number."""
    topics: tuple[Topic, ...] = ()
    """What the query named, if the rule declares that or is in that chapter."""
    tables: tuple[Chart, ...] = ()
    """The tables that the rule gives."""
    only: str = ""
    """When it is in force, such as "while heavy_strikes"; empty if it always is."""
    declares: tuple[Term, ...] = ()
    """The names that it declares, each with the other rules that change it."""
    changed_by: tuple[Rule, ...] = ()
    """Every other rule that changes one of those."""
    uses: tuple[Term, ...] = ()
    """The names from other rules that it uses, in the order of its text."""


def look_up(game: str | os.PathLike[str], variants: Iterable[str | os.PathLike[str]], query: str) -> list[Entry]:
    """Best first. A number finds its rules, those under it and those that cite it. Words must all be in a rule."""
    variants = list(variants)
    return look_up_in(load(game, variants), query, gather(game, variants))


def asks_for_rulings(query: str) -> bool:
    return query.strip().casefold() in ("ruling", "rulings")


def look_up_in(book: Rulebook, query: str, sources: Sources | None = None, state: State | None = None) -> list[Entry]:
    """Without `sources` it reads the book's own, which leave out the examples folder.

    Words do not find doctrine, unless that is one of them; nor what the options and scenario of `state` leave out.
    """
    sources = sources or rules_of(book).sources
    engine, examples = rules_of(book).engine, list(_scripts(sources, "example"))
    compiled, wanted = engine.program.rules, Query(engine.program, query)
    is_by_words = bool(wanted.words) and not wanted.number
    matches = []
    for index, (rule, inner) in enumerate(zip(book.rules, compiled, strict=True)):
        text, only = with_mechanics(block_at(sources, inner.span), sources), _condition_over(sources, inner.span)
        found = wanted.match(index, text)
        if asks_for_rulings(query):
            found = Found(Match.NUMBER) if rule.source == "ruling" else None
        if found is None or (is_by_words and state and _is_switched_off(only, book, state)):
            continue
        if is_by_words and rule.source == DOCTRINE and DOCTRINE not in query.casefold():
            continue
        declares = declared_by(engine.program, index)
        changers = {label for term in declares for label in term.changed_by}
        entry = Entry(
            rule=rule,
            text=text,
            exceptions=tuple(book.rules[other] for other in inner.exceptions),
            excepts=tuple(book.rules[at] for at, other in enumerate(compiled) if index in other.exceptions),
            examples=_citing(rule, examples, (inner.span.layer, sources.layers[0].name)),
            topics=found.topics,
            tables=tuple(chart(engine, table) for table in engine.program.tables.values() if table.rule == index),
            only=only,
            declares=declares,
            changed_by=tuple(other for other in book.rules if other.label in changers) if changers else (),
            uses=used_by(engine.program, index, text),
        )
        matches.append((found.match, entry))
    return _ranked(matches, is_by_words=is_by_words) if query.strip() else [entry for _, entry in matches]


def charts_in_force(book: Rulebook, state: State) -> list[Chart]:
    """The players' tables, without those that the options and scenario of `state` leave out."""
    rules = rules_of(book)
    spans = {name: rules.program.rules[table.rule].span for name, table in rules.program.tables.items()}
    conditions = ((one, _condition_over(rules.sources, spans[one.name])) for one in book.charts())
    return [one for one, only in conditions if not _is_switched_off(only, book, state)]


def _ranked(matches: Sequence[tuple[Match, Entry]], *, is_by_words: bool) -> list[Entry]:
    """Statements come before source; then what is always in force; then the chapter that declares what was named."""
    homes = {entry.rule.number.partition(".")[0] for match, entry in matches if match is Match.TOPIC}

    def rank(pair: tuple[Match, Entry]) -> tuple[int, ...]:
        match, entry = pair
        is_optional = is_by_words and bool(entry.only) and match > Match.TOPIC
        return match >= Match.NOTE, is_optional, entry.rule.number.partition(".")[0] not in homes, match

    return [entry for _, entry in sorted(matches, key=rank)]


def _citing(rule: Rule, examples: Iterable[tuple[str, str, str]], layers: Collection[str]) -> tuple[str, ...]:
    cites = re.compile(
        rf"(?<![\w.]){re.escape(rule.number)}(?![\w.])(?! (?!{re.escape(rule.name)}\b)[a-z_]+(,|$))", re.MULTILINE
    )
    return tuple(title for layer, title, text in examples if layer in layers and cites.search(text))


def _condition_over(sources: Sources, span: Span) -> str:
    """The `while` or `scenario` that a rule stands under, in words."""
    lines = (sources.text(span.file) or "").split("\n")[: span.line]
    outermost = next((line for line in reversed(lines) if line[:1].isalpha()), "")
    if scenario := re.match(r"scenario ([\w-]+)", outermost):
        return f"in the scenario {scenario[1]}"
    return outermost.partition("#")[0].strip() if outermost.startswith("while ") else ""


def _is_switched_off(only: str, book: Rulebook, state: State) -> bool:
    """Only a scenario, or one option by itself, is judged. Anything else may yet change in play."""
    name = only.rpartition(" ")[2]
    if only.startswith("in the scenario"):
        return bool(_setting(state, "scenario") != name)
    return only == f"while {name}" and name in book.options and not _setting(state, name)


def _setting(state: State, name: str) -> Value:
    turn = turn_of(state)
    return turn.position.values_of(turn.rules.program.attributes[name])


def description_in(texts: Iterable[str]) -> str:
    """What the files of a game or variant say of it, as in `Rulebook.descriptions`, but without compiling them."""
    blocks = (block for text in texts for block in _GAME_WORDING.findall(text))
    return " ".join(part for block in blocks for line in _ABOUT.findall(block) for part in line.split('"')[1::2])


def _scripts(sources: Sources, sort: str) -> Iterator[tuple[str, str, str]]:
    """Each example or setting: its layer, its title, and its text with the comment over it."""
    pattern = re.compile(rf'^(?:#[^\n]*\n)*{sort}[ \t]+"?([^"\n]*)"?\n(?:[ \t][^\n]*\n?|\n)*', re.MULTILINE)
    for layer in sources.layers:
        for found in (found for text in layer.files.values() for found in pattern.finditer(text)):
            yield layer.name, found[1], found[0].rstrip()


def scripts(game: str, variants: Iterable[str], sort: str) -> dict[str, str]:
    """The text of each `example` or each `setting`, by its title."""
    return {title: text for _, title, text in _scripts(gather(game, variants), sort)}


def shipped_variants(game: str) -> dict[str, str]:
    """The titles of a bundled game's bundled variants, by name."""
    found = bundled_variants(game) if game in bundled_games() else {}
    files = {name: path / "variant.kw" if path.is_dir() else path for name, path in found.items()}
    titles = {name: _TITLE.search(file.read_text(encoding="utf-8")) for name, file in files.items()}
    return {name: title[1] for name, title in titles.items() if title}


def shipped_descriptions(game: str) -> dict[str, str]:
    """What each of a bundled game's bundled variants says of itself, by name."""
    found = bundled_variants(game) if game in bundled_games() else {}
    files = {name: sorted(path.glob("*.kw")) if path.is_dir() else [path] for name, path in found.items()}
    return {name: description_in(file.read_text(encoding="utf-8") for file in own) for name, own in files.items()}


def block_at(sources: Sources, span: Span) -> str:
    """A line with all that is indented under it."""
    lines = (sources.text(span.file) or "").split("\n")[span.line - 1 :]
    indent = len(lines[0]) - len(lines[0].lstrip())
    end = next((i for i, line in enumerate(lines) if i and line.strip() and line[: indent + 1].strip()), len(lines))
    return "\n".join(line[indent:] for line in lines[:end]).rstrip()
