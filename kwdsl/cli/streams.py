"""Standard output and error that cope with a narrow encoding, a closed pipe and a full disk."""

import codecs
import errno
import io
import json
import os
import sys
import unicodedata

from .common import BAD_USAGE

CLOSED_PIPE = 141
"""What a shell reports of a program that a closed pipe has stopped."""

_CLOSED = (errno.EPIPE, errno.EINVAL)  # Windows reports a closed pipe as the second.
_IN_ASCII = {
    **{"↑": "^", "↓": "v", "↖": "NW", "↗": "NE", "↘": "SE", "↙": "SW"},
    **{"→": "->", "←": "<-", "≤": "<=", "≥": ">=", "×": "x", "÷": "/", "⁄": "/", "−": "-", "█": "#"},
    **{"·": "|", "–": "-", "—": "--", "“": "'", "”": "'", "‘": "'", "’": "'"},
}


def _spelt_out(error: UnicodeError) -> tuple[str, int]:
    """A sign is written in ASCII and a letter loses its accents. Anything else is escaped, as JSON would escape it."""
    assert isinstance(error, UnicodeEncodeError)
    character = error.object[error.start]
    parts = (part for part in unicodedata.normalize("NFKD", character) if not unicodedata.combining(part))
    plain = "".join(_IN_ASCII.get(part, part) for part in parts)
    return plain if plain.isascii() else json.dumps(character).strip('"'), error.start + 1


class _Stream(io.TextIOWrapper):
    """Once it cannot be written, the rest of its text is dropped."""

    def write(self, text: str) -> int:
        try:
            return super().write(text)
        except OSError as error:
            self.lost(error)
            return len(text)

    def flush(self) -> None:
        try:
            super().flush()
        except OSError as error:
            self.lost(error)

    def lost(self, error: OSError) -> None:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), self.fileno())


class _Output(_Stream):
    """It ends the command itself, since Typer and Rich would give a closed pipe the status of an illegal action."""

    def lost(self, error: OSError) -> None:
        super().lost(error)
        if error.errno in _CLOSED:
            sys.exit(CLOSED_PIPE)
        print(f"The output cannot be written: {error.strerror}. Whatever was already saved is kept.", file=sys.stderr)
        sys.exit(BAD_USAGE)


def guard_streams() -> None:
    codecs.register_error("kwdsl.spell", _spelt_out)
    for name, kind in (("stdout", _Output), ("stderr", _Stream)):
        if isinstance(old := getattr(sys, name), io.TextIOWrapper):
            buffering = {"line_buffering": old.line_buffering, "write_through": old.write_through}
            old.flush()
            setattr(sys, name, kind(old.buffer, old.encoding, "kwdsl.spell", None, **buffering))
