"""Features of a candidate that depend only on its own row: the name and the other cells."""

import numpy as np
import polars as pl

from kgbuild.language.words import load_language_data
from kgbuild.learning.groups import RowGroups
from kgbuild.learning.matrices import (
    Matrix,
    binarize_matrix,
    build_csr_matrix,
    normalize_rows,
    remove_entries,
    scale_columns,
)
from kgbuild.reconciliation import text_keys
from kgbuild.reconciliation.candidates import Candidates
from kgbuild.reconciliation.concept_index import NO_NODE, ConceptIndex, NameKind
from kgbuild.reconciliation.name_matching import HEAD, TAIL, WHOLE
from kgbuild.reconciliation.word_alignment import ALIGNMENT_SCHEMA
from kgbuild.storage.columns import Array
from kgbuild.wikifier.array_ops import expand_ranges

type Features = dict[str, Array]
MAX_CLASS_PHRASE_WORDS = 4
MAX_CLASS_SENSES = 8
MAX_CLOSE_GAP = 0.2  # a plural or a typo
IDF_SCALE = 5.0  # the IDF of a moderately specific word
col = pl.col


def compute_name_features(candidates: Candidates) -> Features:
    """Return how closely each candidate is named, and its prior probability for that name."""
    concepts, concept_rows = candidates.concepts, candidates.concept_rows
    is_whole = col("part") == WHOLE
    is_close = is_whole & (pl.max_horizontal("query_gap", "name_gap") <= MAX_CLOSE_GAP)
    is_close &= col("word_omission") + col("number_conflict") == 0
    table = candidates.table.select(
        *ALIGNMENT_SCHEMA,
        "same_spelling",
        "commonness",
        title="is_title",
        approximate=~col("is_exact"),
        lemma="is_lemma",
        anchor=col("kind") == NameKind.ANCHOR,
        only_close_name=is_close & ~(col("is_exact") & is_whole).any().over("row"),
        head_part=col("part") == HEAD,
        tail_part=col("part") == TAIL,
        sense_rank=col("rank").fill_null(1).log(),
    )
    labels = pl.Series(concepts.index.labels.get_many(concepts.nodes), dtype=pl.String)
    texts = pl.lit(pl.concat([labels, candidates.names]))
    keys = pl.select(text_keys.hash_exact_key(text_keys.split_words(texts))).to_series()
    label_keys, name_keys = np.split(keys.to_numpy(), [len(labels)])
    return {column.name: column.cast(pl.Float32).to_numpy() for column in table} | {
        "first_lemma": (label_keys[concept_rows] == name_keys[candidates.rows])
        & (concepts.synsets != NO_NODE)[concept_rows],
        "inlinks": np.log1p(5 * concepts.inlink_counts / concepts.index.mean_inlink_count)[
            concept_rows
        ]
        / 5,
        "not_noun": 1.0 - concepts.index.is_noun[concepts.nodes][concept_rows],
    }


def build_term_matrix(index: ConceptIndex, texts: pl.Series) -> Matrix:
    """Return a binary matrix of the terms of each of `texts`."""
    rows, terms = text_keys.hash_text_terms(texts, index.language)
    return build_csr_matrix(rows, terms, (len(texts), text_keys.TERM_COUNT))


def compute_pair_dots(by_row: Matrix, by_concept: Matrix, candidates: Candidates) -> Array:
    """Return for each candidate the dot product of its rows in `by_row` and `by_concept`."""
    by_concept = _keep_used_columns(by_concept, by_row)
    products = by_row[candidates.rows].multiply(by_concept[candidates.concept_rows])
    return np.asarray(products.sum(axis=1))


def _keep_used_columns(matrix: Matrix, other: Matrix) -> Matrix:
    is_used = np.zeros(matrix.shape[1], bool)
    is_used[other.indices] = True
    matrix = scale_columns(matrix, is_used)
    matrix.eliminate_zeros()
    matrix.sort_indices()
    return matrix


def compute_context_features(candidates: Candidates, contexts: pl.Series) -> Features:
    """Compare each candidate with `contexts`: for each row, its other cells, one per line."""
    concepts, index = candidates.concepts, candidates.concepts.index
    terms = build_term_matrix(index, pl.concat([candidates.names, contexts]))
    name_terms, context_terms = terms[: len(contexts)], terms[len(contexts) :]
    context = scale_columns(remove_entries(context_terms, name_terms), index.idf)
    name = normalize_rows(scale_columns(name_terms, index.idf), 1)
    neighbour_terms = index.terms.multiply_left(normalize_rows(concepts.neighbours))
    class_terms = index.label_terms.multiply_left(concepts.ancestors)
    name_coverage = compute_pair_dots(name, concepts.terms, candidates)

    def compute_overlap(terms: Matrix) -> Array:
        return np.log1p(compute_pair_dots(context, terms.minimum(1), candidates) / IDF_SCALE)

    overlaps = compute_overlap(concepts.terms)
    exact_overlaps = overlaps * candidates.table["is_exact"].to_numpy()
    return {
        "name_not_in_text": 1 - name_coverage,
        "context_cosine": compute_pair_dots(normalize_rows(context), concepts.topics, candidates),
        "has_context": (context.sum(axis=1) > 0)[candidates.rows],
        "context_in_text": overlaps,
        "context_shortfall": (_compute_row_maxima(candidates, exact_overlaps) - overlaps).clip(0),
        "context_in_neighbours": compute_overlap(neighbour_terms),
        "context_in_classes": compute_overlap(class_terms),
    } | _compute_class_features(candidates, contexts)


def _compute_row_maxima(candidates: Candidates, values: Array) -> Array:
    """Return for each candidate the maximum of `values` in its row."""
    groups = RowGroups(candidates.rows)
    return np.asarray(groups.compute_maxima(values)[groups.group_indices])


def find_named_classes(index: ConceptIndex, texts: pl.Series) -> Matrix:
    """Return the noun synsets that the short phrases of each of `texts` name, weighted by rank.

    A phrase that is no lemma, such as `kitchen tool`, is represented by its head word.
    """
    phrases = (
        texts.to_frame("phrase")
        .with_row_index("text_row")
        .with_columns(col("phrase").str.extract_all(r"[^\n,;/|]+"))
        .explode("phrase")
        .filter(~col("phrase").str.contains(r"\d"))
    )
    shape = len(texts), index.synset_count
    if phrases.is_empty():
        return build_csr_matrix([], [], shape)
    distinct = (
        phrases.select("phrase").unique().with_columns(words=text_keys.split_words(col("phrase")))
    )
    distinct = distinct.filter(col("words").list.len().is_between(1, MAX_CLASS_PHRASE_WORDS))
    is_head_last = load_language_data(index.language.tag).get("isa", {}).get("head_last", True)
    heads = distinct["words"].list.tail(1) if is_head_last else distinct["words"].list.head(1)
    found = []
    for priority, words in enumerate([distinct["words"], heads]):
        rows, keys = text_keys.hash_loose_keys(words, index.language)
        entries = index.look_up_keys(keys, 4 * MAX_CLASS_SENSES).filter(kind=NameKind.LOOSE.value)
        names = entries["node"].to_numpy()
        nodes = index.name_nodes[names]
        senses = pl.DataFrame(
            {
                "phrase": distinct["phrase"].gather(rows.gather(entries["row"])),
                "node": nodes,
                "rank": index.name_ranks[names],
            }
        )
        is_class = (nodes < index.synset_count) & index.is_noun[nodes] & ~index.is_named[nodes]
        found.append(senses.filter(is_class).with_columns(priority=priority))
    senses = pl.concat(found).filter(col("rank") <= MAX_CLASS_SENSES)
    senses = senses.filter(col("priority") == col("priority").min().over("phrase"))
    named = phrases.join(senses, "phrase").group_by("text_row", "node").agg(col("rank").min())
    return build_csr_matrix(named["text_row"], named["node"], shape, named["rank"] ** -0.25)


def _compute_class_features(candidates: Candidates, contexts: pl.Series) -> Features:
    """Compare each candidate with the classes that its row names, such as `vegetable`."""
    concepts, index = candidates.concepts, candidates.concepts.index
    named = find_named_classes(index, contexts).tocoo()
    # The share of a named class's ancestors, by information, that the candidate also has.
    paths = normalize_rows(
        scale_columns(index.closure.get_matrix(named.col), index.class_information + 1e-3), 1
    )
    starts = np.searchsorted(named.row, np.arange(len(contexts) + 1))
    items, senses = expand_ranges(starts[candidates.rows], starts[candidates.rows + 1])
    classes = binarize_matrix(concepts.ancestors + index.closure.get_matrix(concepts.synsets))
    shares = paths[senses].multiply(classes[candidates.concept_rows[items]]).sum(axis=1)
    similarities = np.zeros(len(candidates.rows), np.float32)
    np.maximum.at(similarities, items, shares * named.data[senses])
    # Cells that name no class of any candidate, such as a capital or a genre, are not evidence.
    distances = _compute_row_maxima(candidates, similarities) - similarities
    memberships = np.zeros(len(candidates.rows), np.float32)
    np.maximum.at(memberships, items, (shares > 0.999) * named.data[senses])
    return {
        "context_class_distance": distances,
        "context_class_member": memberships,
    }
