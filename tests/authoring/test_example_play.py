"""Getting an example to the moment that matters, and what it says when it fails."""

import pytest
from support import SKIRMISH, flat

import kwdsl
from kwdsl.authoring.examples.suite import run_examples
from kwdsl.authoring.formatter import formatted

FIGHT = ("place Yoke in 0202", "play until combat", 'play "attack Yoke with Able"')


@pytest.fixture
def failure(write):
    def run(*lines, rules=""):
        text = f'variant "V" of "{SKIRMISH}"\n{rules}\nexample "E"\n' + "".join(f"    {line}\n" for line in lines)
        (result,) = run_examples(write("v.kw", text), own=True).examples
        return flat(str(result.failure)) if result.failure else ""

    return run


def test_play_until_stops_at_the_first_occasion_that_matches(failure):
    assert not failure(
        "play until movement",
        "expect turn is 1 and actor is red",
        "play until movement when turn is 2 and side is blue",
        "expect turn is 2 and actor is blue and within movement",
    )


def test_play_until_waits_in_a_phase_where_nothing_is_legal(failure):
    assert not failure("play until combat", "expect within combat", 'expect illegal "attack Yoke with Able" because 6')


def test_play_until_goes_through_an_occasion_that_has_no_decision(failure):
    rules = (
        'rule H "Night."\n    state nights: number = 0\n    after combat\n        step night: set nights to nights + 1'
    )
    assert not failure("play until night", "expect nights is 1 and actor is blue", rules=rules)


def test_a_given_result_need_not_be_in_the_column(failure):
    """Three against one is 2:1, where the table has no repulse."""
    assert not failure(*FIGHT, 'play as if results gives "repulsed"', "expect result is repulsed and Yoke in 0202")
    assert not failure(*FIGHT, 'play as if results gives "routed"', "expect die is 1 and Yoke in casualties")


def test_a_given_result_does_not_reach_the_next_example(write):
    lines = "".join(f"    {line}\n" for line in FIGHT)
    cases = (
        '    case "given"\n        play as if results gives "routed"\n        expect result is routed\n'
        '    case "rolled"\n        play "roll 1"\n        expect result is held\n'
    )
    assert (
        run_examples(write("v.kw", f'variant "V" of "{SKIRMISH}"\nexample "E"\n{lines}{cases}'), own=True).passed == 2
    )


@pytest.mark.parametrize(
    ("lines", "message", "awaited"),
    [
        (["expect turn is 2"], "This does not hold.", "is waiting for Red"),
        (['play "move Able to 0504"'], "This cannot be played.", "is waiting for Red"),
        (['expect legal "move Able to 0504"'], "This should be legal.", "is waiting for Red"),
        (['expect after "move" only "Able"'], "may come", "is waiting for Red"),
        (["expect red wins"], "does not end so", "is waiting for Red"),
        (["expect red cannot see Yoke.strength"], "Nothing hides", "is waiting for Red"),
        (['play as if results gives "held"'], "none is awaited", "is waiting for Red"),
        ([*FIGHT, "play until movement"], "by `done` alone", "A roll comes first"),
        ([*FIGHT, 'play "done"'], "This cannot be played.", "A roll comes first"),
        (["play until movement when turn is 3"], "never comes to such a movement", "The game is over"),
    ],
)
def test_a_failure_says_once_what_is_awaited(failure, lines, message, awaited):
    found = failure(*lines, "expect within game")
    assert message in found and found.count(awaited) == 1


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("play until combt", "Did you mean combat?"),
        ('play as if reslts gives "held"', "Did you mean results?"),
        ('play as if results gives "won"', "It has repulsed, held and routed."),
    ],
)
def test_a_wrong_name_is_a_mistake_in_the_file(failure, line, message):
    with pytest.raises(kwdsl.RulebookError, match=message):
        failure(line, "expect within game")


def test_the_new_words_are_still_names(failure):
    rules = (
        'rule H "Names."\n    define gives = 1\n    define until = 2\n    define play = 3\n'
        "    table as\n        | die | gives |\n        | 1+ | 4 |"
    )
    lines = (*FIGHT, 'play as if as gives "4"', "expect gives + until + play + as[1] is 10")
    assert not failure(*lines, rules=rules)


def test_the_formatter_keeps_them():
    text = 'example "E"\n    play until combat when turn is 2\n    play as if results gives "held"\n'
    assert formatted(text.replace(" un", "   un").replace(" gi", "  gi")) == text


def test_a_fault_in_a_rule_leads_with_the_examples_line(failure):
    rules = 'rule H "x"\n    in attack: value weight = count of force'
    told = failure("expect turn is 1", "expect weight is 1", rules=rules)
    assert "v.kw:6:" in told.split()[0]
    assert "v.kw:3: in attack: value weight = count of force" in told.partition("It arises at")[2]
