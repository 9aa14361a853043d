import csv
import gzip
import io
import json

import pytest
from pico_allen.search import Index

from pico_allen.text.abstract import Abstract


@pytest.fixture
def upload(until):
    """Uploads files to a new review, and gives its status once they are labelled."""

    def send(client, files):
        review = client.post("/reviews").json()["id"]
        for name, data in files.items():
            client.post(f"/reviews/{review}/files", params={"name": name}, content=data)
        until(lambda: not client.get(f"/reviews/{review}").json()["busy"])
        return client.get(f"/reviews/{review}").json()

    return send


def left_on_disk(tmp_path):
    return [path.name for path in (tmp_path / "server").rglob("*") if path.is_file()]


def test_exports_become_searchable_and_downloadable(serve, upload, export, tmp_path, until):
    client = serve()
    status = upload(client, {"a.ris": export(range(6)), "b.gz": gzip.compress(export([5, 6]))})
    assert [(file["state"], file["total"], file["done"]) for file in status["files"]] == [
        ("done", 6, 6),
        ("done", 2, 2),
    ]
    assert [status["counts"][key] for key in ("read", "duplicate", "merged")] == [8, 1, 1]
    assert status["records"] == 7

    def get(route, **parameters):
        return client.get(route, params={"review": status["id"]} | parameters)

    assert [hit["record"]["source"]["file"] for hit in get("/search", offset=4).json()["hits"]] == [
        *("a.ris", "b.gz", "b.gz")
    ]
    found = get("/search", query="intervention:zinc", limit=2).json()
    assert (found["total"], len(found["hits"])) == (3, 2)
    [[start, end]] = found["hits"][0]["matches"]
    assert found["hits"][0]["record"]["abstract"][start:end] == "zinc"
    assert get("/search", query="results:zinc").json()["total"] == 0
    assert get("/by_year", query="honey").json() == {
        "years": [{"year": 2018, "count": 2}, {"year": 2020, "count": 1}]
        + [{"year": 2021, "count": 1}],
        "without_year": 0,
    }
    table = get("/export", query="zinc", format="csv").content.decode("utf-8-sig")
    assert [row["Intervention"] for row in csv.DictReader(io.StringIO(table))] == ["zinc"] * 3
    assert get("/export").content.startswith(b"PK")
    for format in ("ris", "html", "jsonl"):
        text = get("/export", format=format).text
        assert "Trial number 6" in text
        assert str(tmp_path) not in text
    assert get("/export", format="../x").status_code == 422
    for route in ("/search", "/by_year", "/export"):
        refused = get(route, query="😀zinc AND (honey")
        assert (refused.status_code, refused.json()["position"]) == (422, 10)
    until(lambda: left_on_disk(tmp_path) == ["index.db"])


def test_problems_name_the_users_file_and_the_rest_go_on(serve, upload, export, tmp_path):
    lines = b'{"abstract": "Pain fell."}\n{broken\n{"abstract": 3}\n{"title": "Only a title"}\n'
    files = {"mine.jsonl": lines, "empty.ris": b"", "picture.png": b"\x89PNG\0\0\0\1" * 20}
    status = upload(serve(), files | {"good.ris": export([1])})
    assert [file["state"] for file in status["files"]] == ["done", "failed", "failed", "done"]
    places = [message.split(":")[0] for message in status["files"][0]["messages"]]
    assert places == ["mine.jsonl, line 2", "mine.jsonl, line 3"]
    assert status["files"][2]["error"].startswith("picture.png")
    assert [status["counts"][key] for key in ("read", "skipped", "without_abstract")] == [3, 2, 1]
    assert "upload-" not in json.dumps(status)


def test_warnings_go_to_the_user_and_not_to_the_log(serve, upload, export, caplog):
    status = upload(serve(), {"old.ris": export([1]).replace(b"zinc", b"5 \xb5g of zinc")})
    assert status["files"][0]["messages"][0].startswith("old.ris, line 6: ")
    assert [each for each in caplog.records if each.name.startswith("pico_allen")] == []


def test_neither_a_name_nor_a_body_is_ever_opened(serve, upload, export, tmp_path):
    client, private = serve(), tmp_path / "private.ris"
    private.write_bytes(export([99]))
    names = [str(private), "../../../private.ris", f"{client.address}/health", "-"]
    status = upload(client, dict.fromkeys(names, str(private).encode()))
    assert [file["name"] for file in status["files"]] == names
    found = client.get("/export", params={"review": status["id"], "format": "jsonl"}).text
    assert "Trial number" not in found
    assert "upload-" not in found
    assert private.read_bytes() == export([99])


@pytest.mark.parametrize("limit", [{"review_records": 4}, {"review_characters": 3000}])
def test_a_file_that_would_pass_a_limit_is_refused_whole(serve, upload, export, limit):
    status = upload(serve(limits=limit), {"a.ris": export([0, 1]), "b.ris": export(range(2, 9))})
    assert status["records"] == 2
    assert "allennlp index" in status["files"][1]["error"]


def test_upload_limits(serve, export, tmp_path):
    data = export([1])
    sizes = {"upload_bytes": 2 * len(data), "waiting_bytes": 2 * len(data)}
    client = serve(limits=sizes | {"review_files": 2, "reviews": 1})
    client.labeller.gate.clear()
    route = f"/reviews/{client.post('/reviews').json()['id']}/files"
    assert client.post("/reviews").status_code == 429
    assert client.post(route, content=data * 3).status_code == 413
    assert client.post(route, content=iter([data] * 3)).status_code == 413
    assert client.post(route, files={"file": data}).status_code == 415
    assert left_on_disk(tmp_path) == ["index.db"]
    assert client.post(route, content=data).status_code == 202
    assert client.post(route, content=data * 2).status_code == 429
    assert client.post(route, content=data).status_code == 202
    assert client.post(route, content=b"").status_code == 413


def test_removing_a_review_stops_its_labelling(serve, export, tmp_path, until):
    client = serve()
    client.labeller.gate.clear()
    review = client.post("/reviews").json()["id"]
    client.post(f"/reviews/{review}/files", content=export(range(600)))
    assert client.labeller.entered.wait(60)
    [file] = client.get(f"/reviews/{review}").json()["files"]
    assert (file["state"], file["total"]) == ("labelling", 600)
    assert client.delete(f"/reviews/{review}").status_code == 204
    assert client.get("/search", params={"review": review}).status_code == 404
    client.labeller.gate.set()
    until(lambda: not left_on_disk(tmp_path))
    sizes = [len(batch) for batch in client.labeller.batches]
    assert max(sizes) <= 64
    assert sum(sizes) < 600


def test_idle_reviews_expire_and_stopping_removes_the_rest(serve, stack, tmp_path):
    client = serve(limits={"review_idle_seconds": 0})
    first, second = (client.post("/reviews").json()["id"] for _ in range(2))
    assert client.get(f"/reviews/{first}").status_code == 404
    assert client.get(f"/reviews/{second}").status_code == 200
    stack.close()
    assert list((tmp_path / "server").iterdir()) == []


def test_the_served_index_is_searched_as_it_grows(serve, client, rule_labeller, tmp_path):
    assert "--index" in client.get("/search").json()["detail"]
    labeller, path = rule_labeller({"Finding": "fell"}), tmp_path / "review.db"
    with Index(path, create=True) as index:
        client = serve(index=str(path))
        for number in (1, 2):
            index.add(labeller.label([Abstract.from_record(f"Pain fell by {number} points.")]))
            assert client.get("/search?query=finding:pain").json()["total"] == number
    assert client.get("/by_year").json() == {"years": [], "without_year": 2}
    path.unlink()
    refused = client.get("/search")
    assert refused.status_code == 409
    assert refused.json()["detail"].startswith("review.db: ")
