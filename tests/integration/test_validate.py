"""`kgbuild validate` on builds, dumps and users' files."""

import gzip
import json

from helpers import query_column, run_cli, run_cli_process

import kgbuild
from kgbuild.rdf.iris import VOCABULARIES
from kgbuild.rdf.vocabularies import resolve_curie

PREFIXES = "".join(f"@prefix {prefix}: <{iri}> .\n" for prefix, iri in VOCABULARIES.items())


def write_turtle(directory, turtle):
    (path := directory / "graph.ttl").write_text(PREFIXES + turtle)
    return path


def test_the_demo_passes_every_check(demo):
    checks = kgbuild.validate(output=demo).checks
    assert checks
    assert all(check.message and not check.count for check in checks)


def test_the_demo_uses_only_declared_terms(demo):
    pattern = "{ ?s ?x ?o } UNION { ?s a|wn:partOfSpeech|sssom:mapping_justification ?x }"
    for iri in set(query_column(demo, pattern)):
        [prefix] = (
            prefix for prefix, namespace in VOCABULARIES.items() if iri.startswith(namespace)
        )
        assert str(resolve_curie(iri.replace(VOCABULARIES[prefix], f"{prefix}:"))) == iri


def test_an_error_gives_exit_status_1_and_an_example(tmp_path):
    path = write_turtle(tmp_path, "<urn:x:a> a skos:Concept, skos:ConceptScheme .")
    report = json.loads(run_cli_process("validate", "--json", path, status=1).stdout)
    [failure] = [check for check in report["checks"] if check["count"]]
    assert report["ok"] is False
    assert failure["examples"] == [{"resource": "urn:x:a"}]


def test_a_warning_gives_exit_status_0(tmp_path):
    synset = "[] a skos:Concept ; wn:ili ili:i1 ; skos:inScheme <urn:x:scheme> . "
    path = write_turtle(tmp_path, synset * 2 + "<urn:x:scheme> a skos:ConceptScheme .")
    assert "warning repeated-ili" in run_cli("validate", path, status=0).stdout


def test_the_dump_is_valid_as_a_file(demo):
    assert kgbuild.validate(demo / "current/dumps/kg.ttl.gz").ok


def test_a_triple_missing_from_a_dump_is_detected(demo, tmp_path):
    lines = gzip.decompress((demo / "current/dumps/kg.nt.gz").read_bytes()).splitlines(True)
    lines.remove(next(line for line in lines if b"#definition>" in line))
    (path := tmp_path / "incomplete.nt").write_bytes(b"".join(lines))
    failures = kgbuild.validate(path).list_failures("error")
    assert [check.code for check in failures] == ["void-counts"]


def test_a_syntax_error_names_the_file_and_line(tmp_path):
    (path := tmp_path / "invalid.ttl").write_text("<a:a> <a:b> <a:c> .\n<a:a> <a:b> .\n")
    assert "invalid.ttl, line 2: not valid Turtle" in run_cli("validate", path, status=2).stderr
