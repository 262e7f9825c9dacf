"""Features that compare a candidate with the likely matches of the column's other names."""

from functools import cached_property

import numpy as np

from kgbuild.learning.matrices import Matrix, build_csr_matrix, scale_columns
from kgbuild.reconciliation.candidates import Candidates
from kgbuild.reconciliation.row_features import Features, compute_pair_dots
from kgbuild.storage.columns import Array

PRIOR_ROW_COUNT = 2.0  # pseudo-count that keeps a short column from being trusted
CASE_PRIOR_ROW_COUNT = 50.0  # the same for letter case, in a column that uses both cases
NAMED_PROBABILITY = 0.75  # of a capitalized name, and its complement for a lower-case name


class ColumnProfile:
    """The distribution of classes and terms in a column, given each candidate's probability.

    A row's own name is excluded from its features, so that it cannot confirm itself.
    """

    def __init__(self, candidates: Candidates, probabilities: Array) -> None:
        self._candidates, self._concepts = candidates, candidates.concepts
        self._probabilities = probabilities
        name_ids, self._index = candidates.name_ids, candidates.concepts.index
        shape = len(name_ids), len(self._concepts.nodes)
        # Each row votes for its name, so repeated rows count once.
        self._votes = build_csr_matrix(
            candidates.rows, candidates.concept_rows, shape, probabilities
        )
        self._concept_masses = (1 / np.bincount(name_ids)[name_ids]) @ self._votes
        self.total_mass = float(self._concept_masses.sum())
        row_masses = self._votes.sum(axis=1)
        self._other_masses = (self.total_mass - row_masses).clip(0)[candidates.rows]

    @cached_property
    def class_masses(self) -> Array:
        """The expected number of names under each synset."""
        return np.asarray(self._concept_masses @ self._concepts.ancestors)

    def compute_features(self, row_features: Features) -> Features:
        overlaps = row_features["context_in_text"] + row_features["context_in_classes"]
        return {
            "context_deficit": (self._compute_mean(overlaps) - overlaps).clip(0)
            * row_features["has_context"]
            * self._get_reliability(),
            "class_deficit": self._compute_class_deficits(),
            "lexfile_lift": self._compute_lexfile_lifts(),
            "coverage": self._compute_coverage(),
            "topic_fit": self._compute_topic_fits(),
            "named_fit": self._compute_named_fits(),
        }

    def _sum_over_other_names(self, by_concept: Matrix) -> Array:
        """Return the dot product of each candidate with the other names, in `by_concept` space."""
        totals = by_concept @ (self._concept_masses @ by_concept)
        own = self._votes @ by_concept
        own.sort_indices()
        candidates = self._candidates
        others = totals[candidates.concept_rows] - compute_pair_dots(own, by_concept, candidates)
        return np.asarray(others.clip(0))

    def _compute_class_deficits(self) -> Array:
        """Return how much of the column's shared class information each candidate lacks."""
        fractions = self.class_masses / max(self.total_mass, 1)
        # Squaring emphasizes the classes that most names share over those of a minority.
        weights = (self._index.class_information + 0.1) * fractions * (self.class_masses > 1.5)
        ancestors = self._concepts.ancestors
        scaled = scale_columns(ancestors, np.sqrt(weights))
        scaled.eliminate_zeros()
        fits = self._sum_over_other_names(scaled) / (self._other_masses + PRIOR_ROW_COUNT)
        # A dot product of this length would wake BLAS's threads, which then spin.
        typical = float((weights * fractions**2).sum()) * self._get_reliability()
        deficits = (typical - fits).clip(0) / (typical + 0.3)
        has_class = np.diff(ancestors.indptr)[self._candidates.concept_rows] > 0
        return np.asarray(np.where(has_class, deficits, deficits / 2))

    def _compute_mean(self, values: Array) -> float:
        """Return the mean of the candidates' `values`, weighted by their probabilities."""
        return float(values @ self._probabilities) / max(float(self._probabilities.sum()), 1e-6)

    def _get_reliability(self) -> Array:
        return np.asarray(self._other_masses / (self._other_masses + PRIOR_ROW_COUNT))

    def _compute_fractions(self, codes: Array, priors: Array, prior_count: float) -> Array:
        """Return the smoothed fraction of other names that share each candidate's code."""
        shape = len(codes), int(codes.max(initial=0)) + 1
        counts = self._sum_over_other_names(build_csr_matrix(np.arange(len(codes)), codes, shape))
        return np.asarray((counts + prior_count * priors) / (self._other_masses + prior_count))

    def _compute_lexfile_lifts(self) -> Array:
        codes = self._index.lexfiles[self._concepts.nodes]
        priors = self._index.lexfile_fractions[codes][self._candidates.concept_rows]
        fractions = self._compute_fractions(codes, priors, PRIOR_ROW_COUNT)
        lifts = np.log((fractions + 0.01) / (priors + 0.01))
        return np.where(codes[self._candidates.concept_rows] > 0, lifts, 0)

    def _compute_coverage(self) -> Array:
        """Return the log odds that another name of the column has a match."""
        other_count = self._candidates.name_ids.max(initial=0) * (self.total_mass > 0)
        unmatched_masses = (other_count - self._other_masses).clip(0)
        return np.asarray(
            np.log((self._other_masses + PRIOR_ROW_COUNT) / (unmatched_masses + PRIOR_ROW_COUNT))
        )

    def _compute_topic_fits(self) -> Array:
        """Return the log ratio of each candidate's mean cosine with other names to the average."""
        cosines = self._sum_over_other_names(
            self._concepts.compact_topics
        ) / self._other_masses.clip(1)
        average = self._compute_mean(cosines)
        return np.asarray(np.log((cosines + 0.005) / (average + 0.005)) * self._get_reliability())

    def _compute_named_fits(self) -> Array:
        """Return the log probability that each row is an instance, or a class, as its candidate."""
        candidates, is_named = self._candidates, self._index.is_named[self._concepts.nodes]
        is_upper, is_lower = (
            candidates.names.str.contains(pattern).to_numpy()
            for pattern in (r"^\p{Lu}", r"^\p{Ll}")
        )
        named_priors = 0.5 + (NAMED_PROBABILITY - 0.5) * (1.0 * is_upper - is_lower)
        priors = named_priors[candidates.rows]
        priors = np.where(is_named[candidates.concept_rows], priors, 1 - priors)
        uses_both_cases = min(is_upper.mean(), is_lower.mean()) >= 0.1
        prior_count = CASE_PRIOR_ROW_COUNT if uses_both_cases else PRIOR_ROW_COUNT
        return np.asarray(
            np.log(2 * self._compute_fractions(is_named.astype(int), priors, prior_count) + 0.05)
        )
