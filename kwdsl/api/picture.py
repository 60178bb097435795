"""Text that a notebook shows as a picture."""

from typing import Protocol


class Printer(Protocol):
    """What IPython hands to `_repr_pretty_`."""

    def text(self, text: str) -> None: ...


class Svg(str):
    """An SVG document. It is an ordinary string, except that a notebook draws it."""

    __slots__ = ()

    def _repr_svg_(self) -> str:
        return str(self)

    def _repr_pretty_(self, printer: Printer, cycle: bool) -> None:
        """Or a notebook would store the document twice."""
        printer.text(f"<SVG of {len(self):,} characters>")
