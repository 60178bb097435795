"""Bytes as text, in the encodings that editors and spreadsheets save in."""

import codecs
import json

_CODE_PAGES = ("cp1252", "cp949")
"""Western European and Korean Windows. With more candidates, the detector misreads short files."""


def decode_text(data: bytes) -> str:
    """Reads UTF-8, UTF-16 and UTF-32, with or without a byte-order mark, and anything else as one of `_CODE_PAGES`.

    It never fails: a byte that means nothing becomes U+FFFD. Unicode is told as `json.loads` tells it, from the first
    four bytes, since statistical detectors misread short files even when they are valid UTF-8.
    """
    encoding = json.detect_encoding(data)
    try:
        return data.decode(encoding)
    except UnicodeDecodeError:
        return data.decode(_code_page(data) if encoding.startswith("utf-8") else encoding, errors="replace")


def encode_like(text: str, model: bytes) -> bytes:
    """In the encoding of `model`, with its byte-order mark and line ends. What its code page lacks makes it UTF-8."""
    if "\r" in (old := decode_text(model)):
        text = text.replace("\n", "\r\n" if "\r\n" in old else "\r")
    encoding: str = json.detect_encoding(model)
    if encoding in ("utf-16", "utf-32"):
        text, encoding = f"\ufeff{text}", f"{encoding}-{'le' if model.startswith(codecs.BOM_LE) else 'be'}"
    elif encoding == "utf-8" and old.encode() != model:
        encoding = _code_page(model)
    try:
        return text.encode(encoding)
    except UnicodeEncodeError:
        return text.encode("utf-8-sig", errors="replace")


def _code_page(data: bytes) -> str:
    import chardet  # It is slow to load, and few files need it.

    # It looks only at the start of its input, and a map's first name may be a long way down.
    sample, western = b"\n".join(line for line in data.splitlines() if not line.isascii()), _CODE_PAGES[0]
    found = chardet.detect(sample, include_encodings=_CODE_PAGES, no_match_encoding=western)
    return found["encoding"] or western
