"""Bytes as text, in the encodings that editors and spreadsheets save in."""

import json


def decode_text(data: bytes) -> str:
    """Reads UTF-8, UTF-16 and UTF-32, with or without a byte-order mark, and anything else as Windows-1252.

    It never fails: a byte that means nothing becomes U+FFFD. The encoding is told as `json.loads` tells it, from the
    first four bytes. Statistical detectors misread short files, even valid UTF-8.
    """
    encoding = json.detect_encoding(data)
    try:
        return data.decode(encoding)
    except UnicodeDecodeError:
        return data.decode("cp1252" if encoding.startswith("utf-8") else encoding, errors="replace")
