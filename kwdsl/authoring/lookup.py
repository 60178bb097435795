"""Finding rules by number or word, with what bears on each."""

import os
import re
from collections.abc import Iterable, Iterator

from kwdsl.api.rulebook import Rulebook, load, rules_of
from kwdsl.compiler.load.files import gather
from kwdsl.compiler.load.sources import Sources
from kwdsl.storage.paths import bundled_games, bundled_variants
from kwdsl_interpreter.errors import Span
from kwdsl_interpreter.results import Model, Rule

_TITLE = re.compile(r'^variant "(.*?)"', re.MULTILINE)


class Entry(Model):
    rule: Rule
    text: str
    """The rule as it is written."""
    exceptions: tuple[Rule, ...]
    excepts: tuple[Rule, ...]
    """The rules that it is itself an exception to."""
    examples: tuple[str, ...]
    """The titles of the examples that cite its number."""


def look_up(game: str | os.PathLike[str], variants: Iterable[str | os.PathLike[str]], query: str) -> list[Entry]:
    """A number finds its rules, those under it and those that cite it. Words must all be in a rule's text."""
    variants = list(variants)
    return look_up_in(load(game, variants), query, gather(game, variants))


def look_up_in(book: Rulebook, query: str, sources: Sources | None = None) -> list[Entry]:
    """Without `sources` it reads the book's own, which leave out the examples folder."""
    sources = sources or rules_of(book).sources
    compiled, words = rules_of(book).program.rules, query.casefold().split()
    examples = list(_scripts(sources, "example"))
    entries = []
    for index, (rule, inner) in enumerate(zip(book.rules, compiled, strict=True)):
        text, home = block_at(sources, inner.span), inner.span.file.partition("/")[0]
        numbers = [number.casefold() for number in (rule.number, *rule.also)]
        by_number = bool(words) and any(
            f"{number}.".startswith(f"{words[0].removesuffix('.0')}.") for number in numbers
        )
        is_numeric = bool(words) and re.fullmatch(r"\d\d?(\.\d+)*[a-z]?", words[0])
        if (by_number or not is_numeric) and all(word in text.casefold() for word in words[by_number:]):
            cites = re.compile(
                rf"(?<![\w.]){re.escape(rule.number)}(?![\w.])(?! (?!{re.escape(rule.name)}\b)[a-z_]+(,|$))",
                re.MULTILINE,
            )
            entry = Entry(
                rule=rule,
                text=text,
                exceptions=tuple(book.rules[other] for other in inner.exceptions),
                excepts=tuple(book.rules[at] for at, other in enumerate(compiled) if index in other.exceptions),
                examples=tuple(
                    title
                    for layer, title, text in examples
                    if cites.search(text) and home in (layer, sources.layers[0].name)
                ),
            )
            entries.append(entry)
    return entries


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


def block_at(sources: Sources, span: Span) -> str:
    """A line with all that is indented under it."""
    lines = (sources.text(span.file) or "").split("\n")[span.line - 1 :]
    indent = len(lines[0]) - len(lines[0].lstrip())
    end = next((i for i, line in enumerate(lines) if i and line.strip() and line[: indent + 1].strip()), len(lines))
    return "\n".join(line[indent:] for line in lines[:end]).rstrip()
