"""Hash names and texts, in the same way for the index and for queries."""

from functools import cache

import numpy as np
import polars as pl

from kgbuild.language.words import Language
from kgbuild.search.tokenization import tokenize_name_column
from kgbuild.wikifier.array_ops import find_unique

TERM_COUNT = 1 << 20  # number of hash buckets for stemmed words
MAX_NAME_WORDS = 16
_PLAIN_NAME = "^[A-Za-z0-9]+( [A-Za-z0-9]+)*$"
col = pl.col


def get_hash_fingerprint() -> str:
    """Return a value that changes with the Polars hash function, which is not stable."""
    return f"{pl.Series(['kgbuild']).hash()[0] % (1 << 32):08x}"


def split_words(names: pl.Expr) -> pl.Expr:
    """Return the normalized words of `names`. An apostrophe does not split a word."""
    # Most names need no Unicode normalization, and the slow branch skips their nulls.
    is_plain = names.str.contains(_PLAIN_NAME)
    others = pl.when(~is_plain).then(names).str.replace_all("(\\w)['’ʼ\ufffd](\\w)", "$1$2")
    plain_words = names.str.to_lowercase().str.split(" ")
    words = pl.when(is_plain).then(plain_words).otherwise(tokenize_name_column(others))
    return words.list.head(MAX_NAME_WORDS)


def hash_exact_key(words: pl.Expr) -> pl.Expr:
    """Hash the `words` of a name, ignoring case, accents, spaces and punctuation."""
    return words.list.join("").hash()


def hash_spelling(names: pl.Expr) -> pl.Expr:
    """Hash `names`, ignoring only case and spaces, so that `C++` differs from `C`."""
    normalized = names.str.normalize("NFC").str.to_lowercase().str.replace_all(r"[\s_]", "")
    return (normalized.hash() % (1 << 32)).cast(pl.UInt32)


def hash_term(stems: pl.Expr) -> pl.Expr:
    """Return the bucket of each of `stems`, below TERM_COUNT."""
    return (stems.hash() % TERM_COUNT).cast(pl.Int32)


def explode_words(words: pl.Series, language: Language) -> pl.DataFrame:
    """Return `row`, `word`, `stem` and `is_stop_word` for each item of the lists `words`."""
    rows = words.to_frame("word").with_row_index("row").explode("word").drop_nulls()
    return rows.with_columns(
        stem=language.stem_words(rows["word"]),
        is_stop_word=col("word").is_in(_list_stop_words(language)),
    )


@cache
def _list_stop_words(language: Language) -> pl.Series:
    return pl.Series(language.get_stop_words(), dtype=pl.String).implode()


def hash_loose_keys(words: pl.Series, language: Language) -> pl.DataFrame:
    """Return `row` and `key` for the lists `words`, ignoring inflection, order and stop words.

    A name of three or more words has a second key, of only its first and last word.
    """
    stems = explode_words(words, language).filter(~col("is_stop_word")).group_by("row").agg("stem")
    outer_stems = stems.filter(col("stem").list.len() > 2).with_columns(
        pl.concat_list(col("stem").list.first(), col("stem").list.last())
    )
    key = ("~" + col("stem").list.sort().list.join(" ")).hash()
    return pl.concat([stems, outer_stems]).select("row", key=key)


def hash_text_terms(texts: pl.Series, language: Language) -> pl.DataFrame:
    """Return `row` and `term` for the distinct stemmed content words of each of `texts`."""
    pair = col("row").cast(pl.Int64) * TERM_COUNT + hash_term(col("term"))
    terms = language.extract_terms(texts).drop_nulls()
    pairs = find_unique(terms.select(pair).to_series().to_numpy())
    row, term = np.divmod(pairs, TERM_COUNT)
    return pl.DataFrame({"row": row.astype(np.uint32), "term": term.astype(np.int32)})
