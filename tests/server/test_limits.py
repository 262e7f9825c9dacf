"""The server's limits, its scheduling under load, and its recovery from failures."""

import resource
import shutil
import signal
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from urllib.parse import urlencode, urlsplit

import psutil
import pytest
import requests
from helpers import PAGES, ServerProcess, wait_until

CROSS_JOIN = "?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l . ?m ?n ?o"
RUNAWAY_QUERY = f"SELECT (COUNT(*) AS ?x) {{ {CROSS_JOIN} }}"
PAIRS_QUERY = "SELECT ?a ?d { ?a ?b ?c . ?d ?e ?f } LIMIT %d"
LONG_TEXT = b"A heron and a violin. " * 40_000
LARGE_DUMP_BYTES = 5_000_000


@pytest.fixture(scope="module")
def limited_server(demo):
    options = "--timeout", 8, "--memory", 150, "--max-result", 3, "--queue", 2, "--workers", 1
    with ServerProcess(demo, *options) as server:
        yield server


@pytest.fixture(scope="module")
def short_timeout_server(demo, tmp_path_factory):
    """A server with a timeout of 2 s, and a dump that is larger than the socket buffers."""
    directory = shutil.copytree(demo / "current", tmp_path_factory.mktemp("limits") / "build")
    (directory / "dumps/kg.nt.gz").write_bytes(bytes(LARGE_DUMP_BYTES))
    with ServerProcess(directory, "--timeout", 2) as server:
        yield server


@contextmanager
def connect_client(server):
    """Yield a socket with a small receive buffer, so that an unread response blocks the server."""
    with socket.socket() as client:
        client.settimeout(60)
        client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        client.connect(("127.0.0.1", urlsplit(server.url).port))
        yield client


@contextmanager
def send_request(server, request_line, body=b"", content_length=None):
    """Send a request and yield its socket, without reading the response."""
    headers = f"Host: a\r\nContent-Length: {content_length or len(body)}\r\n"
    with connect_client(server) as client:
        client.sendall(f"{request_line} HTTP/1.1\r\n{headers}\r\n".encode() + body)
        yield client


def send_query(server, query):
    return send_request(server, f"GET /sparql?{urlencode({'query': query})}")


def read_until_closed(client):
    data = bytearray()
    with suppress(ConnectionResetError):
        while chunk := client.recv(65_536):
            data += chunk
    return data


def count_requests(server, kind):
    return sum(server.get("health").json()["requests"][kind].values())


def list_workers(server):
    return psutil.Process(server.process.pid).children(recursive=True)


def get_process_status(process):
    with suppress(psutil.NoSuchProcess):
        return process.status()
    return psutil.STATUS_ZOMBIE


@pytest.mark.parametrize(
    ("query", "status", "message"),
    [
        (RUNAWAY_QUERY, 504, "time limit of 8 s"),
        (f"SELECT * {{ {CROSS_JOIN} }} ORDER BY ?a", 422, "memory limit of 150 MB"),
        ("ASK " + "{" * 5000 + "}" * 5000, 400, "nesting limit of 64"),
        ("ASK {}" + " " * 200_000, 413, "size limit of 200,000 bytes"),
        ("ASK { ?s }", 400, "syntax error at line 1"),
    ],
    ids=["time", "memory", "nesting", "size", "syntax"],
)
def test_error_names_its_limit_and_the_server_recovers(limited_server, query, status, message):
    response = limited_server.post("sparql", query.encode(), "application/sparql-query")
    assert message in response.text
    assert response.status_code == status
    assert limited_server.query_values(f"SELECT ({status} AS ?x) {{}}") == [str(status)]


@pytest.mark.parametrize(
    ("signal_number", "status", "message"),
    [(signal.SIGABRT, 422, "memory limit"), (signal.SIGSEGV, 400, "nesting limit")],
)
def test_worker_crash_is_reported_by_its_signal(demo, signal_number, status, message):
    def find_slow_worker():
        """Return the worker that is past the medium queue's budget, and so will not restart."""
        with suppress(psutil.NoSuchProcess):
            workers = fork_server.children()
            return next((worker for worker in workers if worker.cpu_times().user > 0.7), None)

    with ServerProcess(demo) as server, ThreadPoolExecutor(1) as executor:
        [fork_server] = psutil.Process(server.process.pid).children()
        future = executor.submit(server.query, RUNAWAY_QUERY)
        wait_until(find_slow_worker).send_signal(signal_number)
        response = future.result()
    assert message in response.text
    assert response.status_code == status


def test_oversized_headers_are_rejected(limited_server):
    response = limited_server.get("health", headers={"X": "x" * 70_000})
    assert response.status_code == 400
    assert "size limit of 64,000" in response.text


@pytest.mark.parametrize(
    ("headers", "status", "message"),
    [
        ("X: ", 400, "size limit of 64,000"),
        ("No colon\r\n\r\n", 400, "Invalid HTTP request"),
        ("Connection: close\r\nContent-Length: 20000000\r\n\r\n", 413, "size limit of 1,000,000"),
    ],
    ids=["headers", "malformed", "body"],
)
def test_early_error_reaches_a_client_that_is_still_sending(
    limited_server, headers, status, message
):
    """The request is larger than the socket buffers, so closing at once would reset it."""
    with connect_client(limited_server) as client:
        client.sendall(f"POST /wikify HTTP/1.1\r\nHost: a\r\n{headers}".encode())
        client.sendall(b"x" * 20_000_000)
        response = client.makefile(encoding="utf-8").read()
    assert response.startswith(f"HTTP/1.1 {status} ")
    assert message in response


def test_rejected_client_that_keeps_sending_is_disconnected(short_timeout_server):
    def is_disconnected():
        with suppress(ConnectionError):
            client.sendall(b"x")
            return False
        return True

    with connect_client(short_timeout_server) as client:
        client.sendall(b"GET /health HTTP/1.1\r\nX: " + b"x" * 70_000)
        assert read_until_closed(client).startswith(b"HTTP/1.1 400 ")
        wait_until(is_disconnected)


def test_header_limit_applies_to_each_request_of_a_connection(limited_server):
    with requests.Session() as session:
        responses = [
            session.get(limited_server.url + "health", headers={"X": "x" * size}, timeout=60)
            for size in (40_000, 40_000, 70_000)
        ]
    assert [response.status_code for response in responses] == [200, 200, 400]


def test_large_result_is_streamed(limited_server):
    response = limited_server.query(PAIRS_QUERY % 20_000, "text/csv")
    assert response.headers["Transfer-Encoding"] == "chunked"
    assert len(response.text.splitlines()) == 20_001


@pytest.mark.parametrize("encoding", ["identity", "gzip"])
def test_truncated_result_fails_in_the_client(limited_server, encoding):
    headers = {"Accept-Encoding": encoding}
    with pytest.raises(requests.exceptions.ChunkedEncodingError):
        limited_server.query(PAIRS_QUERY % 900_000, "text/csv", headers=headers)


def test_full_queue_returns_503(limited_server):
    with ThreadPoolExecutor(8) as executor:
        responses = list(executor.map(limited_server.query, [RUNAWAY_QUERY] * 8))
    assert {response.status_code for response in responses} == {503, 504}
    assert any("limit of 2 queries" in response.text for response in responses)


@pytest.mark.parametrize("kind", ["query", "text"])
def test_disconnect_frees_the_worker(server, kind):
    assert server.post("wikify", b"A heron").ok
    disconnect_count = server.log.count(" 499 ")
    with ExitStack() as clients:
        for _ in range(8):
            clients.enter_context(
                send_query(server, RUNAWAY_QUERY)
                if kind == "query"
                else send_request(server, "POST /wikify", LONG_TEXT)
            )
        wait_until(lambda: server.get("health").json()["requests"][kind]["waiting"])
        assert server.post("wikify", b"A heron").ok
    wait_until(lambda: not count_requests(server, kind))
    wait_until(lambda: server.log.count(" 499 ") > disconnect_count)
    wait_until(
        lambda: psutil.STATUS_RUNNING not in map(get_process_status, list_workers(server)),
        timeout=20,
    )


def test_lookups_overtake_heavy_queries(demo):
    """The heavy queries outlast the client's timeout, so a lookup that waits for one fails."""
    with ServerProcess(demo, "--timeout", 600, "--workers", 1) as server, ExitStack() as clients:
        for _ in range(12):
            clients.enter_context(send_query(server, RUNAWAY_QUERY))
        for number in range(1, 9):
            assert server.query_values(f"SELECT ?x {{ article:{number} a ?x }}")
            query_with_new_fingerprint = f"SELECT ({number} AS ?x) {{ {'{}' * number} }}"
            assert server.query_values(query_with_new_fingerprint) == [str(number)]
        assert server.get("article/5", "text/html").ok
        assert count_requests(server, "query") == 12


def test_heavy_query_with_a_lookup_fingerprint_blocks_no_lookup(limited_server):
    template = f"SELECT (COUNT(*) AS ?x) {{ SELECT * {{ {CROSS_JOIN} }} LIMIT %d }}"
    limits = range(2, 12)
    assert limited_server.query_values(template % 1) == ["1"]
    with send_query(limited_server, template % 10**15), ThreadPoolExecutor(2) as executor:
        results = executor.map(limited_server.query_values, [template % limit for limit in limits])
        assert list(results) == [[str(limit)] for limit in limits]


def test_large_result_with_a_lookup_fingerprint_is_complete(limited_server):
    template = "SELECT ?a { ?a ?b ?c . ?d ?e ?f } LIMIT %d"
    for limit in (1, 2, 40_000, 3):
        response = limited_server.query(template % limit, "text/csv")
        assert len(response.text.splitlines()) == limit + 1


def test_wikify_timeout_excludes_initialization(demo):
    """Loading the wikifier takes longer than the timeout, and so does the long text."""
    with ServerProcess(demo, "--timeout", 0.5) as server:
        assert server.post("wikify", b"A heron").ok
        response = server.post("wikify", LONG_TEXT)
    assert response.status_code in (408, 504)
    assert "limit of 0.5 s" in response.text


def test_editor_keeps_a_query_that_times_out(limited_server):
    response = limited_server.get("query", "text/html", params={"query": RUNAWAY_QUERY, "run": 1})
    assert response.status_code == 504
    assert "time limit of 8 s" in response.text
    assert f"{RUNAWAY_QUERY}</textarea>" in response.text


def test_stalled_download_is_aborted(short_timeout_server):
    with send_request(short_timeout_server, "GET /dumps/kg.nt.gz") as client:
        wait_until(lambda: count_requests(short_timeout_server, "file"))
        wait_until(lambda: not count_requests(short_timeout_server, "file"))
        headers, _, body = read_until_closed(client).partition(b"\r\n\r\n")
    assert headers.startswith(b"HTTP/1.1 200 ")
    assert b"content-length: %d" % LARGE_DUMP_BYTES in headers
    assert 0 < len(body) < LARGE_DUMP_BYTES


@pytest.mark.parametrize(("request_line", "status"), [("POST /wikify", 408), ("GET /health", 200)])
def test_incomplete_body_closes_the_connection(short_timeout_server, request_line, status):
    with send_request(short_timeout_server, request_line, b"A", content_length=100) as client:
        assert read_until_closed(client).startswith(b"HTTP/1.1 %d " % status)


def test_connection_without_a_request_is_closed(short_timeout_server):
    with connect_client(short_timeout_server) as client:
        assert client.recv(1) == b""


def test_slow_download_is_exempt_from_the_timeout(short_timeout_server):
    byte_count = 0
    for chunk in short_timeout_server.get("dumps/kg.nt.gz", stream=True).iter_content(50_000):
        byte_count += len(chunk)
        time.sleep(0.05)
    assert byte_count == LARGE_DUMP_BYTES


def test_new_connection_evicts_a_stalled_one(demo):
    _, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (4096, hard_limit))
    with ServerProcess(demo) as server, ExitStack() as clients:
        for _ in range(1000):
            clients.enter_context(send_request(server, "POST /sparql", content_length=100))
        wait_until(lambda: server.get("health").ok, timeout=20)


def test_lookups_survive_runaway_queries_killed_workers_and_a_new_build(build, output):
    first_build_path = build().path
    new_pages = PAGES | {"Emu": "The emu is a [[bird]]."}
    stopped, outcomes = threading.Event(), []

    def send_lookups(client_id):
        for number in count():
            value = f"{client_id}{number}"
            query = f"SELECT ?x {{ VALUES ?x {{ {value} }} article:2 skos:prefLabel ?label }}"
            outcomes.append(server.query_values(query) == [value])
            if stopped.is_set():
                return

    def send_failing_queries(query):
        while not stopped.wait(0.3):
            response = server.post("sparql", query.encode(), "application/sparql-query")
            assert response.status_code >= 400

    def wait_for_lookups():
        target_count = len(outcomes) + 30
        wait_until(lambda: len(outcomes) > target_count or any(future.done() for future in futures))

    with (
        ServerProcess(output, "--timeout", 5, "--workers", 1) as server,
        ThreadPoolExecutor(8) as executor,
    ):
        futures = [executor.submit(send_lookups, client_id) for client_id in (1, 2)]
        for query in (RUNAWAY_QUERY, RUNAWAY_QUERY, "ASK" + "{" * 9999):
            futures.append(executor.submit(send_failing_queries, query))
        try:
            wait_for_lookups()
            for worker in list_workers(server):
                with suppress(psutil.NoSuchProcess):
                    worker.kill()
            wait_for_lookups()
            build(new_pages, keep=1)
            assert "Emu" in server.query_values("SELECT ?x { ?s skos:prefLabel ?x }")
            wait_for_lookups()
        finally:
            stopped.set()
        for future in futures:
            future.result()
        assert all(outcomes)
        wait_until(lambda: build(new_pages, keep=1) and not first_build_path.exists())
        workers = list_workers(server)
    assert psutil.wait_procs(workers, timeout=10)[1] == []


def test_workers_exit_when_the_server_is_killed(demo):
    server = ServerProcess(demo)
    with send_query(server, RUNAWAY_QUERY):
        wait_until(lambda: count_requests(server, "query") and len(list_workers(server)) > 1)
        workers = list_workers(server)
        server.process.kill()
        server.process.wait()
        wait_until(lambda: set(map(get_process_status, workers)) == {psutil.STATUS_ZOMBIE})
