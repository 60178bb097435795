"""The language server inside a `describe`. A `‸` marks the cursor."""

import pytest
from support import SKIRMISH

from kwdsl.compiler.load.files import gather
from kwdsl.lsp.features.completion import suggestions
from kwdsl.lsp.features.hover import hover
from kwdsl.lsp.features.navigation import definitions
from kwdsl.lsp.names.index import SymbolIndex


@pytest.fixture
def at(write):
    def placed(text):
        before, after = f'variant "V" of "{SKIRMISH}"\n{text}\n'.split("‸")
        sources = gather(write("v.kw", (before + after).encode()))
        return sources, "v/v.kw", before.count("\n"), len(before.rpartition("\n")[2])

    return placed


@pytest.mark.parametrize(
    ("text", "offered", "withheld"),
    [
        ("describe ‸", {"attack", "game", "unit", "hex", "results", "casualties", "routed", "turn"}, {"Able"}),
        ("describe attack.‸", {"die", "result"}, {"strength"}),
        ("describe attack\n    ‸", {"help", "odds", "question", "title", "define"}, {"card", "meaning"}),
        ('describe unit\n    title "x"\n    ca‸', {"card", "figure", "order"}, {"help", "odds"}),
        ("describe game: ‸", {"about", "standing", "track"}, {"card"}),
        ('describe attack: log "At {‸', {"target", "force", "actor", "count of"}, {"cell"}),
        ('describe attack: log "At {tar‸} now."', {"target"}, set()),
        ('describe unit: card "Has {unit.‸"', {"strength", "hex"}, {"terrain"}),
        ('describe unit: card "{other.‸}" for other in units', {"strength"}, {"terrain"}),
        ('describe unit\n    define here = unit.hex\n    card "x"\n        "{here.‸}"', {"terrain"}, {"strength"}),
        ('describe turn: log "{‸}"', {"old", "new"}, {"target"}),
    ],
)
def test_completion(at, text, offered, withheld):
    labels = {one.label for one in suggestions(*at(text))[1]}
    assert offered <= labels and not withheld & labels


@pytest.mark.parametrize("text", ['describe unit: card "Has ‸"', 'describe unit: card "{unit} ‸"', 'rule X "A {‸"'])
def test_nothing_is_offered_in_plain_text(at, text):
    assert suggestions(*at(text))[1] == []


@pytest.mark.parametrize(
    ("text", "declared"),
    [
        ('describe unit: card "Has {unit.str‸ength}."', "strength"),
        ('describe attack: log "A {d‸ie}."', "roll die"),
        ('describe att‸ack: help "x"', "action attack"),
        ('describe attack.d‸ie: log "x"', "roll die"),
        ('describe game: track "{o‸ne}" for one in sides', "for one in"),
        ('describe game\n    define n = 1\n    track "{‸n}"', "define n"),
    ],
)
def test_a_name_leads_to_its_declaration_and_hover_shows_that(at, text, declared):
    sources, file, line, column = at(text)
    index = SymbolIndex(sources)
    token = index.token_at(file, line + 1, column + 1)
    span = definitions(index, token)[0]
    assert declared in sources.text(span.file).split("\n")[span.line - 1]
    assert declared in hover(index, token)
