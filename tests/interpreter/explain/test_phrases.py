import pytest

from kwdsl_interpreter.explain.phrases import negated


@pytest.mark.parametrize(
    ("sentence", "denial"),
    [
        ("Able is in supply", "Able is not in supply"),
        ("0101 has a town", "0101 has no town"),
        ("Red has the initiative", "Red does not have the initiative"),
        ("the city has been taken", "the city has not been taken"),
        ("Able has landed in this phase", "Able has not landed in this phase"),
        ("Red has armored units", "Red has no armored units"),
        ("Able can trace a line", "Able cannot trace a line"),
        ("Red may have support", "Red may not have support"),
        ("every attacker is tired", "not every attacker is tired"),
        ("an enemy is near", "no enemy is near"),
        ("there is a way out", "there is no way out"),
    ],
)
def test_a_sentence_is_denied_as_a_person_would(sentence, denial):
    assert negated(sentence) == denial


@pytest.mark.parametrize(
    "sentence",
    [
        "0101 has no room",
        "0101 is rugged and has a road",
        "Able traces to an HQ that has a line",
        "0101 or 0102 is flooded",
        "it is winter, or snowing",
        "a road joins 0101 and 0102",
    ],
)
def test_a_sentence_that_a_not_could_change_in_part_is_denied_whole(sentence):
    assert negated(sentence) == f"it is not so that {sentence}"
