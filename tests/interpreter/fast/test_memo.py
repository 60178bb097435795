from random import Random

import pytest

from kwdsl_interpreter.memo import Recent, changed, note_change, traced


def test_a_new_entry_drops_only_the_oldest():
    recent = Recent(2)
    for key in "abc":
        recent.keep(key, key.upper())
    assert recent == {"b": "B", "c": "C"}


@pytest.mark.parametrize("seed", range(5))
def test_no_difference_between_two_columns_is_missed(seed):
    """The columns branch from one another, as they do in a search, and some changes are never noted."""
    random, columns, followed = Random(seed), [tuple(range(150))], 0
    for _ in range(400):
        old = columns[-1] if random.random() < 0.9 else random.choice(columns)
        indices = set(random.sample(range(150), random.choice([1, 1, 1, 1, 3, 60])))
        columns.append(new := tuple(value + (at in indices) for at, value in enumerate(old)))
        if random.random() < 0.95:
            note_change(old, new, indices)
        for other in random.choices(columns[-12:], k=3):
            for one, two in (other, new), (new, other):
                assert {at for at in range(150) if one[at] != two[at]} <= set(changed(one, two))
                followed += traced(one, two) is not None
    assert followed > 100
