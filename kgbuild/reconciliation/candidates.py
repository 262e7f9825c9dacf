"""Candidate concepts for a batch of rows. A concept is a synset, an article or a linked pair."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from kgbuild.learning.matrices import (
    Matrix,
    binarize_matrix,
    drop_empty_columns,
    normalize_rows,
    scale_columns,
)
from kgbuild.reconciliation.concept_index import NO_NODE, ConceptIndex, NameKind
from kgbuild.reconciliation.name_matching import WHOLE, match_names
from kgbuild.storage.columns import Array

MAX_CANDIDATES = 40  # per name
MAX_APPROXIMATE_CANDIDATES = 8
col = pl.col


@dataclass(frozen=True)
class Concepts:
    """Pairs of nodes, either of which may be NO_NODE, with one matrix row per pair."""

    index: ConceptIndex
    synsets: Array
    articles: Array

    @cached_property
    def nodes(self) -> Array:
        """The synset, or else the article."""
        return np.where(self.synsets == NO_NODE, self.articles, self.synsets)

    @cached_property
    def entity_nodes(self) -> Array:
        """The article, or else the synset."""
        return np.where(self.articles == NO_NODE, self.synsets, self.articles)

    @cached_property
    def inlink_counts(self) -> Array:
        return np.where(self.articles == NO_NODE, 0, self.index.inlink_counts[self.articles])

    @cached_property
    def ancestors(self) -> Matrix:
        return self.index.get_ancestors(self.synsets, self.articles)

    @cached_property
    def terms(self) -> Matrix:
        """The terms of the names and definitions, as a binary matrix."""
        terms = self.index.terms
        return binarize_matrix(terms.get_matrix(self.synsets) + terms.get_matrix(self.articles))

    @cached_property
    def topics(self) -> Matrix:
        """`terms` weighted by IDF, with unit length."""
        return normalize_rows(scale_columns(self.terms, self.index.idf))

    @cached_property
    def compact_topics(self) -> Matrix:
        """`topics` without its empty columns, so that a dense vector over them is short."""
        return drop_empty_columns(self.topics)[0]

    @cached_property
    def neighbours(self) -> Matrix:
        """The related synsets and the direct hypernyms."""
        index = self.index
        return binarize_matrix(
            index.related.get_matrix(self.synsets) + index.parents.get_matrix(self.articles)
        )


@dataclass(frozen=True)
class Candidates:
    """One item of `table` for each row and candidate concept, sorted by `row`."""

    table: pl.DataFrame  # NAME_MATCH_SCHEMA with `row`, `concept`, `is_title` and `is_lemma`
    concepts: Concepts
    names: pl.Series  # by row
    name_ids: Array  # by row; equal for equal names
    missing_page_fractions: Array  # by row

    @cached_property
    def rows(self) -> Array:
        return self.table["row"].to_numpy().astype(np.intp)

    @cached_property
    def concept_rows(self) -> Array:
        return self.table["concept"].to_numpy().astype(np.intp)


def generate_candidates(
    index: ConceptIndex, names: pl.Series, class_groups: Sequence[Sequence[int]] = ()
) -> Candidates:
    """Return the candidates for the cleaned `names` that are under a synset of each class group."""
    distinct, name_ids = np.unique(
        names.rank("dense").to_numpy(), return_index=True, return_inverse=True
    )[1:]
    matches, missing_page_fractions = match_names(index, names.gather(distinct))
    synsets, articles = index.pair_nodes(matches["node"].to_numpy())
    for classes in class_groups:
        is_member = index.get_ancestors(synsets, articles)[:, list(classes)].sum(axis=1) > 0
        matches, synsets, articles = (
            matches.filter(is_member),
            synsets[is_member],
            articles[is_member],
        )
    concept_key, is_lemma = ["name_id", "synset", "article"], col("kind") == NameKind.LEMMA
    is_whole = col("is_exact") & (col("part") == WHOLE)
    matches = (
        matches.with_columns(synset=synsets, article=articles)
        .with_columns(
            is_title=(col("is_exact") & (col("kind") == NameKind.TITLE)).any().over(concept_key),
            is_lemma=(is_whole & is_lemma).any().over(concept_key),
            rank=pl.when(is_lemma).then("rank").min().over(concept_key),
            commonness=col("commonness").max().over(concept_key),
            same_spelling=col("same_spelling").any().over(concept_key),
        )
        .sort("name_id", col("cost") - col("commonness"), "rank", "node", nulls_last=True)
        .unique(concept_key, keep="first", maintain_order=True)
        .filter(
            pl.int_range(pl.len()).over("name_id", "is_exact")
            < pl.when("is_exact").then(MAX_CANDIDATES).otherwise(MAX_APPROXIMATE_CANDIDATES)
        )
    )
    pairs = (
        matches.select("synset", "article").unique(maintain_order=True).with_row_index("concept")
    )
    table = (
        pl.DataFrame({"name_id": name_ids.astype(np.uint32)})
        .with_row_index("row")
        .join(matches, "name_id", maintain_order="left_right")
        .join(pairs, ["synset", "article"], maintain_order="left")
    )
    concepts = Concepts(index, pairs["synset"].to_numpy(), pairs["article"].to_numpy())
    return Candidates(table, concepts, names, name_ids, missing_page_fractions[name_ids])
