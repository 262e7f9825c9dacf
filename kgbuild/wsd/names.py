"""Find the spans of a text that may be proper names.

A capital inside a sentence marks a name. At the start of a sentence, in a headline and in text
without capitals, the evidence is how the wiki's articles capitalize the same words.
"""

from dataclasses import dataclass

import numpy as np

from kgbuild.language.words import load_language_data
from kgbuild.storage.columns import Array
from kgbuild.wikifier.array_ops import (
    ArrayTable,
    compute_offsets,
    expand_ranges,
    find_sorted_rows,
    pack_pairs,
    sum_columns,
)
from kgbuild.wikifier.index.schema import WikifierIndex
from kgbuild.wikifier.text.hashing import find_keys
from kgbuild.wikifier.text.tokenizer import LOWER, MIXED
from kgbuild.wsd.index.schema import NOUN, AnnotatorIndex
from kgbuild.wsd.lookup import WordSpans
from kgbuild.wsd.sentences import SentenceBatch
from kgbuild.wsd.spans import select_leftmost_spans

# The probability that a span is a name if its capital is informative.
CAPITALIZED_PROBABILITY = 0.9
# The minimum probability of a name that has an uninformative capital, and that has no capital.
MIN_CAPITALIZED_PROBABILITY, MIN_UNCASED_PROBABILITY = 0.45, 0.8
# A phrase such as `The American` is no name unless this share of its uses are links.
MIN_LINK_RATE = 0.1
MAX_NAME_TOKENS = 12
PERSON_LEXFILE = 18


@dataclass(frozen=True)
class NameSpans(ArrayTable):
    first: Array
    end: Array
    probability: Array  # that the span is a name rather than an ordinary word


class NameDetector:
    """`matches` are all of the lexicon's matches in `batch`, and `words` the tagger's choices."""

    def __init__(
        self,
        index: AnnotatorIndex,
        wiki: WikifierIndex,
        batch: SentenceBatch,
        matches: WordSpans,
        words: WordSpans,
    ) -> None:
        self._index, self._wiki, self._batch, self._words = index, wiki, batch, words
        common = matches.take_rows(index.lexicon.entries.has_lowercase_sense[matches.entry])
        self._common_spans = np.sort(pack_pairs(common.first, common.end))
        self._is_common = ~batch.is_content_word | batch.is_number
        self._is_common[common.first[common.end - common.first == 1]] = True
        language = load_language_data(index.lexicon.tokenizer.language.tag)
        capitalizes_nouns = language.get("isa", {}).get("capitalised_nouns", False)
        self._is_informative = batch.is_capitalized & ~(batch.is_headline | capitalizes_nouns)
        self._is_informative &= ~batch.is_initial | (batch.tokens.shape == MIXED)
        self._ignores_usage = capitalizes_nouns

    def detect_names(self) -> NameSpans:
        """Return sorted spans that do not overlap and are not inside a longer word."""
        phrases, token_probability = self._scan_wiki_names()
        is_class, is_role = self._classify_words()
        positions = np.flatnonzero((token_probability > 0) & ~is_class)
        singles = NameSpans(positions, positions + 1, token_probability[positions])
        names = NameSpans.concat_tables([phrases, singles])
        names = names.take_rows(np.lexsort((-names.end, names.first)))
        word_first, word_end = np.zeros((2, len(token_probability)), np.int64)
        owners, positions = expand_ranges(self._words.first, self._words.end)
        word_first[positions], word_end[positions] = (
            self._words.first[owners],
            self._words.end[owners],
        )
        is_inside_word = (word_end[names.first] >= names.end) & (
            word_end[names.first] - word_first[names.first] > names.end - names.first
        )
        names = names.take_rows(~is_inside_word)
        return self._join_adjacent(
            names.take_rows(select_leftmost_spans(names.first, names.end)), is_role
        )

    def _scan_wiki_names(self) -> tuple[NameSpans, Array]:
        """Return the wiki's names of several tokens, and each token's probability as a name."""
        batch, wiki = self._batch, self._wiki
        first, end, keys = batch.tokens.scan_names(batch.tokens.word, wiki.name_filter)
        may_be_name = (batch.is_capitalized | batch.is_uncased)[first]
        first, end = first[may_be_name], end[may_be_name]
        rows = find_keys(wiki.names.keys, keys[may_be_name])
        is_valid = (rows >= 0) & (batch.sentence[first] == batch.sentence[end - 1])
        first, end, rows = first[is_valid], end[is_valid], rows[is_valid]

        def count_tokens(mask: Array) -> Array:
            offsets = compute_offsets(mask)
            return np.asarray(offsets[end] - offsets[first])

        has_title = wiki.names.has_title_match[rows]
        is_known = has_title | (sum_columns(wiki.names.links[rows]) > 1)
        is_word = find_sorted_rows(self._common_spans, pack_pairs(first, end)) >= 0
        # In a script without spaces every character is a token, and most of them are words.
        is_unspaced = batch.tokens.is_attached[first + 1] & (end - first > 1)
        prior = ((count_tokens(~self._is_common) > 0) | is_unspaced) & ~is_word
        usage = wiki.usage.document_frequency[rows] * (not self._ignores_usage)
        usage[is_unspaced] = 0
        probability = (sum_columns(usage) - usage[:, LOWER] + prior) / (sum_columns(usage) + 1)
        is_uncased_name = (
            batch.is_uncased[first] & has_title & (probability >= MIN_UNCASED_PROBABILITY)
        )
        is_single = end - first == 1
        token_probability = (~self._is_common).astype(float)
        token_probability[first[is_single]] = probability[is_single]
        is_name = batch.is_capitalized & (token_probability >= MIN_CAPITALIZED_PROBABILITY)
        is_name[first[is_single & is_uncased_name]] = True
        token_probability = np.maximum(
            token_probability * is_name, CAPITALIZED_PROBABILITY * self._is_informative
        )
        is_acronym = self._is_informative & (batch.tokens.shape == MIXED)
        token_probability *= batch.is_content_word | is_acronym

        is_abbreviation_stop = (batch.first_character == ord(".")) & np.roll(
            batch.is_capitalized & (batch.tokens.end - batch.tokens.start == 1), 1
        )
        ends_like_name = batch.is_capitalized | batch.is_number | is_abbreviation_stop
        is_informative = count_tokens(self._is_informative & batch.is_content_word) > 0
        # `In Paris` is a title too, but the preposition's capital only starts the sentence.
        is_informative &= self._is_informative[first] | batch.is_content_word[first]
        is_phrase = batch.is_capitalized[first] & ends_like_name[end - 1]
        is_linked = sum_columns(wiki.names.prose_links[rows]) >= MIN_LINK_RATE * sum_columns(usage)
        is_phrase &= is_informative | is_linked & (probability >= MIN_UNCASED_PROBABILITY)
        is_phrase = (is_phrase & is_known | is_uncased_name) & ~is_single
        is_phrase &= ~is_abbreviation_stop[first + 1] | (end - first > 2)  # an initial
        probability = np.maximum(probability, CAPITALIZED_PROBABILITY * is_informative)
        return NameSpans(first, end, probability).take_rows(is_phrase), token_probability

    def _classify_words(self) -> tuple[Array, Array]:
        """Return token masks of capitalized classes (`Friday`) and of roles (`President`)."""
        index, words = self._index, self._words
        words = words.take_rows(
            (words.end - words.first == 1) & self._batch.is_capitalized[words.first]
        )
        offsets, senses = index.lexicon.entries.sense_offsets, index.lexicon.senses
        owners, rows = expand_ranges(offsets[words.entry], offsets[words.entry + 1])
        has_instance = np.bincount(owners, index.concepts.is_instance[senses.concept[rows]]) > 0
        first_sense = offsets[words.entry]
        is_class, is_role = np.zeros((2, len(self._batch.tokens)), bool)
        is_class[words.first] = (
            ~has_instance & ~index.lexicon.entries.has_lowercase_sense[words.entry]
        )
        is_class[words.first] |= senses.is_capitalized[first_sense] & (
            index.lexicon.entries.pos[words.entry] != NOUN
        )
        is_role[words.first] = index.concepts.lexfile[senses.concept[first_sense]] == PERSON_LEXFILE
        is_role[words.first] &= ~index.concepts.is_instance[senses.concept[first_sense]]
        return is_class, is_role

    def _join_adjacent(self, names: NameSpans, is_role: Array) -> NameSpans:
        """Join single words into names that the wiki lacks, such as `Ada K. Quill`."""
        tokens, first, end = self._batch.tokens, names.first, names.end
        is_initial_letter = (tokens.end - tokens.start)[first] == 1
        next_token = end + (is_initial_letter & (self._batch.first_character[end] == ord(".")))
        is_single = end - first == 1
        precedes_name = np.zeros(len(names), bool)
        precedes_name[:-1] = (next_token[:-1] == first[1:]) & (
            np.diff(self._batch.sentence[first]) == 0
        )
        is_title = is_single & is_role[first] & precedes_name
        is_continued = is_single & precedes_name & ~is_title & np.roll(is_single & ~is_title, -1)
        is_continued &= self._batch.is_capitalized[first]
        starts = np.flatnonzero(~np.roll(is_continued, 1))
        joined = NameSpans(
            first[starts], end[~is_continued], np.maximum.reduceat(names.probability, starts)
        )
        is_letter = is_initial_letter[starts] & (joined.end - joined.first == 1)
        return joined.take_rows(
            ~is_title[starts] & ~is_letter & (joined.end - joined.first <= MAX_NAME_TOKENS)
        )
