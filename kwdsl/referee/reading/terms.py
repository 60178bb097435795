"""What a word of the game means, for one that has no value by itself: a table, a route, or a fact about some piece."""

from collections.abc import Iterator

from kwdsl_interpreter.english import capitalised, spaced, with_article
from kwdsl_interpreter.explain.derivation import Explainer
from kwdsl_interpreter.explain.reasons import Explanation
from kwdsl_interpreter.ir.expressions import NO_RULE
from kwdsl_interpreter.ir.program import Program
from kwdsl_interpreter.ir.wording import Aspect, Sort

from .vocabulary import Phrase, phrase_of, synonyms


def _terms(program: Program) -> Iterator[tuple[str, str, int]]:
    """Each name, with what to call it and the rule that declares it."""
    for name, formula in program.formulas.items():
        if not program.is_doctrine(formula.rule):
            reads = formula.reads.format_map({one.name: one.name.upper() for one in formula.parameters})
            yield name, reads or program.title_of(name), formula.rule
    for declared in (program.attributes, program.tables, program.routes):
        yield from ((name, program.title_of(name), one.rule) for name, one in declared.items())
    yield from (
        (block.names[0], f"the {block.title}", block.rule) for block in program.blocks if "phase" in block.names
    )
    yield from ((word, program.title_of(word), NO_RULE) for words in program.kinds.values() for word in words)
    for block in program.blocks:
        if {"procedure", "step"} & set(block.names):
            yield block.names[0], with_article(program.title_of(block.names[0])), block.rule


def result_of(program: Program, words: Phrase) -> str | None:
    """The field that `odds` reports for the procedure that the words name.

    "Battle" names it in any game that has only one such field.
    """
    words = words[1:] if words[:1] in (("last",), ("latest",), ("this",), ("that",)) else words
    results = list(dict.fromkeys(action.odds_of for action in program.actions.values() if action.odds_of))
    for name, occasion in program.occasions.items():
        called = spaced(name), program.title_of(name), *synonyms(program, name)
        if occasion.kind == "procedure" and words in map(phrase_of, called):
            if field := next((one for one in results if one in occasion.fields), None):
                return field
    return results[0] if words == ("battle",) and len(results) == 1 else None


def meaning(explainer: Explainer, words: Phrase) -> Explanation | None:
    """It is the same in every position, so it has no secret to keep."""
    program = explainer.program
    for name, title, rule in _terms(program):
        if words in map(phrase_of, (spaced(name.rpartition(".")[2]), program.title_of(name), *synonyms(program, name))):
            about = (remark for remark in program.remarks_on(Sort.NAME, name, Aspect.ABOUT))
            reasons = [explainer.fact(one.written) for one in about if all(isinstance(p, str) for p in one.parts)]
            if rule != NO_RULE:
                reasons.append(explainer.fact("Given by", rule, role="offers"))
            summary = f"{capitalised(title)}."
            return Explanation(question=name, verdict="value", summary=summary, reasons=tuple(reasons), reading=name)
    return None
