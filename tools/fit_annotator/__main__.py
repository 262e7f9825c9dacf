"""Refit the annotator's bundled models: python -m tools.fit_annotator OUTPUT DATA CACHE

OUTPUT is a build of Open English WordNet and English Wikipedia. DATA has `senses/semcor.jsonl.xz`,
`senses/glosses.jsonl.xz`, `senses/dev.jsonl.xz` and `wordnets/ili-map-pwn30.tab.gz`. CACHE is a
directory for the sentence encoder's vectors.

The base models are fitted twice. The first fit leaves out a quarter of SemCor, on which the rankers
then learn how far to trust them. The second fit uses all of it. `dev` sets only the temperatures.
"""

import gc
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from kgbuild.builds.annotator_index import read_linked_wiki
from kgbuild.builds.build import Build
from kgbuild.wsd.encoder_scoring import ENCODER_MODEL, compute_generic_features
from kgbuild.wsd.index.concepts import map_concepts
from kgbuild.wsd.index.schema import AnnotatorIndex
from kgbuild.wsd.index.vectors import compute_sense_vectors
from kgbuild.wsd.index.writing import build_index, list_synset_texts
from kgbuild.wsd.model import DATA_DIRECTORY, DEFAULT_MODEL, MODEL_LANGUAGE, ModelParameters
from kgbuild.wsd.segments import Segments
from tools.fit_annotator import base_models, rankers
from tools.fit_annotator.base_models import ExampleSenses, ExampleWords
from tools.fit_annotator.corpora import (
    TaggedDocument,
    detokenize_document,
    locate_tags,
    read_corpus,
    split_batches,
)
from tools.fit_annotator.encoder_model import (
    TrainingEncoder,
    add_encoder_features,
    fit_encoder_network,
)
from tools.fit_annotator.inventory import SenseInventory
from tools.fit_annotator.rankers import RankerExamples
from tools.fit_annotator.serialization import Arrays

FOLD_COUNT = 4
VERBS_ONLY_PREFIX = "brownv"  # the part of SemCor in which only verbs are tagged


@dataclass(frozen=True)
class BaseFit:
    arrays: Arrays
    encoder_arrays: Arrays
    index: AnnotatorIndex
    senses: pl.DataFrame


class AnnotatorTrainer:
    def __init__(self, build: Build, data: Path, cache: Path) -> None:
        self._build = build
        self._semcor, self._glosses, self._dev = (
            read_corpus(data / "senses" / f"{name}.jsonl.xz")
            for name in ("semcor", "glosses", "dev")
        )
        self._inventory = SenseInventory(build.wordnet, data / "wordnets" / "ili-map-pwn30.tab.gz")
        mapping = map_concepts(
            build.wordnet,
            ModelParameters(self._inventory.count_tags(self._semcor[:1], self._glosses[:1])),
        )
        self._encoder = TrainingEncoder(cache, list_synset_texts(mapping))
        self._word_arrays = self._encoder.build_word_vectors(self._semcor + self._glosses)
        self._semcor_vectors = self._encoder.encode_tags("semcor", self._semcor)
        self._dev_vectors = self._encoder.encode_tags("dev", self._dev)

    def fit_rankers(self) -> tuple[Arrays, Arrays]:
        """Return the rankers of the default model and of the encoder's model."""
        held_out = self._semcor[::FOLD_COUNT]
        fit = self._fit_base_models([d for n, d in enumerate(self._semcor) if n % FOLD_COUNT])
        model = ModelParameters(fit.arrays)
        without_wikipedia = self._build_index(fit.arrays, with_wikipedia=False)[0]
        for label, index in (
            ("without Wikipedia", without_wikipedia),
            ("with Wikipedia", fit.index),
        ):
            blind_index = rankers.hide_held_out_ranks(index, fit.senses, held_out)
            examples = rankers.extract_ranker_examples(blind_index, model, fit.senses, held_out)
            arrays = rankers.fit_named_ranker("english", examples)
            dev = rankers.extract_ranker_examples(index, model, fit.senses, self._dev)
            rankers.report_accuracy(f"three quarters of SemCor, {label}", arrays, "english", dev)
        translated = rankers.simulate_translation(_select_fully_tagged(held_out), fit.senses)
        multilingual = rankers.extract_ranker_examples(
            fit.index, model, fit.senses, translated, is_multilingual=True
        )
        arrays |= rankers.fit_named_ranker("multilingual", multilingual)
        examples = add_encoder_features(
            examples, self._encoder, fit.index, self._semcor_vectors, fit.encoder_arrays
        )
        arrays |= rankers.fit_named_ranker("encoder", _convert_to_generic(examples, arrays))
        return arrays, rankers.fit_named_ranker("ranker", examples)

    def fit_final_models(self, arrays: Arrays, encoder_arrays: Arrays) -> dict[str, Arrays]:
        """Return both models by file name, given the results of `fit_rankers`."""
        fit = self._fit_base_models(self._semcor)
        dev = rankers.extract_ranker_examples(
            fit.index, ModelParameters(fit.arrays), fit.senses, self._dev
        )
        dev = add_encoder_features(
            dev, self._encoder, fit.index, self._dev_vectors, fit.encoder_arrays
        )
        arrays = rankers.calibrate_ranker(arrays, "english", dev)
        arrays = rankers.calibrate_ranker(arrays, "encoder", _convert_to_generic(dev, arrays))
        encoder_arrays = rankers.calibrate_ranker(encoder_arrays, "ranker", dev)
        return {
            DEFAULT_MODEL: fit.arrays | arrays,
            ENCODER_MODEL: fit.encoder_arrays | encoder_arrays,
        }

    def _build_index(
        self, arrays: Arrays, *, with_wikipedia: bool = True
    ) -> tuple[AnnotatorIndex, pl.DataFrame]:
        model = ModelParameters(arrays)
        mapping = map_concepts(self._build.wordnet, model)
        wiki = (
            read_linked_wiki(self._build, self._build.wikipedia, mapping)
            if with_wikipedia
            else None
        )
        return build_index(mapping, model, [wiki] if wiki else [], MODEL_LANGUAGE, wiki)

    def _fit_tagger(
        self,
        index: AnnotatorIndex,
        model: ModelParameters,
        keys: list[str],
        documents: list[TaggedDocument],
    ) -> Arrays:
        corpora = {
            True: _select_fully_tagged(documents),
            False: base_models.select_example_sentences(self._glosses),
        }
        examples = [
            base_models.extract_tagger_examples(
                locate_tags(index, model, keys, batch, with_context=False),
                batch,
                is_complete=is_complete,
            )
            for is_complete, corpus in corpora.items()
            for batch in split_batches(corpus)
        ]
        return base_models.fit_tagger(examples)

    def _fit_base_models(self, documents: list[TaggedDocument]) -> BaseFit:
        arrays = self._word_arrays | self._inventory.count_tags(documents, self._glosses)
        arrays |= base_models.create_untrained_arrays(arrays["word_vectors"].shape[1])
        index, senses = self._build_index(arrays)
        model, keys = ModelParameters(arrays), senses["key"].to_list()
        documents = [detokenize_document(d) if n % 2 else d for n, d in enumerate(documents)]

        def extract_examples(
            corpus: list[TaggedDocument], *, is_gloss: bool
        ) -> list[tuple[ExampleWords, ExampleSenses]]:
            batches = (
                locate_tags(index, model, keys, batch, with_context=False)
                for batch in split_batches(corpus)
            )
            return [
                base_models.extract_sense_examples(batch, is_gloss=is_gloss) for batch in batches
            ]

        corpus_examples = extract_examples(documents, is_gloss=False)
        examples = _concat_examples(
            corpus_examples + extract_examples(self._glosses, is_gloss=True)
        )
        glosses = index.vectors.gloss
        arrays = (
            arrays
            | self._fit_tagger(index, model, keys, documents)
            | base_models.fit_collocations(*examples)
        )
        arrays |= base_models.fit_network(
            "context", index, *examples, glosses, base_models.CONTEXT_SETTINGS
        )
        sense_vectors = compute_sense_vectors(index.concepts, glosses, ModelParameters(arrays))
        index = replace(index, vectors=replace(index.vectors, sense=sense_vectors))
        encoder_arrays = fit_encoder_network(
            self._encoder, index, self._semcor_vectors, *_concat_examples(corpus_examples)
        )
        return BaseFit(arrays, encoder_arrays, index, senses)


def _select_fully_tagged(documents: list[TaggedDocument]) -> list[TaggedDocument]:
    return [document for document in documents if not document.id.startswith(VERBS_ONLY_PREFIX)]


def _concat_examples(
    batches: list[tuple[ExampleWords, ExampleSenses]],
) -> tuple[ExampleWords, ExampleSenses]:
    words, senses = zip(*batches, strict=True)
    return ExampleWords.concat_tables(words), ExampleSenses.concat_tables(senses)


def _convert_to_generic(examples: RankerExamples, arrays: Arrays) -> RankerExamples:
    segments = Segments(examples.sizes)
    base = segments.compute_softmax(rankers.compute_logits(arrays, "english", examples))
    return replace(examples, features=compute_generic_features(examples.features, base, segments))


if __name__ == "__main__":
    gc.disable()  # the corpora are a million tuples, which every collection would scan
    trainer = AnnotatorTrainer(Build.open(sys.argv[1]), Path(sys.argv[2]), Path(sys.argv[3]))
    for name, model_arrays in trainer.fit_final_models(*trainer.fit_rankers()).items():
        # Git and wheels compress the file anyway, and each process would have to decompress it.
        np.savez(DATA_DIRECTORY / f"{name}.npz", **model_arrays)
