"""A stranger's rulebook, record or cache file cannot reach other files, run Python, or steer a terminal."""

import builtins
import hashlib
import io
import json
import keyword
import pickle
import re
import shutil
import tokenize
from base64 import b64encode
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest
from support import SKIRMISH
from typer.testing import CliRunner

import kwdsl
from kwdsl.api.rulebook import rules_of
from kwdsl.cli.app import app
from kwdsl.compiler.syntax import lark_tables as parser
from kwdsl.record.format import dumped, parsed, rules_check
from kwdsl.referee.rules import CompiledRules
from kwdsl_interpreter.fast import writer
from kwdsl_interpreter.ir.builtins import Builtin

PRIVATE = "id,side,strength,start\nsesame,red,1,0101\n"


def run(*words):
    result = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
    return result.exit_code, result.output


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "private.csv").write_text(PRIVATE)
    return shutil.copytree(SKIRMISH, tmp_path / "theirs")


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


@pytest.mark.parametrize(
    "name",
    ["../private.csv", "{root}/private.csv", "link.csv", "out/private.csv", ".keys/id.csv", "notes.txt", "inner.csv"],
)
def test_a_sheet_is_a_visible_csv_file_inside_the_folder(folder, name):
    (folder / "link.csv").symlink_to(folder.parent / "private.csv")
    (folder / "out").symlink_to(folder.parent)
    (folder / ".keys").mkdir()
    for inside in (".keys/id.csv", "notes.txt"):
        (folder / inside).write_text(PRIVATE)
    (folder / "inner.csv").symlink_to(folder / "notes.txt")
    edit(folder / "game.kw", "units.csv", name.format(root=folder.parent))
    status, output = run("new", folder, "game.json")
    assert (status, "cannot be found" in output, "sesame" in output) == (2, True, False)


def test_a_linked_rule_file_is_not_read(folder):
    (folder / "more.kw").symlink_to(folder.parent / "private.csv")
    assert run("new", folder, "game.json")[0] == 0
    assert "sesame" not in (folder.parent / "game.json").read_text()


@pytest.mark.parametrize("base", ["private.csv", "link.kw", "deep", "/dev/zero"])
def test_a_variants_base_must_be_a_rulebook(folder, write, base):
    (folder.parent / "link.kw").symlink_to("private.csv")
    write("deep/down/x.kw", "sesame")
    status, output = run("check", write("v.kw", f'variant "V" of "{base}"\n'))
    assert (status != 0, "no game named" in output, "sesame" in output) == (True, True, False)


def forged(path, change):
    """The record with other rule files, and checksums that fit."""
    record = parsed(path.read_bytes(), path)
    files = change(dict(record.files))
    head = record.head.model_copy(update={"rules_check": rules_check(files)})
    path.write_bytes(dumped(replace(record, head=head, files=files)))


@pytest.mark.parametrize("name", ["../private.csv", "{root}/private.csv"])
def test_the_rules_in_a_record_read_nothing_on_disk(folder, name):
    run("new", folder, path := folder.parent / "game.json")
    name = name.format(root=folder.parent)
    forged(path, lambda files: files | {"theirs/game.kw": files["theirs/game.kw"].replace("units.csv", name)})
    status, output = run("show", path)
    assert (status, "cannot be found" in output, "sesame" in output) == (2, True, False)


def test_the_file_names_in_a_record_write_nothing(folder):
    run("new", folder, path := folder.parent / "game.json")
    names = ("theirs/../../planted.kw", f"theirs/{folder.parent}/planted.kw", "../planted.kw")
    forged(path, lambda files: files | dict.fromkeys(names, "# Nothing.\n"))
    for words in (("do", path, "done"), ("upgrade", path), ("salvage", path, "new.json"), ("verify", path)):
        run(*words)
    assert kwdsl.Game.open(path).actions == ("done",)
    assert list(folder.parent.parent.rglob("planted*")) == []


@pytest.mark.parametrize("code", ["\x1b]0;x\x07", "\x9b2J", "\u202e"])
def test_control_codes_never_reach_the_terminal(folder, code):
    run("new", folder, path := folder.parent / "game.json")
    outputs = [run(verb, path, f"move {code}")[1] for verb in ("why", "do", "moves", "odds")]
    forged(path, lambda files: {name: text.replace("Skirmish", code) for name, text in files.items()})
    outputs.append(run("show", path)[1])
    (folder / f"{code}.kw").write_text("rule")
    outputs.append(run("check", folder)[1])
    edit(folder / "units.csv", "red", code)
    outputs.append(run("check", folder)[1])
    assert all(outputs) and not re.search("[\x1b\x07\x9b\u202e]", "".join(outputs))


def test_nothing_from_a_rulebook_is_in_the_code_that_is_generated_for_it(folder, monkeypatch):
    texts, compiled = [], writer.compiled
    monkeypatch.setattr(writer, "compiled", lambda text: texts.append(text) or compiled(text))
    edit(folder / "game.kw", '"the casualty box"', "\"'); __import__('os').abort() #\"")
    book = kwdsl.load(folder)
    rules_of(book).engine.fast.patience = 0  # So that every block and search is generated too.
    state, random = book.start(), Random(1)
    while state.actor:
        state = state.apply(state.sample(random))
    tokens = [token for text in texts for token in tokenize.generate_tokens(io.StringIO(text).readline)]
    names = {token.string for token in tokens if token.type == tokenize.NAME}
    generator = [path.read_text(encoding="utf-8") for path in Path(writer.__file__).parent.rglob("*.py")]
    generator += (one.value.python for one in Builtin)
    own = set(re.findall(r"\w+", " ".join(generator))) | set(keyword.kwlist)
    assert len(texts) > 10
    assert [name for name in names - own if not re.fullmatch(r"[cdhtv]\d+", name)] == []
    harmless = {"len", "set", "frozenset", "int", "min", "max", "map", "filter", "None", "True", "False"}
    harmless |= {"id", "iter", "range", "sorted", "StopIteration"}
    assert names & set(dir(builtins)) <= harmless
    assert [token.string for token in tokens if token.type == tokenize.STRING] == []


@pytest.mark.parametrize("tag", ["os.system", "builtins.eval", "program.cached_property", "errors.Fault", "eval"])
def test_a_forged_cache_file_can_build_only_data(folder, monkeypatch, tag):
    monkeypatch.setenv("KWDSL_CACHE", str(cache := folder.parent / "cache"))
    edit(folder / "game.kw", "Skirmish", tag)
    book = kwdsl.load(folder)
    body = json.dumps({tag: ["open('planted', 'w')"]}).encode()
    for file in (files := list(cache.glob("*.json"))):
        file.write_bytes(hashlib.sha256(body).hexdigest().encode() + b"\n" + body)
    again = CompiledRules(rules_of(book).sources)
    assert files and again.engine.rules == book.rules
    assert not (folder.parent / "planted").exists()


def test_forged_parser_tables_run_nothing(tmp_path, monkeypatch):
    class Planting:
        def __reduce__(self):
            return open, (str(tmp_path / "planted"), "w")

    genuine = parser.parser() and parser.disk.fetch_data(parser._CACHE_KEY) or parser._tables()
    monkeypatch.setenv("KWDSL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(parser, "_tables", lambda: genuine)
    parser.disk.store_data(parser._CACHE_KEY, (b64encode(pickle.dumps(Planting())).decode(), {}))
    assert parser.parser.__wrapped__().lark.parse("1 + 1\n", start="question").data == "question"
    assert not (tmp_path / "planted").exists()
