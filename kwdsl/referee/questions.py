"""The questions that can be typed about a turn. Each is answered from what a `viewer` may know.

A `history` lets an answer look back to the moment at which a value was fixed. The reading of free text is imported
where it is used, since most commands do without it.
"""

import re

from kwdsl_interpreter.actions.choices import choices as next_choices
from kwdsl_interpreter.actions.decisions import Prompt
from kwdsl_interpreter.actions.nearest import Attempts
from kwdsl_interpreter.actions.notation import Malformed, Reader, tokens_of
from kwdsl_interpreter.engine import chance_verb
from kwdsl_interpreter.english import listed, suggestion
from kwdsl_interpreter.errors import NotYet, Secret
from kwdsl_interpreter.explain import cards, questions, timing, verdicts
from kwdsl_interpreter.explain.history import History
from kwdsl_interpreter.explain.reasons import Explanation
from kwdsl_interpreter.ir.expressions import Const
from kwdsl_interpreter.ir.instructions import Chance
from kwdsl_interpreter.ir.types import Form
from kwdsl_interpreter.results import Choice

from .errors import UsageError, refusal
from .rules import QUESTION_LIMIT
from .turn import Turn

_ENGLISH_OPENINGS = ("why", "what", "how", "who", "where", "when", "which", "is", "are", "may", "can", "does", "do")
_HANDLE = r"[\w-]+/\d+"
_OPERATORS = "([.+*"
_HOW_TO_ASK = (
    "The referee cannot read that. Ask with an action, a piece, a hex, a phrase from an answer, or `outcome`."
    " To search the rules for a word, use the table's Rules tab or `kwdsl rules GAME WORD`."
)


def why(turn: Turn, text: str, viewer: str | None, history: History | None = None) -> Explanation:
    """Explains `outcome`, an action, a piece or place, or an expression; or else whichever of those a text means."""
    text = text.rstrip().rstrip("?")
    found = _literally(turn, text, viewer, history)
    if found.verdict != "malformed" or not tokens_of(text) or len(text) > QUESTION_LIMIT:
        return found

    from .reading import Interpreter

    def literally(question: str) -> Explanation | None:
        answer = _literally(turn, question, viewer, history)
        return None if answer.verdict == "malformed" else answer

    with turn.rules.running:
        interpreter = Interpreter(turn, viewer, literally)
        return interpreter.answer(text) or _unread(turn, text, found, interpreter.nearest(text))


def _literally(turn: Turn, text: str, viewer: str | None, history: History | None) -> Explanation:
    """The text is tried in each of the referee's own forms. If it has none, it is taken for a malformed action."""
    rules, tokens = turn.rules, tokens_of(text)
    if text.strip().casefold() == "outcome":
        with rules.running:
            return questions.ending(rules.engine, turn.position, viewer, history)
    visibility = turn.words(viewer).visibility
    as_action = turn.verdict(text, viewer, history)
    if as_action.verdict != "malformed" or not tokens:
        return as_action
    if len(tokens) == 1 and (found := _card(turn, tokens[0], viewer, history)):
        return found
    try:
        rules.question(text)
    except UsageError:
        # A hidden piece's handle is not part of the rules language, so `ask` says that the answer is unknown.
        is_order = not {token.casefold() for token in tokens}.isdisjoint(Reader(rules.engine.open_words, ()).verbs())
        has_handle = not set(re.findall(_HANDLE, text)).isdisjoint(visibility.handles.values())
        if is_order or not has_handle:
            return as_action
    try:
        return ask(turn, text, viewer, history)
    except UsageError:
        # A verb such as `place` may also name a field, which has no value just now.
        if len(tokens) == 1 and tokens[0].casefold() in Reader(rules.engine.open_words, ()).verbs():
            return as_action
        raise


def _unread(turn: Turn, text: str, as_action: Explanation, nearest: list[str]) -> Explanation:
    """Reports the mistake in whichever the text looks more like, an action or an expression."""
    from .reading import offered

    rules, tokens = turn.rules, tokens_of(text)
    first, verbs, summary = tokens[0].casefold(), Reader(rules.engine.open_words, ()).verbs(), as_action.summary
    if first in _ENGLISH_OPENINGS and first not in verbs:
        summary = _HOW_TO_ASK
    elif first not in verbs and (set(text) & set(_OPERATORS) or {"is", "did", "happened"} & set(text.split())):
        try:
            rules.question(text)
        except UsageError as error:
            options = listed((f"`{question}`" for question in nearest), "or")
            raise UsageError(f"{error}\nYou can ask {options}." if nearest else str(error)) from None
    elif first not in verbs and len(tokens) == 1:
        program = rules.program
        fields = (name for occasion in program.occasions.values() for name in occasion.fields)
        hint = suggestion(first, (*program.formulas, *program.attributes, *verbs, "outcome", *fields))
        hint = hint or f"To search the rules for it, use the table's Rules tab or `kwdsl rules GAME {tokens[0]}`."
        summary = f"No action or value is named {tokens[0]!r}. {hint}"
    elif first not in verbs and nearest and not suggestion(first, verbs):
        summary = "The referee cannot read that."
    if nearest:
        summary += " The nearest questions are:"
    return as_action.model_copy(update={"summary": summary, "reasons": offered(nearest)})


def _card(turn: Turn, name: str, viewer: str | None, history: History | None) -> Explanation | None:
    """The card of a piece or place, with the verdict and value that `ask` gives its name."""
    rules, folded = turn.rules, name.casefold()
    with rules.running:
        explainer = questions.explainer_at(rules.engine, turn.position, viewer, history)
        handles = explainer.words.visibility.handles
        piece = next((piece for piece, handle in handles.items() if handle.casefold() == folded), None)
        if piece is not None:
            return cards.of_piece(explainer, turn.position, piece).model_copy(update={"verdict": "unknown"})
        piece, place = rules.program.piece_index.get(folded), rules.program.board.find(name)
        if piece is not None and piece not in handles:
            card = cards.of_piece(explainer, turn.position, piece)
        elif place is not None:
            card = cards.of_place(explainer, turn.position, place)
        else:
            return None
    try:
        if not isinstance(rules.question(name), Const):
            return None
        value = ask(turn, name, viewer, history).value
    except UsageError:  # A name on a sheet need not be one that the rules language can spell.
        value = card.question
    return card.model_copy(update={"question": name, "value": value})


def ask(turn: Turn, text: str, viewer: str | None, history: History | None = None) -> Explanation:
    """The value of an expression, and its derivation."""
    rules = turn.rules
    with rules.running:
        visibility, typed_handles = turn.words(viewer).visibility, re.findall(_HANDLE, text)
        for piece, handle in visibility.handles.items():
            if handle in typed_handles:
                explainer = questions.explainer_at(rules.engine, turn.position, viewer)
                return verdicts.unknown(explainer, text, Secret(visibility.hidden[piece]["id"]))
        expr = rules.question(text)
        try:
            return questions.ask(rules.engine, turn.position, viewer, " ".join(text.split()), expr, history)
        except NotYet as error:
            raise UsageError(error.message) from None


def choices(turn: Turn, text: str, viewer: str | None) -> list[Choice]:
    """What may come next in a half-built action. Only the side to act and the referee are told."""
    pending = turn.pending
    if isinstance(pending, Chance):
        return _chance_choices(turn, pending, text, viewer)
    if pending is None or viewer not in (None, pending.actor):
        return []
    with turn.rules.running:
        try:
            return next_choices(pending, turn.words(pending.actor), text)
        except (Malformed, Secret):
            raise refusal(turn.verdict(text, pending.actor)) from None


def _chance_choices(turn: Turn, chance: Chance, text: str, viewer: str | None) -> list[Choice]:
    results, typed = turn.chances(), [token.casefold() for token in tokens_of(text)]
    words = turn.words(viewer) if chance.into.type.form is Form.PIECE else None
    if words and not turn.position.veil and any(result.value in words.visibility.handles for result in results):
        return []
    if typed not in ([], [chance_verb(chance)]):
        return []
    texts = (turn.text(result, words) for result in results)
    return [Choice(word=full.split(" ", len(typed))[-1], text=full, complete=True) for full in texts]


def why_not(turn: Turn, text: str, word: str, viewer: str | None) -> Explanation:
    """Why a piece or place is not among the `choices`: the verdict on the nearest whole action that holds it."""
    pending = turn.pending
    if pending is None:
        return turn.verdict("done", viewer)
    with turn.rules.running:
        if isinstance(pending, Prompt) and viewer in (None, pending.actor):
            try:
                attempts = Attempts(pending, turn.words(viewer), word)
                texts = attempts.texts(text, lambda action: turn.legal_answer(action, viewer) is not None)
            except Malformed as error:
                raise UsageError(str(error)) from None
            except Secret:
                raise UsageError(f"{word} is hidden. Such a piece goes by its place, as HEX/2.") from None
            if found := [turn.verdict(one, viewer) for one in texts]:
                return min(found, key=lambda one: (not one.legal, not one.reasons, len(one.rules)))
        explainer = questions.explainer_at(turn.rules.engine, turn.position, viewer)
        awaited = timing.awaited(explainer, turn.position, pending)
    summary = f"Nothing can be done with {word} now."
    return Explanation(question=word, verdict="illegal", summary=summary, reasons=(awaited,))
