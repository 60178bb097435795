import pytest
from support import SKIRMISH, flat, labels, play

import kwdsl
from kwdsl.authoring.check import check

FORD = "move Baker to 0302 via 0202"


def test_repeal_removes_a_rule_and_an_exception_to_it_does_nothing(skirmish):
    assert skirmish().start().why(FORD).legal is False
    book = skirmish("repeal 4 stream")
    assert book.start().why(FORD).legal is True
    assert "4 stream" not in [rule.label for rule in book.rules]


def test_waive_switches_a_rule_off_and_the_explanation_shows_both(skirmish):
    why = skirmish('rule H1 "Dry season."\n    waive 4 stream when turn is 1').start().why(FORD)
    assert why.legal is True
    assert {"4 stream", "H1"} <= set(labels(why))
    assert "rule H1 (house)" in flat(why)


def test_a_stop_that_an_exception_defeats_is_reported(skirmish):
    book = skirmish('rule H1 "Dash."\n    allow march despite 5\n    before movement: place Yoke in 0201')
    why = book.start().why("move Able to 0301 via 0101, 0201")
    assert (why.legal, {"5", "H1"} <= set(labels(why))) == (True, True)


def test_a_mistyped_id_in_an_added_sheet_is_one_error(skirmish):
    with pytest.raises(kwdsl.RulebookError, match="Did you mean Baker") as caught:
        skirmish('extend piece unit from "more.csv"', more="id,strength\nBakr,4\n")
    assert len(caught.value.diagnostics) == 1


def test_an_exception_can_be_defeated_in_turn(skirmish):
    state = skirmish(
        'rule H1 "In flood nobody fords."\n    forbid march when stream between from and to despite 4 ford'
    ).start()
    assert labels(state.why("move Able to 0302 via 0202"))[:2] == ["4 stream", "H1"]


def test_replace_keeps_what_attaches_to_the_name(skirmish):
    state = skirmish('rule H1 "Mud."\n    replace value cost = 2').start()
    assert (state.ask("cost(0302, 0303)").value, state.ask("cost(0101, 0102)").value) == (3, 2)


def test_a_table_can_be_replaced_from_a_sheet(skirmish):
    sheet = "die,1:1\n1-6,routed (printed)\n"
    state = skirmish(
        'rule H1 "Deadly."\n    replace table results from "results.csv", reconstructed', results=sheet
    ).start()
    assert state.ask("results[1, 1/3]").value == "routed"
    assert "reconstructed" not in str(state.ask("results[1, 1]"))


def test_extend_adds_members_attributes_and_rows(skirmish):
    book = skirmish(
        'extend kind terrain with marsh\nextend board from "more.csv"\n'
        'extend piece unit from "extra.csv"\n    elite: truth = no',
        more="hex,terrain\n0101,marsh\n0601,open\n",
        extra="id,side,strength,start,elite\nCharlie,red,1,0601,yes\nAble,,4,,\n",
    )
    assert (
        book.start().ask("0101 is marsh and Charlie in 0601 and Charlie is elite and Able is not elite").value is True
    )
    assert book.start().ask("Able.strength").value == 4


def test_what_uses_a_repealed_name_is_an_error_and_what_attaches_to_it_lapses(skirmish, write):
    with pytest.raises(kwdsl.RulebookError, match="move was declared by rule 4 move, which is repealed"):
        skirmish("repeal 4 move")
    first = write(
        "a.kw", f'variant "A" of "{SKIRMISH}"\nrule A1 "x"\n    value luck = 1\nrule A2 "y"\n    add 1 to luck'
    )
    (warning,) = check(first, [write("b.kw", 'variant "B" of "a.kw"\nrepeal A1')])
    assert (warning.severity, warning.line) == ("warning", 5)


@pytest.fixture
def pair(write):
    return lambda *texts: [
        write(f"{n}.kw", f'variant "{n}" of "{SKIRMISH}"\n{text}') for n, text in zip("ab", texts, strict=True)
    ]


def test_variants_written_apart_may_number_their_rules_alike(pair):
    paths = pair(
        'rule H1 "x"\n    add 1 to cost', 'rule H1 "y"\n    add 10 to cost\nrule H2 "z"\n    waive H1 when to is woods'
    )
    state = kwdsl.load(SKIRMISH, paths).start()
    assert (state.ask("cost(0101, 0102)").value, state.ask("cost(0302, 0303)").value) == (12, 3)
    assert {"H1", "H1 b"} <= set(labels(state.ask("cost(0101, 0102)")))
    with pytest.raises(kwdsl.RulebookError, match="a variant of skirmish, not of ebb-and-flow"):
        kwdsl.load("ebb-and-flow", paths)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ('rule A "x"\n    replace value last_turn = 5', 'rule B "x"\n    replace value last_turn = 7'),
        ('rule A "x"\n    value luck = 5', 'rule B "x"\n    value luck = 7'),
        ("\nrepeal 3", 'rule B "x"\n    replace value last_turn = 7'),
    ],
)
def test_a_clash_names_both_places(pair, one, other):
    with pytest.raises(kwdsl.RulebookError, match=r"b.kw:3:\d+: error: .* at \S+a.kw:3"):
        kwdsl.load(SKIRMISH, pair(one, other))


def test_a_variant_may_overrule_one_that_it_is_built_on(write):
    write("a.kw", f'variant "A" of "{SKIRMISH}"\nrule A "x"\n    replace value last_turn = 5')
    path = write("b.kw", 'variant "B" of "a.kw"\nrule B "x"\n    replace value last_turn = 7')
    assert kwdsl.load(path).start().ask("last_turn").value == 7


def test_two_values_for_one_cell_are_a_warning_and_the_later_wins(pair, write):
    for name, strength in (("a", 5), ("b", 7)):
        write(f"{name}.csv", f"id,strength\nAble,{strength}\n")
    paths = pair('extend piece unit from "a.csv"', 'extend piece unit from "b.csv"')
    (warning,) = check(SKIRMISH, paths)
    assert (warning.file.endswith("b.csv"), "a.csv:2" in warning.message) == (True, True)
    assert kwdsl.load(SKIRMISH, paths).start().ask("Able.strength").value == 7


def test_options_and_scenarios_switch_rules_on(skirmish):
    book = skirmish("""
        option ground: firm, soft "How the going is."
        while ground is soft
            rule H1 "Soft ground."
                add 1 to cost
        scenario usual by default "As ever."
        scenario late "Start with Blue's second turn."
            rule H2 "x"
                begin at movement when turn is 2 and side is blue
                    place Yoke in 0101
    """)
    assert list(book.scenarios) == ["usual", "late"]
    assert [book.start(options=o).ask("cost(0101, 0102)").value for o in ({}, {"ground": "SOFT"})] == [1, 2]
    assert book.start(options={"long_game": "yes"}).ask("last_turn").value == 4
    assert (book.start("late").actor, play(book.start("late"), "done").actor) == ("blue", None)
    for arguments, message in (((["lat"]), "Did you mean late"), ((None, {"ground": "wet"}), "firm or soft")):
        with pytest.raises(kwdsl.UsageError, match=message):
            book.start(*arguments)


def test_a_new_phase_and_action_attach_to_the_base_game(write):
    path = write(
        "partisans.kw",
        """
        variant "Partisans" of ebb-and-flow
        rule H1 "After the Communists act, partisans may take a step from one UN unit."
            action raid(unit in forces(un)): do take_loss(unit)
            after communist_player_turn: phase "Partisans": communist may raid
        """,
    )
    state = play(kwdsl.load(path).start(), "done", "done")
    assert state.phase[-1] == "Partisans"
    assert state.apply("raid US-3").ask("US-3.losses").value == 1


def cells(state, *keys):
    return [state.ask(f"results[{key}]").value for key in keys]


def test_extend_table_changes_only_the_cells_that_it_fills_and_why_cites_it(skirmish):
    state = skirmish("""
        rule H1 "Never a rout at even odds."
            extend table results
                | die    | 1:1  | 2:1 |
                | 5 to 6 | held |     |
    """).start()
    assert cells(state, "5, 1", "5, 2", "3, 1", "1, 1") == ["held", "routed", "held", "repulsed"]
    assert [labels(state.ask(f"results[5, {odds}]")) for odds in (1, 2)] == [["H1"], ["6"]]


def test_extend_table_puts_a_new_column_or_row_in_its_order(skirmish):
    state = skirmish(
        'rule H1 "x"\n    extend table results from "column.csv"\nrule H2 "y"\n    extend table results from "row.csv"',
        column="die,3:2\n1-2,routed\n3-4,repulsed\n5-6,held\n",
        row="die,1:2,1:1,3:2,2:1\n0,held,held,held,repulsed\n",
    ).start()
    assert cells(state, "1, 1", "1, 3/2", "1, 2", "0, 2") == ["repulsed", "routed", "held", "repulsed"]


def test_extend_table_finds_a_row_by_several_keys(write):
    text = """
        variant "No sure thing" of korean-war
        rule H1 "In the clear, a roll of 5 or 6 at 11:1 may still fail."
            extend table crt
                | line  | die | 11:1 |
                | clear | 5   | -    |
                |       | 6   | A1   |
    """
    state = kwdsl.load(write("v.kw", text)).start()
    assert [state.ask(f"crt[clear, {die}, 11]").value for die in (5, 6, 7)] == [None, "A1", "Dr3"]


def test_two_variants_may_extend_one_table_and_a_shared_cell_is_a_warning(pair):
    grid = 'rule H1 "x"\n    extend table results\n        | die | 1:2 | 1:1 |\n        | 1-2 | {} | {} |'
    paths = pair(grid.format("held", "held"), grid.format("", "routed"))
    (warning,) = check(SKIRMISH, paths)
    assert (warning.file.endswith("b.kw"), "a.kw:5" in warning.message) == (True, True)
    assert cells(kwdsl.load(SKIRMISH, paths).start(), "1, 1/2", "1, 1") == ["held", "routed"]


def test_a_new_word_gets_its_row_without_a_copy_of_the_table(write):
    text = """
        variant "Marsh" of ebb-and-flow
        extend kind terrain with marsh
        rule H1 "Marsh costs 4, and shifts the column once."
            extend table terrain_chart
                | terrain | communist | un | shift |
                | marsh   | 4         | 4  | -1    |
    """
    assert kwdsl.load(write("v.kw", text)).start().ask("terrain_chart[marsh, shift]").value == -1


def test_pieces_hexes_and_hexsides_may_be_written_in_rows(skirmish):
    state = skirmish("""
        rule H1 "Guns, a weaker company, more woods and another stream."
            piece gun
                range: number = 1
                | id    | range |
                | ----- | ----- |
                | Long  | 3     |
                | Short |       |
            extend piece unit
                | ID   | Strength |
                | Able | 1        |
            extend board
                | hex | terrain |
                | 101 | woods   |
            extend hexsides
                | hex_a | hex_b | features |
                | 0302  | 0202  | -        |
                | 0101  | 0102  | stream   |
    """).start()
    asked = ("Long.range", "Short.range", "Able.strength", "Yoke.strength", "0101.terrain", "0303.terrain")
    assert [state.ask(one).value for one in asked] == [3, 1, 1, 1, "woods", "woods"]
    sides = ("0202 and 0302", "0101 and 0102", "0202 and 0303")
    assert [state.ask(f"stream between {one}").value for one in sides] == [False, True, True]
    assert "(house)" in str(state.ask("Able.strength"))


def test_rows_under_a_sheet_overrule_it(skirmish):
    text = 'extend piece unit from "more.csv"\n    | id   | strength |\n    | Able | 7        |'
    state = skirmish(text, more="id,strength\nAble,5\nBaker,6\n").start()
    assert [state.ask(f"{unit}.strength").value for unit in ("Able", "Baker")] == [7, 6]


def test_a_variant_that_changes_one_hexside_is_not_given_the_cached_map(write):
    text = 'variant "V" of ebb-and-flow\nextend hexsides\n    | hex_a | hex_b | features |\n    | 2115 | 2215 | {} |'
    for features, is_wet in (("river", True), ("-", False)):
        book = kwdsl.load(write("v.kw", text.format(features)))
        assert book.start().ask("river between 2115 and 2215").value is is_wet


@pytest.mark.parametrize("row", ["#REF!,4", "Able,#N/A", "#DIV/0!,"])
def test_a_failed_formula_is_named_and_never_taken_for_a_comment(skirmish, row):
    with pytest.raises(kwdsl.RulebookError, match=r"more.csv:3:.* a formula has failed"):
        skirmish('extend piece unit from "more.csv"', more=f"id,strength\n# A comment\n{row}\n")


def test_a_table_is_extended_under_its_own_corner(skirmish):
    with pytest.raises(kwdsl.RulebookError, match="rows go by die"):
        skirmish('rule H1 "x"\n    extend table results from "more.csv"', more="1:1,die\nheld,1-2\n")
