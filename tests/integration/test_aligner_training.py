"""Aligner training and evaluation on a synthetic language.

In its wiki, a word's second sense has the unqualified title. Only a trained model can know that.
"""

import json
import random

import pytest
from helpers import run_cli, run_cli_process, write_wiki, write_wordnet

import kgbuild

ENCODER = "Xenova/all-MiniLM-L6-v2"
SSSOM_HEADER = "subject_id\tpredicate_id\tobject_id\tpredicate_modifier\n"


def generate_words(count, seed):
    rng = random.Random(seed)
    syllables = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aou"]
    words = ("".join(rng.choices(syllables, k=4)) + "k" for _ in range(2 * count))
    return list(dict.fromkeys(words))[:count]


WORDS, FILLER_WORDS = generate_words(300, 0), generate_words(50, 1)
TRAIN_WORDS, TEST_WORDS = WORDS[:200], WORDS[200:]


def get_title(word, sense):
    return word.capitalize() + (" (thing)" if sense == 1 else "")


def format_mapping(word, sense, page_sense):
    """Return an SSSOM row that accepts the pair if the senses match, and rejects it otherwise."""
    page_id, modifier = 2 * WORDS.index(word) + page_sense, "" if sense == page_sense else "Not"
    return f"synset:{word}{sense}-n\tskos:closeMatch\tarticle:{page_id}\t{modifier}\n"


def write_complete_gold(path, words):
    rows = (f"{word}{sense}-n\t{get_title(word, sense)}\n" for word in words for sense in (1, 2))
    path.write_text("synset\tarticles\n" + "".join(rows))
    return path


def write_sample_gold(path, words):
    rows = (f"{word}1-n\t{get_title(word, 1)}\t{get_title(word, 2)}\n" for word in words)
    path.write_text("synset\tarticles\trejected\n" + "".join(rows))
    return path


def write_verdicts(path, words):
    rows = (
        format_mapping(word, sense, page_sense)
        for word in words
        for sense in (1, 2)
        for page_sense in (1, 2)
    )
    path.write_text(SSSOM_HEADER + "".join(rows))
    return path


def compute_test_f1(build, directory):
    gold_path = write_complete_gold(directory / "test.tsv", TEST_WORDS)
    return kgbuild.evaluate("alignment", gold_path, output=build.path, grid="none")["all"]["f1"]


@pytest.fixture(scope="module")
def build_synthetic_graph(tmp_path_factory):
    """A function that builds with the given settings, always in the same output directory."""
    directory, rng = tmp_path_factory.mktemp("synthetic"), random.Random(2)
    synsets, pages = {}, {}
    for word in WORDS:
        for sense in (1, 2):
            gloss, lead = (" ".join(rng.choices(FILLER_WORDS, k=6)) for _ in range(2))
            synsets[f"{word}{sense}-n"] = [word], gloss, []
            pages[get_title(word, sense)] = f"A '''{word}''' is a {lead}."
    paths = write_wordnet(directory / "wn.xml", synsets), write_wiki(directory / "wiki.xml", pages)
    return lambda **settings: kgbuild.build(*paths, output=directory / "out", jobs=1, **settings)


@pytest.fixture(scope="module")
def training_run(build_synthetic_graph, tmp_path_factory):
    """The gold paths, model path and JSON summary of one `kgbuild train` run."""
    directory, output = tmp_path_factory.mktemp("training"), build_synthetic_graph().path
    gold_paths = (
        write_complete_gold(directory / "complete.tsv", TRAIN_WORDS[:120]),
        write_sample_gold(directory / "sample.tsv", TRAIN_WORDS[120:]),
    )
    model_path = directory / "model.json"
    process = run_cli("train", *gold_paths, "--model", model_path, "--json", "--output", output)
    return gold_paths, model_path, json.loads(process.stdout)


@pytest.fixture(scope="module")
def adaptation_run(build_synthetic_graph, tmp_path_factory):
    """The verdicts path, model path and stdout of training on a curated build."""
    directory = tmp_path_factory.mktemp("adaptation")
    verdicts_path = write_verdicts(directory / "curated.tsv", TRAIN_WORDS[:25])
    output, model_path = build_synthetic_graph(curated=verdicts_path).path, directory / "model.json"
    process = run_cli_process("train", "--model", model_path, "--output", output)
    return verdicts_path, model_path, process.stdout


@pytest.fixture(scope="module")
def evaluation_run(build_synthetic_graph, tmp_path_factory):
    """The output directory and JSON scores of one `kgbuild evaluate alignment` run."""
    gold_path = write_sample_gold(tmp_path_factory.mktemp("evaluation") / "gold.tsv", TEST_WORDS)
    output = build_synthetic_graph().output_directory
    process = run_cli_process("evaluate", "alignment", gold_path, "--json", "--output", output)
    return output, json.loads(process.stdout)


def test_summary_counts_the_examples_of_all_gold_files(training_run):
    gold_paths, _, summary = training_run
    # A sample gives no labels for the other synsets of its articles.
    assert (summary["right"], summary["wrong"], summary["adapted"]) == (240 + 80, 240 + 80, False)
    assert list(summary["by_file"]) == list(map(str, gold_paths))


def test_training_is_deterministic(build_synthetic_graph, training_run):
    gold_paths, model_path, _ = training_run
    expected = model_path.read_bytes()
    kgbuild.train(gold_paths, model_path, output=build_synthetic_graph().path)
    assert model_path.read_bytes() == expected


def test_trained_model_generalises_to_unseen_words(build_synthetic_graph, training_run, tmp_path):
    _, model_path, _ = training_run
    assert compute_test_f1(build_synthetic_graph(), tmp_path) < 0.5
    assert compute_test_f1(build_synthetic_graph(model=model_path), tmp_path) > 0.9


def test_training_requires_gold_or_verdicts(build_synthetic_graph, tmp_path):
    with pytest.raises(kgbuild.KgbuildError, match="has no verdicts"):
        kgbuild.train([], tmp_path / "model.json", output=build_synthetic_graph().path)


def test_few_verdicts_adapt_the_bundled_model(build_synthetic_graph, adaptation_run, tmp_path):
    _, model_path, stdout = adaptation_run
    assert "adapted the bundled model, on 50 right and 50 wrong pairs" in stdout
    assert compute_test_f1(build_synthetic_graph(model=model_path), tmp_path) > 0.8


def test_verdicts_from_file_and_build_give_the_same_model(
    build_synthetic_graph, adaptation_run, tmp_path
):
    verdicts_path, expected_path, _ = adaptation_run
    model_path = tmp_path / "model.json"
    kgbuild.train([], model_path, curated=verdicts_path, output=build_synthetic_graph().path)
    assert model_path.read_bytes() == expected_path.read_bytes()


def test_verdicts_imply_no_negative_examples(build_synthetic_graph, tmp_path):
    rows = [format_mapping(word, 1, 1) for word in TRAIN_WORDS[:6]]
    rows.append(f"synset:{TEST_WORDS[0]}1-n\tskos:closeMatch\tsssom:NoTermFound\t\n")
    (path := tmp_path / "rows.tsv").write_text(SSSOM_HEADER + "".join(rows))
    output, model_path = build_synthetic_graph().path, tmp_path / "model.json"
    as_verdicts = kgbuild.train([], model_path, curated=[path], output=output)
    as_gold = kgbuild.train(path, model_path, output=output)
    assert (as_verdicts["right"], as_verdicts["wrong"]) == (6, 2)
    assert (as_gold["right"], as_gold["wrong"]) == (6, 2 + 6 * 2)


@pytest.mark.parametrize("command", ["evaluate", "train"])
def test_unresolved_gold_rows_are_reported(build_synthetic_graph, tmp_path, command):
    gold_path = write_complete_gold(tmp_path / "gold.tsv", TRAIN_WORDS[:3])
    unresolved_rows = f"gone-n\t{get_title(TEST_WORDS[0], 1)}\n{TEST_WORDS[1]}1-n\tNowhere\n"
    gold_path.write_text(gold_path.read_text() + unresolved_rows)
    arguments = {"evaluate": ["alignment", "--grid", "none"], "train": ["--model", tmp_path / "m"]}
    output = build_synthetic_graph().path
    stderr = run_cli(command, *arguments[command], gold_path, "--output", output).stderr
    assert "synset is not in the wordnet (1): 'gone-n' on line 8" in stderr
    assert "not in the wiki (1): 'Nowhere' on line 9" in stderr


def test_gold_for_another_wordnet_is_rejected(build_synthetic_graph, tmp_path):
    (gold_path := tmp_path / "gold.tsv").write_text("synset\tarticles\ngone-n\tNowhere\n")
    with pytest.raises(kgbuild.KgbuildError, match="only 0 of 1 rows have a synset id"):
        kgbuild.evaluate("alignment", gold_path, output=build_synthetic_graph().path)


def test_training_does_not_overwrite_other_files(build_synthetic_graph, tmp_path):
    gold_path = write_complete_gold(tmp_path / "gold.tsv", TRAIN_WORDS)
    expected = gold_path.read_bytes()
    with pytest.raises(kgbuild.KgbuildError, match="not a valid model file"):
        kgbuild.train(gold_path, gold_path, output=build_synthetic_graph().path)
    assert gold_path.read_bytes() == expected


def test_evaluation_counts_the_gold_synsets(evaluation_run):
    _, scores = evaluation_run
    assert scores["all"]["n"] == len(TEST_WORDS)


def test_evaluation_includes_a_random_baseline(evaluation_run):
    _, scores = evaluation_run
    assert 0.3 < scores["baselines"][0]["f1"] < 0.7  # each synset has two candidates


def test_evaluation_includes_the_published_variants(evaluation_run):
    _, scores = evaluation_run
    assert len(scores["grid"]) == 80


def test_evaluation_writes_a_calibration_plot(evaluation_run):
    output, _ = evaluation_run
    assert "<polyline" in (output / "evaluation/calibration.svg").read_text()


@pytest.fixture(scope="module")
def encoder_build(build_synthetic_graph):
    try:
        return build_synthetic_graph(encoder=ENCODER)
    except kgbuild.KgbuildError as error:
        if "model hub" not in str(error):
            raise
        pytest.skip(str(error))


def test_encoder_rescores_only_uncertain_pairs(build_synthetic_graph, encoder_build):
    def read_confidences(build):
        return build.candidates.select("confidence").collect().to_series()

    rescored = read_confidences(encoder_build)
    assert list(encoder_build.output_directory.glob("cache/vectors/*/vectors.sqlite"))
    baseline = read_confidences(build_synthetic_graph())
    changed = baseline.filter(baseline != rescored)
    assert len(changed)
    assert changed.is_between(0.1, 0.9).all()
