"""What the topics of a `describe` name, and which lines each can have."""

from kwdsl.compiler.syntax import ast
from kwdsl_interpreter.ir.wording import ASKING, NAMING, TELLING, Aspect

from .index import SymbolIndex
from .symbols import OCCASIONS, Category, Symbol, VariableStatement

_HAPPENING = *ASKING, *TELLING, Aspect.REPORT, Aspect.ODDS, Aspect.BRIEF

_ASPECTS: dict[Category, tuple[Aspect, ...]] = {
    Category.SEQUENCE: (Aspect.HEADING, Aspect.TRACK, Aspect.STANDING, Aspect.SCHEDULE, *_HAPPENING),
    Category.PIECE_TYPE: (Aspect.TITLE, Aspect.SYNONYM, Aspect.CARD, Aspect.FIGURE, Aspect.ORDER, Aspect.FACE),
    Category.BUILT_IN_TYPE: (Aspect.TITLE, Aspect.SYNONYM, Aspect.CARD),
    Category.BOX: (Aspect.CARD,),
    Category.ACTION: (Aspect.HELP, Aspect.GRAVE, *_HAPPENING),
    **dict.fromkeys((Category.PROCEDURE, Category.EVENT, Category.PHASE, Category.STEP), _HAPPENING),
    Category.ACCOUNT: ASKING,
    Category.STATE: TELLING,
    Category.OPTION: (),
    Category.FIELD: (*TELLING, Aspect.QUESTION),
    Category.LOCAL: (*TELLING, Aspect.QUESTION),
    Category.TABLE: (Aspect.MEANING,),
    **dict.fromkeys((Category.DEFINITION, Category.VALUE), (Aspect.OVERLAY,)),
    **dict.fromkeys((Category.ROUTE, Category.KIND, Category.WORD), ()),
}
"""What each sort of topic can have, besides a title and the like. Where a name has several sorts, the first wins."""

_MEANINGS = {
    Aspect.TITLE: "What to call it in a sentence, or the heading of its card.",
    Aspect.ABOUT: "What it is or means.",
    Aspect.SYNONYM: "Another word that players use for it.",
    Aspect.QUESTION: "The question of a decision, or what to ask for when dice are typed.",
    Aspect.DECLINE: "What `done` means at its decision.",
    Aspect.HELP: "What the action does, in a line.",
    Aspect.GRAVE: "A warning. A front end asks for confirmation.",
    Aspect.LOG: "A sentence for the log, as it begins or gets its value.",
    Aspect.REPORT: "A sentence for the log, as it ends.",
    Aspect.NEWS: "A sentence that a player should not miss.",
    Aspect.ODDS: "A figure for the odds to report.",
    Aspect.BRIEF: "A few words of the odds, by which answers are compared.",
    Aspect.CARD: "A fact that matters about it now.",
    Aspect.FIGURE: "What the next figure on the counter means.",
    Aspect.FACE: "A printed side of the counter, with a short mark for it.",
    Aspect.ORDER: "One number in braces. A stack shows the greatest on top.",
    Aspect.HEADING: "What the log calls the present turn.",
    Aspect.TRACK: "A figure that players follow.",
    Aspect.STANDING: "A victory condition, with its present figure and what is needed.",
    Aspect.SCHEDULE: "Something that is still to come.",
    Aspect.MEANING: "What a result means. It sees the `cell`.",
    Aspect.OVERLAY: "Its title as an overlay for players.",
}


def topic_candidates(index: SymbolIndex, topic: ast.Topic, name: ast.Node) -> list[Symbol]:
    """What may stand as a topic's name, or as its owner."""
    if name is topic.owner:
        owners = [one for one in index.of(Category.BUILT_IN_TYPE, Category.KIND) if one.name in ("hex", "side")]
        return [*index.of(Category.PIECE_TYPE), *owners, *index.of(*OCCASIONS)]
    if topic.owner is None:
        return [symbol for symbol in index.of(*_ASPECTS) if _can_be_topic(symbol)]
    owner = topic.owner.text
    variables = (one for one in index.of(Category.FIELD, Category.LOCAL) if _can_be_topic(one))
    attributes = (one for one in index.of(Category.ATTRIBUTE) if one.owner == owner)
    return [*attributes, *(one for one in variables if owner in (one.owner, *_homes(index, one)))]


def _can_be_topic(symbol: Symbol) -> bool:
    if symbol.category is Category.BUILT_IN_TYPE:
        return symbol.name in ("hex", "box")
    return symbol.category is not Category.LOCAL or isinstance(symbol.declaration, VariableStatement)


def _homes(index: SymbolIndex, variable: Symbol) -> list[str]:
    """The step, phase or handled occasions that a variable's statement stands directly in."""
    for outer in index.ancestry.outward(variable.declaration):
        if isinstance(outer, ast.PhaseStatement | ast.StepStatement):
            return [outer.occasion]
        if isinstance(outer, ast.Handler):
            return [trigger.name.text for trigger in outer.triggers]
    return []


def topics_of(index: SymbolIndex, topic: ast.Topic, aspect: str | None = None) -> list[Symbol]:
    """Everything that a topic names; or, of those, the ones that a line with this word is about."""
    found = [one for one in topic_candidates(index, topic, topic.name) if one.name == topic.name.text]
    if aspect is None:
        return found
    found = [one for one in found if aspect in _aspects(one)]
    return [one for one in found if _aspects(one) == _aspects(found[0])]


def _aspects(symbol: Symbol) -> tuple[Aspect, ...]:
    if symbol.category is Category.ATTRIBUTE:
        return TELLING if isinstance(symbol.declaration, ast.StateDef) or symbol.node is None else ()
    if symbol.category is Category.FIELD and not isinstance(symbol.declaration, VariableStatement | ast.StateDef):
        return ()
    return _ASPECTS[symbol.category]


def line_words(index: SymbolIndex, describe: ast.Describe) -> list[Symbol]:
    """The words that can begin a line, for all its topics at once."""
    allowed = [
        {*NAMING, *(aspect for one in topics_of(index, topic) for aspect in _aspects(one))} for topic in describe.topics
    ]
    return [
        Symbol(Category.LINE, aspect.value, about=_MEANINGS[aspect])
        for aspect in Aspect
        if all(aspect in one for one in allowed)
    ]
