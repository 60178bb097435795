"""`replace rule` writes one rule anew, in the old one's place."""

import pytest
from support import SKIRMISH, labels

import kwdsl
from kwdsl.authoring.formatter import formatted

WOODS = 'replace rule 4 stream "No company enters woods."\n    forbid march when to is woods\n'


def at(book, *edits):
    return kwdsl.Game.new(book).edit(*edits, force=True).state


def test_it_keeps_its_label_its_place_and_its_exceptions(skirmish):
    book = skirmish(WOODS)
    assert [rule.label for rule in book.rules] == [rule.label for rule in kwdsl.load(SKIRMISH).rules]
    assert next(rule.source for rule in book.rules if rule.label == "4 stream") == "house"
    assert at(book, "place Baker in 0202").why("move Baker to 0302 directly").legal
    weak = at(book, "place Baker in 0202", "place Yoke in 0501").why("move Baker to 0303 directly")
    assert (weak.legal, labels(weak)[0]) == (False, "4 stream")
    assert at(book, "place Able in 0202", "place Yoke in 0501").why("move Able to 0303 directly").legal
    assert formatted(WOODS, "v.kw") == WOODS


def test_it_stays_under_its_option_and_spares_the_rules_that_share_its_number(write):
    write(
        "one.kw",
        f"""
        variant "One" of "{SKIRMISH}"
        option mud "Mud."
        while mud
            rule M "Mud costs one."
                add 1 to cost
        rule M late "A longer game."
            replace value last_turn = 3
        """,
    )
    two = write(
        "two.kw",
        """
        variant "Two" of "one.kw"
        replace rule M "Mud costs five."
            add 5 to cost
        """,
    )
    three = write(
        "three.kw", 'variant "Three" of "two.kw"\nreplace rule M late "Long."\n    replace value last_turn = 9\n'
    )
    book = kwdsl.load(two)
    assert [book.start(options={"mud": mud}).why("cost(0101, 0102)").value for mud in (False, True)] == [1, 6]
    assert [kwdsl.load(one).start().why("last_turn").value for one in (two, three)] == [3, 9]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('replace rule 4 streem "x"\n    forbid march\n', "There is no earlier rule named 4 streem"),
        ('replace rule 4 move "x"\n    forbid attack\n', "4 move, which is replaced at"),
        (f"while long_game\n    {WOODS.replace('    ', '        ')}", "A replacement holds for the whole game"),
    ],
)
def test_mistakes(skirmish, text, message):
    with pytest.raises(kwdsl.RulebookError, match=message):
        skirmish(text)


def test_two_variants_cannot_both_replace_a_rule(write):
    both = [write(name, f'variant "V" of "{SKIRMISH}"\n{WOODS}') for name in ("a.kw", "b.kw")]
    with pytest.raises(kwdsl.RulebookError, match="Another variant also gives rule 4 stream"):
        kwdsl.load(SKIRMISH, both)
