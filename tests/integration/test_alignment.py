import re
import tarfile

import polars as pl
import pytest
from helpers import (
    ANIMALS,
    PAGES,
    ROOT,
    SAMPLE,
    query_column,
    read_links,
    read_tsv,
    run_cli,
    run_cli_process,
    write_wiki,
    write_wordnet,
)

import kgbuild

CRANE_LINKS = {("crane", "Crane (bird)"), ("crane", "Crane (machine)")}


def build_sample(output, **settings):
    return kgbuild.build(
        SAMPLE / "wordnet.xml", SAMPLE / "wikipedia.xml", output=output, jobs=1, **settings
    )


@pytest.fixture(scope="module")
def crane_bird(demo):
    return kgbuild.explain("crane", output=demo)["synsets"][0]


def test_homonyms_are_linked_to_their_own_articles(build):
    rows = read_tsv(build().path / "alignment.sssom.tsv")
    titles = {row["subject_id"]: row["object_label"] for row in rows}
    assert titles["synset:crane1-n"] == "Crane (bird)"
    assert titles["synset:crane2-n"] == "Crane (machine)"
    assert "synset:pet-n" not in titles


def test_every_link_has_a_confidence_and_a_reason(demo):
    rows = read_tsv(demo / "current/alignment.sssom.tsv")
    assert rows
    assert all(0 < float(row["confidence"]) <= 1 and row["comment"] for row in rows)


def test_explain_lists_the_accepted_link_first(crane_bird):
    link = crane_bird["candidates"][0]
    assert (link["title"], link["accepted"]) == ("Crane (bird)", True)
    assert "qualified title" in link["found_by"]
    assert max(link["weights"].values()) > 1


def test_explain_gives_a_reason_for_each_rejected_candidate(crane_bird):
    rejected = crane_bird["candidates"][1:]
    assert rejected
    assert all(not pair["accepted"] and "better" in pair["verdict"] for pair in rejected)


def test_explain_accepts_a_synset_id(demo, crane_bird):
    synset_id = crane_bird["synset"]
    for name in (synset_id, f"synset:{synset_id}", synset_id[-10:]):
        assert kgbuild.explain(name, output=demo)["synsets"] == [crane_bird]


@pytest.mark.parametrize(
    "name", ["crane (bird)", "Gruidae", "article:5", "https://en.wikipedia.org/wiki/Crane_(bird)"]
)
def test_explain_accepts_a_title_redirect_id_or_url(demo, name):
    assert kgbuild.explain(name, output=demo)["articles"][0]["title"] == "Crane (bird)"


def test_explain_suggests_a_correction_for_a_misspelled_word(demo):
    assert "try crane" in run_cli("explain", "cranee", "--output", demo, status=2).stderr


def test_explain_prints_the_main_link_flags(demo):
    stdout = run_cli_process("explain", "violin", "--output", demo).stdout
    assert "main link of: the synset and the article" in stdout


def test_explain_returns_the_kind_of_an_edge(demo):
    [edge, *_] = kgbuild.explain("Theremin", language="en", output=demo)["articles"][0]["hypernyms"]
    assert edge["kind"] == "class"


def test_explain_prints_the_evidence_and_kind_of_an_edge(demo):
    stdout = run_cli("explain", "Theremin", "--output", demo).stdout
    assert "an electronic musical" in stdout
    assert "kind: class" in stdout


def test_explain_rejects_a_language_that_is_not_in_the_build(demo):
    process = run_cli("explain", "violin", "--language", "fr", "--output", demo, status=2)
    assert "no wiki in 'fr'" in process.stderr


@pytest.fixture(scope="module")
def many_to_many_links(tmp_path_factory):
    synsets = ANIMALS | {
        "tree-n": (["tree"], "a tall woody plant", []),
        "fruit-n": (["fruit"], "the sweet edible part of a plant", []),
        "quince1-n": (["quince"], "a hard yellow aromatic fruit, cooked for jam", ["fruit-n"]),
        "quince2-n": (["quince"], "a small Asian tree that bears yellow fruit", ["tree-n"]),
        "boat-n": (["boat"], "a small vessel for travel on water", []),
        "canoe-n": (["canoe", "kayak"], "a light narrow boat moved by a paddle", ["boat-n"]),
    }
    pages = PAGES | {
        "Quince": "The '''quince''' is a small Asian tree, and its hard yellow aromatic fruit, "
        "which is cooked for jam.",
        "Canoe": "A '''canoe''' is a light narrow open boat that is moved by a paddle.",
        "Kayak": "A '''kayak''' is a light narrow boat that is moved by a double paddle.",
    }
    directory = tmp_path_factory.mktemp("many_to_many")
    wordnet = write_wordnet(directory / "wordnet.xml", synsets)
    wiki = write_wiki(directory / "wiki.xml", pages)
    return kgbuild.build(wordnet, wiki, output=directory / "output", jobs=1).links.collect()


def test_one_article_can_cover_two_senses(many_to_many_links):
    links = many_to_many_links.filter(title="Quince")
    assert set(links["synset"]) == {"quince1-n", "quince2-n"}
    assert (links["main_for_synset"].sum(), links["main_for_article"].sum()) == (2, 1)


def test_one_synset_can_cover_two_articles(many_to_many_links):
    links = many_to_many_links.filter(label="canoe")
    assert set(links["title"]) == {"Canoe", "Kayak"}
    assert (links["main_for_synset"].sum(), links["main_for_article"].sum()) == (1, 2)


def test_reasons_omit_feature_family_names(demo):
    reasons = " ".join(row["comment"] for row in read_tsv(demo / "current/alignment.sssom.tsv"))
    assert "for: the names agree" in reasons
    assert not re.search("PageRank|rivals|sense rank", reasons)


def test_a_wordnet_without_definitions_is_linked_by_its_hierarchy(build, tmp_path):
    synsets = {
        "oiseau-n": (["oiseau"], "", []),
        "engin-n": (["engin", "machine"], "", []),
        "grue1-n": (["grue"], "", ["engin-n"]),
        "grue2-n": (["grue"], "", ["oiseau-n"]),
    }
    pages = {
        "Grue (oiseau)": "La '''grue''' est un grand oiseau migrateur au long cou.",
        "Grue (engin)": "Une '''grue''' est une machine de levage pour les lourdes charges.",
    }
    result = build(
        write_wiki(tmp_path / "fr.xml", pages, "fr"),
        write_wordnet(tmp_path / "wn.xml", synsets, "fr"),
    )
    links = result.links.select("synset", "title").collect().rows()
    assert links == [("grue1-n", "Grue (engin)"), ("grue2-n", "Grue (oiseau)")]


@pytest.mark.parametrize(
    "paper",
    [
        {},
        {"similarity": "overlap", "synset": [], "article": ["paragraph", "redirects"]},
        {"similarity": "ppr", "comparison": "chi-square", "synset": ["hyponyms"]},
        {"similarity": "ppr_d+overlap"},
    ],
)
def test_the_paper_method_variants_link_homonyms(output, paper):
    assert read_links(build_sample(output, method="paper", paper=paper)) >= CRANE_LINKS
    rows = read_tsv(output / "current/alignment.sssom.tsv")
    assert {row["mapping_justification"] for row in rows} == {
        "semapv:SemanticSimilarityThresholdMatching"
    }


def test_a_format_1_model_reproduces_its_released_confidences(output, tmp_path):
    with tarfile.open(ROOT / "tests/released/116e49f.tar.xz") as archive:
        archive.extractall(tmp_path / "released", filter="tar")
    [release] = (tmp_path / "released").iterdir()
    result = kgbuild.build(
        release / "wordnet.xml",
        release / "wikipedia.xml",
        model=release / "model.json",
        output=output,
        jobs=1,
    )
    # The published confidences also weigh each article's type, so read the model's own scores.
    [scores] = output.glob("cache/stages/scores-*/scores.parquet")
    links = result.links.select("synset", "article_id", "title").collect()
    scored = pl.read_parquet(scores).join(links, ["synset", "article_id"])
    confidences = {row["title"]: round(row["confidence"], 4) for row in scored.to_dicts()}
    expected = {"Plant": 0.9828, "Organism": 0.9846, "Composer": 0.991, "Wolf": 0.9984}
    assert {title: confidences[title] for title in expected} == expected


def test_a_configured_threshold_overrides_the_fitted_one(build):
    assert read_links(build(method="paper", paper={"overlap_threshold": 1.0})) == set()


def test_a_kurdish_word_resolves_to_its_english_article(output, data):
    kurdnet = data / "wordnets/kurdish-ckbwn.xml.gz"
    kgbuild.build(
        [kurdnet, SAMPLE / "wordnet.xml"], SAMPLE / "wikipedia.xml", output=output, jobs=1
    )
    words = query_column(
        output, '?s wn:ili ili:i43203 ; skos:prefLabel ?x FILTER (LANG(?x) != "en")'
    )
    rows = kgbuild.query("across-languages", {"word": words[0]}, output=output)
    english = query_column(output, "?s wn:ili ili:i43203 ; skos:closeMatch/skos:prefLabel ?x")
    assert english
    assert set(english) <= {row["title"] for row in rows}


def test_two_wordnets_may_use_the_same_ids(build, output, tmp_path):
    english = write_wordnet(tmp_path / "one.xml", ANIMALS)
    german = write_wordnet(tmp_path / "other.xml", {"bird-n": (["Vogel"], "", [])}, "de", "de")
    assert ("bird", "Bird") in read_links(build(PAGES, [english, german]))
    assert len(query_column(output, "?x a ontolex:LexicalConcept")) == len(ANIMALS) + 1
