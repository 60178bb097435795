"""The types of the results' fields: how each is frozen, how it is written as JSON, and the schema of that JSON.

The engine's own values need no validation, so most of these are `Any` to Python and exact only in their schemas.
"""

from fractions import Fraction
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, PlainSerializer, SerializationInfo, WithJsonSchema

from kwdsl_interpreter.frozen import FrozenDict, FrozenList

_CONTAINERS = (dict, list)
_T = TypeVar("_T")

_NULL = {"type": "null"}
_FRACTION = {
    "title": "Fraction",
    "description": 'An exact number as text, such as "5/36" or "1".',
    "type": "string",
    "pattern": r"^-?[0-9]+(/[0-9]+)?$",
}
_SCALAR = {
    "title": "Scalar",
    "description": 'A whole number, a truth, a name or other text, a fraction such as "1/3", or null for nothing.',
    "anyOf": [{"type": "integer"}, {"type": "boolean"}, {"type": "string"}, _NULL],
}
_PATH = {"type": "array", "items": {"type": "string"}}
_DATUM = {
    "title": "Datum",
    "description": (
        "A value of the rules language. A set or a list is an array, and a path is an array of its places."
        " An object gives a value for each of some pieces."
    ),
    "anyOf": [
        _SCALAR,
        {"type": "array", "items": {"anyOf": [_SCALAR, _PATH]}},
        {"type": "object", "additionalProperties": {"anyOf": [_SCALAR, {"type": "array", "items": _SCALAR}]}},
    ],
}
SHARED_TITLES = frozenset({"Fraction", "Scalar", "Datum"})
"""Those of the schemas that recur, which a document may define once."""


def _jsonable(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _jsonable(one) for key, one in value.items()}
    if isinstance(value, list):
        return [_jsonable(one) for one in value]
    return str(value) if isinstance(value, Fraction) else value


def _frozen(value: object) -> object:
    """A copy in which every dict and list is read-only."""
    if isinstance(value, dict):
        # A view calls this for each hex, and few attributes are containers, so the rest are spared a call.
        return FrozenDict({key: _frozen(one) if isinstance(one, _CONTAINERS) else one for key, one in value.items()})
    return FrozenList(map(_frozen, value)) if isinstance(value, list) else value


Frozen = Annotated[_T, AfterValidator(_frozen)]
"""A field whose dicts and lists cannot be changed. `model_dump` gives ordinary ones."""

_Exported = Annotated[Any, PlainSerializer(_jsonable)]
_Datum = Annotated[_Exported, WithJsonSchema(_DATUM)]
Datum = Frozen[_Datum]
"""A number, truth, name or list of them. A fraction is dumped as text, such as "1/3"."""
Data = Frozen[dict[str, _Datum]]
"""A `Datum` for each name."""
Amount = Annotated[_Exported, WithJsonSchema({"anyOf": [{"type": "integer"}, _FRACTION, _NULL]})]
"""An `int`, a `Fraction` or None."""
Probability = Annotated[_Exported, WithJsonSchema(_FRACTION)]
"""A `Fraction`."""


def _one_of(*words: str) -> WithJsonSchema:
    return WithJsonSchema({"type": "string", "enum": list(words)})


Source = Annotated[str, _one_of("printed", "ruling", "reconstructed", "house", "doctrine")]
Shape = Annotated[str, _one_of("flat", "pointy", "square", "point", "area")]
ChoiceKind = Annotated[str, _one_of("piece", "place", "path", "word")]

REMOTE = {"remote": True}
"""The context in which to write a model for another machine, which is not told our folders."""


def _file_name(file: str, info: SerializationInfo) -> str:
    return file.replace("\\", "/").rpartition("/")[2] if info.context == REMOTE else file


FileName = Annotated[str, PlainSerializer(_file_name)]
