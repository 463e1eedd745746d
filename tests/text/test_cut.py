import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from supafone_sidecar.text.cut import cut, one_line


@pytest.mark.parametrize(
    ("text", "limit", "kept"),
    [
        ("Say sorry. Then offer Wednesday.", 25, "Say sorry."),
        ("Offer the caller another day", 20, "Offer the caller"),
        ("The total is $1,250.75 today", 19, "The total is"),
        ("Call back on 415 555 0100 soon", 22, "Call back on"),
        ("The fee is two hundred fifty dollars", 23, "The fee is"),
        ("Ask for Dr. Okafor by name please", 20, "Ask for Dr. Okafor"),
        ("ABCDEFGHIJ", 5, ""),
        ("😀😀 😀😀", 5, "😀😀 😀😀"),
    ],
)
def test_a_cut_falls_where_it_changes_no_figure(text, limit, kept):
    assert cut(text, limit) == kept


@given(st.text("ab 12.,$-\n", max_size=60), st.integers(0, 60))
def test_a_cut_is_a_prefix_within_the_limit_with_whole_numbers(text, limit):
    line = one_line(text)
    kept = cut(line, limit)
    numbers = re.findall(r"\d+(?:[.,]\d+)*", kept)
    assert len(kept) <= limit and line.startswith(kept)
    assert numbers == re.findall(r"\d+(?:[.,]\d+)*", line)[: len(numbers)]
