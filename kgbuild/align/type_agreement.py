"""Adjust link confidences with the types that placement gives the articles."""

from typing import NamedTuple

import polars as pl

from kgbuild.align.features.families import TYPE_FAMILY
from kgbuild.hypernyms.hierarchy import build_ancestor_table
from kgbuild.hypernyms.sense_labels import SynsetIdentifier, find_synsets
from kgbuild.tables.alignment import PAIR
from kgbuild.tables.hypernyms import INSTANCE
from kgbuild.tables.wordnet import Wordnet

MIN_TYPE_CONFIDENCE = 0.85  # for a type to contradict a link
MIN_PAIR_CONFIDENCE = 0.02  # no adjustment lifts a less confident pair to a threshold
# In log odds: for a synset under the article's type, and for each of its rivals that is not.
AGREEMENT_WEIGHT, RIVAL_WEIGHT = 0.5, -0.5
col = pl.col


class EntityCategory(NamedTuple):
    """A category of named entities. No entity belongs to two of them."""

    roots: tuple[SynsetIdentifier, ...]
    lexfiles: str  # the noun files in which a wordnet may have such an entity


# Other differences of type are mostly conventions: a wordnet files a people under "person", a
# university under "artifact" and a currency under "quantity".
ENTITY_CATEGORIES = {
    "person": EntityCategory(
        (("i35562", "person%1:03:00::"), ("i86463", "imaginary_being%1:18:00::")),
        "person animal Tops",
    ),
    "district": EntityCategory(
        (("i81923", "district%1:15:00::"), ("i82514", "settlement%1:15:00::")),
        "location object group",
    ),
    "body of water": EntityCategory(
        (("i85104", "body_of_water%1:17:00::"),), "object location phenomenon artifact"
    ),
    "business": EntityCategory(
        (
            ("i79546", "enterprise%1:14:00::"),
            ("i79556", "company%1:14:01::"),
            ("i80459", "musical_group%1:14:00::"),
        ),
        "group artifact communication food",
    ),
    "work": EntityCategory(
        (
            ("i71223", "movie%1:10:00::"),
            ("i71256", "broadcast%1:10:01::"),
            ("i73486", "dramatic_work%1:10:00::"),
            ("i69985", "drama%1:10:00::"),
            ("i69923", "literary_work%1:10:00::"),
            ("i73641", "musical_composition%1:10:00::"),
            ("i71097", "album%1:10:00::"),
        ),
        "communication",
    ),
}


def apply_type_agreement(
    scores: pl.DataFrame, proposals: pl.LazyFrame, wordnet: Wordnet
) -> pl.DataFrame:
    """Return the learned `scores`, adjusted with the articles' types in `proposals`.

    A pair gains if its synset is under one of the article's types in `wordnet`, and its rivals
    lose. A pair that contradicts a type is at most as probable as an error in that type. The change
    in log odds is added to the pair's `weights`.
    """
    pairs = scores.filter(col("confidence") >= MIN_PAIR_CONFIDENCE).select(PAIR)
    edges = proposals.join(pairs.lazy(), on="article_id", how="semi")
    types = edges.select("article_id", "hypernym", "kind", type_confidence="confidence").collect()
    if types.is_empty():
        return scores
    evidence = _compare_types(pairs, types, wordnet)
    agreement, confidence = col("agreement").fill_null(0), col("confidence")
    rival_agreement = (agreement.max().over("article_id") - agreement) * (agreement == 0)
    shift = AGREEMENT_WEIGHT * agreement + RIVAL_WEIGHT * rival_agreement
    shifted = confidence / (confidence + (1 - confidence) * (-shift).exp())
    table = scores.join(evidence, on=PAIR, how="left", maintain_order="left").with_columns(
        adjusted=pl.min_horizontal(shifted, 1 - col("contradiction"))
    )
    change = _compute_log_odds(col("adjusted")) - _compute_log_odds(confidence)
    type_weight = (pl.field(TYPE_FAMILY) + change).cast(pl.Float32)
    return table.with_columns(
        col("weights").struct.with_fields(type_weight), confidence="adjusted"
    ).select(scores.columns)


def _compute_log_odds(probability: pl.Expr) -> pl.Expr:
    probability = probability.clip(1e-9, 1 - 1e-9)
    return (probability / (1 - probability)).log()


def _compare_types(pairs: pl.DataFrame, types: pl.DataFrame, wordnet: Wordnet) -> pl.DataFrame:
    """Return `agreement` and `contradiction` for `pairs`: a type's confidence, or null."""
    ancestors = build_ancestor_table(wordnet, pl.concat([pairs["synset"], types["hypernym"]]))
    names = {root: name for name, category in ENTITY_CATEGORIES.items() for root in category.roots}
    rows = [(synset, names[root]) for root, synset in find_synsets(wordnet, names).items()]
    roots = pl.DataFrame(rows, {"ancestor": pl.String, "name": pl.String}, orient="row")
    categories = ancestors.join(roots, on="ancestor").select("synset", "name").unique()
    # A synset under the roots of two categories is evidence for neither.
    categories = categories.filter(col("synset").is_unique())
    lexfiles = wordnet.synsets.select(col("lexfile").str.strip_prefix("noun."), synset="id")
    table = (
        pairs.join(types, on="article_id")
        .join(ancestors.rename({"ancestor": "hypernym"}), on=["synset", "hypernym"], how="left")
        .join(categories.select("synset", synset_category="name"), on="synset", how="left")
        .join(categories.select(hypernym="synset", category="name"), on="hypernym", how="left")
        .join(lexfiles, on="synset")
    )
    allowed_lexfiles = {name: category.lexfiles for name, category in ENTITY_CATEGORIES.items()}
    is_allowed = (
        col("category").replace(allowed_lexfiles).str.split(" ").list.contains(col("lexfile"))
    )
    is_disjoint = pl.coalesce(
        col("category") != col("synset_category"), ~is_allowed & col("lexfile").is_not_null(), False
    )
    is_under, confidence = col("steps").is_not_null(), col("type_confidence")
    contradicts = (is_disjoint & ~is_under & (col("kind") == INSTANCE)).all()
    return table.group_by(PAIR).agg(
        agreement=confidence.filter(is_under).max(),
        contradiction=pl.when(contradicts, confidence.max() >= MIN_TYPE_CONFIDENCE).then(
            confidence.max()
        ),
    )
