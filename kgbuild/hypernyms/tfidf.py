"""Sparse, L2-normalised tf-idf vectors of texts."""

import polars as pl

from kgbuild.language.words import Language
from kgbuild.learning.matrices import (
    Matrix,
    binarize_matrix,
    build_csr_matrix,
    normalize_rows,
    scale_columns,
)

CONTEXT_CHARS = 250


def build_term_index(terms: pl.DataFrame, text_count: int) -> pl.DataFrame:
    """Return `term`, `column` and `idf` for `terms`, a table of `row` and `term`."""
    document_frequencies = (
        terms.unique().group_by("term").len().sort("term").with_row_index("column")
    )
    return document_frequencies.select(
        "term", "column", idf=((1 + text_count) / pl.col("len")).log()
    )


def build_tfidf_vectors(terms: pl.DataFrame, text_count: int, term_index: pl.DataFrame) -> Matrix:
    """Return `text_count` unit vectors of `terms`, in the columns of `term_index`."""
    entries = terms.join(term_index.select("term", "column"), on="term")
    counts = build_csr_matrix(entries["row"], entries["column"], (text_count, len(term_index)))
    return normalize_rows(scale_columns(binarize_matrix(counts), term_index["idf"].to_numpy()))


def build_lead_vectors(leads: pl.Series, term_index: pl.DataFrame, language: str) -> Matrix:
    """Return a vector over `term_index` for the start of each of `leads` in `language`."""
    return build_tfidf_vectors(
        Language(language).extract_terms(leads.str.head(CONTEXT_CHARS)), len(leads), term_index
    )
