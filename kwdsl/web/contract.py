"""The OpenAPI document, with what FastAPI leaves out and a generated client needs.

A field's description is its `Field(description=)`, or else the docstring that follows it. Those docstrings are read
from the source only here, when the document is first asked for, so that no other use of a model pays for them.
"""

import ast
import inspect
import json
import re
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise
from typing import Any, get_args

from fastapi import FastAPI
from pydantic import BaseModel

from kwdsl.service import CALLS
from kwdsl.service.messages import SHARED_TITLES, Failure

Json = dict[str, Any]

_ABOUT = (
    "A referee for board wargames. Each call is a POST of one JSON object. `create` starts a game and gives a token for"
    " each seat; the other calls take such a token, and answer from what that seat may know. To play, build an action"
    " with `choices`, give it to `act` with the present `revision`, and read what happened from `log`."
)
_PUSHED = "A stream of server-sent events. The `data` of each is one `Status`, as JSON."


def describe_fully(app: FastAPI) -> None:
    plain = app.openapi
    app.openapi = cache(lambda: _completed(plain()))  # type: ignore[method-assign]


def _completed(plain: Json) -> Json:
    document: Json = json.loads(json.dumps(plain))  # A copy in which no part is shared.
    document["info"]["description"] = _ABOUT
    schemas = document["components"]["schemas"]
    requests = _models_in(call.request for call in CALLS.values())
    replies = _models_in([Failure, *(call.reply for call in CALLS.values())])
    for name, model in (requests | replies).items():
        if schema := schemas.get(name):
            _describe(schema, model, is_reply=name in replies)
    for schema in list(schemas.values()):
        _share(schema["properties"], schemas)
    for path, operations in document["paths"].items():
        for operation in operations.values():
            _describe_success(operation["responses"]["200"], schemas, is_stream=path == "/v1/watch")
    document["components"]["schemas"] = dict(sorted(schemas.items()))
    return document


def _models_in(annotations: Iterable[Any]) -> dict[str, type[BaseModel]]:
    """The models among some types and all that they hold, by name."""
    found: dict[str, type[BaseModel]] = {}
    waiting = list(annotations)
    while waiting:
        one = waiting.pop()
        waiting += get_args(one)
        if not get_args(one) and inspect.isclass(one) and issubclass(one, BaseModel) and one.__name__ not in found:
            found[one.__name__] = one
            one.model_rebuild()  # If its build was deferred, a field's type may still be a name.
            waiting += (field.annotation for field in one.model_fields.values())
    return found


def _describe(schema: Json, model: type[BaseModel], *, is_reply: bool) -> None:
    """A reply always has every field. A request's default is put in words, since generators read one as "required"."""
    docstrings = {name: text for base in reversed(model.__mro__) for name, text in _docstrings(base).items()}
    for name, field in schema["properties"].items():
        if field.get("title") in SHARED_TITLES:
            field = schema["properties"][name] = {"allOf": [field]}
            field["allOf"][0].pop("default", None)
        default = field.pop("default", None)
        text = docstrings.get(name) or field.get("description", "")
        if not is_reply and default not in (None, "", [], {}):
            text += f" The default is `{json.dumps(default)}`."
        if text:
            field["description"] = re.sub(r"(?<=[^.] )None\b", "null", " ".join(text.split())).replace("None ", "Null ")
    if is_reply:
        schema["required"] = list(schema["properties"])


def _docstrings(model: type) -> dict[str, str]:
    """By field. There are none if only bytecode is installed."""
    return _docstrings_in(model.__module__).get(model.__name__, {}) if model.__module__.startswith("kwdsl") else {}


@cache
def _docstrings_in(module: str) -> dict[str, dict[str, str]]:
    try:
        tree = ast.parse(inspect.getsource(sys.modules[module]))
    except OSError:
        return {}
    return {node.name: dict(_documented(node)) for node in tree.body if isinstance(node, ast.ClassDef)}


def _documented(model: ast.ClassDef) -> Iterator[tuple[str, str]]:
    for pair in pairwise(model.body):
        match pair:
            case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                yield name, text


def _share(part: Any, schemas: Json) -> None:
    """Moves each schema that recurs to the components, and leaves a reference in its place."""
    for child in part.values() if isinstance(part, dict) else part if isinstance(part, list) else ():
        _share(child, schemas)
    if isinstance(part, dict) and isinstance(title := part.get("title"), str) and title in SHARED_TITLES:
        schemas[title] = dict(part)
        part.clear()
        part["$ref"] = f"#/components/schemas/{title}"
    elif isinstance(part, dict) and len(part.get("allOf", ())) == 1:
        part.update(part.pop("allOf")[0])


def _describe_success(response: Json, schemas: Json, *, is_stream: bool) -> None:
    if is_stream:
        response["description"] = _PUSHED
        response["content"] = {"text/event-stream": {"schema": {"$ref": "#/components/schemas/Status"}}}
    else:
        name = response["content"]["application/json"]["schema"]["$ref"].rpartition("/")[2]
        response["description"] = schemas[name].get("description", name)
