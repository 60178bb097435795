from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kwdsl


@pytest.mark.parametrize(
    ("text", "kind", "message"),
    [
        ("mvoe C-187 to 2014", kwdsl.MalformedAction, "No action starts with 'mvoe'. Did you mean move?"),
        ("move C187 to 2014", kwdsl.MalformedAction, "There is no unit 'C187'. Did you mean C-187"),
        ("move 187 to 2014", kwdsl.MalformedAction, "Did you mean US-187 or C-187"),
        ("move 2013 to 2014", kwdsl.MalformedAction, "Did you mean C-187?"),
        ("move C-187 to 802", kwdsl.MalformedAction, "There is no hex '802'. Did you mean 0802"),
        ("move C-187 2014", kwdsl.MalformedAction, "The form is `move PARTY to PATH`."),
        ("move C-187, c-187 to 2014", kwdsl.MalformedAction, "C-187 is named twice."),
        ("move C-187 to 2014 now", kwdsl.MalformedAction, "The action ends before 'now'."),
        ("", kwdsl.MalformedAction, "No action was given."),
        ("move C-187 to Seoul", kwdsl.AmbiguousAction, "Seoul could be 2121, 2220 or 2221."),
        ("move C-187 to 2013", kwdsl.ForbiddenAction, "it is in 2013 already"),
        (
            "move C-187 to 2011 dropping C-187 at 2012",
            kwdsl.ForbiddenAction,
            "only some of those moving can be dropped",
        ),
        ("roll 3", kwdsl.ForbiddenAction, "The game is waiting for"),
    ],
)
def test_bad_actions_are_told_apart(ebb, text, kind, message):
    with pytest.raises(kind) as caught:
        ebb.start().apply(text)
    assert message in str(caught.value)
    assert caught.value.explanation.legal is False


def test_case_commas_and_place_names_do_not_matter(ebb):
    start = ebb.start()
    assert start.apply("MOVE c-190 and C-191  TO 1816") == start.apply("move C-191,C-190 to 1816")
    assert start.apply("move C-59 to Pyonggang") == start.apply("move C-59 to 2510")


def test_a_spelled_path_is_kept_in_the_record_and_changes_what_is_entered(ebb):
    game = kwdsl.Game.new(ebb).do("move C-189 to 2015 via 2114 2014").do("move C-187 to 2014 directly")
    assert game.actions == ("move C-189 to 2015 via 2114, 2014", "move C-187 to 2014 directly")


def test_choices_are_staged(scene):
    state = scene(
        "combat",
        "communist",
        "place C-29, C-31 in 2013",
        "place NK-1 in 2114",
        "place C-35 in 2010",
        "place Tk in 2014",
    ).state
    assert [choice.word for choice in state.choices()] == ["attack", "put", "done"]
    assert [choice.text for choice in state.choices("attack")] == ["attack 2014 with"]
    assert [choice.word for choice in state.choices("attack 2014")] == ["C-29", "C-31", "NK-1"]
    assert [(c.text, c.complete) for c in state.choices("attack 2014 with C-31")] == [
        ("attack 2014 with C-31, C-29", True)
    ]
    assert state.choices("attack 2013") == state.choices("attack", side="un") == []


def test_conceding_is_legal_but_never_listed(ebb):
    state = ebb.start().apply("done")
    assert "concede" not in map(str, state.actions())
    assert (state.decision.unlisted, state.apply("concede").outcome.winner) == (("concede",), "un")


ALIKE = """
    rule W1 "A signal that is never offered."
        action signal(unit) reads "signal {unit}"
    rule W2 "Any company but Baker may signal by flag before moving."
        action by_flag(company: unit) reads "signal {company}"
            place company in 0101
        forbid by_flag when company is Baker
        before movement: side may by_flag or by_lamp
    rule W3 "Any but Able may signal by lamp."
        action by_lamp(unit) reads "signal {unit}"
            place unit in 0104
        forbid by_lamp when unit is Able
"""


def test_a_text_that_fits_two_offers_is_the_one_that_is_legal(skirmish):
    start = skirmish(ALIKE).start()
    assert start.apply("signal Able").why("Able.hex is 0101").value is True
    assert start.apply("signal Baker").why("Baker.hex is 0104").value is True


def test_a_text_that_is_legal_as_two_actions_is_ambiguous(skirmish):
    with pytest.raises(kwdsl.AmbiguousAction, match="by flag or by lamp"):
        skirmish(ALIKE).start().apply("signal Yoke")


def test_a_text_that_fits_two_offers_and_is_legal_as_neither_gets_the_bans_of_both(skirmish):
    rules = skirmish(ALIKE + '    rule W4 "Able has no flag."\n        forbid by_flag when company is Able')
    found = rules.start().why("signal Able")
    assert found.verdict == "illegal"
    assert {"W3", "W4"} <= {rule.number for rule in found.rules}


def test_a_text_that_fits_no_offer_is_told_when_each_reading_is_offered(skirmish):
    found = skirmish(ALIKE).start().apply("done").why("signal Able")
    assert found.verdict == "illegal"
    assert all(f"`signal {form}` is offered in" in found.text(full=True) for form in ("COMPANY", "UNIT"))
    assert "No decision offers it" not in str(found)


WORDS = "move attack to with via dropping at directly"
WORDS += " C-187 C-190 2014 1816 2220/2 Seoul off_map done , roll -1 ( is \x1b 1/0 é"


@settings(max_examples=200)
@given(st.lists(st.sampled_from(WORDS.split()), max_size=7).map(" ".join))
def test_any_text_gets_an_answer_or_one_of_our_errors(ebb, text):
    state = ebb.start()
    try:
        after = state.apply(text)
    except kwdsl.IllegalAction as error:
        assert error.explanation.summary
    else:
        assert after != state
    with suppress(kwdsl.UsageError):
        assert state.why(text).summary


def test_an_action_that_is_offered_twice_is_listed_once(skirmish):
    rules = 'rule W "x"\n    action wave\n    offer wave in movement\n    offer wave free\n'
    assert [action.free for action in skirmish(rules).start().actions() if action.text == "wave"] == [False]
