"""`kgbuild annotate` and `kgbuild.annotate_text`, on the demo and on a bilingual build."""

import json
import shutil
from functools import partial
from itertools import pairwise

import conllu
import pyoxigraph
import pytest
import rdflib
from helpers import build_graph, run_cli_process
from hypothesis import given, settings
from hypothesis import strategies as st

import kgbuild
from kgbuild import KgbuildError
from kgbuild.align.encoder import SentenceEncoder
from kgbuild.rdf.vocabularies import ITSRDF, NIF
from kgbuild.wsd.index.vectors import hash_vocabulary
from kgbuild.wsd.model import load_bundled_model

ENCODER = "Xenova/all-MiniLM-L6-v2"
BIRD, MACHINE = "Crane (bird)", "Crane (machine)"
BIRD_TEXT = "A heron and a crane stood in the marsh."
MACHINE_TEXT = "The crane is a machine that moved heavy metal at the factory."


@pytest.fixture(scope="module")
def annotate(demo):
    return partial(kgbuild.annotate_text, output=demo)


def index_by_surface(result):
    return {mention["surface"]: mention for mention in result.mentions}


def test_words_get_lemma_and_part_of_speech(annotate):
    mentions = annotate("The geese moved heavily, and she played heavier double basses.").mentions
    assert [(m["surface"], m["lemma"], m["pos"]) for m in mentions] == [
        ("geese", "goose", "n"),
        ("moved", "move", "v"),
        ("heavily", "heavily", "r"),
        ("played", "play", "v"),
        ("heavier", "heavy", "a"),
        ("double basses", "double_bass", "n"),
    ]


@pytest.mark.parametrize(("text", "pos"), [("She wants to drum it.", "v"), ("It was a drum.", "n")])
def test_context_decides_the_part_of_speech(annotate, text, pos):
    assert index_by_surface(annotate(text))["drum"]["pos"] == pos


@pytest.mark.parametrize("method", ["learned", "ppr"])
@pytest.mark.parametrize(
    ("text", "expected", "other"), [(BIRD_TEXT, BIRD, MACHINE), (MACHINE_TEXT, MACHINE, BIRD)]
)
def test_context_decides_the_sense(annotate, method, text, expected, other):
    crane = index_by_surface(annotate(text, method=method))["crane"]
    assert crane["title"] == expected
    assert crane["definition"]
    assert [alternative["title"] for alternative in crane["alternatives"]] in ([other], [])
    assert 0.5 < crane["confidence"] <= 1


@pytest.mark.parametrize(
    "text",
    ["Who was Clara Schumann?", "Clara Schumann Plays The Violin Again", "who is clara schumann"],
)
def test_name_without_a_synset_gets_its_article_and_types(annotate, text):
    [name] = [mention for mention in annotate(text).mentions if mention["types"]]
    assert (name["title"], name["synset_id"]) == ("Clara Schumann", None)
    assert "composer" in name["type_labels"]


def test_name_in_the_wordnet_gets_one_reading_with_synset_and_article(annotate):
    mercury = index_by_surface(annotate("The planet Mercury is near the Sun."))["Mercury"]
    assert (mercury["title"], mercury["type_labels"][0]) == ("Mercury (planet)", "planet")
    assert mercury["synset_id"]


def test_unknown_name_is_one_mention_without_a_reading(annotate):
    name = index_by_surface(annotate("We saw Ada K. Quill there."))["Ada K. Quill"]
    assert (name["title"], name["synset_id"], name["confidence"]) == (None, None, None)
    assert name["types"] == name["alternatives"] == []


def test_wikify_mentions_have_the_same_types(demo, annotate):
    text = "Who was Clara Schumann?"
    [linked] = kgbuild.wikify(text, mentions=[(8, 22)], output=demo).mentions
    assert linked["types"] == annotate(text).mentions[0]["types"] != []


def test_given_mentions_keep_their_order_and_tags(annotate):
    mentions = [
        {"start": 12, "end": 17},
        {"start": 2, "end": 7, "pos": "VERB"},
        {"start": 2, "end": 7, "lemma": "wading_bird", "pos": "n"},
        (7, 8),
    ]
    unknown, verb, phrase, space = annotate("A crane and xyzzy", mentions=mentions).mentions
    assert (unknown["surface"], unknown["synset_id"]) == ("xyzzy", None)
    assert (verb["pos"], verb["synset_id"][-1]) == ("v", "v")
    assert phrase["synset_id"] == annotate("a wading bird").mentions[0]["synset_id"]
    assert (space["surface"], space["confidence"]) == (" ", None)


def test_given_mentions_of_a_long_text_stay_aligned(annotate):
    text = "The crane moved. " * 30_000
    mentions = [
        {"start": n + 4, "end": n + 9, "pos": "nv"[n % 2]} for n in range(0, len(text), 17 * 33)
    ]
    actual = annotate(text, mentions=mentions[::-1]).mentions[::-1]
    assert [(m["start"], m["synset_id"][-1]) for m in actual] == [
        (m["start"], m["pos"]) for m in mentions
    ]


def test_minimum_confidence_removes_uncertain_words(annotate):
    assert list(index_by_surface(annotate("a violin and a bass", min_confidence=1))) == ["violin"]


def test_markup_is_not_annotated(annotate):
    result = annotate("A heron `violin` <!-- dog -->", markup="markdown")
    assert list(index_by_surface(result)) == ["heron"]


FRAGMENTS = [
    *"\n .,'-|#\t\0😀é",
    "crane",
    "Vienna",
    "double bass",
    "The ",
    "Clara Schumann",
    "A",
    "北京",
    "\ud800",
]


@settings(max_examples=40)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join))
def test_mentions_are_ordered_spans_of_any_text(annotate, text):
    result = annotate(text)
    assert all(text[m["start"] : m["end"]] == m["surface"] != "" for m in result.mentions)
    assert all(left["end"] <= right["start"] for left, right in pairwise(result.mentions))
    characters = [(offset, offset + 1) for offset in range(len(text))]
    assert len(annotate(text, mentions=characters).mentions) == len(text)
    forms = [
        token["form"] for sentence in conllu.parse(result.render("conllu")) for token in sentence
    ]
    assert "".join(forms).replace(" ", "") == "".join(
        text.replace("\0", "").replace("\ud800", "").split()
    )


def test_conllu_has_sentences_lemmas_and_senses(annotate):
    result = annotate("Geese moved. Did Clara Schumann play?")
    first, second = conllu.parse(result.render("conllu"))
    assert first.metadata["text"] == "Geese moved."
    assert [(t["lemma"], t["upos"]) for t in first] == [
        ("goose", "NOUN"),
        ("move", "VERB"),
        ("_", "_"),
    ]
    assert first[0]["misc"]["Synset"] == result.mentions[0]["synset_id"]
    assert (second[1]["upos"], second[1]["misc"]["Article"]) == ("PROPN", "Clara_Schumann")


def test_nif_identifies_a_verb_by_its_synset(annotate):
    result = annotate("They moved.")
    graph = rdflib.Graph().parse(data=result.render("nif"), format="turtle")
    phrase = graph.value(predicate=NIF.anchorOf, object=rdflib.Literal("moved"))
    assert graph.value(phrase, ITSRDF.taIdentRef).endswith(result.mentions[0]["synset_id"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mentions": [(0, 99)]}, "not within the text"),
        ({"mentions": [{"start": 0, "end": 1, "pos": "x"}]}, "pos must be n, v, a or r"),
        ({"mentions": [{"start": 0, "end": 1, "lemma": 3}]}, "lemma must be a string"),
        ({"mentions": [7]}, "a mapping or a pair"),
        ({"language": "fi"}, "no wordnet in 'fi'; it has en"),
        ({"method": "lesk"}, "one of learned, ppr"),
        ({"method": "ppr", "encoder": ENCODER}, "requires the method learned"),
    ],
)
def test_invalid_argument_is_named(annotate, options, message):
    with pytest.raises(KgbuildError, match=message):
        annotate("A crane", **options)


def test_oversized_document_is_refused(annotate):
    with pytest.raises(KgbuildError, match="the limit is 20,000,000"):
        annotate("a" * 20_000_001)


def test_command_annotates_each_document_independently(demo, annotate):
    texts = [BIRD_TEXT, "", MACHINE_TEXT]
    lines = "".join(json.dumps({"text": text}) + "\n" for text in texts)
    records = map(
        json.loads, run_cli_process("annotate", "--output", demo, input=lines).stdout.splitlines()
    )
    assert [record["mentions"] for record in records] == [annotate(text).mentions for text in texts]


def test_command_streams_a_long_document_in_each_format(demo, annotate):
    text = f"{BIRD_TEXT}\n" * 1700 + MACHINE_TEXT  # more than one batch
    expected = annotate(text, min_confidence=0.5).mentions
    outputs = {
        name: run_cli_process(
            "annotate", "--format", name, "--min-confidence", "0.5", "--output", demo, input=text
        ).stdout
        for name in ("jsonl", "conllu", "nif")
    }
    assert json.loads(outputs["jsonl"]) == {"id": "stdin", "text": text, "mentions": expected}
    assert outputs["conllu"].count("# sent_id") == 1701
    assert outputs["conllu"].count("Confidence=") == len(expected) > 3400
    triples = pyoxigraph.parse(outputs["nif"], pyoxigraph.RdfFormat.TURTLE)
    assert sum(triple.predicate.value == str(NIF.anchorOf) for triple in triples) == len(expected)


def test_json_output_keeps_a_lone_surrogate(annotate):
    text = "A heron \ud800 waded."
    assert json.loads(annotate(text).render("jsonl").encode())["text"] == text


def test_mentions_share_no_lists(annotate):
    first, second = annotate("A heron and a heron.").mentions
    first["synsets"].clear()
    assert second["synsets"] == annotate("A heron.").mentions[0]["synsets"] != []


def test_stored_vocabulary_hashes_match_the_tokenizer():
    model = load_bundled_model()
    for name, expected in hash_vocabulary(model.get_strings("words")).items():
        assert model.get_array(name).tolist() == expected.tolist()


def test_command_names_the_line_of_an_invalid_mention(demo):
    line = json.dumps({"text": "crane", "mentions": [{"start": 0, "end": 5, "pos": "x"}]})
    result = run_cli_process(
        "annotate", "--given-mentions", "--output", demo, input=f"\n{line}", status=2
    )
    assert "stdin, line 2" in result.stderr
    assert "pos must be" in result.stderr


def test_evaluation_counts_correct_and_missing_senses(demo, annotate, tmp_path):
    heron, crane, _ = annotate(BIRD_TEXT).mentions
    spans = [heron, crane, {"start": 8, "end": 11}]
    mentions = [
        {"start": m["start"], "end": m["end"], "synsets": [heron["synset_id"]]} for m in spans
    ]
    (tmp_path / "gold").write_text(json.dumps({"text": BIRD_TEXT, "mentions": mentions}))
    scores = kgbuild.evaluate("senses", tmp_path / "gold", output=demo)
    assert scores["all"] == scores["raw_text"] == {"p": 0.5, "r": 0.333, "f1": 0.4, "n": 3}


def write_lexicon(path, language, words, relations=()):
    """Write nouns from `words`: {ILI: lemmas}. `relations` are pairs of ILIs."""
    entries = "".join(
        f'<LexicalEntry id="{language}-{lemma}"><Lemma writtenForm="{lemma}" partOfSpeech="n"/>'
        + "".join(
            f'<Sense id="{language}-{lemma}-{ili}" synset="{language}-{ili}"/>'
            for ili in words
            if lemma in words[ili]
        )
        + "</LexicalEntry>"
        for lemma in sorted({lemma for lemmas in words.values() for lemma in lemmas})
    )
    synsets = "".join(
        f'<Synset id="{language}-{ili}" ili="{ili}" partOfSpeech="n">'
        + f"<Definition>a {lemmas[0]}</Definition>" * (language == "en")
        + "".join(
            f'<SynsetRelation relType="also" target="{language}-{target}"/>'
            for source, target in relations
            if source == ili
        )
        + "</Synset>"
        for ili, lemmas in words.items()
    )
    head = f'<Lexicon id="{language}" label="Test" language="{language}" version="1" license="">'
    path.write_text(f"<LexicalResource>{head}{entries}{synsets}</Lexicon></LexicalResource>")
    return path


@pytest.fixture(scope="module")
def bilingual(tmp_path_factory):
    """Only English has relations and a wiki. The model does not know these ILIs."""
    directory = tmp_path_factory.mktemp("bilingual")
    ilis = ["i900001", "i900002", "i900003", "i900004"]
    english = dict(zip(ilis, [["peach"], ["fishing"], ["apple"], ["trout"]], strict=True))
    italian = dict(zip(ilis, [["pesca"], ["pesca"], ["mela"], ["trota"]], strict=True))
    french = {"i85041": ["rive"]}  # the model knows this one, as one sense of `bank`
    wordnets = [
        write_lexicon(directory / "en.xml", "en", english, [ilis[::2], ilis[1::2]]),
        write_lexicon(directory / "it.xml", "it", italian),
        write_lexicon(directory / "fr.xml", "fr", french),
    ]
    return build_graph(directory, synsets=wordnets).path


@pytest.mark.parametrize(
    ("text", "synset_id", "definition"),
    [
        ("Le mele e la pesca", "it-i900001", "a peach"),
        ("La pesca delle trote", "it-i900002", "a fishing"),
    ],
)
def test_other_language_is_disambiguated_through_the_ili(bilingual, text, synset_id, definition):
    pesca = index_by_surface(kgbuild.annotate_text(text, language="it", output=bilingual))["pesca"]
    assert (pesca["synset_id"], pesca["definition"]) == (synset_id, definition)


def test_confidence_allows_for_senses_that_the_wordnet_lacks(bilingual):
    [sparse], [unknown] = (
        kgbuild.annotate_text(text, language=language, output=bilingual).mentions
        for text, language in (("la rive", "fr"), ("la mela", "it"))
    )
    assert 0.2 < sparse["confidence"] < 0.9
    assert unknown["confidence"] == 1


@pytest.mark.parametrize("is_fitted", [True, False])
def test_encoder_changes_confidences_and_caches_synsets(demo, tmp_path, is_fitted):
    output, name = shutil.copytree(demo / "current", tmp_path / "build"), ENCODER
    try:
        encoder = SentenceEncoder.find_model(ENCODER)
    except KgbuildError as error:
        pytest.skip(str(error))
    if not is_fitted:  # other bytes make it another encoder
        name = tmp_path
        shutil.copy(encoder.graph, name / "model.onnx")
        (name / "tokenizer.json").write_bytes(encoder.tokenizer.read_bytes() + b"\n")
    plain, first, second = (
        index_by_surface(kgbuild.annotate_text("A crane waded.", encoder=option, output=output))[
            "crane"
        ]
        for option in (None, name, name)
    )
    assert first == second
    assert first["title"] in (BIRD, MACHINE)
    assert first["confidence"] != plain["confidence"]
    assert list(output.rglob("synsets.sqlite"))
