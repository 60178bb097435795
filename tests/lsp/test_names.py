"""The server resolves names without the compiler, so a whole game holds it to the same language."""

from kwdsl.compiler.load.files import gather
from kwdsl.compiler.syntax import ast
from kwdsl.lsp.names.index import SymbolIndex
from kwdsl.lsp.names.resolver import SymbolResolver
from kwdsl.lsp.names.symbols import Category


def test_every_name_in_a_whole_game_is_in_sight_and_every_dot_has_a_type():
    index = SymbolIndex(gather("ebb-and-flow"))
    resolver = SymbolResolver(index)
    tokens = (token for token in index.tokens() if isinstance(token, ast.Identifier) and not index.declared_at(token))
    parent = index.ancestry.parent
    unresolved = ast.Trait | ast.Use | ast.TableDef | ast.Reference | ast.AddedNames
    names = [token for token in tokens if not isinstance(parent(token), unresolved)]
    assert len(names) > 2000
    assert [(n.span, n.text) for n in names if all(one.name != n.text for one in resolver.candidates(n))] == []
    dots = [dot for dot in map(parent, names) if isinstance(dot, ast.Dot)]
    assert dots and [dot.span for dot in dots if not resolver.type_of(dot.subject)] == []


def test_a_piece_or_hex_in_written_rows_is_found_there(write):
    text = """
        variant "V" of ebb-and-flow
        extend piece unit
            | id    | factors |
            | ROK-6 | 4 3 2   |
        extend board
            | hex  | terrain  |
            | 2116 | mountain |
    """
    index = SymbolIndex(gather(write("v.kw", text)))
    for found, about in (
        ([one for one in index.of(Category.PIECE) if one.name == "ROK-6"], "4 3 2"),
        (index.hexes_labelled("2116"), "mountain"),
    ):
        assert about in found[0].about


def test_an_id_in_quotes_and_a_marked_attribute_lead_to_their_declarations(write):
    text = """
        variant "V" of ebb-and-flow
        piece gun
            range: number
            heavy: truth marked "*" on range
            | id   | range |
            | 9 Pz | 2*    |
        define best = '9 Pz'
    """
    index = SymbolIndex(gather(write("v.kw", text)))
    tokens = {
        token.text: token for token in index.tokens() if token.span.file == "v/v.kw" and not index.declared_at(token)
    }
    found = [symbol.name for name in ("'9 Pz'", "range") for symbol in SymbolResolver(index).resolve(tokens[name])]
    assert found == ["9 Pz", "range"]


def test_the_names_in_a_map_and_in_a_side_s_secret_lead_to_their_declarations(write):
    text = """
        game "G"
        sides red, blue
        rule 1 "x"
            kind way: road
            board of points
                ground: way = road
                | hex         | column | row |
                | York        | 1      | 1   |
                | King's Lynn | 2      | 1   |
            extend board
                ground drawn as "r" where "r" is road
            state side.bid: number = 0
            hide bid of side from enemy(side)
            define far = distance(York, Kings_Lynn) + count of crossed(York, 'King's Lynn')
        show link as "Road" with stroke thin when from is to
    """
    index = SymbolIndex(gather(write("g.kw", text)))
    used = (one for one in index.tokens() if isinstance(one, ast.Identifier) and not index.declared_at(one))
    found = {token.text: [symbol.name for symbol in SymbolResolver(index).resolve(token)] for token in used}
    assert found["Kings_Lynn"] == found["'King's Lynn'"] == ["King's Lynn"]
    names = ("York", "ground", "road", "bid", "side", "crossed", "link", "thin", "from")
    assert {name: found[name] for name in names} == {name: [name] for name in names}
