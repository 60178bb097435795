"""The calls that list, create, read, save and check projects."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from kwdsl import Diagnostic, RulebookError, UsageError
from kwdsl.compiler.pipeline import check_sources
from kwdsl.compiler.verify.flaws import Flaw
from kwdsl.service.messages import Name, Request

from . import creating
from .calls import Change, Opened, Saved, call
from .draft import Draft
from .maps.numbering import Numbering, renumbered
from .project import TEXT_SUFFIXES, Project, stamp_of, text_of
from .shop import Workshop


class NewVariant(Request):
    title: Name
    base: Name = Field(description="The id of a game or a variant in the catalogue.")


class NewGame(Request):
    title: Name
    columns: int = Field(20, ge=4, le=99)
    rows: int = Field(15, ge=4, le=99)
    numbering: Numbering = Numbering()


class ReadFile(Opened):
    name: Name


class WriteFiles(Change):
    texts: dict[Name, str]


class Projects(BaseModel):
    ids: list[str]


class Overview(BaseModel):
    id: str
    title: str
    kind: Literal["game", "variant"]
    main: str = Field(description="The rule file that has the heading.")
    stamps: dict[str, str] = Field(description="Of each of its files.")


class Document(BaseModel):
    text: str
    stamp: str


class Finding(BaseModel):
    diagnostic: Diagnostic
    own_file: str = Field(description="The project's file that it is in, or nothing if it is in the base game's.")
    hexes: list[str] = Field(description="Where on the map it is, if it comes from a `warn of`.")


class Checked(BaseModel):
    findings: list[Finding]
    stamps: dict[str, str] = Field(description="Of the files that were checked.")


def overview(project: Project) -> Overview:
    kind, title = project.heading()
    return Overview(
        id=project.id,
        title=title,
        kind="game" if kind == "game" else "variant",
        main=project.main(),
        stamps=project.stamps(),
    )


@call()
def projects(shop: Workshop, request: Request) -> Projects:
    """The ids in the catalogue that can be edited, which are those in the served folder."""
    return Projects(ids=list(shop.projects()))


@call()
def new_variant(shop: Workshop, request: NewVariant) -> Overview:
    """Makes a variant that changes nothing yet."""
    return overview(creating.create(shop, request.title, creating.variant_files(shop, request.title, request.base)))


@call()
def new_game(shop: Workshop, request: NewGame) -> Overview:
    """Makes a blank game that can be played at once."""
    files = creating.game_files(request.title, request.columns, request.rows)
    files = renumbered(files, request.numbering, request.columns, request.rows)
    return overview(creating.create(shop, request.title, files))


@call()
def open_project(shop: Workshop, request: Opened) -> Overview:
    """A project's title and files. It compiles nothing."""
    return overview(shop.project(request.project))


def _check_is_text(project: Project, name: str) -> None:
    is_own = name in project.names() or (name.startswith(project.own_name("")) and project.data(name) is None)
    if not (name.lower().endswith(TEXT_SUFFIXES) and is_own):
        raise UsageError(f"{name!r} is not a rule file or a sheet of {project.id}.")


@call()
def read_file(shop: Workshop, request: ReadFile) -> Document:
    """A rule file or a sheet. One that does not exist has no text and no stamp."""
    project = shop.project(request.project)
    _check_is_text(project, request.name)
    data = project.data(request.name)
    return Document(text=text_of(data or b""), stamp=stamp_of(data))


@call()
def write_files(shop: Workshop, request: WriteFiles) -> Saved:
    """Saves rule files and sheets, even if they have faults."""
    draft = Draft(shop.project(request.project))
    for name, text in request.texts.items():
        _check_is_text(draft.project, name)
        draft.write(name, text)
    return draft.save(request.seen)


@call()
def check(shop: Workshop, request: Opened) -> Checked:
    """What `kwdsl check` reports."""
    project = shop.project(request.project)
    stamps = project.stamps()
    flaws: list[Flaw] = []
    try:
        sources = project.sources()
        found = [*sources.passed_over, *check_sources(sources, flaws)]
    except RulebookError as error:
        found = error.diagnostics
    names = {project.path_of(name): name for name in stamps}
    places = {flaw.message: list(flaw.hexes) for flaw in flaws}
    findings = [
        Finding(diagnostic=shown, own_file=names.get(Path(one.file).resolve(), ""), hexes=places.get(one.message, []))
        for one, shown in zip(found, shop.redactor.diagnostics(found), strict=True)
    ]
    return Checked(findings=findings, stamps=stamps)
