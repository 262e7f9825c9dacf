"""Write small input files, run the CLI and the server, and read their output."""

import csv
import io
import re
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace
from xml.sax.saxutils import escape, quoteattr

import requests

import kgbuild
from kgbuild.cli.main import run_command

KGBUILD = [sys.executable, "-m", "kgbuild"]
ROOT = Path(__file__).parent.parent
SAMPLE = ROOT / "kgbuild/sample"
LMF_HEADER = [
    '<?xml version="1.0" encoding="UTF-8"?>',
    '<!DOCTYPE LexicalResource SYSTEM "http://globalwordnet.github.io/schemas/WN-LMF-1.1.dtd">',
]
ANIMALS = {
    "animal-n": (["animal"], "a living thing that moves and eats", []),
    "bird-n": (["bird"], "an animal with feathers and wings", ["animal-n"]),
    "crane1-n": (["crane"], "a tall wading bird with long legs", ["bird-n"]),
    "machine-n": (["machine"], "a device that does work", []),
    "crane2-n": (["crane"], "a machine that lifts heavy loads", ["machine-n"]),
    "pet-n": (["pet"], "a creature kept for company", []),
}
PAGES = {
    "Animal": "An '''animal''' is a living thing that moves and eats.",
    "Bird": "A '''bird''' is an [[animal]] with feathers and wings.",
    "Crane (bird)": "A '''crane''' is a tall wading [[bird]] with long legs.",
    "Machine": "A '''machine''' is a device that does work.",
    "Crane (machine)": "A '''crane''' is a [[machine]] that lifts heavy loads.",
    "Puffin": "The '''puffin''' is a small [[bird]] with feathers and short wings.",
}


def run_cli(*args, status=0, cwd="."):
    """Run the command `args` in this process, assert its exit `status`, and return its output."""
    stdout, stderr = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
    with chdir(cwd), redirect_stdout(stdout), redirect_stderr(stderr):
        actual_status = run_command(list(map(str, args)))
    stdout.seek(0)
    stderr.seek(0)
    result = SimpleNamespace(stdout=stdout.read(), stderr=stderr.read())
    assert actual_status == status, result.stderr
    assert "Traceback" not in result.stderr
    return result


def run_cli_process(*args, status=0, **options):
    """Like `run_cli`, in a new process. Each command needs one such test, for its lazy imports."""
    command = [*KGBUILD, *map(str, args)]
    process = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=600, **options)
    assert process.returncode == status, process.stderr
    assert "Traceback" not in process.stderr
    return process


def make_wiki_header(language="en", namespaces=None):
    namespaces = namespaces or {6: "File", 10: "Template", 14: "Category"}
    names = "".join(
        f'<namespace key="{key}">{name}</namespace>' for key, name in namespaces.items()
    )
    return (
        f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" xml:lang="{language}">'
        f"<siteinfo><sitename>Wikipedia</sitename>"
        f"<base>https://{language}.wikipedia.org/wiki/Main_Page</base>"
        f"<case>first-letter</case><namespaces>{names}</namespaces></siteinfo>\n"
    )


def make_wiki_page(page_id, title, text, timestamp="2024-01-01T00:00:00Z"):
    return (
        f"<page><title>{escape(title)}</title><id>{page_id}</id><revision><id>{page_id}</id>"
        f"<timestamp>{timestamp}</timestamp><text>{escape(text)}</text></revision></page>\n"
    )


def write_wiki(path, pages, language="en", namespaces=None):
    """Write a dump of `pages`, a dict of title to wikitext. Page ids start at 1."""
    body = "".join(make_wiki_page(index, *page) for index, page in enumerate(pages.items(), 1))
    path.write_text(f"{make_wiki_header(language, namespaces)}{body}</mediawiki>\n", "utf-8")
    return path


def write_wordnet(path, synsets, language="en", lexicon="test", dtd=False):
    """Write WN-LMF nouns from `synsets`: {id: (lemmas, definition, hypernym ids)}."""
    senses, parts = {}, []
    for synset, (lemmas, _, _) in synsets.items():
        for lemma in lemmas:
            senses.setdefault(lemma, []).append(synset)
    for index, (lemma, ids) in enumerate(senses.items()):
        parts.append(f'<LexicalEntry id="{lexicon}-w{index}">')
        parts.append(f'<Lemma writtenForm={quoteattr(lemma)} partOfSpeech="n"/>')
        parts += [
            f'<Sense id="{lexicon}-w{index}-{synset_id}" synset="{synset_id}"/>'
            for synset_id in ids
        ]
        parts.append("</LexicalEntry>")
    for synset, (_, definition, hypernyms) in synsets.items():
        parts.append(f'<Synset id="{synset}" ili="" partOfSpeech="n">')
        parts += [f"<Definition>{escape(definition)}</Definition>"] if definition else []
        parts += [
            f'<SynsetRelation relType="hypernym" target="{hypernym_id}"/>'
            for hypernym_id in hypernyms
        ]
        parts.append("</Synset>")
    head = f'<Lexicon id="{lexicon}" label="Test" language="{language}" version="1" license="">'
    lines = [*LMF_HEADER * dtd, "<LexicalResource>", head, *parts, "</Lexicon></LexicalResource>"]
    path.write_text("\n".join(lines), "utf-8")
    return path


def build_graph(directory, pages=PAGES, synsets=ANIMALS, **settings):
    """Build into `directory`/output from `pages` and `synsets`, each a path or a dict."""
    if isinstance(pages, dict):
        pages = write_wiki(directory / "wiki.xml", pages)
    if isinstance(synsets, dict):
        synsets = write_wordnet(directory / "wordnet.xml", synsets)
    return kgbuild.build(synsets, pages, **{"output": directory / "output", "jobs": 1, **settings})


def read_tsv(path):
    lines = (line for line in path.read_text("utf-8").splitlines() if not line.startswith("#"))
    return list(csv.DictReader(lines, delimiter="\t"))


def read_links(build):
    return {
        (row["subject_label"], row["object_label"])
        for row in read_tsv(build.path / "alignment.sssom.tsv")
    }


def read_edges(build):
    return {
        (row["hyponym_label"], row["hypernym_label"])
        for row in read_tsv(build.path / "hypernyms.tsv")
    }


def query_column(output, pattern):
    """Return the sorted bindings of ?x in the graph `pattern`."""
    return sorted(row["x"] for row in kgbuild.query(f"SELECT ?x {{ {pattern} }}", output=output))


def read_checksums(output):
    return (output / "current/dumps/SHA256SUMS").read_text()


def wait_until(condition, timeout=60):
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, f"the condition was still false after {timeout} s"
        time.sleep(0.02)
    return result


class ServerProcess:
    """Runs `kgbuild serve` on a free loopback port."""

    def __init__(self, output, *options):
        self._log = tempfile.NamedTemporaryFile()  # noqa: SIM115
        command = [*KGBUILD, "serve", "--port", "0", "--output", output, *options]
        self.process = subprocess.Popen(list(map(str, command)), stderr=self._log)
        self.url = wait_until(lambda: re.search(r"serving on (\S+)", self.log))[1]

    @property
    def log(self):
        return Path(self._log.name).read_text()

    def get(self, path, accept=None, headers=(), **options):
        headers = {"Accept": accept, **dict(headers)}
        return requests.get(self.url + path, headers=headers, timeout=60, **options)

    def post(self, path, data, content_type=None, **options):
        headers = {"Content-Type": content_type} if content_type else {}
        return requests.post(self.url + path, data, headers=headers, timeout=60, **options)

    def query(self, text, accept=None, **options):
        return self.get("sparql", accept, params={"query": text}, **options)

    def query_values(self, text):
        response = self.query(text)
        assert response.status_code == 200, response.text
        return [row["x"]["value"] for row in response.json()["results"]["bindings"]]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        assert self.process.wait(30) == 0
        assert "Traceback" not in self.log, self.log


@contextmanager
def serve_mock_site(respond):
    """Serve `respond(handler)` on loopback. Yield the URL and the received requests."""
    received = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            received.append(self)
            respond(self)

        do_POST = do_GET

        def reply(self, body, status=200, **headers):
            self.send_response(status)
            for name, value in {"Content_Length": len(body), **headers}.items():
                self.send_header(name.replace("_", "-"), str(value))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as site:
        threading.Thread(target=site.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{site.server_port}", received
        finally:
            site.shutdown()
