"""The accuracy of a full build, measured with the scorer that accompanies the gold data."""

import json
import shutil
import subprocess
import sys
from contextlib import suppress

import polars as pl
import pytest
from helpers import ServerProcess, query_column, run_cli_process
from scipy.stats import spearmanr
from SPARQLWrapper import JSON, SPARQLWrapper

import kgbuild
from kgbuild.api.build import prepare_inputs
from kgbuild.api.disk_estimate import estimate_disk_bytes
from kgbuild.builds.layout import OutputLayout
from kgbuild.config import read_settings
from kgbuild.evaluation.alignment_gold import read_alignment_gold
from kgbuild.evaluation.alignment_links import evaluate_scored_candidates
from kgbuild.io.files import read_text
from kgbuild.pipeline.progress import Progress
from kgbuild.pipeline.publishing import lock_output_directory
from kgbuild.pipeline.run import run_stages
from kgbuild.sources.wikipedia.dump import find_dump_files
from kgbuild.stages import STAGES
from kgbuild.tables.alignment import SCORES
from kgbuild.tables.wikipedia import WIKIPEDIA
from kgbuild.tables.wordnet import Wordnet

OEWN = "wordnets/english-wordnet-2024.xml.gz"


class StoreProgressRecorder(Progress):
    def __init__(self):
        self.total, self.advances = None, []

    def start(self, task, total=None):
        if task == "store" and total:
            self.total = total

    def advance(self, task, amount=1):
        self.advances += [amount] * (task == "store")


@pytest.fixture(scope="module")
def store_progress():
    return StoreProgressRecorder()


@pytest.fixture(scope="module")
def real_build(data, store_progress, tmp_path_factory):
    output = tmp_path_factory.mktemp("real")
    yield kgbuild.build(data / OEWN, data / "wikipedia", output=output, progress=store_progress)
    shutil.rmtree(output)


def run_scorer(data, *args):
    return json.loads(subprocess.check_output([sys.executable, data.parent / "score.py", *args]))


def test_disk_estimate_is_within_20_percent_of_usage(real_build, data):
    actual_bytes = (
        int(subprocess.check_output(["du", "-sk", real_build.output_directory]).split()[0]) * 1024
    )
    estimated_bytes = estimate_disk_bytes([data / OEWN], find_dump_files([data / "wikipedia"]))
    assert estimated_bytes == pytest.approx(actual_bytes, rel=0.2)


def test_loading_the_store_reports_its_progress(real_build, store_progress):
    assert len(store_progress.advances) > 5
    assert sum(store_progress.advances) == store_progress.total


def test_graph_contains_every_synset(real_build):
    count = kgbuild.query(
        "SELECT (COUNT(*) AS ?n) { ?s a ontolex:LexicalConcept }", output=real_build.path
    )
    assert count == [{"n": 120_630}]


def test_most_unaligned_articles_are_placed(real_build):
    summary = real_build.manifest["summary"]
    assert summary["placed_articles"] >= 0.7 * summary["unaligned_articles"]


def test_synsets_get_induced_hypernyms(real_build):
    assert query_column(real_build.path, "?x kg:inducedHypernym ?o ; a ontolex:LexicalConcept")


def test_some_synsets_link_to_several_articles(real_build):
    assert kgbuild.query("several-articles", output=real_build.path)


def test_alignment_on_the_random_sample(real_build, data):
    gold = data / "alignment/sample-dev.tsv"
    scores = run_scorer(data, "sample", gold, real_build.path / "alignment.sssom.tsv")
    assert scores["all"]["f1"] >= 0.92
    assert scores["polysemous"]["f1"] >= 0.85
    assert scores["calibration_error"] <= 0.04
    assert scores["confident"]["p"] >= 0.97
    assert scores["confident"]["r"] >= 0.70
    evaluation = kgbuild.evaluate("alignment", gold, output=real_build.path, grid="none")
    assert all(
        scores[subset] == evaluation[subset] for subset in ("all", "polysemous", "confident")
    )
    assert evaluation["link_calibration_error"] == pytest.approx(
        scores["calibration_error"], abs=0.002
    )


def test_alignment_where_public_sources_agree(real_build, data):
    gold = data / "alignment/dev.tsv"
    scores = run_scorer(
        data, "alignment", gold, real_build.path / "alignment.sssom.tsv", "--ids", "oewn2024"
    )
    assert scores["all"]["f1"] >= 0.91
    evaluation = kgbuild.evaluate("alignment", gold, output=real_build.path, grid="none")
    assert scores.items() <= evaluation.items()


def test_placement_is_accurate_and_calibrated(real_build, data):
    tables = [real_build.path / name for name in ("hypernyms.tsv", "alignment.sssom.tsv")]
    scores = run_scorer(data, "placement", data / "placement/dev.tsv", *tables)
    assert scores["precision"] >= 0.955
    assert scores["specific"] >= 0.82
    assert scores["kind_accuracy"] >= 0.95
    assert scores["calibration_error"] <= 0.04


def test_rare_classes_and_kinds_are_accurate(real_build, data):
    gold = data / "placement/tail-dev.tsv"
    scores = run_scorer(data, "tail", gold, real_build.path / "hypernyms.tsv")
    assert scores["precision"] >= 0.935
    assert scores["retention"] >= 0.845


def test_common_senses_are_linked(real_build):
    links = real_build.links.collect()
    assert {"Cathedral", "Project", "Wolverine", "Tuba"} <= set(links["title"])
    assert len(links.filter(title="Apple")) == 2
    assert set(links.filter(label="cornet")["title"]) >= {"Cornet", "Trumpet"}


def evaluate_alignment_stages(output, wordnet, wikipedia, gold_paths):
    """Run only the stages up to `scores`, and evaluate them on each of `gold_paths`."""
    overrides = {"wordnet": wordnet, "wikipedia": wikipedia, "output": output}
    settings = read_settings(None, overrides, lambda root: OutputLayout(root).last_settings_file)
    stage_names = STAGES[: STAGES.index("scores") + 1]
    with lock_output_directory(output) as running_stages:
        inputs = prepare_inputs(settings, Progress())
        results = run_stages(
            [f"kgbuild.stages.{name}" for name in stage_names], inputs, Progress(), running_stages
        )
    directories = {result.instance.name: result.directory for result in results}
    sources = Wordnet.read(directories["wordnet"]), WIKIPEDIA.read(directories["wikipedia"])
    scored = SCORES.read(directories["scores"]).collect()
    return [
        evaluate_scored_candidates(scored, read_alignment_gold(gold, *sources))
        for gold in gold_paths
    ]


def test_alignment_is_robust_to_real_redirects(real_build, data):
    gold_paths = [data / f"alignment/{name}.tsv" for name in ("sample-dev", "dev")]
    wiki = [data / "wikipedia", data / "redirects"]
    for gold, after in zip(
        gold_paths,
        evaluate_alignment_stages(real_build.output_directory, data / OEWN, wiki, gold_paths),
        strict=True,
    ):
        before = kgbuild.evaluate("alignment", gold, output=real_build.path, grid="none")
        assert round(before["all"]["f1"] - after["all"]["f1"], 3) <= 0.01


def test_alignment_of_wordnet_3(real_build, data, wndb):
    [scores] = evaluate_alignment_stages(
        real_build.output_directory, wndb, data / "wikipedia", [data / "alignment/dev.tsv"]
    )
    assert scores["all"]["f1"] >= 0.91


def test_alignment_of_french_without_definitions(data, output):
    wordnet, wiki, gold = (
        data / "languages" / name
        for name in ("omw-fr-nouns.xml.xz", "frwiki-leads.xml.xz", "fr-dev.tsv")
    )
    [scores] = evaluate_alignment_stages(output, wordnet, wiki, [gold])
    assert scores["all"]["f1"] >= 0.87
    assert scores["confident"]["p"] >= 0.95
    assert scores["confident"]["r"] >= 0.5


@pytest.mark.parametrize(
    ("name", "accuracy", "nil", "f1"),
    [("articles-dev", 0.912, 0.845, 0.655), ("aquaint", 0.84, 0.82, 0.62)],
)
def test_wikify_beats_its_baselines(real_build, data, tmp_path, name, accuracy, nil, f1):
    gold, scores = data / f"wikify/{name}.jsonl", []
    for options in (["--given-mentions"], []):
        (tmp_path / "out").write_text(
            run_cli_process("wikify", gold, *options, "--output", real_build.path).stdout, "utf-8"
        )
        scores.append(run_scorer(data, "wikify", gold, tmp_path / "out"))
    assert scores[0]["accuracy"] >= accuracy
    assert scores[0]["nil_accuracy"] >= nil
    assert scores[1]["topics"]["f1"] >= f1
    evaluation = kgbuild.evaluate("wikify", gold, output=real_build.path)
    assert (evaluation["nil_accuracy"], evaluation["topics"]) == (
        scores[0]["nil_accuracy"],
        scores[1]["topics"],
    )


def test_surname_resolves_to_earlier_mention_but_continent_does_not(real_build):
    def link_last_occurrence(text, word):
        span = text.rindex(word), text.rindex(word) + len(word)
        return kgbuild.wikify(text, mentions=[span], output=real_build.path).mentions[0]["title"]

    assert (
        link_last_occurrence("Tony Blair came to London. Later Blair left.", "Blair")
        == "Tony Blair"
    )
    assert (
        link_last_occurrence("Bill Clinton spoke in Ohio. Later Clinton left.", "Clinton")
        == "Bill Clinton"
    )
    assert (
        link_last_occurrence("South Africa is the richest country in Africa.", "Africa") == "Africa"
    )


def test_links_do_not_depend_on_other_documents_in_the_file(real_build, data):
    gold = data / "wikify/aquaint.jsonl"
    for line in run_cli_process("wikify", gold, "--output", real_build.path).stdout.splitlines():
        batch_result = json.loads(line)
        single_mentions = kgbuild.wikify(batch_result["text"], output=real_build.path).mentions
        assert single_mentions == batch_result["mentions"]


def test_rapper_reads_the_dumps(real_build):
    if not shutil.which("rapper"):
        pytest.skip("no rapper; install raptor2-utils")
    for name, syntax in [
        ("alignment.ttl", "turtle"),
        ("hypernyms.ttl", "turtle"),
        ("wikipedia.nt", "ntriples"),
    ]:
        with subprocess.Popen(
            ["gzip", "-dc", real_build.path / f"dumps/{name}.gz"], stdout=subprocess.PIPE
        ) as text:
            command = ["rapper", "--count", "--input", syntax, "-", "urn:base"]
            report = subprocess.run(
                command, stdin=text.stdout, capture_output=True, text=True, check=True
            ).stderr
        assert (
            f"returned {real_build.manifest['counts']['triples'][name.split('.')[0]]} triples"
            in report
        )


def test_sparql_clients_get_correct_results(real_build):
    text = "SELECT ?title { ?s wn:ili ili:i46360 ; skos:closeMatch/skos:prefLabel ?title }"
    with ServerProcess(real_build.path) as server:
        wrapper = SPARQLWrapper(server.url + "sparql", returnFormat=JSON)
        wrapper.setQuery(text)
        assert [
            row["title"]["value"] for row in wrapper.queryAndConvert()["results"]["bindings"]
        ] == ["Dog"]
        if shutil.which("curl"):
            command = ["curl", "-s", "-H", "Accept: text/csv", "--data-urlencode", f"query={text}"]
            assert subprocess.check_output([*command, server.url + "sparql"]).split() == [
                b"title",
                b"Dog",
            ]


@pytest.mark.parametrize(("name", "min_f1"), [("labels", 0.85), ("tables", 0.86)])
def test_reconciliation(real_build, data, tmp_path, name, min_f1):
    gold, lines = data / f"reconcile/{name}-dev.jsonl.xz", []
    for table in map(json.loads, read_text(gold).splitlines()):
        column = table["column"]
        position = table["header"].index(column)
        # Header names may repeat.
        names = [f"cell {index}" for index in range(len(table["header"]))]
        names[position] = column
        frame = pl.DataFrame(table["rows"], names, orient="row")
        matched = kgbuild.reconcile_table(frame, column, table["target"], output=real_build.path)
        answers = matched["match_synset_id" if table["target"] == "synset" else "match_title"]
        lines.append(json.dumps({"id": table["id"], "answers": answers.to_list()}) + "\n")
    (path := tmp_path / "answers.jsonl").write_text("".join(lines))
    assert run_scorer(data, "reconcile", gold, path)["f1"] >= min_f1


def test_similarity_correlates_with_human_scores(real_build, data):
    pairs, scores = pl.read_csv(data / "wikify/wikipediaSimilarity353.csv"), []
    for first, second, expected in pairs.select("termA", "termB", "relatedness").iter_rows():
        with suppress(kgbuild.KgbuildError):  # a word that the build lacks
            actual = kgbuild.compute_similarity(first, second, output=real_build.path)
            scores.append((expected, actual))
    assert len(scores) >= 340
    assert spearmanr(scores).statistic >= 0.7


def test_annotator_reaches_its_accuracy_floors(real_build, data, tmp_path):
    gold, path = data / "senses/dev.jsonl.xz", tmp_path / "senses.jsonl"
    result = run_cli_process("annotate", gold, "--given-mentions", "--output", real_build.path)
    path.write_text(result.stdout, "utf-8")
    reference = run_scorer(data, "senses", gold, path)
    assert reference["f1"] >= 0.69
    assert reference["calibration_error"] <= 0.04
    scores = kgbuild.evaluate("senses", gold, output=real_build.path)
    assert scores["all"]["f1"] == pytest.approx(reference["f1"], abs=0.001)
    assert scores["raw_text"]["r"] >= 0.62


def test_annotator_reads_names_in_a_question_and_a_headline(real_build):
    text = "Who wrote Hamlet?\nMerkel Visits Paris"
    mentions = kgbuild.annotate_text(text, output=real_build.path).mentions
    names = [mention["title"] for mention in mentions if mention["types"]]
    assert names == ["Hamlet", "Angela Merkel", "Paris"]
