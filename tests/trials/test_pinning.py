import json
import pickle
import re
from textwrap import dedent

import pytest
from support import SKIRMISH
from typer.testing import CliRunner

import kwdsl
from kwdsl.authoring.examples.suite import Suite, run_examples
from kwdsl.cli.app import app
from kwdsl.compiler.load.files import gather
from kwdsl.trials import pinning
from kwdsl.trials.pinning import mutate

# Each rule has one sort of clause. One that an example depends on is marked `pinned`, one that applies to no
# purpose `idle`, and one that never applies `never`.
BOOK = dedent("""\
    game "Every clause"
    sides red, blue
    scenario first by default "From the start."
    scenario late "From the end."
        rule 0 "begin"
            begin at closing  # pinned
    scenario unused "Also from the end."
        rule 0 unused "begin"
            begin at closing  # never

    rule 1 "The frame."
        board of squares labelled "xxyy" sized 6 by 1
        piece unit from "units.csv"
            side: side
        state score: number = 0
        state plan: number = 0
        value size = 1
        route walk(unit) from unit.hex within 3
        route hop(unit) from unit.hex within 1
        action go(unit in units, path: path along walk(unit)) reads "go {unit} to {path}"
            move unit along path
        action jump(unit in units, path: path along hop(unit)) reads "jump {unit} to {path}"
            move unit along path
        action pick(n: number in 1 to 9)
        action wave
        action nod
        action bow
        always score is at least 0
        sequence
            place A in 0101
            phase "Dawn": set score to score + 1
            phase "Noon": set score to score * 2
            phase "Rest": set plan to 5
            phase "Nap": set score to score + 0
            phase "Main": red may go or jump or pick repeatedly
            phase "Closing": blue must pick

    rule 2.1 "forbid"
        forbid pick when n is 1  # pinned
        forbid pick when n is 2  # idle
        forbid pick when n is 2 and score is 1  # idle
        forbid pick when n is 10  # never
    rule 2.2 "allow"
        allow pick when n is 3 despite 2.3  # pinned
        allow pick when n is 10 despite 2.3  # never
    rule 2.3 "The ban that it excepts from."
        forbid pick when n is 3  # idle
    rule 2.4 "prefer"
        prefer pick when n is not 9  # pinned
        prefer pick with least 0  # idle
    rule 3.1 "stop"
        stop walk when to is 0301  # pinned
        stop walk when to is 0601  # never
    rule 3.2 "link"
        link 0101 with 0501 for hop  # pinned
        link 0401 with 0601 for hop  # idle
    rule 3.3 "A ban that depends only on the map."
        forbid hop when to is 0201  # pinned
        forbid hop when to is 0301  # never
    rule 4.1 "modifier"
        add 2 to size  # pinned
        multiply size by 1  # idle
    rule 4.2 "The modifier that is waived."
        add 100 to size  # pinned
    rule 4.3 "waive"
        waive 4.2 when plan is 0  # pinned
        waive 4.2 when plan is 77  # never
    rule 5.1 "handler"
        after go: set score to score + 10  # pinned
        before go: set score to score + 0  # idle
        instead of jump: set score to 50  # pinned
        after nod: set score to 9  # never
    rule 5.2 "skip"
        skip rest  # pinned
        skip nap  # idle
    rule 5.3 "put"
        put noon before dawn  # pinned
    rule 6 "offer"
        offer wave in main  # pinned
        offer nod free  # idle
        offer bow in main when score is 99  # pinned
    rule 7 "hide"
        hide plan from blue  # pinned
        hide score from blue  # idle

    example "Picking"
        expect illegal "pick 1"
        expect illegal "pick 2"
        expect legal "pick 3"
        expect illegal "pick 9"
    example "Offers"
        expect legal "wave"
        expect illegal "bow" because 6
    example "Routes"
        expect illegal "go A to 0401"
        expect illegal "jump A to 0201 directly"
        play "go A to 0201"
        expect score is 11
    example "A jump"
        play "jump A to 0501"
        expect score is 50
    example "Values"
        expect size is 3 and score is 1 and plan is 0
        set plan to 1
        expect size is 103
    example "Secrets"
        expect blue cannot see plan
        expect red sees plan
    example "A late start"
        using late
        expect actor is blue
""")


@pytest.fixture
def book(write):
    write("units.csv", "id,side\nA,red\n")
    return write("book.kw", BOOK)


def marked(*marks):
    return [n for n, line in enumerate(BOOK.split("\n"), 1) if line.rpartition("# ")[2] in marks]


def test_every_sort_of_clause_is_found_pinned_or_not(book):
    found = mutate(book)
    assert (found.failed, found.clauses) == (0, len(marked("pinned", "idle", "never")))
    assert [one.line for one in found.unpinned_clauses] == marked("idle", "never")
    assert {one.line for one in found.unpinned_clauses if one.applies} >= set(marked("idle"))
    assert found.examples == run_examples(book).examples


def test_the_verdicts_are_those_of_deleting_each_line_and_compiling_again(book, write):
    lines = BOOK.split("\n")
    for line in marked("pinned", "idle", "never"):
        indent = re.match(" *", lines[line - 1])[0]
        cut = [*lines[: line - 1], f"{indent}define spare = 0", *lines[line:]]
        assert bool(run_examples(write("cut.kw", "\n".join(cut))).failed) == (line in marked("pinned")), line


def test_a_clause_whose_deletion_would_not_compile_is_still_unpinned(book, write):
    with pytest.raises(kwdsl.RulebookError, match="says nothing"):
        kwdsl.load(write("cut.kw", BOOK.replace("forbid pick when n is 3", "")))
    assert mutate(book, among=["2.3"]).unpinned == ("2.3",)


def test_an_example_that_fails_anyway_pins_nothing(book, write):
    found = mutate(write("bad.kw", BOOK.replace('legal "wave"', 'legal "wave"\n    expect score is 7')), among=["6"])
    assert (found.failed, len(found.unpinned_clauses)) == (1, 3)
    assert "probe" not in str(next(one.failure for one in found.examples if one.failure))


def test_an_example_that_no_longer_ends_has_failed(write, monkeypatch):
    monkeypatch.setattr(pinning, "_PATIENCE", 0.2)
    write("units.csv", "id\n" + "".join(f"U{n}\n" for n in range(40)))
    rules = """
        game "Subsets"
        sides red, blue
        rule 1 "Pick as many as may be."
            piece unit from "units.csv"
            action pick(some: set of unit in units)
            forbid pick when count of some is more than 1
            prefer pick with greatest count of some
            sequence: red must pick
        example "One"
            expect legal "pick U1"
    """
    assert [one.text.split()[0] for one in mutate(write("subsets.kw", rules)).unpinned_clauses] == ["prefer"]


def test_a_variants_own_clauses_and_no_doctrine_are_tried(write):
    rules = 'rule H1 "x"\n    forbid move when turn is 9\ndoctrine D99 "y"\n    avoid move\n    value keen = 1\n'
    path = write("v.kw", f'variant "V" of "{SKIRMISH}"\n{rules}    add 1 to keen\n')
    found = mutate(path, own=True)
    assert (found.clauses, found.unpinned, found.unpinned_clauses[0].applies) == (1, ("H1",), False)


def test_a_worker_that_is_not_forked_gets_the_same_bench(book):
    bench = pinning._Bench(Suite(gather(book), "", False), ["2"])
    assert pickle.loads(pickle.dumps(bench)).marks == bench.marks != []


def test_the_command(book):
    def run(*args):
        return CliRunner().invoke(app, ["test", str(book), *args], catch_exceptions=False)

    shown = run("--mutate", "--rule", "4.1", "--jobs", "1")
    line = BOOK.split("\n").index("    multiply size by 1  # idle") + 1
    assert f"{book}:{line}: rule 4.1: no example fails without this\n    multiply size by 1" in shown.output
    assert (shown.exit_code, shown.output.splitlines()[-1]) == (1, "1 of 2 clauses unpinned")
    whole = json.loads(run("--mutate", "--rule", "book.kw", "--jobs", "2", "--json").stdout)
    assert [one["line"] for one in whole["unpinned_clauses"]] == marked("idle", "never")
    assert json.loads(run("--mutate", "--rule", "4", "--json").stdout)["unpinned"] == ["4.1", "4.3"]
    shown = run("--mutate", "--rule", "5.3")
    assert shown.exit_code == 0 and shown.output.splitlines()[-1].startswith("Every clause is pinned")
    assert [run(*args).exit_code for args in (("--mutate", "--rule", "99"), ("--rule", "4"))] == [2, 2]
