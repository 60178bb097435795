import re
from html.parser import HTMLParser

import pytest
from support import SKIRMISH, flat

import kwdsl


@pytest.fixture
def variant(write):
    return lambda text, name="v.kw": write(name, f'variant "Test" of "{SKIRMISH}"\n{text}\n')


@pytest.mark.parametrize("game", [*kwdsl.games(), SKIRMISH])
def test_a_starter_works_as_it_is_and_with_its_suggestions_switched_on(run, tmp_path, game):
    run("variant", game, "mine.kw")
    assert run("test", "mine.kw", "--own", "--json")["passed"] == 1
    path = tmp_path / "mine.kw"
    path.write_text(
        re.sub(r"(?m)^# (repeal [^N]|rule|    )", r"\1", path.read_text(encoding="utf-8")), encoding="utf-8"
    )
    assert run("check", "mine.kw", "--json") == {"diagnostics": []}
    assert "H2" in run("rules", "mine.kw", "Say what your rule does")


def test_nothing_is_overwritten_unless_forced(run, write):
    kept = write("mine-results.csv", "my work")
    assert "already exists" in run("variant", SKIRMISH, "mine.kw", "--export", "results", status=2)
    assert (kept.read_text(), kept.with_name("mine.kw").exists()) == ("my work", False)
    run("variant", SKIRMISH, "mine.kw", "--export", "results", "--force")
    assert "repulsed" in kept.read_text(encoding="utf-8")


def test_bad_usage_names_what_would_do(run, write):
    assert "Did you mean results" in run("variant", SKIRMISH, "a.kw", "--export", "result", status=2)
    assert "results" in run("variant", SKIRMISH, "folder", status=2)
    assert "cannot be written" in run("init", write("file", "") / "game", status=2)
    assert "nothing to compare" in run("diff", SKIRMISH, status=2)
    assert "not a .kw file" in run("fmt", "file", status=2)


def test_a_new_game_is_clean_and_plays(run):
    run("init", "my-game")
    assert "has no errors." in run("check", "my-game")
    assert run("test", "my-game", "--json")["unexercised"] == []
    assert "already formatted" in run("fmt", "my-game", "--check")
    assert "Started My game" in run("new", "my-game", "game.json")


def test_fmt_checks_or_rewrites_and_leaves_a_faulty_file_alone(run, write):
    untidy, faulty = write("a/a.kw", b'rule 1 "x"\r\n\tforbid  move'), write("b.kw", "rule 1 forbid")
    assert "Would reformat" in run("fmt", "a", "--check", status=1)
    assert "b.kw:1:" in run("fmt", "a", "b.kw", status=2)
    assert (untidy.read_bytes(), faulty.read_text()) == (b'rule 1 "x"\r\n\tforbid  move', "rule 1 forbid")
    run("fmt", "a")
    assert untidy.read_bytes() == b'rule 1 "x"\n    forbid move\n'


def test_a_base_example_that_the_variant_changes_is_no_failure(run, variant):
    output = run("test", variant("repeal 4 stream"))
    assert "CHANGED Only a strong company fords the stream: a weak one" in output
    assert "0 failed" in output


def test_diff_gives_rules_cells_and_a_position(run, variant, write):
    write("more.csv", "id,strength\nYoke,2\n")
    write("t.csv", "die,1:2,1:1,2:1\n1-2,held,repulsed,held\n3-4,repulsed,held,routed\n5-6,held,routed,routed\n")
    path = variant(
        'repeal 7\nextend piece unit from "more.csv"\nrule H1 "Mud."\n'
        '    add 1 to cost\n    replace table results from "t.csv"'
    )
    text = flat(run("diff", path, "--save", "there.json"))
    for words in (
        "- Repeals 7: Woods shift",
        "+ H1: Mud. modifies cost [4 move] replaces results [6]",
        "In results: 1-2: 1:2 repulsed → held",
        "In unit: Yoke: strength 1 → 2",
    ):
        assert words in text
    found = run("diff", path, "--json")
    assert len(found["cells"]) == 2
    action = found["position"]["question"].split("`")[1]
    base = kwdsl.load(SKIRMISH).start()
    for played in found["position"]["actions"]:
        base = base.apply(played)
    assert (base.why(action).legal, kwdsl.Game.open("there.json").why(action).legal) == (True, False)


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        (
            "hide strength of unit from enemy(unit.side)",
            "What is hidden from red? The base: None of that is hidden. The variant: Yoke",
        ),
        ("before movement: place Able in 0101", "The base: Able is in 0102 The variant: Able is in 0101"),
        ("skip movement", "What comes next? The base: Movement"),
    ],
)
def test_diff_finds_other_sorts_of_difference(run, variant, rules, words):
    assert words in flat(run("diff", variant(f'rule H1 "x"\n    {rules}')))


def test_diff_says_when_nothing_differs(run, variant):
    text = run("diff", variant(""), "--effort", 30)
    assert ("changes no rule" in text, "met no position" in text) == (True, True)


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.ids, self.links, self.text = set(), set(), [], ""
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.ids |= {value for name, value in attrs if name == "id"}
        self.links += [value for name, value in attrs if name in ("href", "src")]

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize("game", kwdsl.games())
def test_a_manual_holds_every_rule_and_loads_nothing(run, tmp_path, game):
    run("doc", game)
    page = Page((tmp_path / f"{game}.html").read_text(encoding="utf-8"))
    assert [
        rule.label for rule in kwdsl.load(game).rules if rule.statement not in page.text or rule.note not in page.text
    ] == []
    assert [link for link in page.links if link[0] != "#" or link[1:] not in page.ids] == []
    assert {"sequence", "charts", "map", "rulings"} <= page.ids


def test_a_manual_uses_the_rulebooks_wording(run, variant, tmp_path):
    run("doc", variant('describe 7: title "Cover"\ndescribe casualties: title "the dead pile"'))
    text = Page((tmp_path / "v.html").read_text(encoding="utf-8")).text
    titles = ("7. Cover", "The combat table", "The dead pile", "Changes the wording of")
    sentences = ("Two companies a side", "Spend up to three points", "The defender is eliminated.", "Strength")
    assert [words for words in (*titles, *sentences, "They do not come back.") if words not in text] == []


def test_a_manual_shows_changes_and_exceptions_and_keeps_text_as_text(run, variant, write, tmp_path):
    path = variant(
        'repeal 7\nrule H1 "<script>alert(1)</script>"\n    allow march despite 5\n'
        '    show hex as "<img>" with fill "#112233"'
    )
    run("doc", path)
    run("doc", path)
    page = Page((tmp_path / "v.html").read_text(encoding="utf-8"))
    assert not {"script", "img"} & page.tags
    for words in (
        "Repeals 7:",
        "Adds H1: <script>alert(1)</script>",
        "Exceptions: H1",
        "An exception to: 5",
        "Movement",
    ):
        assert words in flat(page.text)
    assert "already exists" in run("doc", path, write("notes.html", "mine"), status=2)


def test_rules_prints_settings_and_examples_to_copy_from(run, variant):
    assert "begin at combat_phase" in run("rules", "ebb-and-flow", "un_to_attack", "--settings")
    assert 'expect illegal "move Baker to 0302 directly"' in run("rules", SKIRMISH, "4 stream", "--examples")
    rule = 'rule H1 "x"\n    forbid attack\n'
    paths = variant(rule, "a.kw"), variant(f'{rule}example "Of H1"\n    expect yes', "b.kw")
    found = run("rules", paths[0], "H1", "--variant", paths[1], "--json")
    assert [entry["examples"] for entry in found] == [[], ["Of H1"]]


def test_diff_names_the_table_that_is_extended_and_a_set_that_may_clash(run, variant):
    rules = (
        'rule H1 "x"\n    set last_turn to 3\n    extend table results\n        | die | 1:1  |\n        | 5-6 | held |'
    )
    found = flat(run("diff", variant(rules), "--effort", "0"))
    for words in ("may clash with another `set` of last_turn [3]", "changes cells of results [6]", "1:1 routed → held"):
        assert words in found
