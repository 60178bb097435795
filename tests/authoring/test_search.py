"""Searching the rules as a player would: by his own words, and by the numbers of the printed rules."""

import pytest
from support import SKIRMISH

import kwdsl
from kwdsl.authoring.lookup import description_in, look_up_in
from kwdsl.compiler.load.files import gather


def numbers(book, query, **more):
    return [entry.rule.number for entry in look_up_in(book, query, **more)]


@pytest.fixture(scope="module")
def drive():
    return kwdsl.load("drive-on-pyongyang")


@pytest.mark.parametrize(("query", "chapter"), [("ZOC", "8"), ("zocs", "8"), ("OOS", "7"), ("out of supply", "7")])
def test_a_players_word_finds_its_chapter_first(ebb, query, chapter):
    assert numbers(ebb, query)[0].split(".")[0] == chapter


def test_a_word_is_matched_whole(drive):
    found = look_up_in(drive, "AL")
    assert 0 < len(found) < 10 and all(entry.rule.number.startswith(("11.", "15.", "16.")) for entry in found)
    assert "one attacker loses a step" in found[0].topics[0].about
    assert len(numbers(drive, "AS")) < 10
    assert numbers(drive, "OOS")[0].startswith("8.")


def test_a_chapters_number_finds_that_chapter(run, ebb):
    for query in ("7.0", "ZOC"):
        told = run("rules", "drive-on-pyongyang", query)
        assert told.startswith("7. Zones of control") and "has none" in told and "Stacking limits" not in told
    found = numbers(ebb, "7.0")
    assert len(found) > 3 and all(number.startswith("7.") for number in found[:3])


def test_statements_come_before_source_and_doctrine_is_left_out(skirmish, ebb):
    book = skirmish("""
        rule T1 "One."
            define ferry = 1
        rule T2 "Ferries cross."
            define da = 1
        rule T3 "Ferryboats do not."
            define db = 1
    """)
    assert numbers(book, "ferry") == ["T2", "T1"]
    assert {entry.rule.source for entry in look_up_in(ebb, "attack")}.isdisjoint({"doctrine"})


def test_what_is_not_in_force_is_left_out_of_a_game_and_marked_outside_one(skirmish):
    book = skirmish("""
        repeal 7
        option boats "Boats."
        while boats
            rule T1 "A ferry is optional."
                define dc = 1
        rule T2 "A ferry is usual."
            define dd = 1
    """)
    assert [(entry.rule.number, entry.only) for entry in look_up_in(book, "ferry")] == [
        ("T2", ""),
        ("T1", "while boats"),
    ]
    assert numbers(book, "ferry", state=book.start()) == ["T2"]
    assert numbers(book, "ferry", state=book.start(options={"boats": True})) == ["T2", "T1"]
    assert numbers(book, "7") == []


def test_a_table_is_printed_with_its_title_and_meanings(run):
    lines = [" ".join(line.split()) for line in run("rules", SKIRMISH, "crt").splitlines()]
    assert lines[0] == "The combat table." and lines[1].startswith("die 1:2")
    assert "routed The defender is eliminated." in lines


def test_a_search_is_brief_and_the_rulings_take_a_line_or_two_each(run, ebb):
    assert len(run("rules", "ebb-and-flow", "unit").splitlines()) < 35
    labels = [rule.label for rule in ebb.rules if rule.source == "ruling"]
    listed = run("rules", "ebb-and-flow", "--rulings")
    assert listed == run("rules", "ebb-and-flow", "ruling")
    assert len(listed.splitlines()) <= 2 * len(labels) and all(f"\n{label} " in f"\n{listed}" for label in labels)


def test_descriptions_are_read_without_compiling_as_the_compiler_reads_them(ebb, run, write):
    assert description_in(gather("ebb-and-flow").layers[0].files.values()) == ebb.descriptions[0] != ""
    text = f'variant "V" of "{SKIRMISH}"\ndescribe game\n    about "One"\n        "two."\n\n    about "Three."\n'
    text += 'describe game: about "Four."\ndescribe casualties: about "No."\n'
    assert description_in([text]) == kwdsl.load(write("v.kw", text)).descriptions[1] == "One two. Three. Four."
    assert "One two. Three. Four." in run("list", "v.kw") and "Two companies a side" in run("list", "v.kw")
