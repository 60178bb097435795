"""Adds a terrain, or any other word that a hex or a hexside may have."""

import re
from typing import Literal

from pydantic import Field

from kwdsl import RulebookError, UsageError
from kwdsl.api.rulebook import rules_of
from kwdsl.compiler.pipeline import compile_sources
from kwdsl.picture import looks
from kwdsl.service.messages import Name
from kwdsl.workshop.calls import Change, Saved, call
from kwdsl.workshop.creating import quoted
from kwdsl.workshop.draft import Draft
from kwdsl.workshop.shop import Workshop
from kwdsl_interpreter.ir.program import Program

from .cells import HEXSIDES, as_drafted, paintable, sort_of

_NEW_KIND = "hexside_feature"


class NewWord(Change):
    title: Name = Field(description="As the owner typed it, such as `Light woods`.")
    attribute: Name = Field("", description="The attribute of a hex that takes it. Without one it is a feature.")
    course: Literal["along hexsides", "through hexes"] = Field("along hexsides", description="For a feature.")


def _shown(subject: str, title: str, traits: dict[str, str], condition: str) -> str:
    given = ", ".join(f"{name} {quoted(value) if value.startswith('#') else value}" for name, value in traits.items())
    return f"show {subject} as {quoted(title)} with {given} when {condition}"


def _for_hexes(program: Program, request: NewWord, word: str) -> list[str]:
    """A rulebook that colours no hex has a colour chosen for each word, and one `show` would put an end to that."""
    attributes = paintable(program.attributes)
    attribute = attributes.get(request.attribute)
    if attribute is None or sort_of(attribute) not in ("word", "words"):
        raise UsageError(f"A hex has no {request.attribute!r} that takes words.")
    kind = attribute.type.member.name
    clauses = [f"extend kind {kind} with {word}"]
    is_ground = attribute is next((one for one in attributes.values() if sort_of(one) == "word"), None)
    if is_ground and any(look.subject == "hex" and "fill" in look.traits for look in program.looks):
        traits = looks.usual_looks([*program.kinds[kind], word], "hex")[word]
        clauses.append(_shown("hex", request.title, traits, f"hex.{attribute.name} is {word}"))
    return clauses


def _for_hexsides(program: Program, request: NewWord, word: str, draft: Draft) -> list[str]:
    kind = program.hexside_kind
    clauses = [f"extend kind {kind} with {word}"]
    if not kind:
        sheet = draft.project.own_name(HEXSIDES)
        draft.write(sheet, draft.text(sheet) or "hex_a,hex_b,features\n")
        clauses = [f"kind {_NEW_KIND}: {word}", f'hexsides of {_NEW_KIND} from "{sheet}"']
    traits = dict(looks.usual_looks([*program.kinds.get(kind, ()), word], "hexside")[word])
    colour = traits.pop("line", "") or traits.pop("link")
    traits = {"line" if request.course == "along hexsides" else "link": colour, **traits}
    return [*clauses, _shown("hexside", request.title, traits, f"{word} between from and to")]


@call()
def add_map_word(shop: Workshop, request: NewWord) -> Saved:
    """Nothing is saved unless the rules still compile."""
    project = shop.project(request.project)
    draft, program = Draft(project), rules_of(project.book()).program
    word = re.sub(r"[\W_]+", "_", request.title.lower()).strip("_")
    if not word[:1].isalpha():
        raise UsageError("Start its name with a letter.")
    clauses = _for_hexes(program, request, word) if request.attribute else _for_hexsides(program, request, word, draft)
    if any(word in words for kind, words in program.kinds.items() if clauses[0].startswith(f"extend kind {kind} ")):
        raise UsageError(f"There is a {word.replace('_', ' ')} already.")
    for clause in clauses:
        draft.add_clause(clause)
    try:
        compile_sources(as_drafted(project.sources().for_play(), draft), base_wording=False)
    except RulebookError as error:
        advice = f"Try another name, or write `{clauses[0]}` in the Rules tab, with whatever else it needs."
        raise UsageError(f"The rules do not take this as they stand. {error.diagnostics[0].message} {advice}") from None
    return draft.save(request.seen)
