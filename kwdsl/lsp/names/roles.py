"""What the grammar's place for a name asks of it: the sorts of thing that it may be, and whether it is changed."""

from .sites import Site
from .symbols import OCCASIONS

TYPES = ("kind", "piece", "type")
VALUES = ("state", "option", "define", "value", "box", "word", "all", "id", "table", "function", "route")
ANY_OCCASION = (*OCCASIONS, "general")

_CHANGES = ("add", "subtract", "multiply", "divide", "set", "at_most", "at_least")
_DEEDS = (*ANY_OCCASION, "deed")

_SORTS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(_CHANGES, ("value",)),
    **dict.fromkeys(("inside", "put", "begin", "start", "end", "reveal", "earlier", "throughout"), ANY_OCCASION),
    **dict.fromkeys(("within", "happened", "tally", "did", "failed", "state"), ANY_OCCASION),
    **dict.fromkeys(("extend_piece", "carry", "label", "hide", "enter_trigger"), ("piece",)),
    **dict.fromkeys(("hexsides", "extend_kind", "keys"), ("kind",)),
    **dict.fromkeys(("forbid", "allow", "score", "avoid", "type", "parameter", "binder"), TYPES),
    "trigger": (*OCCASIONS, "piece", "state"),
    "any_trigger": ("general",),
    "change_trigger": ("state",),
    "for": ("state",),
    **dict.fromkeys(("column", "extend_table"), ("table",)),
    "route": ("route",),
    "action": ("action",),
    "call": ("action",),
    "offer": ("account",),
    "pay": ("account",),
    "choice": ANY_OCCASION,
    "apply": ("define", "value", "function", "route"),
}
_BY_INDEX = {
    ("state", 0): ("piece", "type"),
    ("did", 1): _DEEDS,
    ("failed", 1): _DEEDS,
    ("enter_trigger", 1): ("box", "type"),
    ("action", 4): ("field",),
}
_BY_HOLDER = {
    ("choice", "forbid"): ("action", "route"),
    ("choice", "allow"): ("action", "route"),
    ("choice", "stop"): ("route",),
    ("choice", "link"): ("route",),
    ("choice", "prefer"): ("action",),
    ("choice", "score"): ("action",),
    ("choice", "avoid"): ("action",),
    ("call", "path_parameter"): ("route",),
    ("call", "do"): ("procedure", "event"),
}
_NEW_NAMES = {("route", 0), ("action", 0), ("state", 1)}
_ATTACHMENTS = ("forbid", "allow", "stop", "prefer", "skip", "link", "cancel", "score", "avoid")


def sorts_for(name: Site) -> tuple[str, ...]:
    """Empty where a name is new, and where more than its place decides."""
    parent = name.up
    if (parent.kind, name.index) in _NEW_NAMES:
        return ()
    if parent.kind in ("apply", "name") and parent.index == 0 and parent.up.kind in ("reaches", "survey"):
        return ("route",)
    special = _BY_INDEX.get((parent.kind, name.index)) or _BY_HOLDER.get((parent.kind, parent.up.kind))
    return special or _SORTS.get(parent.kind, ())


def changes(name: Site) -> bool:
    """Whether its clause changes what it names, or attaches to it, and does not only read it."""
    parent, holder = name.up, name.up.up
    if parent.kind == "reference":
        return holder.up.kind in ("despite", "waive", "repeal")
    if parent.kind in ("name", "dot"):
        return holder.kind == "assign" and parent.index == 0
    return (
        parent.kind in (*_CHANGES, "trigger", "put", "end", "for", "extend_kind", "extend_piece", "extend_table")
        or holder.kind == "replace"
        or (parent.kind, holder.kind) in (("call", "offer"), ("names", "hide"))
        or (parent.kind == "choice" and holder.kind in _ATTACHMENTS)
    )
