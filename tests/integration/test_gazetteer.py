"""Gazetteers from Python, the command line and the server."""

import csv
import io
import json

import pytest
from helpers import ANIMALS, PAGES, build_graph, query_column, run_cli_process

import kgbuild

ENTITY = "demo-00000001-n"


def get_names(output, *arguments, **filters):
    return kgbuild.build_gazetteer(*arguments, output=output, **filters)["name"].to_list()


@pytest.fixture(scope="module")
def animals(tmp_path_factory):
    pages = PAGES | {"=Puffin": "#REDIRECT [[Puffin]]", "Grus": "#REDIRECT [[Crane (bird)]]"}
    synsets = ANIMALS | {"dodo-n": (["dodo", "dronte"], "an extinct pigeon", ["bird-n"])}
    return build_graph(tmp_path_factory.mktemp("animals"), pages, synsets).path


@pytest.mark.parametrize(("column", "kind"), [("article_id", "article"), ("synset_id", "synset")])
def test_the_members_are_the_concepts_with_that_ancestor(demo, column, kind):
    iris = query_column(demo, f"?x kg:ancestor synset:{ENTITY}")
    expected = {iri.rpartition("/")[2] for iri in iris if f"/{kind}/" in iri}
    members = kgbuild.build_gazetteer(ENTITY, output=demo)
    assert set(members[column].drop_nulls()) == expected != set()


def test_a_linked_article_and_its_synset_share_a_row(animals):
    rows = kgbuild.build_gazetteer("bird", output=animals)
    assert rows["name", "aliases", "article_id", "synset_id"].rows() == [
        ("Crane", ["crane", "Grus"], "3", "crane1-n"),
        ("Puffin", ["=Puffin"], "6", None),
        ("dodo", ["dronte"], None, "dodo-n"),
    ]
    assert rows["url"][0] == "https://en.wikipedia.org/wiki/Crane_(bird)"


def test_the_confidence_floor_keeps_the_synset_of_a_doubtful_link(animals):
    assert get_names(animals, "bird", min_confidence=1) == ["crane", "dodo"]


def test_overlapping_classes_list_each_member_once(animals):
    assert get_names(animals, ["animal", " Bird"]) == get_names(animals, "animal")


def test_kind_separates_instances_from_classes(demo):
    assert get_names(demo, "planet", kind="instance") == ["Earth", "Mercury", "Venus"]
    assert get_names(demo, "planet", kind="class") == []


@pytest.mark.parametrize(
    ("under", "filters", "message"),
    [
        ("crane", {}, "has 2 senses"),
        ("birds", {}, "a singular noun"),
        ([], {}, "at least one class"),
        ("bird", {"min_confidence": 90}, "from 0 to 1"),
        ("bird", {"kind": "person"}, "instance or class"),
        ("bird", {"language": "fr"}, "one of en"),
    ],
)
def test_an_invalid_argument_is_named(animals, under, filters, message):
    with pytest.raises(kgbuild.KgbuildError, match=message):
        get_names(animals, under, **filters)


def test_the_command_escapes_spreadsheet_formulas(animals):
    stdout = run_cli_process("gazetteer", "bird", "--format", "csv", "--output", animals).stdout
    aliases = [row["aliases"] for row in csv.DictReader(io.StringIO(stdout))]
    assert aliases == ["crane | Grus", "'=Puffin", "dronte"]


def test_the_download_has_the_rows_of_the_python_function(demo, server):
    response = server.get(f"gazetteer/{ENTITY}?format=jsonl&min_confidence=0.99")
    expected = kgbuild.build_gazetteer(ENTITY, min_confidence=0.99, output=demo).to_dicts()
    assert list(map(json.loads, response.text.splitlines())) == expected


def test_a_download_without_members_has_a_header(server):
    response = server.get("gazetteer/demo-00000054-n")
    assert response.text.startswith("name\taliases\t")
    assert response.text.count("\n") == 1


@pytest.mark.parametrize("parameter", ["format=xls", "min_confidence=high", "min_confidence=nan"])
def test_the_download_rejects_an_invalid_parameter(server, parameter):
    response = server.get(f"gazetteer/{ENTITY}?{parameter}")
    assert response.status_code == 400
    assert response.text.startswith(parameter.partition("=")[0])
