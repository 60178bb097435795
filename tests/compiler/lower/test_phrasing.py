"""Priorities, standing triggers, groups, exchanges and compass words, each of which lowers to older instructions."""

import pytest
from support import SKIRMISH, flat, labels, play

import kwdsl
from kwdsl.authoring.formatter import formatted
from kwdsl.compiler.load import files
from kwdsl.lsp.features.navigation import definitions
from kwdsl.lsp.names.index import SymbolIndex


def holds(state, question):
    return state.ask(question).value


HIDING = """
    rule H1 "In woods; failing that, in the first column; failing that, as far south as it can."
        action hide_away(unit in fielded(actor), hex in neighbours(unit.hex)) reads "hide {unit} in {hex}"
            place unit in hex
        prefer hide_away for the same unit
            when hex is woods
            failing that when hex.column is 1
            failing that with greatest how far south hex
        instead of movement: side must hide_away
"""


def test_each_subject_takes_the_first_priority_that_it_can_and_later_ones_break_no_tie(skirmish):
    start = skirmish(HIDING).start()

    def refuges(able):
        state = start.edit(f"place Able in {able}", "place Baker in 0501")
        return sorted(str(one)[-4:] for one in state.actions() if "Able" in str(one))

    assert refuges("0302") == ["0303", "0401"]
    assert refuges("0201") == ["0101", "0102"]
    assert refuges("0204") == ["0104"]
    assert refuges("0504") == ["0404"]


def test_a_refusal_cites_the_priorities_and_shows_a_better_way(skirmish):
    why = skirmish(HIDING).start().edit("place Able in 0201").why("hide Able in 0202")
    assert (why.legal, labels(why)[0]) == (False, "H1")
    assert "0202's column is 2, not 1" in flat(why) and "`hide Able in 0101` is legal and is preferred" in flat(why)


SWAMP = """
    rule H1 "A company in woods is lost, however it came there."
        whenever any unit in fielded(red) + fielded(blue) where unit.hex is woods: place unit in casualties
"""


def test_a_standing_trigger_runs_for_each_subject_whatever_brought_it_about(skirmish):
    book = skirmish(f"""{SWAMP}
    rule H2 "Blue is blown into the woods."
        before combat: place Yoke, Zebra in 0401
    """)
    moved = book.start().edit("place Able in 0302").apply("move Able to 0303")
    assert holds(moved, "casualties.units is {Able}")
    assert holds(moved.apply("done"), "casualties.units is {Able, Yoke, Zebra}")


def test_it_is_not_tested_between_the_hexes_of_a_move(skirmish):
    start = skirmish(SWAMP).start().edit("place Able in 0302")
    assert holds(start.apply("move Able to 0304 via 0303"), "Able in 0304")


def test_it_can_be_waived_or_kept_to_an_occasion(skirmish):
    waived = skirmish(f'{SWAMP}\n    rule H2 "Not at first."\n        waive H1 when turn is 1').start()
    assert holds(waived.edit("place Able in 0302").apply("move Able to 0303"), "Able in 0303")
    later = skirmish(SWAMP.replace("whenever", "in combat: whenever")).start()
    moved = later.edit("place Able in 0302").apply("move Able to 0303")
    assert holds(moved, "Able in 0303") and holds(moved.apply("done"), "Able in casualties")


def test_it_may_ask_a_side_to_act_without_setting_itself_off_again(skirmish):
    book = skirmish("""
        rule H1 "Red may shout twice whenever Able is in the corner, and Able then leaves."
            action shout
            whenever Able in 0101
                red may shout
                red may shout
                place Able in 0102
    """)
    asked = book.start().apply("move Able to 0101")
    assert asked.decision.rule.label == "H1"
    after = play(asked, "shout", "shout")
    assert holds(after, "Able in 0102") and after.decision.rule.label == "3"


def test_a_win_by_a_standing_trigger_is_explained(skirmish):
    book = skirmish('rule H1 "Red wins in the corner."\n    whenever Able in 0101: red wins')
    game = kwdsl.Game.new(book).do("move Able to 0101")
    assert (game.state.outcome.winner, game.state.outcome.rule.label) == ("red", "H1")


GROUPS = """
    rule H1 "Alike companies are added and then halved."
        define strong(unit) = unit.strength is at least 2
        define halved(pool: set of unit) reads "half of {pool}" = (sum of unit.strength for unit in pool) / 2 rounded up
        define weight = sum of halved(pool) for pool in units grouped by side
"""


def test_groups_are_rounded_one_by_one(skirmish):
    """The strengths are 3 and 2 for Red, and 1 and 3 for Blue."""
    state = skirmish(GROUPS).start()
    assert holds(state, "weight") == 3 + 2
    assert "half of Able, Baker is 3" in flat(state.ask("weight")).replace(" and ", ", ")
    assert holds(state, "sum of halved(pool) for pool in units grouped by side and strong") == 3 + 1 + 2
    assert holds(state, "greatest of count of pool for pool in units grouped by strong") == 3
    assert holds(state, "sum of 1 for pool in casualties.units grouped by side") == 0
    assert holds(state, "every pool in units grouped by side satisfies count of pool is 2")
    assert holds(state, "sum of count of pool for pool in hexes grouped by terrain where 0303 in pool") == 2


def test_an_explanation_calls_a_group_by_its_members(skirmish):
    why = flat(skirmish().start().ask("any pool in units grouped by side where count of pool is 3"))
    assert "Able and Baker is 2, not 3" in why and "Yoke and Zebra is 2, not 3" in why


def test_a_group_is_not_changed_by_a_variable_that_hides_one_of_its_own(skirmish):
    others = "any pool in (units - unit) grouped by side where any unit in {Baker} where unit in pool"
    assert holds(skirmish().start(), f"any unit in {{Able}} where {others}")


EXCHANGES = """
    rule H1 "Counters are exchanged."
        piece gun
            | id    |
            | Gun   |
            | Spare |
        carry gun on unit
        box park
        state unit.tired: truth = no
        state unit.wet: truth = no
        before movement when turn is 1 and side is red
            place Yoke, Zebra in casualties
            place Spare in park
            place Gun on Able
            set Able.tired to yes
            set Able.wet to yes
        action swap
            exchange %s
        offer swap in movement
"""


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("Able for Yoke keeping tired", "Yoke in 0102 and Able in casualties and Yoke is tired and Yoke is not wet"),
        ("Able for casualties.units", "0102.units is {Yoke, Zebra} and Gun.carrier is Yoke and Gun in 0102"),
        ("{Able, Baker} for Zebra", "fielded(red) is {} and Zebra in 0102 and Gun.carrier is Zebra"),
        ("Gun for Spare", "Spare.carrier is Able and Gun in park and Gun.carrier is nothing"),
        ("Able for Baker", "Able in 0103 and Baker in 0102 and Gun in 0102"),
        ("Gun for Gun", "Gun.carrier is Able"),
    ],
)
def test_an_exchange_hands_on_the_place_the_cargo_and_the_listed_states(skirmish, statement, expected):
    assert holds(skirmish(EXCHANGES % statement).start().apply("swap"), expected)


def test_pieces_of_two_types_cannot_be_exchanged(skirmish):
    with pytest.raises(kwdsl.RulebookError, match="A unit cannot be exchanged for a gun"):
        skirmish(EXCHANGES % "Able for Gun")


def on_board(write, board):
    text = f'game "G"\nsides a, b\nrule 1 "x"\n    {board}\n    action rest\n    sequence: a may rest\n'
    return kwdsl.load(write("g.kw", text)).start()


@pytest.mark.parametrize(
    ("traits", "way"),
    [
        ("flat hexes, even columns lower", ("south", "east")),
        ("pointy hexes, odd rows right, rows run north", ("north", "east")),
        ("squares, columns run west", ("south", "west")),
    ],
)
def test_compass_words_follow_the_numbering_of_the_board(write, traits, way):
    state = on_board(write, f'board of {traits} labelled "xxyy" sized 3 by 3')
    for point in ("north", "south", "east", "west"):
        assert holds(state, f"0303 is {point} of 0101") == (point in way)
        assert holds(state, f"how far {point} 0303 - how far {point} 0101") == (2 if point in way else -2)
    assert not holds(state, "0201 is south of 0101 or 0201 is north of 0101")


def test_compass_words_need_rows_that_run_straight(write):
    state = on_board(write, 'board of flat hexes, rows slant northeast labelled "xxyy" sized 6 by 6')
    assert holds(state, "0301 is east of 0101")
    with pytest.raises(kwdsl.UsageError, match="no rows that say how far north"):
        state.ask("0301 is north of 0101")


@pytest.mark.parametrize("word", ["whenever", "exchange", "keeping", "failing", "grouped", "how"])
def test_the_keywords_still_serve_as_names(skirmish, word):
    book = skirmish(f"""
        rule H1 "x"
            define {word} = red
            extend piece unit
                {word}: number = 1
            procedure {word}(side): side may cheer
            action cheer
            before movement when Able.{word} is 1
                {word} may cheer
                do {word} ({word})
                {word} wins
    """)
    assert play(book.start(), "done", "cheer").outcome.winner == "red"


TOOLS = """\
rule H1 "x"
    state unit.tired: truth = no
    define weak(unit) = unit.strength is 1
    define odd = any pool in units
        grouped by weak and side where count of pool is 1
    prefer move when odd
        failing that with least path.length
    whenever any straggler in units where straggler is tired
        exchange straggler for Baker keeping tired
"""


def test_the_formatter_indents_a_priority_or_a_grouping_as_a_continuation():
    assert formatted(TOOLS.replace("        failing", "  failing").replace("        grouped", "     grouped")) == TOOLS


def test_an_editor_follows_a_key_a_subject_and_a_kept_state(write):
    text = f'variant "V" of "{SKIRMISH}"\n{TOOLS}'
    index, lines = SymbolIndex(files.gather(write("v.kw", text))), text.split("\n")

    def declared_on(line, word):
        token = index.token_at("v/v.kw", line, lines[line - 1].index(word) + 1)
        return [span.line for span in definitions(index, token)]

    assert [declared_on(6, "weak"), declared_on(10, "straggler"), declared_on(10, "tired")] == [[4], [9], [3]]
    assert len(declared_on(6, "side")) == 1


SECRETS = """
    rule H1 "Red's companies show only their side. One that reaches the corner is relieved by another."
        extend piece unit
            | id      | side | strength | start |
            | Charlie | red  | 2        | 0104  |
        state unit.orders: number = 0
        hide all but side, place of unit from blue when unit.side is red
        before movement when turn is 1 and side is red
            place Charlie in casualties
            set Able.orders to 5
        whenever any unit in fielded(red) where unit in 0101 and Charlie in casualties
            exchange unit for Charlie keeping orders
"""


def test_a_standing_exchange_of_hidden_pieces_looks_the_same_whichever_went(skirmish):
    book = skirmish(SECRETS)

    def seen_by_blue(mover, other):
        game = kwdsl.Game.new(book).edit(f"place {other} in 0204", f"place {mover} in 0102").do(f"move {mover} to 0101")
        assert holds(game.state, f"Charlie in 0101 and {mover} in casualties")
        groups = game.state.ask("sum of 1 for pool in fielded(red) grouped by strength", "blue")
        return str(game.log("blue")[-1]), game.state.view("blue"), str(groups)

    assert seen_by_blue("Able", "Baker") == seen_by_blue("Baker", "Able")
