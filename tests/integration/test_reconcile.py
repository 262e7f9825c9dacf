"""`reconcile_table` and `kgbuild reconcile`, on the demo build."""

import csv
import io

import pandas as pd
import polars as pl
import pytest
from helpers import run_cli, run_cli_process
from hypothesis import given, settings
from hypothesis import strategies as st
from rdflib import SKOS, Graph, URIRef

import kgbuild
from kgbuild import KgbuildError

ADDED_COLUMNS = [
    f"match_{name}" for name in ("synset_id", "article_id", "title", "confidence", "reason")
]
THESAURUS = """
@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix t: <https://example.org/terms/> .
t:equipment skos:prefLabel "site machines"@en ; skos:narrower t:crane .
t:crane a skos:Concept ; skos:prefLabel "crane"@en, "Kran"@de ;
    skos:definition "Lifts heavy loads with a boom"@en .
t:cello a skos:Concept ; skos:prefLabel "=knee viol"@en ; skos:altLabel "cello"@en .
"""


@pytest.fixture
def match_titles(demo):
    def match(names, context="", **options):
        frame = pl.DataFrame({"name": names, "note": context})
        matched = kgbuild.reconcile_table(frame, "name", "article", output=demo, **options)
        return matched["match_title"].to_list()

    return match


def test_rows_are_returned_unchanged_with_nulls_for_no_match(demo):
    frame = pl.DataFrame({"name": ["Vienna", None, "qzxv", " ", "Vienna"], "size": [1, 2, 3, 4, 1]})
    matched = kgbuild.reconcile_table(frame, column="name", target="synset", output=demo)
    assert matched.columns == [*frame.columns, *ADDED_COLUMNS]
    assert matched.select(frame.columns).equals(frame)
    assert matched["match_title"].to_list() == ["Vienna", None, None, None, "Vienna"]
    assert matched.select(ADDED_COLUMNS).row(2) == (None,) * 5


def test_empty_frame_gains_the_columns(demo):
    frame = pl.DataFrame(schema={"name": pl.String})
    assert kgbuild.reconcile_table(frame, "name", add="ids,types", output=demo).shape == (0, 11)


def test_pandas_frame_with_missing_and_mixed_values(demo):
    frame = pd.DataFrame({"name": ["Prague", None], "code": [1, "x"], "size": [1.5, None]})
    matched = kgbuild.reconcile_table(frame, "name", output=demo)
    assert matched[:, :3].rows() == [("Prague", "1", 1.5), (None, "x", None)]
    assert matched["match_title"].to_list() == ["Prague", None]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("CLARA  SCHUMANN", "Clara Schumann"),
        ("Schumann, Clara", "Clara Schumann"),
        ("Clara Schuman", "Clara Schumann"),
        ("Clara Josephine Schumann", "Clara Schumann"),
        ("W. A. Mozart", "Wolfgang Amadeus Mozart"),
        ("Freddie Mercury (singer)", "Freddie Mercury"),
        ("Freddie&nbsp;Mercury", "Freddie Mercury"),
        ("Robert Schumann", None),
    ],
)
def test_name_variants(match_titles, name, expected):
    assert match_titles([name, "Mozart"], "musician")[0] == expected


def test_double_encoded_name_is_repaired(match_titles):
    assert match_titles(["Łódź".encode().decode("latin-1")]) == ["Łódź"]


def test_other_cells_select_the_sense(match_titles):
    titles = match_titles(["crane", "crane"], ["wading bird", "machine for lifting"])
    assert titles == ["Crane (bird)", "Crane (machine)"]


@pytest.mark.parametrize(
    ("others", "expected"),
    [(["Venus", "Earth"], "Mercury (planet)"), (["Gold", "Copper"], "Mercury (element)")],
)
def test_column_selects_the_sense(match_titles, others, expected):
    assert match_titles(["Mercury", *others])[0] == expected


def test_type_excludes_other_classes(match_titles):
    assert match_titles(["crane", "heron"], type="machine") == ["Crane (machine)", None]


def test_added_columns(demo):
    frame = pl.DataFrame({"name": ["heron"]})
    matched = kgbuild.reconcile_table(frame, "name", add=["ids", "types"], output=demo)
    assert matched["match_dbpedia"].item() == "http://dbpedia.org/resource/Heron"
    assert matched["match_types"].item() == "wading bird"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"column": "label"}, "column must be one of"),
        ({"target": "page"}, "target must be one of"),
        ({"type": "qzxv"}, "type must be a noun"),
        ({"add": "color"}, "add must be among"),
        ({"min_confidence": 2}, "min_confidence must be from 0 to 1"),
        ({"add": "url"}, "already has the column match_url"),
    ],
)
def test_invalid_argument(demo, options, message):
    frame = pl.DataFrame({"name": ["heron"], "match_url": ["mine"]})
    with pytest.raises(KgbuildError, match=message):
        kgbuild.reconcile_table(frame, **{"column": "name", **options}, output=demo)


@settings(max_examples=10)
@given(names=st.lists(st.text(max_size=12) | st.sampled_from(["crane", "bass", "(", "the"])))
def test_row_order_does_not_change_matches(demo, names):
    frame = pl.DataFrame({"name": names}, {"name": pl.String})
    forward, backward = (
        kgbuild.reconcile_table(rows, "name", output=demo) for rows in (frame, frame.reverse())
    )
    assert forward.equals(backward.reverse())


def test_command_keeps_cells_and_separator_and_reports_the_class(demo, tmp_path):
    path = tmp_path / "cities.csv"
    path.write_bytes(
        "Trip\r\n\r\nCity;Note\r\nVienna; =1+1\r\nPrague;é\r\nLodz;\r\n".encode("cp1252")
    )
    process = run_cli_process("reconcile", path, "--column", "city", "--output", demo)
    header, *rows = csv.reader(io.StringIO(process.stdout), delimiter=";")
    assert header == ["City", "Note", *ADDED_COLUMNS]
    assert [(row[1], row[4]) for row in rows] == [
        (" =1+1", "Vienna"),
        ("é", "Prague"),
        ("", "Łódź"),
    ]
    assert "3 of 3 rows matched; class: city" in process.stderr


def test_command_escapes_formulas_in_added_cells(build, output, tmp_path):
    build({"=Sum": "'''=Sum''' is a band."})
    (path := tmp_path / "bands.tsv").write_text("name\n=Sum\n")
    process = run_cli("reconcile", path, "--min-confidence", "0", "--output", output)
    row = process.stdout.splitlines()[1].split("\t")
    assert (row[0], row[3]) == ("=Sum", "'=Sum")


def test_thesaurus_as_sssom(demo, tmp_path):
    (path := tmp_path / "terms.ttl").write_text(THESAURUS)
    text = run_cli("reconcile", path, "--target", "article", "--output", demo).stdout
    rows = pl.read_csv(io.StringIO(text), separator="\t", comment_prefix="#")
    mappings = set(rows.select("subject_id", "subject_label", "object_label").rows())
    assert '#   source: "https://example.org/terms/"' in text
    assert {
        ("source:crane", "crane", "Crane (machine)"),
        ("source:cello", "'=knee viol", "Cello"),
    } <= mappings


def test_thesaurus_as_turtle(demo, tmp_path):
    (path := tmp_path / "terms.ttl").write_text(THESAURUS)
    run_cli("reconcile", path, "--to", tmp_path / "mappings.ttl", "--output", demo)
    graph = Graph().parse(tmp_path / "mappings.ttl")
    objects = graph.objects(URIRef("https://example.org/terms/crane"), SKOS.closeMatch)
    assert sorted(iri.split("/")[-2] for iri in objects) == ["article", "synset"]
