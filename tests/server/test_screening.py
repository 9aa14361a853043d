"""The routes that screen, correct and merge."""

import csv
import io

import pytest

import pico_allen


@pytest.fixture
def review(serve, upload, export):
    """A client whose addresses start at a review of four studies, one of them found twice."""
    client = serve()
    status = upload(client, {"a.ris": export(range(4)), "b.ris": export([3])})
    client.base_url = f"{client.address}/reviews/{status['id']}"
    client.path, client.id = status["path"], status["id"]
    client.find = lambda route="search", **given: client.get(
        f"{client.address}/{route}", params={"review": status["id"]} | given
    )
    return client


def table(client, **given):
    text = client.find("export", format="csv", **given).content.decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text)))


def test_decisions_are_in_the_file_and_in_every_count(review):
    studies = [hit["study"] for hit in review.get("/next?count=9").json()["hits"]]
    assert len(studies) == 4
    made = [{"decision": "exclude", "reason": "Too cold", "note": "Ask."}, {"decision": "include"}]
    for study, decision in zip(studies, [*made, {"decision": "maybe"}], strict=False):
        assert review.put(f"/studies/{study}/decision", json=decision).status_code == 204
    assert review.post("/undo").json() == {"study": studies[2]}
    with pico_allen.Review(review.path) as file:
        assert list(file.decisions().values()) == [
            *(("exclude", "Too cold", "Ask."), ("include", "", ""))
        ]
    queue = review.get("/next?count=9").json()
    assert {hit["study"] for hit in queue["hits"]} == set(studies[2:])
    assert (queue["progress"]["found"], queue["progress"]["reasons"][5:]) == ([2], ["Too cold"])
    flow = review.get("/flow").json()
    assert [flow[key] for key in ("identified", "duplicates", "screened")] == [5, 1, 2]
    assert "Too cold" in review.get("/flow.svg").text
    assert [row["Decision"] for row in table(review, query="decision:include")] == ["include"]

    saved = review.find("export", format="xlsx").content
    review.put(f"/studies/{studies[0]}/decision", json={"decision": None})
    assert review.post("/decisions", content=saved).json() == {"decisions": 1, "messages": []}
    assert review.get("/flow").json() == flow


def test_bad_changes_are_refused(review):
    for route, body, status in [
        ("/studies/1/decision", {"decision": "include", "note": "a" * 2**22}, 413),
        ("/studies/99/decision", {"decision": "include"}, 404),
        ("/studies/1/decision", {"decision": "perhaps"}, 422),
        ("/studies/1/labels", {"key": "labels", "labels": ["METHODS"]}, 422),
        ("/studies/1/facts", {"kind": "notice", "text": ""}, 422),
    ]:
        refused = review.put(route, json=body)
        assert (refused.status_code, review.path in refused.text) == (status, False)
    headers = {"Content-Type": "application/json"}
    for body in (b"\xff", b"[" * 100_000, b'{"decision": null, "note": "\\ud800"}'):
        assert review.put("/studies/1/decision", content=body, headers=headers).status_code == 422


def test_corrections_count_in_searches_and_downloads(review):
    def found():
        return [hit["study"] for hit in review.find(query="results:zinc").json()["hits"]]

    [hit] = review.find(query='"21 adults"').json()["hits"]
    route, labels = f"/studies/{hit['study']}", ["OBJECTIVE", "METHODS", "RESULTS", "RESULTS"]
    assert review.get("/corrections").json() == []
    review.put(f"{route}/labels", json={"key": "labels", "labels": labels})
    assert found() == [each["study"] for each in review.get("/corrections").json()]
    assert found() == [hit["study"]]
    review.put(f"{route}/facts", json={"kind": "comparator", "text": " tea ;;water"})
    review.put(f"{route}/facts", json={"kind": "sample_size", "text": ""})
    [row] = table(review, query="comparator:tea")
    assert (row["Comparator"], row["Sample size"]) == ("tea; water", "")
    review.put(f"{route}/facts", json={"kind": "sample_size", "text": None})
    assert table(review, query="comparator:tea")[0]["Sample size"] == "21"

    sentences = hit["record"]["sentences"]
    texts = [{"sentences": each, "labels": {"labels": ["METHODS"] * 4}} for each in (sentences, [])]
    assert review.post("/corrections", json=texts).json() == [hit["study"], None]
    assert found() == [hit["study"]]  # The review's own correction stands.
    review.put(f"{route}/labels", json={"key": "labels", "labels": None})
    assert found() == []


def test_more_matches_without_fields_are_counted_within_the_year(review):
    assert review.find(query="results:zinc").json()["wider"] == {"query": "zinc", "more": 2}
    assert review.find(query="results:zinc", year=2020).json()["wider"]["more"] == 1
    assert review.find(query="zinc").json()["wider"] is None
    assert review.find(query="zinc AND (", year=2020).json()["position"] == 10
    assert len(table(review, query="zinc OR honey", year=2018)) == 2


def test_merges_are_undone_and_pairs_settled(review, upload, lookalikes):
    [[first, second]] = review.get("/merges").json()["merges"]
    assert (first["file"], second["file"], "DOI" in second["reason"]) == ("a.ris", "b.ris", True)
    study = review.post(f"/copies/{second['id']}/separate").json()["study"]
    assert review.get("/flow").json()["duplicates"] == 0
    review.post("/merges", json={"study": first["study"], "other": study})
    assert review.get("/merges").json()["total"] == 1

    route, review.base_url = str(review.base_url), review.address
    assert upload(review, {"c.ris": lookalikes}, review.id)["unsure"] == 1
    [pair] = review.get(f"{route}unsure").json()["pairs"]
    assert [pair[key]["fields"]["Journal"] for key in ("first", "second")] == ["Thorax", "Chest"]
    copies = {key: pair[key]["id"] for key in ("first", "second")}
    review.post(f"{route}unsure", json=copies | {"same": True})
    flow = review.get(f"{route}flow").json()
    assert (flow["unsure"], flow["duplicates"]) == (0, 2)


def test_every_kind_of_fact_is_described_under_its_heading(client):
    facts = [
        {"kind": "notice", "value": "Retracted", "origin": "export"},
        {"kind": "arm_size", "value": 35, "arm": "ginger", "origin": "user"},
        {"kind": "dose", "value": "5 mg", "origin": "user"},
    ]
    record = {"abstract": "It was cold.", "facts": facts}
    details = client.post("/read", json=record).json()["details"]
    cells = {cell["column"]: [fact["text"] for fact in cell["facts"]] for cell in details["cells"]}
    assert cells == {"Arms": ["ginger (35)"], "Dose": ["5 mg"]}
    assert details["notices"] == ["Retracted"]
