"""All that is public, as text. A release is a promise, so from then on `surface.txt` may only grow.

KWDSL_SNAPSHOTS=write adds the new lines, to be read. A line that has gained a part stays beside its longer form.
"""

import ast
import dataclasses
import inspect
import os
import re
from pathlib import Path

import typer
from pydantic import BaseModel
from support import ROOT, SKIRMISH

import kwdsl
import kwdsl.asgi
from kwdsl.cli.app import app
from kwdsl.service import CALLS

SNAPSHOT = Path(__file__).with_name("surface.txt")


def signature(function):
    bare = (one.replace(annotation=one.empty) for one in inspect.signature(function).parameters.values())
    return str(inspect.Signature([one for one in bare if one.name not in ("self", "cls")]))


def members(found):
    if issubclass(found, BaseModel):
        yield from found.model_fields
    if dataclasses.is_dataclass(found):
        yield from (field.name for field in dataclasses.fields(found))
    for name, member in vars(found).items():
        if isinstance(member, property) or type(member).__name__ == "cached_property":
            yield name
        elif inspect.isfunction(member) or isinstance(member, classmethod):
            yield name + signature(getattr(found, name))


def models(model, seen):
    """A model and those that it holds."""
    if model not in seen:
        seen.append(model)
        schema = model.model_json_schema(mode="serialization")
        for one in (schema, *schema.get("$defs", {}).values()):
            if "properties" in one:
                yield f"json {one['title']}: {', '.join(sorted(one['properties']))}"


def exported(module, prefix=""):
    for name in module.__all__:
        found, name = getattr(module, name), prefix + name
        if inspect.isclass(found):
            yield f"class {name}" + (f"({found.__base__.__name__})" if issubclass(found, Exception) else "")
            yield from (f"class {name}.{member}" for member in members(found) if not member.startswith("_"))
        else:
            yield f"def {name}{signature(found)}"


def surface():
    yield from (*exported(kwdsl), *exported(kwdsl.asgi, "asgi."))
    yield from (f"class Rulebook.{name}" for name in vars(kwdsl.load(SKIRMISH)) if not name.startswith("_"))
    # It is read and not imported, since it needs an extra.
    env = next(n for n in ast.parse((ROOT / "kwdsl/pettingzoo.py").read_text()).body if getattr(n, "name", "") == "env")
    yield f"def pettingzoo.env({', '.join(one.arg for one in (*env.args.args, *env.args.kwonlyargs))})"
    for path in (*(ROOT / "kwdsl").rglob("*.py"), *(ROOT / "interpreter").rglob("*.py")):
        yield from (f"variable {name}" for name in re.findall(r"KWDSL_[A-Z_]+", path.read_text(encoding="utf-8")))
    for name, command in typer.main.get_command(app).commands.items():
        yield " ".join(("kwdsl", name, *(word for one in command.params for word in (*one.opts, *one.secondary_opts))))
    seen = []
    for name, call in CALLS.items():
        yield f"call {name}: {call.request.__name__} -> {call.reply.__name__}"
        yield from (*models(call.request, seen), *models(call.reply, seen))
    grammar = re.sub(r"//.*", "", (ROOT / "grammar/kw.lark").read_text(encoding="utf-8"))
    yield from (f"keyword {phrase}" for phrase in re.findall(r'"([a-z][a-z ]*)"', grammar))


def parts(line):
    """What a line is about, and its parameters, fields or flags."""
    name, rest = re.fullmatch(r"(kwdsl \S+|[^(:]+)(.*)", line).groups()
    return name, re.findall(r"[^\s,():]+", rest)


def is_kept(old, new):
    """Whether what was written against one line works with another: all its parts are there, in the same order."""
    (old_name, old_parts), (new_name, new_parts) = parts(old), parts(new)
    remaining = iter(new_parts)
    return old_name == new_name and all(part in remaining for part in old_parts)


def test_the_public_surface_is_as_recorded():
    present, recorded = set(surface()), set(SNAPSHOT.read_text(encoding="utf-8").splitlines())
    if os.environ.get("KWDSL_SNAPSHOTS") == "write":
        recorded |= present
        SNAPSHOT.write_text("".join(f"{line}\n" for line in sorted(recorded)), encoding="utf-8")
    assert sorted(present - recorded) == []
    assert [old for old in sorted(recorded - present) if not any(is_kept(old, new) for new in present)] == []


def test_a_lost_part_is_noticed():
    assert is_kept("class Game.do(action)", "class Game.do(action, *, by_referee=False)")
    assert not is_kept("def load(game, variants=())", "def load(variants=(), game)")
    assert not is_kept("kwdsl log file --last", "kwdsl log file")
