"""A rule takes a mechanic as its own, and every tool follows it there."""

import shutil

import pytest
from support import SKIRMISH, flat, labels, play

import kwdsl
from kwdsl.authoring.diff.changes import Pair, changes
from kwdsl.authoring.formatter import formatted
from kwdsl.authoring.manual.page import manual
from kwdsl.compiler.load import files, library
from kwdsl.lsp.features.completion import suggestions
from kwdsl.lsp.features.navigation import definitions
from kwdsl.lsp.names.index import SymbolIndex

RALLY = """\
mechanic rallying "A weak piece may rally."
    needs piece unit, phase movement
    given weakest(unit): number reads "the limit for {unit}" = 2
    state unit.rallied: truth = no
    action rally(unit in units) reads "rally {unit}"
        phase "Rally Roll": roll die on d6
        set unit.rallied to yes
    offer rally in movement
    forbid rally when unit.strength is more than weakest(unit)
    describe rally: log "{unit} rallies."
    describe unit: card "Rallied." when unit is rallied
    show unit as "Rallied" with fill "#111111" when unit is rallied

"""
TAKEN = RALLY + 'rule H1 "Only the weakest rally."\n    use rallying with weakest = 1\n'
USE_LINE = TAKEN.count("\n") + 1


def test_a_refusal_cites_the_taking_rule_at_its_own_line(skirmish):
    why = skirmish(TAKEN).start().why("rally Able")
    assert (why.legal, labels(why)[0]) == (False, "H1")
    assert f"Only the weakest rally. [v.kw:{USE_LINE}]" in flat(why)
    assert "the limit for Able is 1" in flat(why)


@pytest.mark.parametrize(
    "change",
    [
        "add 2 to weakest when unit is Able",
        "replace value weakest = unit.strength",
        "allow rally when unit is Able despite H1",
    ],
)
def test_another_rule_overrides_a_part_by_the_usual_means(skirmish, change):
    assert skirmish(f'{TAKEN}rule H2 "Able too."\n    {change}\n').start().why("rally Able").legal


def test_a_replaced_figure_keeps_its_type(skirmish):
    with pytest.raises(kwdsl.RulebookError, match="a number is needed here"):
        skirmish(f'{TAKEN}rule H2 "x"\n    replace value weakest = yes\n')


def test_it_holds_only_where_its_rule_does(skirmish):
    book = skirmish(f'{RALLY}while long_game\n    rule H1 "x"\n        use rallying with weakest = 3\n')
    assert [book.start(options={"long_game": on}).why("rally Able").legal for on in (False, True)] == [False, True]


def test_renaming_reaches_plurals_verbs_titles_dice_and_wording_but_no_word_of_the_language(skirmish):
    book = skirmish(
        f"""{TAKEN}rule H2 "Cards rally too."
    piece card
        strength: number
        | id  | strength |
        | Ace | 2        |
    use rallying with card as unit, boost as rally, least_card as weakest, lucky_roll as rally_roll, 2d6 as d6
"""
    )
    game = kwdsl.Game.new(book, dice="manual").do("boost Ace")
    assert game.state.why("within lucky_roll").value is True
    assert game.do("roll 12").state.why("Ace is rallied").value is True
    assert game.do("roll 12").state.why("least_card(Ace)").value == 2
    assert not book.start().why("rally Able").legal


def test_a_plural_follows_its_type_even_where_the_mechanic_does_not_say_that_it_needs_it(skirmish):
    book = skirmish("""
        mechanic census "x"
            define others(block) = count of (blocks - block)
        rule H1 "x"
            use census with unit as block
    """)
    assert book.start().why("others(Able)").value == 3


def test_the_games_own_looks_and_wording_come_last_wherever_they_stand(skirmish):
    own = 'describe rally: log "{unit} cheers."\nshow unit as "Keen" with fill "#222222" when unit is rallied\n'
    program = kwdsl.api.rulebook.rules_of(skirmish(own + TAKEN)).program
    assert [look.caption for look in program.looks][-2:] == ["Rallied", "Keen"]
    assert [one.written for one in program.remarks if one.name == "rally"] == ["{unit} rallies.", "{unit} cheers."]


def test_a_mechanic_passes_on_the_figures_and_tables_of_one_that_it_takes(skirmish):
    book = skirmish("""
        mechanic inner "x"
            table chart
                | die | points |
                | 1   | 7      |
            given base: number = 1
            given bonus: number = chart[1]
        mechanic outer "x"
            use inner with base = twice * 2
            given twice: number
        rule H1 "x"
            use outer with twice = 4, bonus = base + chart[1]
    """)
    assert [book.start().why(name).value for name in ("base", "bonus")] == [8, 15]


def test_a_fault_in_play_is_shown_at_the_use_with_the_clause(skirmish):
    book = skirmish('mechanic bad "x"\n    after move: fix share = 1 / (turn - 1)\nrule H1 "x"\n    use bad\n')
    with pytest.raises(kwdsl.RulebookError) as caught:
        book.start().apply("move Able to 0101")
    (fault,) = caught.value.diagnostics
    assert (fault.line, fault.excerpt.strip()) == (5, "use bad")
    assert fault.help.endswith("v/v.kw:3: after move: fix share = 1 / (turn - 1)")


@pytest.mark.parametrize("word", ["mechanic", "given", "needs"])
def test_the_new_keywords_still_serve_as_names(skirmish, word):
    book = skirmish(f"""
        rule H1 "x"
            define {word} = red
            extend piece unit
                {word}: number = 1
            action cheer
            before movement when Able.{word} is 1
                {word} may cheer
                {word} must cheer
                {word} wins
    """)
    assert play(book.start(), "done", "cheer").why(f"{word} is red").value is True


def test_a_record_replays_as_it_was_played_after_the_library_changes(skirmish, tmp_path, monkeypatch):
    text = 'rule H1 "x"\n    use common/sudden_death with goal_met = Able in 0101 and side is red\n'
    game = play(kwdsl.Game.new(skirmish(text)), "move Able to 0101", "done")
    game.save(tmp_path / "game.json")
    shutil.copytree(files.bundled_root() / "common", tmp_path / "later/common")
    changed = tmp_path / "later/common/sudden_death.kw"
    changed.write_text(changed.read_text().replace("claimant wins", "nobody wins"))
    for module in (files, library):
        monkeypatch.setattr(module, "bundled_root", lambda: tmp_path / "later")
    assert play(skirmish(text).start(), *game.actions).outcome.winner is None
    assert kwdsl.Game.open(tmp_path / "game.json").state.outcome.winner == "red"


def test_rules_doc_diff_and_fmt_know_it(run, write):
    path = write("v.kw", f'variant "V" of "{SKIRMISH}"\n\n{TAKEN}')
    assert "use rallying with weakest = 1\n\nmechanic rallying" in run("rules", path, "H1")
    assert "Only the weakest rally." in run("rules", path, "rallied")
    assert "forbid rally when" in manual(path)
    (change,) = changes(Pair.of(files.gather(path))).rules
    assert (change.rule, change.bears_on) == ("H1", (("offers an action in movement", "3"),))
    assert formatted(TAKEN.replace(" = ", "=")) == TAKEN


def test_the_library_is_listed_and_printed(run):
    assert "common/rigid_zones" in run("library")
    assert "given road_cost: number" in run("library", "roads")
    assert "Did you mean roads" in run("library", "raods", status=2)


def test_the_editor_follows_and_completes_the_terms(write):
    use = "    use rallying with weakest = unit.strength, cheer as rally"
    path = write("v.kw", f'variant "V" of "{SKIRMISH}"\n{RALLY}rule H1 "x"\n{use}\n    forbid cheer\n')
    sources, line = files.gather(path), USE_LINE
    index = SymbolIndex(sources)

    def lines_of(line, column):
        return [span.line for span in definitions(index, index.token_at("v/v.kw", line, column + 1))]

    assert [lines_of(line, use.index(word)) for word in ("rallying", "weakest", "unit")] == [[2], [4], [4]]
    assert lines_of(line + 1, len("    forbid ")) == [line]
    _, offered = suggestions(sources, "v/v.kw", line - 1, use.index("weakest"))
    assert [one.label for one in offered] == ["weakest"]
