"""The server resolves names without the compiler, so a whole game holds it to the same language."""

from kwdsl.compiler.load.files import gather
from kwdsl.lsp.names.index import Book
from kwdsl.lsp.names.meanings import Meanings


def test_every_name_in_a_whole_game_is_in_sight_and_every_dot_has_a_type():
    book = Book(gather("ebb-and-flow"))
    meanings = Meanings(book)
    tokens = (token for token in book.tokens() if token.kind == "NAME" and not book.declared_at(token))
    names = [token for token in tokens if not token.within("trait", "use", "keys", "also", "reference")]
    assert len(names) > 2000
    assert [(n.span, n.text) for n in names if all(one.name != n.text for one in meanings.candidates(n))] == []
    assert [n.up.span for n in names if n.up.kind == "dot" and not meanings.type_of(n.up[0])] == []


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
    book = Book(gather(write("v.kw", text)))
    for found, about in (
        ([one for one in book.of("id") if one.name == "ROK-6"], "4 3 2"),
        (book.hexes_labelled("2116"), "mountain"),
    ):
        assert about in found[0].about
