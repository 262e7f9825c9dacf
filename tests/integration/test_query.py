"""Query execution, result formats and the rdflib view of a build."""

import gzip
import json
import subprocess
import sys

import polars as pl
import pytest
import rdflib
from helpers import run_cli, run_cli_process

import kgbuild

BASE = "http://localhost:7878/"
CRANE = rdflib.URIRef(f"{BASE}article/5")
CRANE_LABEL = rdflib.Literal("Crane (bird)", lang="en")
CRANE_TRIPLE = CRANE, rdflib.SKOS.prefLabel, CRANE_LABEL
SELECT_LABEL = "SELECT ?label { article:5 skos:prefLabel ?label }"
CONSTRUCT_LABEL = "CONSTRUCT WHERE { article:5 skos:prefLabel ?label }"


@pytest.fixture(scope="module")
def graph(demo):
    return kgbuild.graph(demo)


def run_query(output, query, format_name):
    return run_cli("query", query, "--format", format_name, "--output", output).stdout


def test_a_polars_result_has_the_same_rows_and_numeric_types(demo):
    frame = kgbuild.query("senses", into="polars", output=demo)
    assert frame.to_dicts() == kgbuild.query("senses", output=demo)
    assert (frame.schema["rank"], frame.schema["confidence"]) == (pl.Int64, pl.Float64)


def test_an_empty_polars_result_has_columns(demo):
    assert kgbuild.query("SELECT ?x { ?x a ?x }", into="polars", output=demo).columns == ["x"]


def test_an_rdflib_result_keeps_language_tags(demo):
    assert list(kgbuild.query(CONSTRUCT_LABEL, into="rdflib", output=demo)) == [CRANE_TRIPLE]


def test_a_literal_of_a_triple_has_a_language_attribute(demo):
    assert kgbuild.query(CONSTRUCT_LABEL, output=demo)[0]["object"].language == "en"


def test_a_select_result_cannot_be_an_rdflib_graph(demo):
    with pytest.raises(kgbuild.KgbuildError, match="requires a CONSTRUCT or DESCRIBE"):
        kgbuild.query("senses", into="rdflib", output=demo)


def test_select_star_orders_columns_by_first_occurrence(demo):
    [row] = kgbuild.query("# ?o\nSELECT * { ?s ?p ?o FILTER (!BOUND(?x)) } LIMIT 1", output=demo)
    assert list(row) == ["s", "p", "o"]


def test_the_graph_has_the_triples_of_the_dump(demo, graph):
    turtle = gzip.decompress((demo / "current/dumps/kg.ttl.gz").read_bytes())
    expected = rdflib.Graph().parse(data=turtle)
    assert set(graph) == set(expected)
    assert len(graph) == len(expected)


def test_the_graph_matches_a_triple_pattern(graph):
    assert graph.value(predicate=rdflib.SKOS.prefLabel, object=CRANE_LABEL) == CRANE


def test_a_literal_subject_matches_nothing(graph):
    assert (CRANE_LABEL, None, None) not in graph


@pytest.mark.parametrize("options", [{}, {"initBindings": {"s": CRANE}}])
def test_the_graph_runs_select_queries(graph, options):
    query = "SELECT ?label ?unbound { ?s skos:prefLabel ?label FILTER (?s = article:5) }"
    assert [tuple(row) for row in graph.query(query, **options)] == [(CRANE_LABEL, None)]


def test_the_graph_runs_ask_queries_with_custom_prefixes(graph):
    assert graph.query("ASK { x:5 a kg:Article }", initNs={"x": f"{BASE}article/"}).askAnswer


def test_the_graph_runs_describe_queries(graph):
    assert len(graph.query("DESCRIBE article:5").graph) == len(list(graph[CRANE]))


@pytest.mark.parametrize(
    ("method", "argument"),
    [("add", CRANE_TRIPLE), ("remove", CRANE_TRIPLE), ("update", "CLEAR ALL")],
)
def test_the_graph_is_read_only(graph, method, argument):
    with pytest.raises(kgbuild.KgbuildError, match="read-only"):
        getattr(graph, method)(argument)


def test_csv_format(demo):
    assert run_query(demo, SELECT_LABEL, "csv").split("\n")[:2] == ["label", "Crane (bird)"]


def test_tsv_format(demo):
    assert run_query(demo, SELECT_LABEL, "tsv") == '?label\n"Crane (bird)"@en\n'


def test_json_format(demo):
    assert json.loads(run_query(demo, SELECT_LABEL, "json"))["head"] == {"vars": ["label"]}


def test_xml_format(demo):
    assert "Crane (bird)</literal>" in run_query(demo, SELECT_LABEL, "xml")


@pytest.mark.parametrize("format_name", ["turtle", "ntriples"])
def test_rdf_formats(demo, format_name):
    assert len(rdflib.Graph().parse(data=run_query(demo, "DESCRIBE article:5", format_name))) > 5


def test_a_query_file_may_have_a_bom_and_crlf(demo, tmp_path):
    (path := tmp_path / "query.rq").write_bytes(b"\xef\xbb\xbfASK\r\n{ article:5 a kg:Article }")
    assert run_query(demo, path, "table") == "true\n"


def test_a_query_is_read_from_stdin(demo):
    assert (
        run_cli_process("query", "-", "--output", demo, input="ASK { ?s a kg:None }").stdout
        == "false\n"
    )


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELECT *\nWHERE { ?s ?p }", "syntax error at line 2"),
        ("SELECT * { ?s undeclared:p ?o }", "syntax error at line 1"),
        ("INSERT DATA { <a:a> <a:b> <a:c> }", "read-only"),
        pytest.param("ASK " + "{" * 5000 + "}" * 5000, "nesting limit", id="deep nesting"),
        ("sense", "not a query, a file or a saved query"),
    ],
)
def test_an_invalid_query_gives_a_one_line_error(demo, query, message):
    stderr = run_cli("query", query, "--output", demo, status=2).stderr
    assert message in stderr
    assert stderr.count("\n") == 1


def test_a_long_operator_chain_does_not_overflow_the_stack(demo):
    query = "SELECT (" + "+".join(["1"] * 20_000) + " AS ?x) {}"
    assert run_query(demo, query, "csv").split() == ["x", "20000"]


def test_an_unreadable_store_is_reloaded_from_the_dump(build, output):
    path = build().path / "store/CURRENT"
    path.unlink()
    path.write_text("an unknown format")
    assert run_cli("query", "ASK { ?s a kg:Article }", "--output", output).stdout == "true\n"


def test_the_query_command_imports_neither_rdflib_nor_polars(demo):
    python = [sys.executable, "-X", "importtime"]
    command = [*python, "-m", "kgbuild", "query", "senses", "--output", demo]
    modules = subprocess.run(command, capture_output=True, text=True, check=True).stderr.split()
    assert {"pyoxigraph", "rdflib", "polars"} & set(modules) == {"pyoxigraph"}
