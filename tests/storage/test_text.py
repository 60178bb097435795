"""Encodings and delimiters. Many of these are short files that a statistical detector misreads."""

import codecs

import pytest

from kwdsl.storage.delimited import lines_and_delimiter
from kwdsl.storage.encoding import decode_text

TEXTS = ["", "a", "a\n", "id,name\nA,ÉÈÀ\n", "id,name\nA,it’s\n", "id,name\nA,Ação\n", 'variant "€9"\n', "a “b” – c…\n"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_each_encoding_gives_the_text_back(encoding):
    assert [decode_text(text.encode(encoding)) for text in TEXTS] == TEXTS


WESTERN = "Zürich Orléans Évreux Größe Besançon Århus Äänekoski SÃO «Été» 1½ 1–3 l’Aisne é ü"
KOREAN = "서울 부산 평양 인천 대구 원산 함흥 흥남 신의주 제1사단 강 똠방"


@pytest.mark.parametrize(("encoding", "names"), [("cp1252", WESTERN), ("cp949", KOREAN)])
@pytest.mark.parametrize("rows_before", [0, 30_000])
def test_one_name_tells_a_korean_sheet_from_a_western_one(encoding, names, rows_before):
    for name in names.split()[: 2 if rows_before else None]:
        text = "hex,name\r\n" + "0101,open\r\n" * rows_before + f"0102,{name}\r\n"
        assert decode_text(text.encode(encoding)).split(",")[-1] == f"{name}\r\n"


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
