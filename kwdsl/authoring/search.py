"""How well each rule answers a query. Words match whole, and a game's titles and synonyms stand for its names."""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from kwdsl_interpreter.english import capitalised, spaced
from kwdsl_interpreter.ir.expressions import NO_RULE
from kwdsl_interpreter.ir.program import Program, Rule
from kwdsl_interpreter.ir.wording import Aspect, Sort
from kwdsl_interpreter.results import Model

_WORD = re.compile(r"[^\W_]+(?:\.\d+)*")
_NUMBER = re.compile(r"\d\d?(\.\d+)*[a-z]?")
_CHAPTER = "chapter "
_ARTICLES = ("the", "a", "an")


class Match(IntEnum):
    """What a query matched in a rule, best first."""

    NUMBER = 0
    ALSO = 1
    """A number under which the printed rules say the same."""
    TOPIC = 2
    """A name that the rule declares, or another word for it."""
    STATEMENT = 3
    OTHER_WORDS = 4
    """The statement has another word for the same thing."""
    CHAPTER = 5
    NOTE = 6
    SOURCE = 7


class Topic(Model):
    """A name or a chapter, as the rulebook describes it."""

    name: str
    """The name as the rules use it, or the word `chapter` with its number."""
    title: str
    """What to call it when showing it."""
    about: str
    """What the rulebook says of it. It may be empty."""
    synonyms: tuple[str, ...]
    """Other words by which players may look it up."""

    @property
    def is_chapter(self) -> bool:
        return self.name.startswith(_CHAPTER)

    def holds(self, number: str) -> bool:
        """Whether it is a chapter with this rule's number in it."""
        return self.is_chapter and f"{number}.".startswith(f"{self.name.removeprefix(_CHAPTER)}.")


class Found(NamedTuple):
    match: Match
    topics: tuple[Topic, ...] = ()


def _stem(word: str) -> str:
    word = word.casefold()
    if word.endswith("ies"):
        return f"{word[:-3]}y"
    if word.endswith(("xes", "sses", "ches", "shes")):
        return word[:-2]
    return word.removesuffix("s") if len(word) > 3 and not word.endswith("ss") else word


def _phrase(text: str) -> list[str]:
    """Its words, with no article in front. A plural counts as its singular."""
    words = list(map(_stem, _WORD.findall(text)))
    return words[1:] if words[1:] and words[0] in _ARTICLES else words


def _has_phrase(text: str, phrase: str) -> bool:
    return f" {' '.join(_phrase(phrase))} " in f" {' '.join(map(_stem, _WORD.findall(text)))} "


def topic_of(program: Program, name: str) -> Topic:
    synonyms = tuple(one.written for one in program.remarks_on(Sort.NAME, name, Aspect.SYNONYM))
    title = capitalised(program.title_of(name))
    if name.startswith(_CHAPTER) and name in program.titles:
        title = f"{name.removeprefix(_CHAPTER)}. {title}"
    return Topic(name=name, title=title, about=program.about(name), synonyms=synonyms)


def _declaring_rules(program: Program) -> Iterator[tuple[str, int]]:
    for declared in (program.attributes, program.routes, program.formulas, program.tables):
        yield from ((name, one.rule) for name, one in declared.items())
    yield from ((block.names[0], block.rule) for block in program.blocks)


class Query:
    """A rule's number, words, or a number and then words."""

    def __init__(self, program: Program, text: str) -> None:
        self._program = program
        first, *rest = text.split() or [""]
        numbers = {number.casefold() for rule in program.rules for number in (rule.number, *rule.also)}
        is_number = _NUMBER.fullmatch(first) or first.casefold() in numbers
        self.number = first.casefold().removesuffix(".0") if is_number else ""
        self.words = " ".join(rest) if is_number else text.strip()
        described = dict.fromkeys(one.name for one in program.remarks if one.sort is Sort.NAME)
        self._homes = dict(_declaring_rules(program))
        topics = (topic_of(program, name) for name in {**described, **dict.fromkeys(program.tables)})
        self._topics = [topic for topic in topics if self._names(topic)]

    def _names(self, topic: Topic) -> bool:
        if self.number:
            return not self.words and topic.name == f"{_CHAPTER}{self.number}"
        wanted = _phrase(self.words)
        return bool(wanted) and any(_phrase(alias) == wanted for alias in self._aliases(topic))

    def _aliases(self, topic: Topic) -> list[str]:
        return [spaced(topic.name.rpartition(".")[2]), self._program.title_of(topic.name), *topic.synonyms]

    def match(self, index: int, source: str) -> Found | None:
        """`source` is the rule as it is written."""
        rule = self._program.rules[index]
        if self.number:
            match = Match.NUMBER if self._is_under(rule.number) else Match.ALSO
            is_found = any(map(self._is_under, (rule.number, *rule.also))) and self._is_in(source)
            return Found(match, tuple(self._topics)) if is_found else None
        if own := tuple(topic for topic in self._topics if self._is_about(topic, index, source)):
            return Found(Match.TOPIC, own)
        match_ = self._by_words(rule, source)
        if match_ is None:
            return None
        return Found(match_, tuple(topic for topic in self._topics if self._is_in_chapter(topic, rule)))

    def _by_words(self, rule: Rule, source: str) -> Match | None:
        names = [topic for topic in self._topics if not topic.is_chapter]
        if self._is_in(f"{rule.name} {rule.statement}"):
            return Match.STATEMENT
        if any(self._mentions(rule.statement, alias) for topic in names for alias in self._aliases(topic)):
            return Match.OTHER_WORDS
        if any(self._is_in_chapter(topic, rule) for topic in self._topics):
            return Match.CHAPTER
        if self._is_in(f"{rule.statement} {rule.note}"):
            return Match.NOTE
        if self._is_in(source) or any(_uses(source, topic.name) for topic in names):
            return Match.SOURCE
        return None

    def _is_about(self, topic: Topic, index: int, source: str) -> bool:
        """A word or a box has no rule of its own in the program, so its declaration is looked for."""
        if self._homes.get(topic.name, NO_RULE) != NO_RULE:
            return self._homes[topic.name] == index
        declarations = re.findall(r"^ *(?:extend )?(?:kind|box|sides) .*", source, re.MULTILINE)
        return any(_uses(line, topic.name) for line in declarations)

    def _is_under(self, number: str) -> bool:
        return f"{number.casefold()}.".startswith(f"{self.number}.")

    def _is_in_chapter(self, topic: Topic, rule: Rule) -> bool:
        return any(topic.holds(number) for number in (rule.number, *rule.also))

    def _mentions(self, text: str, alias: str) -> bool:
        return _uses(text, alias) if self._is_code(alias) else _has_phrase(text, alias)

    def _is_in(self, text: str) -> bool:
        written, words = _WORD.findall(text), _WORD.findall(self.words)
        if not words:
            return self.words in text
        stems = set(map(_stem, written))
        return all(word in written if self._is_code(word) else _stem(word) in stems for word in words)

    def _is_code(self, word: str) -> bool:
        """A result such as AS is matched only in capitals, so that it is not taken for an ordinary word."""
        return word.isupper() and any(word in words for words in self._program.kinds.values())


def _uses(source: str, name: str) -> bool:
    return bool(re.search(rf"(?<![\w-]){re.escape(name.rpartition('.')[2])}(?![\w-])", source))
