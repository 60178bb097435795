import pytest

import kwdsl

TALLY = """
game "Tally"
language 1
sides one "One", two "Two"

rule 1 "A side adds numbers or dice to the total, for as long as it likes."
    state total: number = 0
    value bonus = 0
    sequence
        repeat until no
            for side in sides
                phase "Turn": side may count or throw repeatedly
    action count(amount: number in 1 to 99) reads "count {amount}"
        set total to total + amount + bonus
    action throw
        roll die on d6
        set total to total + die
"""


@pytest.fixture
def tally(write):
    """A game whose position is a sum, in tally.kw. Loads it, after replacing some of its text."""

    def loaded(old="", new=""):
        assert old in TALLY
        return kwdsl.load(write("tally.kw", TALLY.replace(old, new)))

    return loaded
