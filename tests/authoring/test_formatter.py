import re
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT, SKIRMISH

import kwdsl
from kwdsl.authoring.files import unformatted
from kwdsl.authoring.formatter import formatted

CLEAN = (SKIRMISH / "game.kw").read_text(encoding="utf-8")


def test_all_our_rule_files_are_formatted():
    assert list(unformatted([str(ROOT / "rulebooks"), str(ROOT / "examples")])) == []


@settings(max_examples=10)
@given(st.integers(0, 10**6).map(Random))
def test_any_untidy_copy_comes_back_the_same(random):
    indent = random.choice(["\t", "  ", "     "])
    lines = []
    for line in CLEAN.splitlines():
        depth, body = divmod(len(line) - len(line.lstrip()), 4)[0], line.strip()
        if body.startswith("|"):
            body = re.sub(r" *\| *", lambda _: random.choice(["|", " |  "]), body).strip()
        elif '"' not in body and "#" not in body:
            body = (
                re.sub(r", ", lambda _: random.choice([",", " ,  "]), body)
                .replace(" = ", "=")
                .replace(" when", "  when")
            )
        lines += [indent * depth + body + random.choice(["", "  "])] if body else [""] * random.choice([1, 3])
    assert formatted("\n".join(lines)) == CLEAN


def test_comments_and_quoted_text_are_kept():
    text = (
        '# top\nkind a: b # why,  so\n# about 1\nrule 1 "a ,  b # c"\n  # first\n  forbid x\n      when y\n  # last\n'
    )
    wanted = '# top\nkind a: b  # why,  so\n\n# about 1\nrule 1 "a ,  b # c"\n'
    wanted += "    # first\n    forbid x\n        when y\n    # last\n"
    assert formatted(text) == wanted == formatted(wanted)


def test_a_table_is_aligned_by_the_width_that_its_letters_take():
    text = 'rule 1 "x"\n table t\n  |town|n|\n  |---|---|\n  |서울|1|\n  |Taegu|10\n'
    rows = ["| town  | n   |", "| ----- | --- |", "| 서울  | 1   |", "| Taegu | 10  |"]
    assert [line.strip() for line in formatted(text).splitlines()[2:]] == rows


def test_text_that_does_not_parse_is_refused_with_its_place():
    with pytest.raises(kwdsl.RulebookError, match="mine.kw:2:5: error: `forbd`"):
        formatted('rule 1 "x"\n    forbd move\n', "mine.kw")
