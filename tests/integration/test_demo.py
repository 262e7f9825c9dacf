import gzip
import hashlib
import json
from collections import Counter

import pyoxigraph
import pyshacl
import pytest
import rdflib
from helpers import ROOT, SAMPLE, query_column, read_checksums, read_tsv, run_cli, run_cli_process

import kgbuild

LAYERS = ["wordnet", "wikipedia", "alignment", "hypernyms", "ancestors", "places"]
BASE_IRI = "http://localhost:7878/"
SHAPES_PATH = str(ROOT / "ontology/shapes.ttl")


def parse_triples(text, syntax):
    quads = pyoxigraph.parse(text, pyoxigraph.RdfFormat.from_extension(syntax))
    return {quad.triple for quad in quads}


def read_dump(demo, name):
    return gzip.decompress((demo / f"current/dumps/{name}.gz").read_bytes())


def query_titles(demo, word):
    return [row["title"] for row in kgbuild.query("senses", {"word": word}, output=demo)]


@pytest.fixture
def manifest(demo):
    return json.loads((demo / "current/manifest.json").read_text())


@pytest.fixture
def graph(demo):
    return rdflib.Graph().parse(data=read_dump(demo, "kg.nt"), format="nt")


def test_demo_command_prints_a_result_and_suggests_commands(demo):
    stdout = run_cli_process("demo", "--output", demo).stdout
    assert "Crane (bird)" in stdout
    assert "kgbuild explain mercury" in stdout


def test_ambiguous_words_link_to_the_correct_articles(demo):
    assert query_titles(demo, "crane") == ["Crane (bird)", "Crane (machine)", None]
    assert {"Bank", "Bank (geography)"} <= set(query_titles(demo, "bank"))
    assert query_titles(demo, "mercury") == ["Mercury (element)"]
    assert query_titles(demo, "Mercury") == ["Mercury (planet)", "Mercury (mythology)"]
    assert sorted(query_titles(demo, "violin")) == ["Fiddle", "Violin"]


@pytest.mark.parametrize("syntax", ["nt", "ttl"])
@pytest.mark.parametrize("name", ["kg", *LAYERS])
def test_rdflib_and_oxigraph_parse_the_same_triples(demo, name, syntax, monkeypatch):
    monkeypatch.setattr(rdflib, "NORMALIZE_LITERALS", False)  # or the double 1 becomes 1.0
    text = read_dump(demo, f"{name}.{syntax}")
    reserialized = rdflib.Graph().parse(data=text, format=syntax).serialize(format="nt")
    assert parse_triples(reserialized, "nt") == parse_triples(text, syntax)


@pytest.mark.parametrize("syntax", ["nt", "ttl"])
def test_layers_and_metadata_partition_the_stored_graph(demo, syntax):
    store = pyoxigraph.Store.read_only(str((demo / "current/store").resolve()))
    stored_triples = {quad.triple for quad in store}
    full_graph, *layers = (
        parse_triples(read_dump(demo, f"{name}.{syntax}"), syntax) for name in ["kg", *LAYERS]
    )
    metadata = parse_triples((demo / "current/dumps/void.ttl").read_bytes(), "ttl")
    assert full_graph == stored_triples == metadata.union(*layers)
    assert len(stored_triples) == len(metadata) + sum(map(len, layers))


@pytest.mark.parametrize("layer", LAYERS)
def test_ntriples_are_sorted_and_unique(demo, layer):
    lines = read_dump(demo, f"{layer}.nt").splitlines()
    assert lines == sorted(set(lines))


def test_graph_has_no_blank_nodes(demo):
    assert query_column(demo, "?x ?p ?o FILTER (isBlank(?x) || isBlank(?o))") == []


def test_graph_conforms_to_the_shapes(graph):
    conforms, _, report = pyshacl.validate(graph, shacl_graph=SHAPES_PATH)
    assert conforms, report


def test_shapes_reject_an_article_without_a_label(graph):
    graph.remove((rdflib.URIRef(f"{BASE_IRI}article/5"), rdflib.SKOS.prefLabel, None))
    assert not pyshacl.validate(graph, shacl_graph=SHAPES_PATH)[0]


def test_checksums_match_the_dumps(demo):
    lines = read_checksums(demo).splitlines()
    assert lines
    for digest, name in map(str.split, lines):
        assert hashlib.sha256((demo / "current/dumps" / name).read_bytes()).hexdigest() == digest


def test_manifest_counts_match_the_graph_and_tables(demo, manifest):
    counts = manifest["counts"]
    assert counts["triples"]["kg"] == len(query_column(demo, "?x ?p ?o"))
    assert counts["links"] == len(read_tsv(demo / "current/alignment.sssom.tsv"))
    assert counts["links"] == len(query_column(demo, "?x skos:closeMatch ?o"))
    assert counts["edges"] == len(read_tsv(demo / "current/hypernyms.tsv"))
    assert counts["edges"] == len(query_column(demo, "?x kg:inducedHypernym ?o"))


def test_manifest_accounts_for_every_page(manifest):
    counts, skipped_count = manifest["counts"], sum(manifest["skipped"].values())
    page_count = (SAMPLE / "wikipedia.xml").read_text().count("<page>")
    assert counts["articles"] + counts["redirects"] + skipped_count == page_count


def test_report_lists_stage_durations(demo):
    assert "Time per stage" in (demo / "current/report.html").read_text()


def test_dumps_do_not_depend_on_output_directory_or_job_count(demo, output):
    kgbuild.build(config=SAMPLE / "kgbuild.toml", output=output, jobs=2)
    assert read_checksums(output) == read_checksums(demo)


def test_demo_does_not_replace_another_build(build, output):
    user_build = build()
    assert "another --output" in run_cli("demo", "--output", output, status=2).stderr
    assert (output / "current").resolve() == user_build.path


def test_sample_has_synsets_with_one_and_with_two_links(demo):
    link_counts = Counter(query_column(demo, "?x skos:closeMatch ?article"))
    assert set(link_counts.values()) == {1, 2}


def test_sample_has_unlinked_nouns_and_articles(demo):
    nouns = "?x wn:partOfSpeech wn:noun ; a skos:Concept"
    assert query_column(demo, nouns + " MINUS { ?x skos:closeMatch ?a }")
    assert query_column(demo, "?x a kg:Article MINUS { ?s skos:closeMatch ?x }")
