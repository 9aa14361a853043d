import csv
import gzip
import io
import json
import shutil
import threading

import pytest
from pico_allen.search import Index

from pico_allen.formats import readers
from pico_allen.text.abstract import Abstract


def left_on_disk(tmp_path):
    """What the reviews' folder holds, apart from SQLite's own passing files."""
    paths = (tmp_path / "reviews").rglob("*")
    return [path.suffix for path in paths if not path.name.endswith(("-wal", "-shm"))]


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
    until(lambda: left_on_disk(tmp_path) == [".db"])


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
    assert left_on_disk(tmp_path) == [".db"]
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


def test_removing_a_review_stops_a_reading_that_gives_no_records(
    serve, tmp_path, until, monkeypatch
):
    entered, gate, pieces = threading.Event(), threading.Event(), []

    def read_entries(chunks, reading):
        for chunk in chunks:
            pieces.append(chunk)
            entered.set()
            assert gate.wait(60)
        return []

    monkeypatch.setattr(readers, "read_entries", read_entries)
    client = serve()
    review = client.post("/reviews").json()["id"]
    client.post(f"/reviews/{review}/files", content=b" " * 2**21)
    assert entered.wait(60)
    client.delete(f"/reviews/{review}")
    gate.set()
    until(lambda: not left_on_disk(tmp_path))
    assert len(pieces) == 1


def test_reviews_outlast_the_server_until_they_are_removed(serve, upload, export, tmp_path, until):
    client = serve(limits={"review_idle_seconds": 0})
    assert client.get("/reviews").json() == []
    assert not (tmp_path / "reviews").exists()
    files = {"a.ris": export([1, 2]).replace(b"zinc", b"5 \xb5g"), "empty.ris": b""}
    route = f"/reviews/{upload(client, files)['id']}"
    before = client.patch(route, json={"name": "Colds", "question": "Zinc?", "include": "zinc"})
    client.stop()
    client = serve()
    [listed] = client.get("/reviews").json()
    assert [listed[key] for key in ("name", "question", "records")] == ["Colds", "Zinc?", 2]
    assert client.get(route).json() == before.json()
    assert [file["message_count"] for file in before.json()["files"]] == [1, 0]
    client.delete(route)
    assert client.get("/reviews").json() == []
    until(lambda: not left_on_disk(tmp_path))


def test_reviews_go_to_the_users_data_folder(serve, data_folder):
    review = serve(review_dir=None).post("/reviews").json()["id"]
    assert (data_folder / "pico_allen/reviews" / f"{review}.db").is_file()


def test_a_restart_goes_on_with_unfinished_uploads(serve, upload, export, tmp_path):
    client = serve()
    client.labeller.gate.clear()
    review = client.post("/reviews").json()["id"]
    for name, numbers in {"a.ris": range(70), "b.ris": [1, 99]}.items():
        client.post(f"/reviews/{review}/files", params={"name": name}, content=export(numbers))
    assert client.labeller.entered.wait(60)
    disposition = client.get("/export", params={"review": review}).headers["content-disposition"]
    assert "PARTIAL" in disposition
    # A copy made now is what a kill would leave.
    shutil.copytree(tmp_path / "reviews", tmp_path / "killed")
    client.stop()
    shutil.rmtree(tmp_path / "reviews")
    (tmp_path / "killed").rename(tmp_path / "reviews")
    status = upload(serve(), {}, review)
    counts = [(file["name"], file["read"], file["new"]) for file in status["files"]]
    assert counts == [("a.ris", 70, 70), ("b.ris", 2, 1)]
    assert left_on_disk(tmp_path) == [".db"]


def test_counts_add_up_and_one_file_can_be_taken_out(serve, upload, export):
    client = serve()
    files = {"a.ris": export([1, 2, 2]), "wrong.ris": export([2, 3, 4]), "c.ris": export([4, 5])}
    status = upload(client, files | {"empty.ris": b""})

    def table(status):
        assert sum(file["new"] for file in status["files"]) == status["records"]
        return [(file["read"], file["duplicates"], file["new"]) for file in status["files"]]

    assert table(status) == [(3, 1, 2), (3, 1, 2), (2, 1, 1), (0, 0, 0)]
    route = f"/reviews/{status['id']}/files"
    for file in status["files"][1::2]:
        after = client.delete(f"{route}/{file['id']}").json()
        assert client.delete(f"{route}/{file['id']}").status_code == 404
    assert table(after) == [(3, 1, 2), (2, 0, 2)]
    again = upload(client, {"c.ris": files["c.ris"]}, status["id"])
    assert table(again) == [(3, 1, 2), (2, 0, 2), (0, 0, 0)]
    assert "already" in again["files"][2]["messages"][0]


def test_a_file_can_be_taken_out_while_it_is_labelled(serve, upload, export, tmp_path):
    client = serve()
    client.labeller.gate.clear()
    review = client.post("/reviews").json()["id"]
    for name, numbers in {"wrong.ris": range(70), "b.ris": [98], "c.ris": [99]}.items():
        sent = client.post(f"/reviews/{review}/files?name={name}", content=export(numbers))
    assert client.labeller.entered.wait(60)
    for file in sent.json()["files"][:2]:
        client.delete(f"/reviews/{review}/files/{file['id']}")
    client.labeller.gate.set()
    status = upload(client, {}, review)
    assert ([file["name"] for file in status["files"]], status["records"]) == (["c.ris"], 1)
    assert [len(batch) for batch in client.labeller.batches] == [64, 1]
    assert left_on_disk(tmp_path) == [".db"]


def test_unknown_columns_are_offered_also_after_a_restart(serve, upload):
    client = serve()
    status = upload(client, {"mine.csv": b"Nom,Corps\nZinc,We gave zinc to adults. Pain fell.\n"})
    [file] = status["files"]
    assert (file["columns"], "--" in file["error"]) == (["Nom", "Corps"], False)
    client.stop()
    client, choice = serve(), {"abstract_column": "Corps", "title_column": "Nom"}
    client.put(f"/reviews/{status['id']}/files/{file['id']}/columns", json=choice)
    assert [file["new"] for file in upload(client, {}, status["id"])["files"]] == [1]
    [hit] = client.get("/search", params={"review": status["id"]}).json()["hits"]
    assert hit["record"]["title"] == "Zinc"


def test_a_medline_file_that_is_cut_short_is_warned_of(serve, upload):
    record = (
        "PMID- {}\nSTAT- MEDLINE\nTI  - Zinc.\nAB  - Pain fell in all.\nSO  - J Zinc. 2020;1:1.\n\n"
    )
    cut = (record.format(101) + record.format(102))[:-35]
    [file] = upload(serve(), {"cut.nbib": cut.encode()})["files"]
    assert "cut" in file["messages"][0].removeprefix("cut.nbib")


def test_a_given_review_keeps_its_address_and_is_never_removed(serve, upload, export, tmp_path):
    client = serve(review=str(tmp_path / "mine.db"))
    review = client.get("/info").json()["review"]
    upload(client, {"a.ris": export([1, 2])}, review)
    assert client.delete(f"/reviews/{review}").status_code == 409
    client.stop()
    assert [path.name for path in tmp_path.iterdir()] == ["mine.db"]
    client = serve(review=str(tmp_path / "mine.db"))
    assert client.get(f"/reviews/{review}").json()["name"] == "mine"
    assert client.get("/search?query=zinc").json()["total"] == 1


def test_a_shared_server_lists_only_the_reviews_that_are_named(serve):
    client = serve(allowed_hosts=("lab.example",))
    mine, _ = (client.post("/reviews").json() for _ in range(2))
    assert (client.get("/reviews").json(), mine["path"]) == ([], None)
    listed = client.get("/reviews", params={"known": f"../x,{mine['id']}"}).json()
    assert [each["id"] for each in listed] == [mine["id"]]


def test_a_damaged_review_is_listed_and_can_be_removed(serve, tmp_path, until):
    client = serve()
    sound = client.post("/reviews").json()["id"]
    (tmp_path / "reviews" / f"{'a' * 32}.db").write_text("not a review")
    listed = {each["id"]: bool(each["error"]) for each in client.get("/reviews").json()}
    assert listed == {sound: False, "a" * 32: True}
    assert client.get(f"/reviews/{'a' * 32}").status_code == 409
    client.delete(f"/reviews/{'a' * 32}")
    until(lambda: left_on_disk(tmp_path) == [".db"])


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
