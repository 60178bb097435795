"""Encodings and delimiters. Many of these are short files that a statistical detector misreads."""

import codecs

import pytest

from kwdsl.storage.delimited import lines_and_delimiter
from kwdsl.storage.encoding import decode_text

TEXTS = ["", "a", "a\n", "id,name\nA,ÉÈÀ\n", "id,name\nA,it’s\n", "id,name\nA,Ação\n", 'variant "€9"\n', "a “b” – c…\n"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_each_encoding_gives_the_text_back(encoding):
    assert [decode_text(text.encode(encoding)) for text in TEXTS] == TEXTS


@pytest.mark.parametrize(
    ("data", "text"),
    [
        (codecs.BOM_UTF16_BE + "서울".encode("utf-16-be"), "서울"),
        ("abc".encode("utf-16")[:-1], "ab\ufffd"),
        (b"caf\xe9 \x81", "café \ufffd"),
    ],
)
def test_a_mark_decides_and_a_meaningless_byte_spoils_only_itself(data, text):
    assert decode_text(data) == text


@pytest.mark.parametrize(
    ("text", "delimiter"),
    [
        ("", ","),
        ("id\nAble\nBaker\n", ","),
        ("id|side\nAble|red\n", "|"),
        ("id;weight\nAble;1,5\nBaker;2,5\n", ";"),
        ("id\ttags\nAble\ta, b, c\n", "\t"),
        ("Order of battle\n\nid;side\nAble;red\n", ";"),
        ("# Counters, as printed\nid;side;note\nAble;red\n", ";"),
    ],
)
def test_the_delimiter_is_the_one_on_the_most_lines(text, delimiter):
    assert lines_and_delimiter(text) == (text.split("\n"), delimiter)


@pytest.mark.parametrize(("hint", "delimiter"), [("sep=;", ";"), ('"SEP=|"', "|"), ("sep=\t", "\t"), ("sep=", ",")])
def test_excels_hint_decides_and_keeps_the_line_numbers(hint, delimiter):
    assert lines_and_delimiter(f"{hint}\na,b") == (["", "a,b"], delimiter)
