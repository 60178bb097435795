"""Builds small VASSAL modules."""

import io
import struct
import zipfile
import zlib
from xml.sax.saxutils import quoteattr

BOARD = "VASSAL.build.module.map.boardPicker"
_PACKAGES = {"Board": BOARD, "BoardPicker": "VASSAL.build.module.map", "Map": "VASSAL.build.module"}
_PACKAGES |= dict.fromkeys(("HexGrid", "SquareGrid", "ZonedGrid"), f"{BOARD}.board")


def tag(kind, /, *inner, **attributes):
    name = f"{_PACKAGES.get(kind, f'{BOARD}.board.mapgrid')}.{kind}"
    texts = {key: str(value).lower() if isinstance(value, bool) else str(value) for key, value in attributes.items()}
    return f"<{name}{''.join(f' {key}={quoteattr(text)}' for key, text in texts.items())}>{''.join(inner)}</{name}>"


def png(width, height):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header, pixels = struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0), (b"\0" + b"\xd0" * width) * height
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(pixels)) + chunk(b"IEND", b"")


PICTURE = png(400, 330)


def grid(sideways=False, kind="HexGridNumbering", **numbering):
    """Raw hex (0, 0) is centred at (30, 30). Lines of hexes are 52 pixels apart, and hexes in a line 60."""
    return tag("HexGrid", tag(kind, **numbering) if kind else "", x0=30, y0=30, dx=52.0, dy=60.0, sideways=sideways)


def board(*inner, name="Main", image="map.png"):
    return tag("Board", *inner, name=name, image=image)


def vmod(*boards, description="buildFile.xml", prolog="", files=None):
    inner = tag("Map", tag("BoardPicker", *boards))
    root = "VASSAL.build.GameModule"
    xml = f'<?xml version="1.0"?>{prolog}<{root} name="Hill &lt;60&gt;">{inner}</{root}>'
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in {description: xml, "images/map.png": PICTURE, **(files or {})}.items():
            archive.writestr(name, data)
    return out.getvalue()
