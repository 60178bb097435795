"""The OpenAPI document describes every field exactly, and real replies agree with it."""

import json
import re
from random import Random

import pytest
from jsonschema import Draft202012Validator
from support import ROOT, SKIRMISH

from kwdsl.compiler.syntax.ast import Provenance
from kwdsl.service import CALLS, Refusal, Service
from kwdsl.service.messages import REMOTE
from kwdsl.web import contract
from kwdsl.web.app import make_app
from kwdsl_interpreter.ir.board import DIRECTIONS


@pytest.fixture(scope="module")
def document(tmp_path_factory):
    return make_app(Service(tmp_path_factory.mktemp("games"))).openapi()


def operations(document):
    return [operation for methods in document["paths"].values() for operation in methods.values()]


def is_exact(schema):
    """Whether a generator can give it a type that has no `unknown` anywhere in it."""
    if not isinstance(schema, dict):
        return False
    if "$ref" in schema or "anyOf" in schema:
        return all(map(is_exact, schema.get("anyOf", ())))
    if schema.get("type") == "array":
        return all(map(is_exact, schema.get("prefixItems") or [schema.get("items")]))
    if schema.get("type") == "object":
        return all(map(is_exact, schema.get("properties", {}).values() or [schema.get("additionalProperties")]))
    return "type" in schema


def tells_something(description, name):
    """It is a sentence, and says more than the name does."""
    words = set(re.findall(r"\w+", description.casefold())) - {*name.casefold().split("_"), "the", "a", "its"}
    return description.endswith(".") and len(words) >= 2 and not re.search(r"\bNone\b", description)


def test_the_checks_notice_what_is_vague():
    assert not any(map(is_exact, ({}, {"type": "object"}, {"type": "array", "items": {}}, {"anyOf": [{"title": "X"}]})))
    assert not tells_something("The end column.", "end_column") and not tells_something("", "name")


def test_every_field_has_a_description_and_an_exact_type(document):
    """Give a field `Field(description=)`, or a docstring on the line after it."""
    schemas = document["components"]["schemas"]
    fields = {(name, key): one for name, schema in schemas.items() for key, one in schema.get("properties", {}).items()}
    for operation in operations(document):
        fields |= {(operation["operationId"], one["name"]): one["schema"] for one in operation.get("parameters", ())}
    assert len(fields) > 450
    assert [at for at, field in fields.items() if not tells_something(field.get("description", ""), at[1])] == []
    assert [at for at, field in (fields | schemas).items() if not is_exact(field)] == []
    assert [name for name, schema in schemas.items() if not tells_something(schema.get("description", ""), name)] == []
    assert [name for name in schemas if not name.isalpha()] == [], "Two models have one name."


def test_every_operation_is_described_with_what_it_gives(document):
    for operation in operations(document):
        assert operation["description"] and set(operation["responses"]) == {"200", "4XX"}
        for response in operation["responses"].values():
            (content,) = response["content"].values()
            assert "$ref" in content["schema"] and response["description"].endswith(".")
    for operation in document["paths"]["/v1/watch"].values():
        assert operation["responses"]["200"]["content"]["text/event-stream"]["schema"]["$ref"].endswith("/Status")


def test_kinds_are_enumerated_and_defaults_are_optional(document):
    schemas = document["components"]["schemas"]
    fields = [pair for schema in schemas.values() for pair in schema.get("properties", {}).items()]
    kinds = [field for key, field in fields if key in ("kind", "sort", "role", "source", "shape", "verdict", "error")]
    assert all("enum" in field or "const" in field for field in kinds)
    assert set(schemas["View"]["properties"]["shape"]["enum"]) == set(DIRECTIONS)
    assert set(schemas["Rule"]["properties"]["source"]["enum"]) == {*(one.value for one in Provenance), "doctrine"}
    assert not any("default" in field for _, field in fields)
    assert schemas["Look"]["required"] == ["seat"]
    assert schemas["Look"]["properties"]["hexes"]["description"].endswith("The default is `true`.")


class Checked:
    """Makes calls, and holds each request and reply to the document. A reply must have just the required fields."""

    def __init__(self, document, service):
        self.service, self.document, self.made = service, document, set()
        schemas = document["components"]["schemas"].items()
        closed = {name: one | {"additionalProperties": False} if "properties" in one else one for name, one in schemas}
        self.components = {"components": {"schemas": closed}}

    def check(self, part, data):
        Draft202012Validator(part["content"]["application/json"]["schema"] | self.components).validate(data)

    def __call__(self, call, /, **request):
        operation = self.document["paths"][f"/v1/{call}"]["post"]
        self.check(operation["requestBody"], request)
        try:
            status, reply = "200", self.service.call(call, request)
            self.made.add(call)
        except Refusal as refusal:
            status, reply = "4XX", refusal.failure
        data = json.loads(reply.model_dump_json(context=REMOTE))
        self.check(operation["responses"][status], data)
        return data


@pytest.fixture
def call(document, tmp_path):
    (tmp_path / "games").mkdir()
    return Checked(document, Service(tmp_path / "games", [ROOT / "examples", tmp_path], "all"))


HALVES = """
    rule H1 "Able stands next to Yoke, and is half tired."
        state unit.fatigue: number = 0
        begin at combat when side is red
            place Able in 0302
            place Yoke in 0301
            set Able.fatigue to 1 / 2
"""


def test_the_reply_to_every_call_agrees_with_the_document(call, write):
    write("halves.kw", f'variant "Halves" of "{SKIRMISH}"\n' + HALVES.replace("\n    ", "\n"))
    for name in ("describe", "preview"):
        call(name, game="halves.kw")
    seats = call("create", game="halves.kw", dice="manual")
    seat, attack = seats["referee"], "attack Yoke with Able"

    def change(name, **request):
        return call(name, seat=seat, revision=call("status", seat=seat)["revision"], **request)

    assert call("view", seat=seat, drawing=True)["view"]["pieces"][0]["attributes"]["fatigue"] == "1/2"
    assert "/" in call("odds", seat=seat, action=attack)["outcomes"][0]["chance"]
    assert call("battle", seat=seat, action=attack)["battle"]["table"]
    assert call("how", seat=seat, question="attack Zebra with Able")["ways"]
    for question in (attack, "Able", "units", "Able.fatigue", "Able is Yoke"):
        call("why", seat=seat, question=question)
    call("why_not", seat=seat, text="attack", word="Zebra")
    call("export", seat=seat, kind="scenario")
    call("rules", seat=seat, query="attack")
    for name in sorted(set(CALLS) - call.made):
        if set(call.document["components"]["schemas"][CALLS[name].request.__name__].get("required", ())) == {"seat"}:
            call("summarize" if name in ("delete", "restore") else name, seat=seat)
    assert change("act", action="attack Zebra with Able")["explanation"]["legal"] is False
    assert call("act", seat=seat, revision="old", action="done")["error"] == "stale"
    change("act", action="done")
    change("undo")
    change("edit", edits=["place Baker in 0201"])
    change("reload")
    for action in (attack, "roll 6"):
        change("act", action=action)
    assert "rolled" in {event["kind"] for entry in call("log", seat=seat)["entries"] for event in entry["events"]}
    call("upload", record=call("record", seat=seat)["text"])
    call("rename", seat=seat, name="other")
    call("delete", seat=seat)
    call("restore", seat=seat)
    call("catalogue")
    assert call.made == set(CALLS)


@pytest.mark.parametrize(("game", "actions"), [("crown-and-commons", 12), ("border-forts", 12), ("ebb-and-flow", 2)])
def test_the_replies_along_a_game_agree_with_the_document(call, game, actions):
    seats, random = call("create", game=game, seed=1), Random(1)
    seat = seats["here"]
    for _ in range(actions):
        text, choice = "", None
        while not (choice and choice["complete"]) and (found := call("choices", seat=seat, text=text))["choices"]:
            choice = random.choice([one for one in found["choices"] if one["word"] != "done"] or found["choices"])
            text = choice["text"]
        call("act", seat=seat, revision=found["revision"], action=text)
    for side in seats["sides"].values():
        assert call("view", seat=side, hexes=game != "ebb-and-flow")["count"] and call("log", seat=side)["entries"]


def test_the_document_can_be_built_from_bytecode_alone(tmp_path, monkeypatch):
    def no_source(module):
        raise OSError

    monkeypatch.setattr(contract.inspect, "getsource", no_source)
    monkeypatch.setattr(contract, "_docstrings_in", contract._docstrings_in.__wrapped__)
    schemas = make_app(Service(tmp_path)).openapi()["components"]["schemas"]
    assert schemas["Choice"]["properties"]["word"] == {"type": "string", "title": "Word"}
