"""Writing SVG. Every text and attribute passes through here, so a rulebook's words stay words."""

from html import escape

INK, PAPER = "#26231d", "#faf6e8"
FONT = "'DejaVu Sans', Verdana, system-ui, sans-serif"


def number(value: float) -> str:
    return f"{value:.1f}".removesuffix(".0")


def tag(element: str, inner: str = "", /, **attributes: object) -> str:
    """`inner` is markup. An underscore in an attribute's name stands for a hyphen; None leaves it out."""
    written = "".join(
        f' {name.rstrip("_").replace("_", "-")}="{escape(f"{value:.5g}" if isinstance(value, float) else str(value))}"'
        for name, value in attributes.items()
        if value is not None
    )
    return f"<{element}{written}>{inner}</{element}>" if inner else f"<{element}{written}/>"


def text(words: str, x: float, y: float, **attributes: object) -> str:
    return tag("text", escape(words), x=number(x), y=number(y), **attributes)


def fitted(words: str, x: float, y: float, size: float, room: float, **attributes: object) -> str:
    """Text that shrinks, and is then squeezed, to stay within `room`.

    `textLength` makes the fit exact in a browser. Many rasterisers ignore it, so the squeeze itself is a transform.
    """
    width = 0.6 * size * len(words)
    shrunk = max(0.7, min(1.0, room / max(width, 1)))
    width *= shrunk
    if width > room - 0.5:
        attributes |= {"textLength": max(width, room), "lengthAdjust": "spacingAndGlyphs"}
    if width > room + 0.05:
        attributes["transform"], x = f"translate({number(x)} 0) scale({room / width:.3g} 1)", 0
    return text(words, x, y, font_size=number(size * shrunk), **attributes)


def moved(inner: str, x: float, y: float, scale: float = 1, **attributes: object) -> str:
    transform = f"translate({number(x)} {number(y)})"
    if scale != 1:
        transform += f" scale({scale:.3g})"
    return tag("g", inner, transform=transform, **attributes)


def ink_on(fill: str) -> str:
    """Black or white, whichever reads better."""
    red, green, blue = ((int(fill[at : at + 2], 16) / 255) ** 2.2 for at in (1, 3, 5))
    return "#111111" if 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.19 else "#ffffff"
