"""Placement in WordNet 3.0: sense selection, evaluation and training."""

import json
import random

import pytest
from helpers import read_tsv, run_cli_process, write_wiki
from wndb_sample import write_wndb_subset

import kgbuild
from kgbuild.hypernyms.sense_labels import read_bundled_labels, resolve_labels
from kgbuild.sources.wordnet.reader import read_wordnets

# title -> (lead, sense keys of all expected hypernyms)
SENSE_CASES = {
    "Night Ferry": ("Night Ferry is a 1961 British film starring Ann Lee.", "movie%1:10:00::"),
    "Cherry Pie (movie)": ("Cherry Pie is a 1999 comedy movie.", "movie%1:10:00::"),
    "Olo Tamm": ("Olo Tamm (born 1950) is the President of Estonia.", "president%1:18:00::"),
    "Rui Sa": ("Rui Sa (born 1990) is a Brazilian football player.", "soccer_player%1:18:00::"),
    "Tom Ray": (
        "Tom Ray (born 1990) is an American football player in the NFL.",
        "football_player%1:18:00::",
    ),
    "Elm County, Ohio": ("Elm County is a county in the U.S. state of Ohio.", "county%1:15:01::"),
    "Ambon": ("Ambon is a commune in western France.", "commune%1:15:00::"),
    "Jan van der Berg": (
        "Jan van der Berg (1901 – 1980) was a Dutch physicist and painter.",
        "physicist%1:18:00:: painter%1:18:00::",
    ),
    "Kura Rayon": ("Kura is a rayon of Azerbaijan.", "administrative_district%1:15:00::"),
    "Salting (cryptography)": ("In cryptography, salting hides equal passwords.", ""),
    "Heap puzzle": ("The heap puzzle is a family of paradoxes.", "paradox%1:10:00::"),
    "Webcomic": ("Many people read these.", ""),
    **{title: (f"{title} is a webcomic.", "") for title in ("Blorp", "Snarfle", "Quuxly")},
    "Suchness": ("Suchness is a concept in Buddhism.", ""),
    "Geography of Zembla": ("Zembla is a small country. It is a republic in the north.", ""),
    "Ed Vance": (
        "Ed Vance (born 1941) was the 60th Vice President of the United States.",
        "vice_president%1:18:00::",
    ),
    "Ida Moss": ("Ida Moss (born 1960) is the deputy mayor of Elm.", ""),
    "Lee Park": ("Lee Park (born 1950) is a Bank of England economist.", "economist%1:18:00::"),
    "Zapper": ("The Zapper is a toy pistol.", ""),
    "Max Gale": (
        "Max Gale is a fictional detective in a series of stories. "
        "He first appeared in a 1931 play.",
        "fictional_character%1:18:00::",
    ),
    "Orvex": (
        "Orvex is a Czech automobile, bicycle and tractor company founded in 1920.",
        "company%1:14:01::",
    ),
    "Love is Blue": ("Love is Blue is a 1999 novel by Ann Lee.", "novel%1:10:00::"),
    "Eva Holm": (
        "Eva Holm (born 1970) is a Swedish actress living in Paris.",
        "actress%1:18:00::",
    ),
    "Zembla Rally": ("The Zembla Rally is a car racing event held every year.", ""),
    "Orlo": ("Orlo is the national security service of Zembla.", "agency%1:14:00::"),
    "Mudi": ("The Mudi is a small to medium sized dog breed.", "dog%1:05:00::"),
    "Ola Nord": ("Ola Nord plays in goal.{{Infobox kicker}}", "soccer_player%1:18:00::"),
}


@pytest.fixture(scope="module")
def wordnet30_build(tmp_path_factory, wndb):
    """SENSE_CASES and 310 generated articles, with their part of WordNet 3.0, which has no ILIs."""
    directory, rng = tmp_path_factory.mktemp("placement"), random.Random(0)
    pages = {title: lead for title, (lead, _) in SENSE_CASES.items()}
    for index in range(100):
        name = "".join(rng.choices("bdgklmnprst", k=5)).title() + "o"
        pages[f"Al {name}"] = f"Al {name} (born 1980) is a footballer.{{{{Infobox kicker}}}}"
        if index < 10:
            pages[f"{name} Inc."] = f"{name} Inc. is a corporation in Ohio. The company makes cans."
        pages[f"{name} Bay"] = f"{name} Bay is a skerry near the coast."
        pages[f"{name} clamp"] = f"A {name.lower()} clamp is a tool for holding {index} wires."
    # The sense labels choose some synsets whose lemmas the pages do not contain.
    text = " ".join([*pages.values(), "island", *(keys for _, keys in SENSE_CASES.values())])
    wordnet = write_wndb_subset(wndb, directory / "wordnet", text.replace("_", " "))
    wiki = write_wiki(directory / "wiki.xml", pages)
    return kgbuild.build(wordnet, wiki, output=directory, jobs=1)


@pytest.fixture(scope="module")
def edge_by_title(wordnet30_build):
    return {row["hyponym_label"]: row for row in read_tsv(wordnet30_build.path / "hypernyms.tsv")}


@pytest.fixture(scope="module")
def gold_path(wordnet30_build, tmp_path_factory):
    """The kinds and types of the generated articles."""
    gold_by_title_part = {
        "Al ": ("instance", find_synset(wordnet30_build, "soccer_player%1:18:00::")),
        " Bay": ("instance", find_synset(wordnet30_build, "island%1:17:00::")),
        " clamp": ("class", find_synset(wordnet30_build, "tool%1:06:00::")),
    }
    titles = wordnet30_build.wikipedia.articles.collect()["title"]
    rows = [
        f"{title}\t{kind}\t{synset}\n"
        for title_part, (kind, synset) in gold_by_title_part.items()
        for title in titles
        if title_part in title
    ]
    path = tmp_path_factory.mktemp("gold") / "gold.tsv"
    path.write_text("article\tkind\ttypes\n" + "".join(rows))
    return path


def find_synset(build, sense_key):
    return build.wordnet.senses.filter(key=sense_key)["synset"].item()


@pytest.mark.parametrize("title", SENSE_CASES)
def test_article_gets_the_expected_senses(wordnet30_build, title):
    expected = {find_synset(wordnet30_build, key) for key in SENSE_CASES[title][1].split()}
    assert set(wordnet30_build.edges.filter(label=title).collect()["hypernym"]) == expected


def test_confidence_reflects_the_strength_of_the_evidence(edge_by_title):
    """Every edge passes a threshold, so only stricter bounds test the classifier."""
    confidence = {title: float(row["confidence"]) for title, row in edge_by_title.items()}
    from_definitions = [confidence[title] for title in ("Night Ferry", "Rui Sa", "Ambon")]
    assert 0.9 < min(from_definitions) <= max(from_definitions) < 1
    assert confidence["Ola Nord"] < min(from_definitions)  # inferred from an infobox


def test_members_reveal_an_edge_that_the_wordnet_lacks(edge_by_title):
    edge = edge_by_title["corporation"]
    assert edge["hypernym_label"] == "company"
    assert edge["evidence"].startswith("members: 10 of 10 later mentions are “company”")


def test_export_lists_the_missing_edge_as_a_gap(wordnet30_build, tmp_path):
    export = kgbuild.export_wordnet(
        tmp_path / "extension.xml", output=wordnet30_build.output_directory
    )
    gaps = {(row["gap"], row["lemmas"].split(" | ")[0]) for row in read_tsv(export.gaps)}
    assert gaps == {("edge", "corporation"), ("word", "webcomic")}
    assert all(row["url"] for row in read_tsv(export.review))


def test_evidence_quotes_the_article(edge_by_title):
    assert edge_by_title["Rui Sa"]["evidence"] == "definition: a Brazilian football player"
    assert edge_by_title["Ola Nord"]["evidence"] == "infobox: kicker"


@pytest.mark.parametrize(("title", "kind"), [("Ambon", "instance"), ("Heap puzzle", "class")])
def test_subject_is_classified_as_instance_or_class(edge_by_title, title, kind):
    assert edge_by_title[title]["kind"] == kind


def test_evaluate_scores_a_build_against_typed_articles(wordnet30_build, gold_path):
    process = run_cli_process(
        "evaluate", "hypernyms", gold_path, "--json", "--output", wordnet30_build.path
    )
    scores = json.loads(process.stdout)
    assert scores["articles"] == 300
    assert scores["kind_accuracy"] == 1


@pytest.mark.parametrize(
    ("row", "message"),
    [("Puffin\tthing\tdemo-00000008-n", "instance or class"), ("Puffin\tclass\t123-n", "123-n")],
)
def test_invalid_gold_row_is_reported_with_its_line(demo, tmp_path, row, message):
    (path := tmp_path / "gold.tsv").write_text(f"article\tkind\ttypes\n{row}\n")
    with pytest.raises(kgbuild.KgbuildError, match=f"gold.tsv.*2.*{message}"):
        kgbuild.evaluate("hypernyms", path, output=demo)


def test_training_does_not_overwrite_other_files(wordnet30_build, gold_path):
    with pytest.raises(kgbuild.KgbuildError, match="not a placement model"):
        kgbuild.train_placement(gold_path, gold_path, output=wordnet30_build.output_directory)


def test_training_learns_a_new_sense_label(wordnet30_build, gold_path, tmp_path):
    output, model_path = wordnet30_build.output_directory, tmp_path / "model.json"
    before = kgbuild.evaluate("hypernyms", gold_path, output=wordnet30_build.path)
    assert kgbuild.train_placement(gold_path, model_path, output=output)["words_taught"] >= 1
    build = kgbuild.build(
        output / "wordnet", output / "wiki.xml", output=output, jobs=1, placement_model=model_path
    )
    after = kgbuild.evaluate("hypernyms", gold_path, output=build.path)
    assert after["specific"] > 0.95 > before["specific"]


@pytest.fixture(scope="module")
def full_wordnet30(wndb):
    return read_wordnets([wndb], []).wordnet


@pytest.mark.parametrize("language", ["en", "fr", "es", "it", "pt", "de", "nl"])
def test_bundled_labels_resolve_in_a_wordnet_without_ilis(full_wordnet30, language):
    labels = read_bundled_labels(language)
    assert len(resolve_labels(labels, full_wordnet30)) > 0.95 * len(labels) > 0
