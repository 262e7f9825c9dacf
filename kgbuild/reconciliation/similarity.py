"""Score how related two concepts are, from the hierarchy, the wiki's links and definitions."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np
import polars as pl

from kgbuild.errors import KgbuildError
from kgbuild.language.normalization import strip_qualifier
from kgbuild.learning.matrices import (
    Matrix,
    binarize_matrix,
    build_csr_matrix,
    normalize_rows,
    scale_columns,
)
from kgbuild.reconciliation.candidates import Concepts
from kgbuild.reconciliation.concept_index import NO_NODE, ConceptIndex
from kgbuild.reconciliation.node_lookup import find_identified_node, find_named_nodes
from kgbuild.reconciliation.text_keys import TERM_COUNT, hash_text_terms
from kgbuild.storage.columns import Array

# Returns the relatedness of two titles by their inlinks, or None if either is unknown.
type LinkRelatedness = Callable[[str, str], float | None]
MAX_SENSES = 8
MAX_SCANNED_TERMS = 30_000_000  # bounds the search for mentions in a large wiki
MAX_SAMPLED_MENTIONS = 1000
SENSE_DISCOUNT = 0.05  # exponent of a sense's position among those of its word
# The weight of each measure in the mean, and the exponent that spreads its values over 0 to 1.
MEASURES = {
    "hierarchy": (0.15, 1.0),
    "links": (0.1, 1.0),
    "descriptions": (0.15, 0.5),
    "usage": (0.4, 0.5),
    "cooccurrence": (0.2, 0.5),
}


class Comparison(NamedTuple):
    score: float
    first: dict[str, str | None]  # the sense that was compared: synset_id, title and definition
    second: dict[str, str | None]
    evidence: dict[str, float]  # by measure


@dataclass(frozen=True)
class Senses:
    """The concepts that one argument names, most likely first."""

    concepts: Concepts
    titles: list[str]  # for a synset without an article, the title that its lemma would have
    descriptions: Matrix  # by concept: the terms of its definition and its neighbours'
    usage: Matrix  # one row: the terms of the definitions that mention the name
    mentions: Array  # the nodes of those definitions


def compare_senses(left: Senses, right: Senses, link_relatedness: LinkRelatedness) -> Comparison:
    """Compare the closest pair of a `left` and a `right` sense."""
    measures = compute_measures(left, right, link_relatedness)
    scores = sum(weight * measures[name] ** power for name, (weight, power) in MEASURES.items())
    ranks = np.outer(*(np.arange(1, len(side.titles) + 1) for side in (left, right)))
    is_same = left.concepts.nodes[:, None] == right.concepts.nodes
    scores = np.where(is_same, 1, scores * ranks**-SENSE_DISCOUNT)
    row, column = map(int, np.unravel_index(np.argmax(scores), scores.shape))
    return Comparison(
        round(float(scores[row, column]), 4),
        _describe_sense(left.concepts, row),
        _describe_sense(right.concepts, column),
        {name: round(float(values[row, column]), 4) for name, values in measures.items()},
    )


def find_senses(index: ConceptIndex, name: str) -> Senses:
    """Return the concept with the id or the exact title `name`, or else the senses of the word.

    Raises KgbuildError if there is none.
    """
    name = name.strip()
    if (node := find_identified_node(index, name)) != NO_NODE:
        name, nodes = index.labels[node], [node]
    else:
        nodes = find_named_nodes(index, name)
        articles = [node for node in nodes if node >= index.synset_count]
        nodes = [node for node in articles if index.labels[node] == name] or nodes
    word = pl.select(strip_qualifier(pl.lit(name))).item()
    if not (nodes := nodes or find_named_nodes(index, word)):
        raise KgbuildError(f"the build has no synset id, title or word {name!r}")
    pairs = dict.fromkeys(zip(*index.pair_nodes(np.array(nodes)), strict=True))
    concepts = Concepts(index, *np.array(list(pairs)[:MAX_SENSES]).T)
    neighbours = scale_columns(index.terms.multiply_left(concepts.neighbours), index.idf)
    neighbours.sort_indices()  # or else a sum with it takes time proportional to the width
    mentions = _find_mentions(index, word)
    return Senses(
        concepts,
        [label[:1].upper() + label[1:] for label in index.labels.get_many(concepts.entity_nodes)],
        normalize_rows(concepts.topics + normalize_rows(neighbours)),
        _build_usage_vector(index, np.union1d(mentions, concepts.nodes[:1])),
        mentions,
    )


def _find_mentions(index: ConceptIndex, word: str) -> Array:
    """Return the nodes whose text has all the terms of `word`."""
    terms = hash_text_terms(pl.Series([word]), index.language)["term"]
    rows = [index.terms.find_rows(term, MAX_SCANNED_TERMS) for term in terms]
    return reduce(np.intersect1d, rows) if rows else np.zeros(0, np.intp)


def _build_usage_vector(index: ConceptIndex, nodes: Array) -> Matrix:
    """Return the terms of `nodes`, weighted by how much more frequent they are than elsewhere."""
    nodes = nodes[:: -(-len(nodes) // MAX_SAMPLED_MENTIONS)]
    terms, counts = np.unique(index.terms.get_matrix(nodes).indices, return_counts=True)
    frequencies = np.exp(-index.idf[terms] / index.idf_scale)
    weights = np.log(counts / (len(nodes) * frequencies + 0.5)).clip(0) * np.log1p(counts)
    return normalize_rows(build_csr_matrix(0 * terms, terms, (1, TERM_COUNT), weights))


def compute_measures(
    left: Senses, right: Senses, link_relatedness: LinkRelatedness
) -> dict[str, Array]:
    """Return each of MEASURES, from 0 to 1, for every pair of a `left` and a `right` sense."""
    links = np.array(
        [
            [link_relatedness(first, second) or 0.0 for second in right.titles]
            for first in left.titles
        ]
    )
    shared_count = len(np.intersect1d(left.mentions, right.mentions))
    counts = len(left.mentions), len(right.mentions)
    return {
        "hierarchy": _compare_classes(left.concepts, right.concepts),
        "links": links,
        "descriptions": _compute_cosines(left.descriptions, right.descriptions),
        "usage": _compute_cosines(left.descriptions, right.usage) / 2
        + _compute_cosines(left.usage, right.descriptions) / 2,
        "cooccurrence": np.full(links.shape, shared_count / max(np.sqrt(counts[0] * counts[1]), 1)),
    }


def _compute_cosines(left: Matrix, right: Matrix) -> Array:
    left_values, right_values = _select_shared_columns(left, right)[1:]
    return np.asarray((left_values @ right_values.T).clip(0, 1))


def _select_shared_columns(left: Matrix, right: Matrix) -> tuple[Array, Array, Array]:
    """Return the columns that both matrices use, and the dense values of each in them."""
    columns = np.intersect1d(left.indices, right.indices)
    return columns, _select_columns(left, columns), _select_columns(right, columns)


def _select_columns(matrix: Matrix, columns: Array) -> Array:
    """Return the sorted `columns`. SciPy's indexing takes time proportional to the width."""
    entries = matrix.tocoo()
    is_selected = np.isin(entries.col, columns)
    values = np.zeros((matrix.shape[0], len(columns)), matrix.dtype)
    positions = np.searchsorted(columns, entries.col[is_selected])
    values[entries.row[is_selected], positions] = entries.data[is_selected]
    return values


def _compare_classes(left: Concepts, right: Concepts) -> Array:
    """Return the information content of the most specific class that each pair shares."""
    index = left.index
    classes, left_members, right_members = _select_shared_columns(
        *(
            binarize_matrix(side.ancestors + index.closure.get_matrix(side.synsets))
            for side in (left, right)
        )
    )
    information = 1 - np.log1p(index.hyponym_counts[classes]) / np.log1p(index.synset_count)
    return np.asarray((left_members[:, None] * right_members * information).max(axis=2, initial=0))


def _describe_sense(concepts: Concepts, row: int) -> dict[str, str | None]:
    index, synset, article = concepts.index, concepts.synsets[row], concepts.articles[row]
    return {
        "synset_id": None if synset == NO_NODE else index.ids[synset],
        "title": None if article == NO_NODE else index.labels[article],
        "definition": index.definitions[concepts.nodes[row]],
    }
