import pytest
from support import GAMES

from kwdsl.authoring.check import check
from kwdsl.authoring.examples.suite import run_examples
from kwdsl.storage.paths import bundled_variants


@pytest.mark.parametrize("game", GAMES)
def test_examples_pass_and_exercise_every_rule(game):
    results = run_examples(game)
    assert [str(result.failure) for result in results.examples if result.failure] == []
    assert results.passed > 0
    assert results.unexercised == ()


@pytest.mark.parametrize("variant", sorted(bundled_variants()))
def test_a_shipped_variant_has_no_warnings_and_passes_its_own_examples(variant):
    results = run_examples(variant, own=True)
    assert [str(result.failure) for result in results.examples if result.failure] == []
    assert (results.passed > 0, results.unexercised, check(variant)) == (True, (), [])


@pytest.mark.parametrize("game", GAMES)
def test_a_game_has_no_warnings(game):
    assert [str(warning) for warning in check(game)] == []


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("expect turn is 2", "This does not hold."),
        ('expect illegal "move Able to 0101"', "This should be illegal."),
        ('expect illegal "move Zeb to 0101"', "This should be illegal."),
        ('expect illegal "move Able to 0103" because 4 stream', "not because of rule 4 stream"),
        ('expect after "move" only "Able"', "may come Able and Baker"),
        ("expect red wins", "The game does not end so."),
        ("expect red cannot see Yoke.strength", "Nothing hides this from red."),
        ('play "attack Yoke with Able"\n    expect yes', "This cannot be played."),
        ('place Able, Baker in 0101\n    play "done"\n    expect yes', "rule 5 says must always hold"),
    ],
)
def test_a_wrong_example_fails(write, line, message):
    path = write("v.kw", f'variant "V" of "{GAMES[-1]}"\nexample "Wrong"\n    {line}\n')
    (result,) = run_examples(path, matching="wrong").examples
    assert message in result.failure.message
    assert (result.failure.file, result.failure.line) in ((str(path), 3), (str(path), 4))


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        (["place Able, Baker in 0101", 'play "done"', "expect yes"], "the number of units in 0101 is 2"),
        (["place Yoke in 0101", 'play "done", "attack Yoke with Able"', "expect Yoke in casualties"], "`roll RESULT`"),
        (['expect illegal "attack Yoke with Able" because 7'], "Play passes over a decision"),
        (["place Able in casualties", "expect distance(Able.hex, 0101) is 1"], "The piece is off the map."),
    ],
)
def test_a_failure_gives_the_facts_that_a_designer_needs(write, lines, words):
    path = write("v.kw", "\n    ".join((f'variant "V" of "{GAMES[-1]}"\nexample "Wrong"', *lines)))
    (result,) = run_examples(path, matching="wrong").examples
    assert words in str(result.failure)


def test_a_rule_that_no_example_reaches_is_listed(write):
    path = write("v.kw", f'variant "V" of "{GAMES[-1]}"\nrule H1 "Never."\n    forbid move when turn is 9\n')
    assert run_examples(path).unexercised == ("H1",)


def test_a_base_example_that_a_variant_outdates_is_a_change_and_no_failure(write):
    write("t.csv", "die,2:1\n1-6,routed\n")
    path = write("v.kw", f'variant "V" of "{GAMES[-1]}"\nrule H1 "x"\n    replace table results from "t.csv"\n')
    assert check(path) == []
    results = run_examples(path)
    (change,) = (result.change for result in results.examples if result.change)
    assert (results.failed, results.changed) == (0, 1)
    assert 'has no column "1:1"' in change.message
