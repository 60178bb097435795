"""The map as the page needs it: where each hex lies, what it holds, and how to draw each word."""

from collections import Counter

from pydantic import BaseModel, Field

from kwdsl import UsageError
from kwdsl.api.rulebook import rules_of
from kwdsl.authoring.maps import bare_view
from kwdsl.picture import looks, terrain
from kwdsl.picture.grid import Grid
from kwdsl.workshop.calls import Opened, call
from kwdsl.workshop.draft import Draft
from kwdsl.workshop.shop import Workshop
from kwdsl_interpreter.ir.program import Program
from kwdsl_interpreter.results import View

from .cells import CHANGES, CHECKED, NAME, Sort, paintable, sort_of, text_of


class Word(BaseModel):
    word: str
    title: str
    traits: dict[str, str] = Field(description="As `show` gives them.")


class Painted(BaseModel):
    name: str
    title: str
    sort: Sort
    words: list[Word] = Field(description="Those of its kind, if it has one.")
    values: list[str] = Field(description="For each hex. The words of a set are in order, with spaces between.")


class MapData(BaseModel):
    """Hexes are given by their places in `labels`."""

    labels: list[str]
    centres: list[tuple[float, float]]
    corners: list[tuple[float, float]] = Field(description="Of a hex whose centre is the origin.")
    bounds: tuple[float, float, float, float] = Field(description="Left, top, width and height.")
    attributes: list[Painted] = Field(description="The ground comes first. One named `name` is always there.")
    features: list[Word]
    hexsides: list[tuple[int, int, str]]
    changed: list[int] = Field(description="The hexes that have been painted here, and are not checked.")
    checked: list[int]
    reconstructed: list[int] = Field(description="The hexes with a value or a hexside that is marked so.")
    symbols: dict[str, str] = Field(description="SVG path data for each symbol that a word's traits may name.")


def _words(view: View, subject: str, members: dict[str, set[str]]) -> list[Word]:
    """A word takes the traits of the looks that cover all its members. If none colours it, it gets a usual look."""
    drawn = [(set(look.members), look.traits) for look in looks.of_map(view) if look.subject == subject]
    usual, found = looks.usual_looks(list(members), subject), []
    for word, own in members.items():
        covering = [(len(shown), dict(traits)) for shown, traits in drawn if own and own <= shown]
        # A look that is about this word covers little else. The narrowest has the last say.
        fitting = sorted((one for one in covering if one[0] <= 3 * len(own)), key=lambda one: -one[0])
        traits = {
            name: value for _, one in (fitting if subject == "hex" else fitting[-1:]) for name, value in one.items()
        }
        is_coloured = traits.keys() & {"fill", "water", "line", "link"}
        found.append(
            Word(word=word, title=looks.title(view, word), traits=traits if is_coloured else usual[word] | traits)
        )
    return found


def _attributes(program: Program, view: View) -> list[Painted]:
    labels, found = program.board.labels, []
    for name, attribute in paintable(program.attributes).items():
        sort, values = sort_of(attribute), [text_of(value) for value in attribute.values[: len(labels)]]
        assert sort
        members = {word: set[str]() for word in program.kinds.get(attribute.type.member.name, ())}
        for label, value in zip(labels, values, strict=True):
            for word in value.split() if members else ():
                members[word].add(label)
        words = _words(view, "hex", members)
        found.append(Painted(name=name, title=looks.title(view, name), sort=sort, words=words, values=values))
    if f"hex.{NAME}" not in program.attributes:
        found.append(Painted(name=NAME, title=NAME, sort="text", words=[], values=[""] * len(labels)))
    return sorted(found, key=lambda one: one.sort != "word")


def _reconstructed(program: Program) -> list[int]:
    marks = Counter(end for a, b, _, source in program.board.hexsides if source == "reconstructed" for end in (a, b))
    for attribute in paintable(program.attributes).values():
        marks.update(hex_ for hex_, source in enumerate(attribute.sources) if source == "reconstructed")
    return sorted(marks)


@call()
def open_map(shop: Workshop, request: Opened) -> MapData:
    """The map as it now stands. It must be a grid."""
    project = shop.project(request.project)
    rules = rules_of(project.book())
    program, board = rules.program, rules.program.board
    if not board.labels:
        raise UsageError("This game has no map. A rule declares one with `board of`.")
    if not board.is_grid:
        raise UsageError(f"This tab paints hexes and squares. A map of {board.shape}s is edited in its rows.")
    view, draft = bare_view(program, rules.sources), Draft(project)
    grid = Grid(view)
    features = {word: set[str]() for word in program.kinds.get(program.hexside_kind, ())}
    for hexside in view.hexsides:
        for word in hexside.features:
            features[word].add(" ".join(hexside.hexes))

    def listed_in(name: str) -> list[int]:
        own = project.own_name(name)
        if own not in rules.sources.layers[-1].files:
            return []
        sheet = draft.sheet(own, ["hex"])
        return [hex_ for hex_, label in enumerate(board.labels) if sheet.get([label])]

    return MapData(
        labels=list(board.labels),
        centres=[grid.centre(label) for label in board.labels],
        corners=grid.corners,
        bounds=grid.bounds,
        attributes=_attributes(program, view),
        features=_words(view, "hexside", features),
        hexsides=[(a, b, text_of(found)) for a, b, found, _ in board.hexsides],
        changed=listed_in(CHANGES),
        checked=listed_in(CHECKED),
        reconstructed=_reconstructed(program),
        symbols=terrain.TEXTURES | terrain.SIGNS,
    )
