"""Features that compare an article's stated type with a synset's type."""

import numpy as np
import polars as pl

from kgbuild.align.candidates.name_matching import QUALIFIER
from kgbuild.align.features.candidate_pairs import (
    UNKNOWN,
    CandidatePairs,
    PairFeatures,
    evaluate_features,
)
from kgbuild.learning.groups import RowGroups, compute_row_softmax
from kgbuild.learning.matrices import (
    Floats,
    Matrix,
    binarize_matrix,
    build_csr_matrix,
    divide_or_default,
    normalize_rows,
    remove_entries,
    scale_columns,
)

# Smoothing and tempering weights of the naive Bayes classifier for lexicographer files.
PRIOR_COUNT, WORDS_WEIGHT, PRIOR_WEIGHT, LEAD_WEIGHT = 3, 0.7, 0.5, 0.15
# Lexicographer files, grouped by how often one article covers several senses.
COARSE_TYPES = {
    "animal": ["animal"],
    "plant": ["plant"],
    "food": ["food"],
    "person": ["person"],
    "group": ["group"],
    "place": ["location", "object"],
    "artifact": ["artifact"],
    "matter": ["substance", "body"],
    "happening": ["act", "event", "process", "phenomenon"],
    "message": ["communication"],
    "idea": ["attribute", "cognition", "feeling", "motive", "relation", "state"],
}
col = pl.col


def compute_type_features(pairs: CandidatePairs) -> PairFeatures:
    """Compare the lead's predicate, the qualifier and the title with the synset's ancestors."""
    lexicon = pairs.lexicon
    ancestors = normalize_rows(scale_columns(lexicon.proper_ancestors, lexicon.specificity))
    nouns = normalize_rows(lexicon.build_sense_matrix((col("pos") == "n") / col("rank")), 1)
    noun_types = scale_columns(nouns @ lexicon.ancestors, lexicon.specificity**2)
    ancestor_words = binarize_matrix(lexicon.proper_ancestors @ lexicon.lemmas)
    is_qualified = pairs.select_article_columns(qualified=QUALIFIER.is_not_null())[
        "qualified"
    ].to_numpy()

    def compute_type_similarity(bags: Matrix) -> Floats:
        return pairs.compute_dots(ancestors, normalize_rows(bags @ noun_types))

    def mask_unqualified(values: Floats) -> Floats:
        return np.where(is_qualified, values, UNKNOWN)

    context_words = binarize_matrix(ancestor_words + lexicon.glosses + lexicon.related_lemmas)
    predicates = remove_entries(pairs.predicates, pairs.titles)
    title = normalize_rows(binarize_matrix(pairs.titles), 1)
    type_words = remove_entries(ancestor_words, lexicon.lemmas)
    return {
        # `Portuguese language` contains both the lemma and its type.
        "title kind": pairs.compute_dots(type_words, title),
        "title explained": pairs.compute_dots(binarize_matrix(type_words + lexicon.lemmas), title),
        "title lemma": pairs.compute_dots(binarize_matrix(lexicon.lemmas), title),
        "ancestors": compute_type_similarity(predicates),
        "ancestor words": pairs.compute_dots(ancestor_words, normalize_rows(predicates)),
        "parent words": pairs.compute_dots(
            binarize_matrix(lexicon.hypernyms @ lexicon.lemmas), normalize_rows(predicates)
        ),
        "qualifier kind": mask_unqualified(compute_type_similarity(pairs.qualifiers)),
        "qualifier words": mask_unqualified(
            pairs.compute_dots(context_words, normalize_rows(pairs.qualifiers, 1))
        ),
        **_compute_lexfile_probability(
            pairs, predicates + pairs.qualifiers + LEAD_WEIGHT * pairs.leads
        ),
        **_compute_stated_type_features(pairs),
        **_compute_coarse_type_features(pairs),
    }


def _compute_coarse_type_features(pairs: CandidatePairs) -> PairFeatures:
    lexfile = col("lexfile").str.strip_prefix("noun.")
    conditions = {
        f"is {type_name}": lexfile.is_in(lexfiles) for type_name, lexfiles in COARSE_TYPES.items()
    }
    return evaluate_features(pairs.select_synset_columns(**conditions))


def _compute_stated_type_features(pairs: CandidatePairs) -> PairFeatures:
    """Return features of the head nouns that placement extracts from the article's lead."""
    lexicon = pairs.lexicon
    heads = lexicon.count_names(pairs.articles["words"], half_life=1)
    senses = heads @ lexicon.synset_names.T
    has_head = np.diff(heads.indptr)[pairs.article_rows] > 0
    ancestors = scale_columns(lexicon.proper_ancestors, lexicon.specificity)
    features = {
        "stated kind above": pairs.compute_dots(ancestors, senses),
        "stated kind itself": pairs.compute_dots(lexicon.synset_names, heads),
        "stated kind near": pairs.compute_dots(
            normalize_rows(ancestors.power(2), 1), binarize_matrix(senses @ lexicon.ancestors)
        ),
    }
    is_named = pairs.articles["named"].to_numpy()[pairs.article_rows]
    return {name: np.where(has_head, values, UNKNOWN) for name, values in features.items()} | {
        "named individual": is_named,
        "both or neither named": np.where(
            lexicon.is_instance[pairs.synset_rows], is_named, 1 - is_named
        ),
    }


def _compute_lexfile_probability(pairs: CandidatePairs, article_terms: Matrix) -> PairFeatures:
    """Return the probability of the synset's lexicographer file, by naive Bayes on glosses."""
    lexicon, synsets = pairs.lexicon, pairs.lexicon.wordnet.synsets
    lexfiles = RowGroups(synsets["lexfile"].fill_null("").rank("dense").to_numpy())
    nouns = (synsets["pos"] == "n").to_numpy()
    members = build_csr_matrix(
        lexfiles.group_indices,
        np.arange(lexicon.synset_count),
        (len(lexfiles.keys), lexicon.synset_count),
        nouns,
    )
    words = lexicon.gloss_heads + binarize_matrix(lexicon.hypernyms @ lexicon.lemmas)
    counts = (members @ words).toarray()
    prior = divide_or_default(counts.sum(axis=1) + 1, counts.sum() + 1)[:, None]
    gain = np.log((counts + PRIOR_COUNT * prior) / (counts.sum(axis=0) + PRIOR_COUNT) / prior)
    probabilities = compute_row_softmax(
        WORDS_WEIGHT * (article_terms @ gain.T) + PRIOR_WEIGHT * np.log(prior.T)
    )
    return {
        "lexfile": np.asarray(
            probabilities[pairs.article_rows, lexfiles.group_indices[pairs.synset_rows]], np.float32
        )
    }
