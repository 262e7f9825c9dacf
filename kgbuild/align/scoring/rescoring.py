"""Rescore uncertain pairs with the cosine similarity of sentence embeddings."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import polars as pl
import scipy

from kgbuild.align.features.candidate_pairs import PairFeatures
from kgbuild.errors import KgbuildError
from kgbuild.language.lead_patterns import PARENTHETICAL
from kgbuild.learning.gradient_boosting import apply_sigmoid
from kgbuild.learning.groups import RowGroups
from kgbuild.learning.logistic import compute_linear_logits, fit_logistic_regression
from kgbuild.learning.matrices import Floats, Indices
from kgbuild.tables.wikipedia import Wikipedia
from kgbuild.tables.wordnet import Wordnet

EncodeFunction = Callable[[Sequence[str]], Floats]
UNCERTAIN_RANGE = (0.1, 0.9)
MIN_EXAMPLES = 10
MAX_LEMMAS, LEAD_CHARACTERS = 3, 400
col = pl.col


def rescore_pairs(
    scored: pl.DataFrame,
    wordnet: Wordnet,
    wikipedia: Wikipedia,
    encode: EncodeFunction,
    weights: Mapping[str, float],
) -> pl.DataFrame:
    """Return `scored` with updated `confidence`, and the encoder's contribution in `weights`."""
    rows, columns = _compute_encoder_features(
        scored.with_columns(is_requested=True), wordnet, wikipedia, encode
    )
    confidence, change = scored["confidence"].to_numpy().copy(), np.zeros(len(scored), np.float32)
    if len(rows):
        logits = compute_linear_logits(weights, columns)
        confidence[rows], change[rows] = apply_sigmoid(logits), logits - columns["logit"]
    updated_weights = col("weights").struct.with_fields(encoder=pl.lit(pl.Series(change)))
    return scored.with_columns(updated_weights, confidence=confidence)


def fit_rescoring(
    scored: pl.DataFrame,
    labels: pl.DataFrame,
    wordnet: Wordnet,
    wikipedia: Wikipedia,
    encode: EncodeFunction,
) -> dict[str, float]:
    """Fit the weights of `rescore_pairs` to `labels`, using only sampled labels if any exist."""
    is_labelled = labels["sampled"] if labels["sampled"].any() else labels["right"].is_not_nan()
    rows, columns = _compute_encoder_features(
        scored.with_columns(is_requested=is_labelled), wordnet, wikipedia, encode
    )
    is_correct = labels["right"].to_numpy()[rows]
    if min((is_correct == 1).sum(), (is_correct == 0).sum()) < MIN_EXAMPLES:
        raise KgbuildError(
            f"too few labels to fit the encoder's weights: expected at least {MIN_EXAMPLES} "
            f"positive and {MIN_EXAMPLES} negative pairs with a confidence in {UNCERTAIN_RANGE}, "
            f"got {(is_correct == 1).sum()} and {(is_correct == 0).sum()}"
        )
    return fit_logistic_regression(columns, is_correct)


def _compute_encoder_features(
    scored: pl.DataFrame, wordnet: Wordnet, wikipedia: Wikipedia, encode: EncodeFunction
) -> tuple[Indices, PairFeatures]:
    """Return the uncertain requested rows and their features. Competitors are encoded too."""
    confidence = col("confidence")
    uncertain = confidence.is_between(*UNCERTAIN_RANGE) & col("is_requested")
    is_competitor = uncertain.any().over("synset") | uncertain.any().over("article_id")
    pairs = scored.select("synset", "article_id", "confidence", "is_requested").with_row_index(
        "row"
    )
    pairs = pairs.filter(is_competitor, confidence >= UNCERTAIN_RANGE[0])
    if pairs.is_empty():
        return np.zeros(0, np.intp), {}
    synsets, articles = (
        RowGroups(pairs[key_column].to_numpy()) for key_column in ("synset", "article_id")
    )
    texts = _get_synset_texts(synsets.keys.tolist(), wordnet)
    vectors = encode(texts + _get_article_texts(articles.keys.tolist(), wikipedia))
    cosine = np.einsum(
        "ij,ij->i", vectors[synsets.group_indices], vectors[len(texts) + articles.group_indices]
    )
    # Standardize, because the spread of cosines differs between encoders.
    cosine = (cosine - cosine.mean()) / max(cosine.std(), 1e-6)
    probability = pairs["confidence"].to_numpy()
    columns = {"logit": scipy.special.logit(probability.clip(1e-6, 1 - 1e-6)), "cosine": cosine}
    for name, groups in (("articles", synsets), ("synsets", articles)):
        # The margin over the competitors' cosines, weighted by their probabilities.
        weighted = groups.compute_sums(probability * cosine)[groups.group_indices]
        columns[f"over {name}"] = (
            groups.compute_sums(probability)[groups.group_indices] * cosine - weighted
        )
    is_uncertain = pairs.select(uncertain).to_series().to_numpy()
    features = {name: column[is_uncertain] for name, column in columns.items()}
    return pairs["row"].to_numpy()[is_uncertain], features


def _get_synset_texts(synsets: list[str], wordnet: Wordnet) -> list[str]:
    """Return a text per synset. A missing definition is taken from a synset with the same ILI."""
    definition = col("definitions").list.join("; ").replace("", None)
    ili_definitions = (
        wordnet.synsets.select("ili", ili_definition=definition)
        .drop_nulls()
        .unique("ili", keep="first")
    )
    table = pl.DataFrame({"id": synsets}).join(wordnet.synsets, on="id", maintain_order="left")
    table = table.join(ili_definitions, on="ili", how="left", maintain_order="left")
    names = col("lemmas").list.head(MAX_LEMMAS).list.join(", ")
    text = pl.concat_str(
        names, pl.coalesce(definition, "ili_definition"), separator=": ", ignore_nulls=True
    )
    return table.select(text).to_series().to_list()


def _get_article_texts(articles: list[int], wikipedia: Wikipedia) -> list[str]:
    text = (
        col("title")
        + ": "
        + col("lead").str.replace_all(PARENTHETICAL, "").str.head(LEAD_CHARACTERS)
    )
    selected = wikipedia.articles.filter(col("article_id").is_in(articles))
    return selected.sort("article_id").select(text).collect().to_series().to_list()
