"""Annotate one batch of passages."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from kgbuild.storage.columns import Array
from kgbuild.wikifier.array_ops import (
    expand_ranges,
    find_sorted_rows,
    find_unique,
    pack_pairs,
    unpack_pairs,
)
from kgbuild.wikifier.methods.boosted_trees import TreeLinker
from kgbuild.wsd.candidates import NO_ENTRY, ContextConcepts, SenseCandidates
from kgbuild.wsd.entities import ArticleCandidates, link_names, list_entity_concepts
from kgbuild.wsd.given_mentions import ANY_POS, GivenSpans, add_context_words, resolve_given_spans
from kgbuild.wsd.index.schema import NOUN, AnnotatorIndex, ArticleTable
from kgbuild.wsd.lookup import WordSpans, scan_words
from kgbuild.wsd.model import ModelParameters
from kgbuild.wsd.names import CAPITALIZED_PROBABILITY, NameDetector, NameSpans
from kgbuild.wsd.readings import (
    NO_ROW,
    AnnotatedSpans,
    Reading,
    Readings,
    discount_proper_senses,
    list_word_readings,
    merge_name_readings,
)
from kgbuild.wsd.sentences import SentenceBatch
from kgbuild.wsd.spans import count_overlaps
from kgbuild.wsd.tagging import WordTagger

# Returns each candidate's probability, given the concepts of the text's other words and names.
type SenseScorer = Callable[[SenseCandidates, ContextConcepts], Array]


@dataclass(frozen=True)
class AnnotationPipeline:
    index: AnnotatorIndex
    model: ModelParameters
    articles: ArticleTable
    linker: TreeLinker | None  # None if the build has no wiki in the language
    score_senses: SenseScorer

    def annotate_texts(self, texts: Sequence[str]) -> AnnotatedSpans:
        """Return the words and names of `texts`, in order and without overlap."""
        batch = SentenceBatch(self.index, texts)
        _, words, names = self._tag_tokens(batch)
        overlap_counts = count_overlaps(
            words.first, words.end, names.first, names.end, len(batch.tokens)
        )
        word_keys, name_keys = (pack_pairs(table.first, table.end) for table in (words, names))
        is_kept = (overlap_counts == 0) | (find_sorted_rows(name_keys, word_keys) >= 0)
        words, word_keys = words.take_rows(is_kept), word_keys[is_kept]
        ranges = find_unique(np.append(word_keys, name_keys))
        word_rows, name_rows = (find_sorted_rows(keys, ranges) for keys in (word_keys, name_keys))
        readings = self._list_readings(
            batch, words, names, word_rows, name_rows, np.zeros(len(ranges), bool)
        )
        columns = batch.find_character_ranges(*unpack_pairs(ranges))
        return AnnotatedSpans(*columns, name_rows >= 0, readings)

    def annotate_given_spans(self, texts: Sequence[str], given: GivenSpans) -> AnnotatedSpans:
        """Return one result for each of `given`. The other words of `texts` are their context."""
        batch = SentenceBatch(self.index, texts)
        first, end = given.find_token_ranges(batch)
        token_count, word_rows = len(batch.tokens), np.full(len(first), NO_ROW)
        is_given = np.bincount(first, minlength=token_count) > 0
        tagger, tagged, detected = self._tag_tokens(batch, is_given)
        indices, words = resolve_given_spans(self.index.lexicon, batch, tagger, given)
        is_noun = (given.pos == ANY_POS) | (given.pos == NOUN)
        is_noun[indices] &= self.index.lexicon.entries.pos[words.entry] == NOUN
        is_free = (
            count_overlaps(tagged.first, tagged.end, detected.first, detected.end, token_count) == 0
        )
        word_rows[indices], words = add_context_words(words, tagged.take_rows(is_free), token_count)
        ranges = pack_pairs(first, end)
        detected_rows = find_sorted_rows(pack_pairs(detected.first, detected.end), ranges)
        # A span that the lexicon lacks, or that is part of a longer name, can only be an article.
        is_name_part = count_overlaps(first, end, detected.first, detected.end, token_count) > 0
        is_name = is_noun & (
            (word_rows < 0) | is_name_part & batch.is_capitalized[first] | (detected_rows >= 0)
        )
        probability = np.append(detected.probability, CAPITALIZED_PROBABILITY)[detected_rows]
        is_free = count_overlaps(detected.first, detected.end, first, end, token_count) == 0
        names = NameSpans.concat_tables(
            [NameSpans(first, end, probability).take_rows(is_name), detected.take_rows(is_free)]
        )
        order = np.argsort(names.first, kind="stable")
        name_rows = np.full(len(first), NO_ROW)
        name_rows[is_name] = np.argsort(order)[: is_name.sum()]
        has_lemma = np.fromiter(map(bool, given.lemmas), bool) & (word_rows >= 0)
        readings = self._list_readings(
            batch, words, names.take_rows(order), word_rows, name_rows, has_lemma
        )
        return AnnotatedSpans(given.passage, given.start, given.end, is_name, readings)

    def _tag_tokens(
        self, batch: SentenceBatch, is_given: Array | None = None
    ) -> tuple[WordTagger, WordSpans, NameSpans]:
        matches = scan_words(self.index.lexicon, batch)
        tagger = WordTagger(self.index, self.model, batch, matches)
        words, names = tagger.tag_words(is_given), NameSpans(*np.zeros((3, 0), np.int64))
        if self.linker:
            names = NameDetector(
                self.index, self.linker.index, batch, matches, words
            ).detect_names()
        return tagger, words, names

    def _list_readings(
        self,
        batch: SentenceBatch,
        words: WordSpans,
        names: NameSpans,
        word_rows: Array,
        name_rows: Array,
        has_given_lemma: Array,
    ) -> Readings:
        """Return the readings of each span, given its row in `words` and in `names`, or NO_ROW."""
        spans = np.flatnonzero(name_rows >= 0)
        entries = np.append(words.entry, NO_ENTRY)[word_rows[spans]]
        needs_article = ~has_given_lemma[spans] | self._has_article_choice(entries)
        is_requested = np.bincount(name_rows[spans], needs_article, len(names)) > 0
        articles = link_names(self.linker, batch, names, is_requested)
        readings = Readings.from_rows([], [])
        if (word_rows >= 0).any():
            candidates = SenseCandidates.list_senses(self.index, batch, words)
            entities = list_entity_concepts(self.articles, names, articles)
            is_requested = np.bincount(word_rows[word_rows >= 0], minlength=len(words)) > 0
            is_scored = is_requested & (candidates.segments.sizes > 1)
            probabilities = candidates.prior.copy()
            if is_scored.any():
                scored, others = candidates.split_words(is_scored)
                others = ContextConcepts.concat_tables([others, entities])
                probabilities[is_scored[candidates.word]] = self.score_senses(scored, others)
            probabilities = discount_proper_senses(candidates, probabilities)
            probabilities *= self.index.lexicon.entries.coverage[words.entry][candidates.word]
            readings = list_word_readings(candidates, probabilities).select_spans(word_rows)
        if not len(spans):
            return readings
        merged = self._merge_names(
            names.probability[name_rows[spans]],
            _group_articles(articles, name_rows[spans]),
            readings.select_spans(spans),
            entries,
            has_given_lemma[spans],
        )
        readings = Readings.concat_tables(
            [
                readings.take_rows(name_rows[readings.span] < 0),
                replace(merged, span=spans[merged.span]),
            ]
        )
        return readings.take_rows(np.argsort(readings.span, kind="stable"))

    def _has_article_choice(self, entries: Array) -> Array:
        """Return whether each of `entries` has several senses, and an article for one of them."""
        owners, senses = self._list_senses(entries)
        has_article = self.index.lexicon.senses.article[senses] != NO_ROW
        article_counts = np.bincount(owners, has_article, len(entries))
        return np.asarray((np.bincount(owners, minlength=len(entries)) > 1) & (article_counts > 0))

    def _list_senses(self, entries: Array) -> tuple[Array, Array]:
        """Return the index in `entries` and the row of each sense. NO_ENTRY has none."""
        offsets = self.index.lexicon.entries.sense_offsets
        return expand_ranges(offsets[entries.clip(0)], offsets[entries + 1])

    def _merge_names(
        self,
        name_probabilities: Array,
        articles: list[dict[int, float]],
        word_readings: Readings,
        entries: Array,
        has_given_lemma: Array,
    ) -> Readings:
        """Return the readings of names, each with its `articles` and its entry or NO_ENTRY."""
        senses = self.index.lexicon.senses
        lemma_senses: list[dict[int, int]] = [{} for _ in articles]
        owners, rows = self._list_senses(entries)
        for name, target, sense in np.transpose([owners, senses.article[rows], rows]).tolist():
            lemma_senses[name][target] = sense
        bounds = np.searchsorted(word_readings.span, np.arange(len(entries) + 1)).tolist()
        word_rows = word_readings.list_rows()
        is_capitalized = senses.is_capitalized[word_readings.sense].tolist()
        spans: list[int] = []
        merged: list[Reading] = []
        for name, (start, end) in enumerate(pairwise(bounds)):
            merged += merge_name_readings(
                float(name_probabilities[name]),
                articles[name],
                word_rows[start:end],
                is_capitalized[start:end],
                lemma_senses[name],
                allows_other_articles=not has_given_lemma[name],
            )
            spans += [name] * (len(merged) - len(spans))
        return Readings.from_rows(spans, merged)


def _group_articles(articles: ArticleCandidates, names: Array) -> list[dict[int, float]]:
    """Return the probability of each target for each of `names`."""
    groups: defaultdict[int, dict[int, float]] = defaultdict(dict)
    columns = articles.name.tolist(), articles.target.tolist(), articles.probability.tolist()
    for name, target, probability in zip(*columns, strict=True):
        groups[name][target] = probability
    return [groups[name] for name in names.tolist()]
