"""ZIP archives of XML, such as workbooks and VASSAL modules, read in memory and within limits.

A member's name is only ever a key, and never a path on disk.
"""

import zipfile
import zlib
from collections import deque
from collections.abc import Iterator
from io import BytesIO
from typing import IO
from xml.etree.ElementTree import Element, ParseError

ELEMENT_LIMIT = 2_500_000
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError)


class ArchiveError(Exception):
    """Its text completes a sentence that begins with the file: "This workbook is damaged"."""


class Archive:
    """`limit` is for all the bytes that are unpacked from it."""

    def __init__(self, file: IO[bytes], limit: int) -> None:
        try:
            self._zip = zipfile.ZipFile(file)
        except _DAMAGE:
            raise ArchiveError("is not a ZIP archive, or is cut short") from None
        self.names = self._zip.namelist()
        self._limit, self._unpacked = limit, 0

    def read(self, name: str, most: int | None = None) -> bytes:
        """`most` is a limit for this member alone."""
        size = self._member(name).file_size
        if most is not None and size > most:
            raise ArchiveError(f"has a part, {name}, that is larger than {most // 1_000_000} MB")
        return self.head(name, size)

    def _member(self, name: str) -> zipfile.ZipInfo:
        if name not in self._zip.NameToInfo:
            raise ArchiveError(f"lacks its part {name}")
        return self._zip.getinfo(name)

    def head(self, name: str, length: int) -> bytes:
        member = self._member(name)
        self._unpacked += min(length, member.file_size)
        if self._unpacked > self._limit:
            raise ArchiveError(f"would unpack to more than {self._limit // 1_000_000} MB")
        if member.flag_bits & 1:
            raise ArchiveError("is protected by a password")
        # Only for these two methods does `zipfile` stop unpacking at the size that it is asked for.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ArchiveError("is compressed by an unusual method")
        try:
            with self._zip.open(member) as file:
                return file.read(length)
        except _DAMAGE:
            raise ArchiveError(f"is damaged in its part {name}") from None


def elements(xml: bytes, name: str) -> Iterator[tuple[str, Element]]:
    """Each element as it ends, with its tag less any namespace. The root is the last. Entities are refused."""
    from defusedxml import DefusedXmlException
    from defusedxml.ElementTree import iterparse

    count = 0
    try:
        for event, element in iterparse(BytesIO(xml), ("start", "end")):
            if event == "end":
                yield element.tag.rpartition("}")[2], element
            elif (count := count + 1) > ELEMENT_LIMIT:
                raise ArchiveError(f"has more than {ELEMENT_LIMIT:,} elements in its part {name}")
    except DefusedXmlException:
        raise ArchiveError(f"declares XML entities in its part {name}, and those are never read") from None
    except (ParseError, ValueError, LookupError) as error:
        raise ArchiveError(f"is damaged in its part {name} ({error})") from None


def root_of(xml: bytes, name: str) -> Element:
    return deque(elements(xml, name), maxlen=1)[0][1]
