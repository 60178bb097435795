"""What earlier releases wrote must go on working. tests/fixtures/make.py froze it."""

import json
import lzma
import shutil
import tomllib
from dataclasses import replace

import pytest
from support import ROOT

import kwdsl
from kwdsl.api.state import turn_of
from kwdsl.compiler.load.files import gather
from kwdsl.compiler.pipeline import compile_sources
from kwdsl.record.format import parsed
from kwdsl.record.game import playthrough_of
from kwdsl.record.rules import held
from kwdsl.storage.codec import decode, encode

FIXTURES = ROOT / "tests/fixtures"
VERSION = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["version"]
RECORDS = sorted(FIXTURES.glob("[0-9]*/*.json.xz"))
each = pytest.mark.parametrize("frozen", RECORDS, ids=lambda path: f"{path.parent.name}-{path.name[:-8]}")


def test_every_game_has_a_frozen_record():
    assert {path.name.removesuffix(".json.xz") for path in RECORDS} == set(kwdsl.games())


@each
def test_a_frozen_record_opens_as_it_stood_and_plays_on(frozen, tmp_path):
    facts = json.loads(frozen.with_name(frozen.name.replace(".json.xz", ".facts.json")).read_text(encoding="utf-8"))
    (path := tmp_path / "a.json").write_bytes(lzma.decompress(frozen.read_bytes()))
    replayed, game = kwdsl.Game.open(path), kwdsl.Game.open(path)
    view, count = game.state.view("referee"), facts["actions"]
    assert (len(game.actions), game.state.actor, list(view.phase)) == (count, facts["actor"], facts["phase"])
    assert view.model_dump(mode="json")["tracks"] == facts["tracks"]
    assert {piece.name: piece.place for piece in view.pieces if piece.place} == facts["places"]
    assert [one.text for undone in playthrough_of(game).forced_undos for one in undone.line] == facts["undone"]

    game.do(facts["legal"]).save(path, over=game)
    assert kwdsl.Game.open(path).actions[: count + 1] == (*game.actions, facts["legal"])

    for state in map(replayed.at, range(0, count, 15)):
        again = decode(encode(turn_of(state).position))
        assert (again, hash(again)) == (turn_of(state).position, hash(turn_of(state).position))
    assert (game.state, game.at(-9)) == (replayed.state, replayed.at(-9))


@each
def test_the_frozen_variants_compile(frozen, tmp_path):
    """An earlier release's must suit the bundled game. This version's must suit the copy in its record."""
    shutil.unpack_archive(frozen.with_name("variants.tar.xz"), tmp_path, filter="data")
    name = frozen.name.removesuffix(".json.xz")
    variants = sorted((tmp_path / "variants" / name).iterdir())
    sources = gather(name, variants).for_play()
    if frozen.parent.name == VERSION:
        old, _ = held(parsed(lzma.decompress(frozen.read_bytes()), frozen))
        common = replace(sources.common, files=sources.common.files | old.common.files)
        sources = replace(sources, layers=(old.layers[0], *sources.layers[1:]), common=common)
    assert len(compile_sources(sources).program.variants) == len(variants) > 0
