"""Whole actions for a question that names only part of one."""

from kwdsl.referee.turn import Turn
from kwdsl_interpreter.explain.questions import explainer_at
from kwdsl_interpreter.views.wording import Narrator

from .orders import orders
from .prospects import Prospects
from .vocabulary import Vocabulary, phrase_of

_TRIED = 6


def whole_actions(turn: Turn, text: str, viewer: str | None) -> list[str]:
    """What is left out is filled in with whatever is nearest on the map. Those that are legal come first."""
    explainer = explainer_at(turn.rules.engine, turn.position, viewer)
    vocabulary = Vocabulary(Narrator(turn.rules.engine, explainer.words), turn.position)
    prospects = Prospects(explainer, vocabulary)
    read = orders(vocabulary, phrase_of(text), by_full_name=False)
    read.sort(key=lambda order: not prospects.offers(order))
    texts = [one for order in read[:1] for one in prospects.outline(order).nearest_texts(explainer, _TRIED)]
    return sorted(texts, key=lambda one: not turn.verdict(one, viewer).legal)
