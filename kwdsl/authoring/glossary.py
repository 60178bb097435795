"""The names that a rulebook declares, and so that a variant or a question may use."""

from collections.abc import Iterator

from kwdsl.api.rulebook import Rulebook, rules_of
from kwdsl_interpreter.english import spaced
from kwdsl_interpreter.ir.expressions import NO_RULE
from kwdsl_interpreter.ir.program import DOCTRINE, Program
from kwdsl_interpreter.ir.types import Name
from kwdsl_interpreter.results import Model


class Term(Model):
    sort: str
    name: str
    form: str
    """As it is written, with its parameters."""
    meaning: str
    rule: str


def glossary(book: Rulebook, query: str) -> list[Term]:
    """Each word of the query must be in a term or in its rule's statement. Doctrine's names are left out."""
    program, words, terms = rules_of(book).program, query.casefold().split(), []
    for sort, name, parameters, meaning, index in _declared(program):
        rule = program.rules[index] if index != NO_RULE else None
        text = f"{sort} {name} {spaced(name)} {meaning} {rule.statement if rule else ''}".casefold()
        if not (rule and rule.source == DOCTRINE) and all(word in text for word in words):
            form = f"{name}({', '.join(one.name for one in parameters)})" if parameters else name
            terms.append(Term(sort=sort, name=name, form=form, meaning=meaning, rule=rule.label if rule else ""))
    return sorted(terms, key=lambda term: (term.sort, term.name))


def _declared(program: Program) -> Iterator[tuple[str, str, tuple[Name, ...], str, int]]:
    for name, words in program.kinds.items():
        yield "kind", name, (), ", ".join(words), NO_RULE
    for name, table in program.tables.items():
        yield "table", name, (), f"rows by {' and '.join(table.keys)}", table.rule
    for name, attribute in program.attributes.items():
        sort = "attribute" if attribute.column is None else "option" if name in program.options else "state"
        yield sort, name, (), str(attribute.type), attribute.rule
    for name, formula in program.formulas.items():
        yield "value" if formula.is_value else "define", name, formula.parameters, formula.reads, formula.rule
    for name, route in program.routes.items():
        yield "route", name, route.parameters, "", route.rule
    rules = {block.names[0]: block.rule for block in program.blocks}
    for name, occasion in program.occasions.items():
        if name in rules and name.isidentifier():
            given = {"actor", *dict(occasion.parameters)}
            fields = [field for field in occasion.fields if field.isidentifier() and field not in given]
            meaning = f"has {', '.join(fields)}" if fields else ""
            yield occasion.kind, name, occasion.parameters, meaning, rules[name]
