"""Names for records that stay in their folder, and that every system accepts."""

import re
import unicodedata

from kwdsl import UsageError

SUFFIX = ".json"
LONGEST = 60
"""In characters, which at four bytes each leave room for every suffix within a file system's 255."""

_FORBIDDEN = '<>:"/\\|?*'
_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\..*)?", re.IGNORECASE)


def file_name(typed: str) -> str:
    """The name that a user means, with or without its suffix. Raises `UsageError`."""
    stem = unicodedata.normalize("NFC", typed).strip()
    if stem.lower().endswith(SUFFIX):
        stem = stem[: -len(SUFFIX)].rstrip()
    if not stem:
        raise UsageError("Give the game a name.")
    if len(stem) > LONGEST:
        raise UsageError(f"A name may have at most {LONGEST} characters.")
    if not stem.isprintable():
        raise UsageError("A name cannot hold a tab, a line break or another invisible character.")
    if any(character in _FORBIDDEN for character in stem):
        raise UsageError(f"A file's name cannot hold any of these: {' '.join(_FORBIDDEN)}")
    if stem.startswith("."):
        raise UsageError("A name cannot begin with a dot, which would hide its file.")
    if _DEVICE.fullmatch(stem):
        raise UsageError(f"Windows keeps the name {stem} for a device. Choose another.")
    return stem + SUFFIX


def folded(name: str) -> str:
    """Equal for two names that are one file's on Windows or macOS."""
    return unicodedata.normalize("NFC", name).casefold()
