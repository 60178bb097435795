"""Files as people save them, and the cache of compiled programs."""

import os
import shutil
from dataclasses import astuple
from pathlib import Path

import pytest
from support import SKIRMISH

import kwdsl
from kwdsl.compiler import cache, pipeline
from kwdsl.compiler.load.files import gather
from kwdsl.compiler.pipeline import compile_sources

SAVES = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "no final newline": lambda text: text.rstrip().encode(),
}
SHEET_SAVES = {
    "semicolons": lambda text: text.replace(",", ";").encode(),
    "tabs": lambda text: text.replace(",", "\t").encode(),
    "title and blank rows": lambda text: ("Order of battle,,\n\n" + text.replace("\n", "\n,,\n")).encode(),
    "upper-case headings": lambda text: (text.split("\n", 1)[0].upper() + "\n" + text.split("\n", 1)[1]).encode(),
    "lost zeros": lambda text: text.replace(",0", ",").replace("\n0", "\n").encode(),
}
RULE_SAVES = {
    "tabs": lambda text: text.replace("    ", "\t").encode(),
    "curly quotes": lambda text: text.replace(' "', " “").replace('"', "”").encode("cp1252"),
}


@pytest.fixture
def folder(tmp_path):
    return Path(shutil.copytree(SKIRMISH, tmp_path / "skirmish"))


@pytest.mark.parametrize(
    ("pattern", "save"),
    [pytest.param("*.csv", save, id=f"csv {name}") for name, save in (SAVES | SHEET_SAVES).items()]
    + [pytest.param("*.kw", save, id=f"kw {name}") for name, save in (SAVES | RULE_SAVES).items()],
)
def test_each_way_of_saving_gives_the_clean_result(folder, pattern, save):
    for path in folder.glob(pattern):
        path.write_bytes(save(path.read_text(encoding="utf-8")))
    found, clean = (kwdsl.load(game).start().view() for game in (folder, SKIRMISH))
    assert (found.hexes, found.hexsides, found.pieces) == (clean.hexes, clean.hexsides, clean.pieces)


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("units.csv", "Baker,red", "Baker,rde", r"units.csv:3:7: error: rde is not a known side"),
        ("units.csv", "Baker,red,2", "Baker,red,", r"units.csv:3:\d+: error: Baker has no strength"),
        ("units.csv", "Baker", "able", r"units.csv:3:1: error: able is listed twice"),
        ("units.csv", "strength", "strenght", r"no column named strength"),
        ("units.csv", "red,2", "red,1-Feb", r"turned into a date"),
        ("hexes.csv", "0104", "01x4", r"hexes.csv:5:1: error: 01x4 is not a label"),
        ("hexsides.csv", "0303", "0404", r"0202 and 0404 do not share a hexside"),
        ("game.kw", "Skirmish", "Skir\x1bmish", r"game.kw:2:11: error: This is not plain text"),
    ],
)
def test_a_bad_cell_is_named_with_its_place(folder, name, old, new, message):
    (folder / name).write_text((folder / name).read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    with pytest.raises(kwdsl.RulebookError, match=message):
        kwdsl.load(folder)


def test_a_link_out_of_the_folder_is_not_followed(folder, tmp_path):
    shutil.move(folder / "units.csv", tmp_path / "outside.csv")
    (folder / "units.csv").symlink_to(tmp_path / "outside.csv")
    with pytest.raises(kwdsl.RulebookError, match="files in its own folder"):
        kwdsl.load(folder)


def test_the_cache_gives_back_the_same_program_and_a_damaged_one_is_a_miss(tmp_path, monkeypatch):
    monkeypatch.setenv("KWDSL_CACHE", str(tmp_path))
    sources = gather("ebb-and-flow").for_play()
    program = pipeline.compile_sources(sources).program
    assert cache.fetch(sources.digest()) is None
    cache.store_data(sources.digest(), program)
    fetched = cache.fetch(sources.digest())
    assert (fetched.blocks[0].names, fetched.initial_facts, fetched.kinds) == (
        program.blocks[0].names,
        program.initial_facts,
        program.kinds,
    )
    assert repr(fetched.tables) + repr(fetched.rules) == repr(program.tables) + repr(program.rules)
    (path,) = (one for one in tmp_path.iterdir() if b'"Program"' in one.read_bytes())
    path.write_bytes(path.read_bytes().replace(b"overcast", b"overcost"))
    assert cache.fetch(sources.digest()) is None


def test_an_edit_is_seen_and_an_unwritable_cache_does_no_harm(folder, monkeypatch):
    monkeypatch.setenv("KWDSL_CACHE", os.devnull)
    assert kwdsl.load(folder).start().ask("Able.strength").value == 3
    (folder / "units.csv").write_text((folder / "units.csv").read_text().replace("Able,red,3", "Able,red,5"))
    assert kwdsl.load(folder).start().ask("Able.strength").value == 5


def test_a_cached_map_gives_the_same_program_and_an_edit_to_it_is_seen(write, tmp_path, monkeypatch):
    monkeypatch.setenv("KWDSL_CACHE", str(tmp_path / "cache"))
    cold, warm = (compile_sources(gather("ebb-and-flow")).program for _ in range(2))
    assert astuple(cold.board) == astuple(warm.board)
    assert list(map(astuple, cold.attributes.values())) == list(map(astuple, warm.attributes.values()))
    for terrain in ("city", "rough"):
        write("own/hexes.csv", f"hex,terrain\n1010,{terrain}\n")
        assert kwdsl.load("ebb-and-flow", [tmp_path / "own"]).start().ask("1010.terrain").value == terrain
