"""Saves what is painted, as the rows by which the map differs from its base, and those that have been checked."""

from pydantic import Field

from kwdsl import UsageError
from kwdsl.compiler.check.names import Names
from kwdsl.compiler.verify.flaws import hex_set
from kwdsl.service.messages import Name, Request
from kwdsl.workshop.calls import Change, Saved, call
from kwdsl.workshop.draft import Draft
from kwdsl.workshop.shop import Workshop
from kwdsl_interpreter.english import listed

from .cells import CHANGES, CHECKED, HEXSIDES, NAME, as_drafted, components_of, paintable, sort_of, text_of, with_texts

_ENDS = ("hex_a", "hex_b")
_HEADINGS = {CHANGES: "hex", CHECKED: "hex", HEXSIDES: "hex_a,hex_b,features"}
_CLAUSES = {
    CHANGES: 'extend board from "{}"',
    CHECKED: 'extend board from "{}", printed',
    HEXSIDES: 'extend hexsides from "{}"',
}


class PaintedHex(Request):
    values: dict[Name, str] = Field(description="Of every attribute, as `open_map` gives them.")
    checked: bool = False


class Paint(Change):
    hexes: dict[Name, PaintedHex] = {}
    hexsides: list[tuple[Name, Name, str]] = Field(
        [], description="Two hexes and all their features. Give those around a hex that is checked or unchecked too."
    )


class Accept(Change):
    hex: Name


class _Corrections:
    """`base` is the map without these sheets."""

    def __init__(self, draft: Draft, base: Names) -> None:
        own_name = draft.project.own_name
        self.draft, self.base, self.attributes = draft, base, paintable(base.attributes)
        self.changes, self.checked = (draft.sheet(own_name(name), ["hex"]) for name in (CHANGES, CHECKED))
        self.hexsides = draft.sheet(own_name(HEXSIDES), _ENDS)

    def hex(self, label: str) -> int:
        found = self.base.board.find(label)
        if found is None or not self.base.board.is_hex(found):
            raise UsageError(f"The map has no hex {label!r}.")
        return found

    def put_hex(self, label: str, painted: PaintedHex) -> None:
        """A blank cell keeps the base's value, and a dash clears it. A row that moves takes its other cells along."""
        hex_, cells = self.hex(label), dict[str, str]()
        for name, text in painted.values.items():
            if name in self.attributes:
                is_kept = text == text_of(self.attributes[name].values[hex_]) and not painted.checked
                cells[name] = "" if is_kept else text or "-"
            elif name == NAME:
                cells[name] = text
            else:
                raise UsageError(f"A hex has no {name!r} that can be painted.")
        sheet, other = (self.checked, self.changes) if painted.checked else (self.changes, self.checked)
        row = {**(other.get([label]) or {}), **(sheet.get([label]) or {})}
        others = {heading: text for heading, text in row.items() if heading not in ("hex", *map(str.casefold, cells))}
        other.remove([label])
        if any((others | cells).values()):
            sheet.put([label], others | cells)
        else:
            sheet.remove([label])

    def put_hexside(self, one: str, other: str, text: str) -> None:
        """It counts as checked if either of its hexes is."""
        key = [other, one] if self.hexsides.get([other, one]) else [one, other]
        had, _ = self.base.board.sides.get((self.hex(one), self.hex(other)), (frozenset[str](), ""))
        has = frozenset(text.split())
        is_printed = bool(has) and any(self.checked.get([label]) for label in key)
        if has == had and not is_printed:
            self.hexsides.remove(key)
            return
        # Without signs, a row that both loses and gains a feature would be warned of.
        signed = [*(f"+{word}" for word in sorted(has)), *(f"-{word}" for word in sorted(had - has))]
        features = " ".join(signed if had - has and has - had else sorted(has)) or "-"
        self.hexsides.put(key, {"features": features, "printed": "yes" if is_printed else ""})

    def name_sheets(self, read: dict[str, str]) -> None:
        """Adds a clause for each sheet that has rows, unless the project has `read` it already."""
        if NAME not in self.attributes and any(row.get(NAME) for row in (*self.changes.rows(), *self.checked.rows())):
            self.draft.add_clause(f'extend board\n        {NAME}: text = ""')
        for name, sheet in ((CHANGES, self.changes), (CHECKED, self.checked), (HEXSIDES, self.hexsides)):
            if sheet.rows() and sheet.name not in read:
                self.draft.add_clause(_CLAUSES[name].format(sheet.name))


def _check_effect(request: Paint, now: Names) -> None:
    """A clause of the project's own that comes after these sheets would undo the painting, unseen."""
    attributes, index = paintable(now.attributes), now.board.index
    lost = [
        f"the {name} of {label}"
        for label, painted in request.hexes.items()
        for name, text in painted.values.items()
        if name in attributes and sort_of(attributes[name]) in ("word", "words", "truth")
        if text_of(attributes[name].values[index[label.casefold()]]) != text
    ]
    for one, other, text in request.hexsides:
        has, _ = now.board.sides.get((index[one.casefold()], index[other.casefold()]), (frozenset(), ""))
        lost += [f"the hexside between {one} and {other}"] if has != set(text.split()) else []
    if lost:
        help = "Move that `extend` above those that read the map's own sheets, in the Rules tab."
        raise UsageError(f"A later clause sets {listed(lost[:3])}, so this would have no effect. {help}")


@call()
def paint_map(shop: Workshop, request: Paint) -> Saved:
    """Gives these hexes and hexsides their values. Nothing is saved unless the map then compiles to them."""
    project = shop.project(request.project)
    draft, sources = Draft(project), project.sources().for_play()
    read = sources.layers[-1].files
    emptied = {own: heading for name, heading in _HEADINGS.items() if (own := project.own_name(name)) in read}
    corrections = _Corrections(draft, components_of(with_texts(sources, emptied)))
    for label, painted in request.hexes.items():
        corrections.put_hex(label, painted)
    for hexside in request.hexsides:
        corrections.put_hexside(*hexside)
    corrections.name_sheets(read)
    _check_effect(request, components_of(as_drafted(sources, draft)))
    return draft.save(request.seen)


@call()
def accept_warning(shop: Workshop, request: Accept) -> Saved:
    """Silences the map's warnings about a hex."""
    draft = Draft(shop.project(request.project))
    if request.hex not in components_of(draft.project.sources().for_play()).board.labels:
        raise UsageError(f"The map has no hex {request.hex!r}.")
    draft.add_clause(f"warn of nothing at {hex_set((request.hex,))}")
    return draft.save(request.seen)
