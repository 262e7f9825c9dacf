"""The shortcuts of the reconciliation keys give the results of the general code."""

import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from kgbuild.language.words import MIN_DEDUPLICATED_TEXTS, Language
from kgbuild.reconciliation.text_keys import (
    MAX_NAME_WORDS,
    hash_term,
    hash_text_terms,
    split_words,
)
from kgbuild.search.tokenization import tokenize_name_column

PARTS = ["Herons", "the", "B52", "Zürich", "ΟΔΟΣ", "東京", " ", " ", " ", "-", "_", "\n", "!"]
TEXTS = st.lists(st.lists(st.sampled_from(PARTS), max_size=8).map("".join), max_size=8)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(TEXTS)
def test_plain_names_are_split_like_any_other(names):
    frame, name = pl.DataFrame({"name": names}, {"name": pl.String}), pl.col("name")
    expected = frame.select(tokenize_name_column(name).list.head(MAX_NAME_WORDS))
    assert frame.select(split_words(name)).rows() == expected.rows()


@settings(max_examples=25, deadline=None, derandomize=True)
@given(TEXTS)
def test_terms_of_distinct_words_are_those_of_the_whole_text(texts):
    series, language = pl.Series(texts, dtype=pl.String), Language("en")
    terms = language.extract_terms(series).drop_nulls().select("row", hash_term(pl.col("term")))
    padded = series.extend_constant("", MIN_DEDUPLICATED_TEXTS)
    assert language.extract_terms(padded).equals(language.extract_terms(series))
    assert hash_text_terms(padded, language).rows() == sorted(set(terms.rows()))
