"""Good inputs with a few words changed. `fuzz.py` goes on from here, guided by coverage."""

import os
import re

import pytest
from hostile.targets import TARGETS, seeds
from hypothesis import given, settings
from hypothesis import strategies as st

ODD = [
    b"",
    b"\n",
    b"\n    ",
    b"-1",
    b"0",
    b"1/0",
    b"0.5",
    b"9" * 40,
    b"nothing",
    b'"',
    b"(",
    b",",
    b"\xff",
    b"\0",
    b"{}",
]


@st.composite
def damaged(draw, name):
    words = re.findall(rb"\w+|\s+|.", draw(st.sampled_from(seeds(name))), re.DOTALL)
    vocabulary = sorted({word for seed in seeds(name) for word in re.findall(rb"\w+|\S", seed)})
    random = draw(st.randoms(use_true_random=False))
    for _ in range(draw(st.integers(1, 3))):
        at = random.randrange(len(words) + 1)
        new = draw(st.sampled_from(vocabulary) | st.sampled_from(ODD) | st.text(max_size=4).map(str.encode))
        words[at : at + random.choice((0, 1, 1, 1, 5))] = [new]
    return b"".join(words)


@pytest.mark.parametrize("name", TARGETS)
@settings(max_examples=int(os.environ.get("KWDSL_EXAMPLES", "60")))
@given(data=st.data())
def test_only_our_own_errors_come_out(name, data):
    assert TARGETS[name](data.draw(damaged(name))) is None
