import pytest
from support import GAMES, ROOT

from kwdsl.authoring.examples import check, run_examples


@pytest.mark.parametrize("game", GAMES)
def test_examples_pass_and_exercise_every_rule(game):
    results = run_examples(game)
    assert [str(result.failure) for result in results.examples if result.failure] == []
    assert results.passed > 0
    assert results.unexercised == ()


@pytest.mark.parametrize("variant", sorted((ROOT / "examples" / "variants").iterdir()), ids=lambda path: path.name)
def test_shipped_variants_compile_without_warnings(variant):
    assert check(variant) == []


def test_a_variant_runs_its_own_examples():
    results = run_examples(ROOT / "examples/variants/night-attacks.kw", matching="night attack")
    assert (results.passed, results.failed) == (1, 0)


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


def test_a_rule_that_no_example_reaches_is_listed(write):
    path = write("v.kw", f'variant "V" of "{GAMES[-1]}"\nrule H1 "Never."\n    forbid move when turn is 9\n')
    assert run_examples(path).unexercised == ("H1",)


def test_a_base_example_that_a_variant_outdates_fails_without_making_the_variant_wrong(write):
    write("t.csv", "die,2:1\n1-6,routed\n")
    path = write("v.kw", f'variant "V" of "{GAMES[-1]}"\nrule H1 "x"\n    replace table results from "t.csv"\n')
    assert check(path) == []
    (failure,) = (result.failure for result in run_examples(path).examples if result.failure)
    assert 'has no column "1:1"' in failure.message
