"""Finds the one thing that a question can mean, or else the nearest questions that work."""

import re
from collections.abc import Callable, Iterable, Iterator
from difflib import get_close_matches
from itertools import chain, groupby, islice

from kwdsl.compiler.diagnostics import RulebookError
from kwdsl.referee.errors import UsageError
from kwdsl.referee.turn import Turn
from kwdsl_interpreter.actions.notation import verb_of
from kwdsl_interpreter.english import capitalised
from kwdsl_interpreter.errors import Secret
from kwdsl_interpreter.explain import verdicts
from kwdsl_interpreter.explain.phrases import negated
from kwdsl_interpreter.explain.questions import explainer_at
from kwdsl_interpreter.explain.reasons import Explanation, Reason
from kwdsl_interpreter.ir.types import Form, Type
from kwdsl_interpreter.views.wording import Narrator

from . import terms
from .orders import Item, Order, items_of, orders
from .phrasebook import EXACT, phrasebook
from .prospects import Prospects
from .sentences import Meaning, Parser, filled, fits, of_thing
from .vocabulary import Phrase, Thing, Vocabulary, expanded, phrase_of

_OPENING = re.compile(
    r"(?P<asking>(?:(?:why|what's|what|how much|how many|how far|how|where|when|who|tell me about|explain)\s+)*)"
    r"(?P<verb>(?:is|are|can|cannot|could|may|does|do|did|has|have)\s+(?:not\s+)?)?"
    r"(?:not\s+)?(?:(?:i|we|it (?:il)?legal to)\s+)?",
    re.IGNORECASE,
)
_GLOSS = re.compile(r"(:\s|,? which is |, not |\s\((?:reconstructed|house)\)|\s\[).*")
"""What an answer adds after a phrase: its value, a comparison, or where it comes from."""
_OUTCOME = {("outcome",), ("standing",), ("winning",), ("winner",), ("won",), ("score",), ("victory",)}
_LEGALITY = {("legal",), ("illegal",), ("allowed",), ("forbidden",), ("possible",)}
_MINOR = re.compile(r"^not |^within | happened ")
"""Expressions that are not worth suggesting."""
_LONGEST = 40
_OFFERED = 5
_LINKS = frozenset(phrase_of("is are of in to not for has have and at on with from that 's"))


class Interpreter:
    """`literally` answers a question in one of the referee's own forms, and gives None for any other text.

    Every method must be called within `turn.rules.running`.
    """

    def __init__(self, turn: Turn, viewer: str | None, literally: Callable[[str], Explanation | None]) -> None:
        self.turn, self.program, self._literally = turn, turn.rules.program, literally
        explainer = explainer_at(turn.rules.engine, turn.position, viewer)
        self.vocabulary = Vocabulary(Narrator(turn.rules.engine, explainer.words), turn.position)
        self.prospects = Prospects(explainer, self.vocabulary)
        self._compiled: list[Meaning] = []
        """The expressions that the question was read as, whether or not they have a value."""

    def _compiles(self, expression: str) -> bool:
        try:
            self.turn.rules.question(expression)
        except UsageError:
            return False
        return True

    def _answer(self, question: str) -> Explanation | None:
        try:
            found = self._literally(question)
        except (UsageError, RulebookError):  # A guess may ask a definition about something that no rule would.
            return None
        return found and found.model_copy(update={"reading": question})

    def answer(self, text: str) -> Explanation | None:
        """None if the text has no reading. With several, the verdict is "ambiguous" and the reasons offer them."""
        if not 0 < len(phrase_of(text)) <= _LONGEST:
            return None
        self._compiled = []
        found = next(filter(None, self._attempts(expanded(text).strip().rstrip(".!"))), None)
        if found is None:
            return None
        is_as_typed = found.reading == " ".join(text.split())
        return found.model_copy(update={"question": text.strip(), "reading": "" if is_as_typed else found.reading})

    def _attempts(self, text: str) -> Iterator[Explanation | None]:
        """Full names are slow to gather, so what needs none is tried first."""
        opening = _OPENING.match(text)
        assert opening is not None
        rest, verb = text[opening.end() :], phrase_of(opening["verb"] or "")
        whole, words = phrase_of(text), phrase_of(rest)
        if rest != text:
            yield self._answer(rest)
        yield self._hidden(text)
        is_statement = verb[:1] in (("is",), ("are",), ("has",), ("have",))
        for by_full_name in (False, True):
            yield self._thing(words) if by_full_name else None
            for phrase in () if is_statement else dict.fromkeys((whole, words)):
                yield self._action(phrase, by_full_name=by_full_name, most_missing=0)
        yield self._answer(self._recased(rest))
        statements = [(*words[:at], *verb, *words[at:]) for at in range(1, len(words))] if verb else []
        if verb[:1] in (("does",), ("do",)):
            statements += [tuple("has" if word == "have" else word for word in words)] if len(verb) == 1 else []
        for phrases in ([whole], statements, [words], [phrase_of(_GLOSS.sub("", rest))]):
            yield self._expression(phrases)
        if words in _OUTCOME:
            yield self._answer("outcome")
        yield self._result(words)
        for meaning in self._compiled[:1]:
            yield self._valueless(meaning)
        if term := terms.meaning(self.prospects.explainer, words):
            yield term.model_copy(
                update={"reasons": (*term.reasons, *offered(self._on_topics(words, []), "You can ask "))}
            )
        yield self._action(words[:-1] if words[-1:] in _LEGALITY else words, by_full_name=True, most_missing=2)
        yield self._begun(words)

    def _begun(self, words: Phrase) -> Explanation | None:
        """The first words of a longer verb, such as `break` for `break down`, stand for it."""
        verbs = dict.fromkeys(verb_of(action) for action in self.program.actions.values())
        longer = [verb for verb in verbs if words and phrase_of(verb)[: len(words)] == words != phrase_of(verb)]
        if len(longer) > 1:
            return self._one_of(longer)
        return self._verb(longer[0]) if longer else None

    def _verb(self, verb: str) -> Explanation | None:
        return self._answer(verb) or self._action(phrase_of(verb), by_full_name=False, most_missing=2)

    def _result(self, words: Phrase) -> Explanation | None:
        """To ask about a battle is to ask for its result."""
        field = terms.result_of(self.program, words)
        if field is None:
            return None
        summary = f"There has been no {words[-1]} lately. During or after one, ask `{field}`."
        return self._answer(field) or Explanation(question="", verdict="unknown", summary=summary, reading=field)

    def _valueless(self, meaning: Meaning) -> Explanation | None:
        """A phrase that can be read and has no value, such as a battle's figure when there is no battle."""
        try:
            return self._literally(meaning.expression)
        except (UsageError, RulebookError) as error:
            cause = str(error) if isinstance(error, UsageError) else "The rules give it no value."
            summary = f"{capitalised(meaning.wording)}: this cannot be worked out now. {cause}"
            return Explanation(question="", verdict="unknown", summary=summary, reading=meaning.expression)

    def _hidden(self, text: str) -> Explanation | None:
        """To read on about a hidden piece that is named by its id would tell which handle it has."""
        visibility, words = self.vocabulary.visibility, phrase_of(text)
        stretches = (words[start:end] for start in range(len(words)) for end in range(start + 1, len(words) + 1))
        for thing in (thing for one in stretches for thing in self.vocabulary.things(one, by_full_name=False)):
            if thing.type.form is Form.PIECE and visibility.name(thing.value) != thing.token:
                try:
                    visibility.check(thing.value, "id")
                except Secret as secret:
                    return verdicts.unknown(self.prospects.explainer, f"How {thing.token} stands", secret)
        return None

    def _recased(self, text: str) -> str:
        """In lower case, but for quoted text and the names that the rulebook spells otherwise."""
        program = self.program
        kinds = (word for words in program.kinds.values() for word in words)
        pieces, attributes = (piece.name for piece in program.pieces), (a.name for a in program.attributes.values())
        names = chain(pieces, program.board.places, kinds, attributes, program.formulas, program.tables)
        spelt = {name.casefold(): name for name in names}
        return re.sub(r'"[^"]*"|([\w-]+)', lambda m: spelt.get(m[0].casefold(), m[0].lower()) if m[1] else m[0], text)

    def _one_of(self, questions: Iterable[str]) -> Explanation:
        options = list(dict.fromkeys(questions))
        more = f" These are {_OFFERED * 2} of {len(options)}:" if len(options) > _OFFERED * 2 else " Ask one of these:"
        summary = f"That can be read in more than one way.{more}"
        return Explanation(question="", verdict="ambiguous", summary=summary, reasons=offered(options[: _OFFERED * 2]))

    def _thing(self, words: Phrase) -> Explanation | None:
        """A piece or place by any of its names, or by the title of its card."""
        kinds = {"hex", *(piece.type for piece in self.program.pieces)}
        things = self.vocabulary.things(words) or (
            self.vocabulary.things(words[1:]) if words[:1] and words[0] in kinds else []
        )
        if not things:
            named = (thing for item in self._items(words) for thing in item.things if thing.has_card)
            things = [thing for thing in named if phrase_of(self.vocabulary.title(thing)) == words][:1]
        tokens = [thing.token for thing in things if thing.has_card]
        if len(tokens) > 1:
            return self._one_of(tokens)
        return self._answer(tokens[0]) if tokens else None

    def _items(self, words: Phrase) -> list[Item]:
        return items_of(self.vocabulary, words, by_full_name=True)

    def _action(self, words: Phrase, *, by_full_name: bool, most_missing: int) -> Explanation | None:
        if {"via", "directly", "dropping"} & set(words):
            return self._answer(self._reordered(words)) if by_full_name else None
        prospects = self.prospects
        read = orders(self.vocabulary, words, by_full_name=by_full_name)
        found = [one for order in read if order.missing <= most_missing for one in prospects.resolved(order)]
        if not found:
            return None
        readings: dict[str, list[Order]] = {}
        for order in [order for order in found if prospects.offers(order)] or found:
            readings.setdefault(prospects.outline(order).question(prospects.words), []).append(order)
        if len({frozenset(map(frozenset, alike[0].given.values())) for alike in readings.values()}) > 1:
            return self._one_of(readings)
        question, alike = next(iter(readings.items()))
        if all(part in alike[0].given for part in alike[0].action.template if isinstance(part, int)):
            return self._answer(question)
        answer = prospects.answer(question, [order for alike in readings.values() for order in alike])
        return answer.model_copy(update={"reading": question})

    def _reordered(self, words: Phrase) -> str:
        """With each thing by its own name, and those that come first put after the verb."""
        items = self._items(words)
        names = [item.things[0].token if len(item.things) == 1 else " ".join(item.words) for item in items]
        at = next((i for i, item in enumerate(items) if not item.things and item.words != ("and",)), 0)
        return " ".join([names[at], *names[:at], *names[at + 1 :]])

    def _expression(self, phrases: list[Phrase]) -> Explanation | None:
        """The cheapest meanings that can be answered. Several count as one if they have the same value."""
        parser = Parser(self.vocabulary, tuple(chain(*phrases)))
        meanings = sorted(
            (one for words in phrases for one in parser.meanings(words) if one.cost), key=lambda m: m.cost
        )
        self._compiled += (meaning for meaning in meanings if self._compiles(meaning.expression))
        for _, group in groupby(meanings, key=lambda meaning: meaning.cost):
            answers = [(meaning, answer) for meaning in group if (answer := self._answer(meaning.expression))]
            if answers and all(meaning.is_guess for meaning, _ in answers):
                reasons = offered(meaning.expression for meaning, _ in answers)
                summary = "That depends on something that it does not name. Ask in this form:"
                return Explanation(question="", verdict="ambiguous", summary=summary, reasons=reasons)
            if any(answer.value != answers[0][1].value for _, answer in answers):
                return self._one_of(meaning.expression for meaning, _ in answers)
            for meaning, answer in answers:
                summary = answer.summary.replace(meaning.expression, capitalised(meaning.wording), 1)
                if meaning.is_alias and isinstance(answer.value, bool):  # A plain yes might be taken for its opposite.
                    summary = f"{capitalised(meaning.wording if answer.value else negated(meaning.wording))}."
                return answer.model_copy(update={"summary": summary})
        return None

    def nearest(self, text: str) -> list[str]:
        """Questions that work: the text with its spelling put right, or others on the things and topics in it."""
        opening = _OPENING.match(text := expanded(text).strip())
        words = phrase_of(text[opening.end() if opening else 0 :])[:_LONGEST]
        things = [thing for item in self._items(words) for thing in item.things[:1] if thing.has_card]
        found = list(self._corrected(words)) or [*self._on_topics(words, things), *self._on_things(things)]
        return list(dict.fromkeys(found))[:_OFFERED]

    def _corrected(self, words: Phrase) -> Iterator[str]:
        known = {word for needed, _ in phrasebook(self.program) for word in needed}
        known.update(word for phrase in self.vocabulary.phrases() for word in phrase)
        known.update(
            part for action in self.program.actions.values() for part in action.template if isinstance(part, str)
        )
        corrected = [w if w in known else next(iter(get_close_matches(w, sorted(known), 1, 0.75)), w) for w in words]
        if tuple(corrected) != words and (found := self.answer(self._recased(" ".join(corrected)))):
            if found.verdict != "ambiguous":
                yield found.question

    def _on_things(self, things: list[Thing]) -> Iterator[str]:
        """Each one's card, and the actions on it."""
        verbs = {action.template[0] for action in self.program.actions.values()}
        for thing in things[:2]:
            if (card := self._answer(thing.token)) is not None:
                yield thing.token
                yield from (one for line in card.reasons for one in line.questions if one.split()[0] in verbs)

    def _on_topics(self, words: Phrase, things: list[Thing]) -> Iterator[str]:
        """The phrases that share most of their words with the question, filled in with its things or with others."""
        topics = set(words) - _LINKS
        scored = []
        for needed, entry in phrasebook(self.program):
            if (shared := len(topics & needed)) and None not in entry.slots and not _MINOR.search(entry.expression):
                used = sum(any(fits(thing.type, slot) for slot in entry.slots) for thing in things)
                scored.append(((-shared, -used, len(needed - _LINKS), entry.cost > EXACT), entry))
        best = dict.fromkeys(entry._replace(phrase=(), cost=0) for _, entry in sorted(scored, key=lambda pair: pair[0]))
        count = 0
        for entry in islice(best, _OFFERED * 2):
            values = [self._sample(slot, things) for slot in entry.slots if slot]
            if all(values) and count < _OFFERED - 2:
                meaning = filled(entry, dict(enumerate(filter(None, values))))
                found = self._expression([phrase_of(meaning.wording)])
                if found and found.verdict == "value":
                    count += 1
                    yield meaning.wording

    def _sample(self, type_: Type, things: list[Thing]) -> Meaning | None:
        """A thing that was named, or else any."""
        thing = next((thing for thing in things if fits(thing.type, type_)), None) or self.vocabulary.sample(type_)
        return of_thing(thing, self.vocabulary) if thing else None


def offered(questions: Iterable[str], opening: str = "") -> tuple[Reason, ...]:
    return tuple(Reason(text=f"{opening}`{question}`", questions=(question,)) for question in questions)
