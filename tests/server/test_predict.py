import http.client
import json
import socket
import time
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import pytest

from pico_allen.server.batcher import Batcher
from pico_allen.server.settings import Limits

JSON = {"Content-Type": "application/json"}


def test_predict_keeps_the_contract(client):
    record = {"id": 7, "mine": [1], "abstract": "We enrolled 40 adults 😀. RESULTS: Pain fell."}
    found = client.post("/predict", json=record).json()
    assert found | record == found
    assert found["sentences"] == ["We enrolled 40 adults 😀.", "RESULTS: Pain fell."]
    assert found["offsets"] == [[0, 24], [25, 44]]
    assert found["labels"] == ["METHODS", "RESULTS"]
    assert found["pico_labels"] == ["P", "R"]


def test_a_senders_keys_are_not_mistaken_for_findings(serve, rule_labeller):
    record = {"text": "We enrolled 40 adults.", "phrases": 5, "pico_labels": 5, "source": []}
    found = serve(rule_labeller({"Finding": "fell"})).post("/read", json=record).json()
    assert (found["record"]["phrases"], found["details"]["heading_lengths"]) == (5, [0])


def test_a_batch_is_its_records_in_order(client):
    records = [{"text": "Pain fell."}, {}, {"sentences": ["Zinc helps. " * 1000]}]
    singly = [client.post("/predict", json=record).json() for record in records]
    assert client.post("/predict_batch", json=records).json() == singly
    assert [record["labels"] for record in singly] == [["RESULTS"], [], ["CONCLUSIONS"]]
    assert client.post("/predict_batch", json=[]).json() == []


@pytest.mark.parametrize("route", ["/predict", "/predict_batch", "/read"])
@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (b"{bad", "not valid JSON"),
        (b'"text"', "expected a JSON object"),
        (b'{"abstract": "\xff"}', "not UTF-8"),
        (b'{"abstract": "\xed\xa0\x80"}', "not UTF-8"),
        (b'{"abstract": "\\ud800"}', "surrogate"),
        (b'{"\\udc00": 1}', "surrogate"),
        (b'{"x": NaN}', "finite"),
        (b'{"x": 1e999}', "finite"),
        (b'{"x": ' + b"9" * 5000 + b"}", "not valid JSON"),
        (b'{"x": ' + b"[" * 200 + b"]" * 200 + b"}", "nested"),
        (b'{"x": ' + b"[" * 100_000, "nested"),
        (b'{"abstract": 5}', "abstract"),
        (b'{"sentences": ["One."], "labels": ["A", "B"]}', "labels"),
        (b'{"abstract": "' + b"a " * 150_000 + b'"}', "characters"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_bodies_get_a_reason(client, route, body, reason):
    body = b"[" + body + b"]" if route == "/predict_batch" else body
    response = client.post(route, content=body, headers=JSON)
    assert response.status_code == 422
    assert reason in response.json()["detail"]


def test_refusals_say_what_to_do(client):
    def reason(route, value):
        return client.post(route, json=value).json()["detail"]

    assert "/predict_batch" in reason("/predict", [{}])
    assert "goes to /predict" in reason("/predict_batch", {})
    assert reason("/predict_batch", [{}, {"title": 3}]).startswith("record 2: ")
    assert client.post("/predict", content=b"", headers=JSON).status_code == 422
    assert client.post("/predict", content=b"{}").status_code == 415
    assert client.get("/predict").status_code == 405
    assert client.get("/nowhere").json() == {"detail": "Not Found"}


def test_size_limits_are_exact_and_hold_for_chunked_bodies(serve):
    client = serve(limits={"body_bytes": 100, "batch_records": 2})
    for size, status in [(100, 200), (101, 413)]:
        body = b"{}".ljust(size)
        for content in (body, iter([body[:60], body[60:]])):
            assert client.post("/predict", content=content, headers=JSON).status_code == status
    assert client.post("/predict_batch", json=[{}] * 2).status_code == 200
    assert client.post("/predict_batch", json=[{}] * 3).status_code == 413
    assert client.get("/info").json()["limits"]["body_bytes"] == 100


@pytest.mark.parametrize(("declared", "status"), [(10**9, 413), (10, 408)])
def test_a_body_that_never_comes_is_refused(serve, declared, status):
    client = serve(limits={"silence_seconds": 0.05})
    connection = http.client.HTTPConnection("127.0.0.1", client.base_url.port, timeout=60)
    connection.request("POST", "/predict", headers=JSON | {"Content-Length": str(declared)})
    with connection.getresponse() as response:
        assert response.status == status


@pytest.mark.parametrize("before", [b"", b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n"])
@pytest.mark.parametrize("drip", [b"", b"a"])
def test_a_connection_that_never_finishes_its_headers_is_closed(serve, before, drip):
    client = serve(limits={"header_seconds": 0.1})
    with socket.create_connection(("127.0.0.1", client.base_url.port), timeout=0.02) as connection:
        connection.sendall(before + (b"GET /health HTTP/1.1\r\nX-Slow: " if drip else b""))
        for _ in range(1000):
            try:
                connection.sendall(drip)
                if not connection.recv(4096):
                    return
            except TimeoutError:
                continue
            except ConnectionError:
                return
    pytest.fail("the connection is still open")


def test_a_slow_answer_is_not_mistaken_for_slow_headers(serve, queue_up):
    client = serve(limits={"header_seconds": 0.3})
    [future] = queue_up(client, ["One."])
    time.sleep(0.4)
    client.labeller.gate.set()
    assert future.result().status_code == 200


def test_a_client_that_sends_everything_before_reading_still_gets_the_reason(client):
    request = urllib.request.Request(f"{client.address}/predict", b" " * 12_000_000, JSON)
    with pytest.raises(urllib.error.HTTPError) as raised:
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request)
    with raised.value as response:
        assert "over the limit" in json.load(response)["detail"]


@pytest.fixture
def queue_up(stack, until):
    """Holds the models on one request, and queues `texts` behind it."""

    def start(client, texts):
        pool = stack.enter_context(ThreadPoolExecutor(len(texts) + 1))
        stack.callback(client.labeller.gate.set)
        client.labeller.gate.clear()
        pool.submit(client.post, "/predict", json={"text": "First."})
        assert client.labeller.entered.wait(60)
        futures = [pool.submit(client.post, "/predict", json={"text": text}) for text in texts]
        until(lambda: client.get("/info").json()["waiting"] == len(texts))
        return futures

    return start


def test_concurrent_requests_share_a_batch_and_get_their_own_answers(serve, queue_up):
    client, texts = serve(), [f"Text {number}." for number in range(8)]
    futures = queue_up(client, texts)
    assert client.get("/health").json() == {"status": "ok"}
    client.labeller.gate.set()
    assert [future.result().json()["abstract"] for future in futures] == texts
    assert [len(batch) for batch in client.labeller.batches] == [1, 8]


def test_a_small_request_waits_for_one_turn_of_a_large_batch(serve, stack, until):
    client = serve()
    records = [{"id": number, "text": "Pain fell over time " * 1500} for number in range(4)]
    pool = stack.enter_context(ThreadPoolExecutor(2))
    client.labeller.gate.clear()
    large = pool.submit(client.post, "/predict_batch", json=records)
    assert client.labeller.entered.wait(60)
    waiting = client.get("/info").json()["waiting"]
    small = pool.submit(client.post, "/predict", json={"text": "Small."})
    until(lambda: client.get("/info").json()["waiting"] == waiting + 1)
    client.labeller.gate.set()
    assert [record["id"] for record in large.result().json()] == [0, 1, 2, 3]
    assert small.result().json()["labels"] == ["METHODS"]
    assert [len(batch) for batch in client.labeller.batches] == [1] * 5
    assert client.labeller.batches[1] == ["Small."]
    assert client.get("/info").json()["waiting"] == 0


def test_a_failure_spares_its_batch_mates_and_logs_no_text(serve, queue_up, caplog, capfd):
    client = serve()
    futures = queue_up(client, ["One.", "REFUSE secret.", "Two.", "CRASH secret.", "Three."])
    client.labeller.gate.set()
    assert [future.result().status_code for future in futures] == [200, 422, 200, 500, 200]
    client.get("/search", params={"query": "secret"})
    logs = "".join(each.getMessage() for each in caplog.records if "httpx" not in each.name)
    assert "RuntimeError" in logs
    assert "secret" not in logs + "".join(capfd.readouterr())


@pytest.mark.parametrize("limits", [{"queue_records": 2}, {"open_requests": 3}])
def test_a_full_server_refuses_without_waiting_and_recovers(serve, queue_up, limits):
    client = serve(limits=limits)
    futures = queue_up(client, ["One.", "Two."])
    refused = client.post("/predict", json={})
    assert (refused.status_code, refused.headers["retry-after"]) == (429, "1")
    client.labeller.gate.set()
    assert [future.result().status_code for future in futures] == [200, 200]
    assert client.post("/predict", json={}).status_code == 200


def test_requests_and_background_jobs_take_turns():
    seen, futures = [], []

    def function(items):
        if items == ["start"]:
            futures.extend(batcher.submit([name], background=True) for name in "XYZ")
            futures.extend(batcher.submit([name]) for name in "abcde")
            futures.append(batcher.submit(["heavy"], weight=2))
            batcher.submit(["cancelled"]).cancel()
        else:
            seen.append("".join(items))
        return items

    batcher = Batcher(function, Limits(batch_records=2))
    batcher.submit(["start"]).result(60)
    for future in futures:
        future.result(60)
    batcher.close()
    assert seen == ["X", "ab", "Y", "cd", "Z", "e", "heavy"]
    assert batcher.submit(["late"]).cancelled()


def test_a_predictor_with_its_own_json_is_served_as_it_is(serve):
    class Words:
        def predict_json(self, inputs):
            return {"words": inputs["sentence"].split(), "loss": float("nan")}

        def predict_batch_json(self, inputs):
            return [{"size": len(inputs)} for _ in inputs]

    client = serve(predictor=Words())
    found = client.post("/predict", json={"sentence": "a b", "labels": 3}).json()
    assert found == {"words": ["a", "b"], "loss": None}
    assert client.post("/predict_batch", json=[{}, {}]).json() == [{"size": 2}] * 2
    assert client.post("/predict_batch", json=[]).json() == []
    refused = client.post("/predict", json={})
    assert refused.status_code == 422
    assert "KeyError('sentence')" in refused.json()["detail"]
