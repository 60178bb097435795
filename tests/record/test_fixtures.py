"""What each release wrote, and what its users copied, must go on working. tests/fixtures/make.py froze it."""

import json
import lzma
import runpy
import shutil

import pytest
from support import ROOT

import kwdsl
from kwdsl.api.state import turn_of
from kwdsl.authoring.examples.suite import run_examples
from kwdsl.compiler.load.files import gather
from kwdsl.compiler.pipeline import compile_sources
from kwdsl.record.game import playthrough_of
from kwdsl.storage.codec import decode, encode

FIXTURES = ROOT / "tests/fixtures"
RECORDS = sorted(FIXTURES.glob("[0-9]*/*.json.xz"))


def name_of(frozen):
    return frozen.name.partition(".")[0]


def each(paths):
    return pytest.mark.parametrize("frozen", list(paths), ids=lambda path: f"{path.parent.name}-{name_of(path)}")


def unpacked(archive, folder):
    shutil.unpack_archive(archive, folder, filter="data")
    return folder / name_of(archive)


def assert_stands_as_it_did(game, frozen):
    """Gives the frozen facts."""
    facts = json.loads(frozen.with_name(f"{name_of(frozen)}.facts.json").read_text(encoding="utf-8"))
    view = game.state.view("referee")
    assert (len(game.actions), game.state.actor, list(view.phase)) == (facts["actions"], facts["actor"], facts["phase"])
    assert view.model_dump(mode="json")["tracks"] == facts["tracks"]
    assert {piece.name: piece.place for piece in view.pieces if piece.place} == facts["places"]
    return facts


def test_every_game_has_a_frozen_record():
    assert set(map(name_of, RECORDS)) >= set(kwdsl.games())


def test_a_frozen_release_is_never_written_again(tmp_path):
    with pytest.raises(SystemExit, match="frozen already"):
        runpy.run_path(str(FIXTURES / "make.py"))["freeze"](tmp_path)
    assert list(tmp_path.iterdir()) == []


@each(RECORDS)
def test_a_frozen_record_opens_as_it_stood_and_plays_on(frozen, tmp_path):
    (path := tmp_path / "a.json").write_bytes(lzma.decompress(frozen.read_bytes()))
    replayed, game = kwdsl.Game.open(path), kwdsl.Game.open(path)
    facts, count = assert_stands_as_it_did(game, frozen), len(game.actions)
    assert [one.text for undone in playthrough_of(game).forced_undos for one in undone.line] == facts["undone"]
    if facts.get("by_referee"):
        assert [entry.action for entry in game.log("referee") if entry.by_referee] == facts["by_referee"]

    game.do(facts["legal"]).save(path, over=game)
    assert kwdsl.Game.open(path).actions[: count + 1] == (*game.actions, facts["legal"])

    for state in map(replayed.at, range(0, count, 15)):
        again = decode(encode(turn_of(state).position))
        assert (again, hash(again)) == (turn_of(state).position, hash(turn_of(state).position))
    earlier = max(0, count - 9)
    assert (game.state, game.at(earlier)) == (replayed.state, replayed.at(earlier))


@each(path for path in RECORDS if name_of(path) == "edited")
def test_the_edited_record_holds_all_that_format_2_adds(frozen):
    record = json.loads(lzma.decompress(frozen.read_bytes()))
    assert record["version"] >= 2 and record["semantics"] >= 2
    assert {key for entry in record["actions"] for key in entry} >= {"by", "edit", "note", "undone", "shared"}


@each(path for path in RECORDS if name_of(path) in kwdsl.games())
def test_the_frozen_variants_compile_with_todays_game(frozen, tmp_path):
    variants = sorted((unpacked(frozen.with_name("variants.tar.xz"), tmp_path) / name_of(frozen)).iterdir())
    assert len(compile_sources(gather(name_of(frozen), variants).for_play()).program.variants) == len(variants) > 0


@each(path for path in RECORDS if name_of(path) not in kwdsl.games())
def test_a_users_rulebook_plays_its_game_alike_on_todays_library(frozen, tmp_path):
    (rules,) = unpacked(frozen.with_name("rulebooks.tar.xz"), tmp_path).glob(f"{name_of(frozen)}*")
    assert_stands_as_it_did(kwdsl.Game.loads(lzma.decompress(frozen.read_bytes())).under(kwdsl.load(rules)), frozen)


@each(sorted(FIXTURES.glob("[0-9]*/rulebooks.tar.xz")))
def test_the_frozen_rulebooks_compile_and_their_examples_pass(frozen, tmp_path):
    folder = unpacked(frozen, tmp_path)
    books = sorted([*folder.glob("*/game.kw"), *folder.glob("*.kw"), *folder.glob("reference/*.kw")])
    results = [run_examples(book.parent if book.name == "game.kw" else book, own=True) for book in books]
    assert [str(one.failure) for found in results for one in found.examples if one.failure] == []
    assert sum(found.passed for found in results) > len(books)
