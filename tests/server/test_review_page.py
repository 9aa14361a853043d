"""A review on the page, in real Chromium."""

import csv
import json

DROP = """(files) => {
    const data = new DataTransfer();
    for (const [name, text] of Object.entries(files)) data.items.add(new File([text], name));
    return data;
}"""


def drop(page, files):
    texts = {name: data.decode() for name, data in files.items()}
    page.dispatch_event("#drop", "drop", {"dataTransfer": page.evaluate_handle(DROP, texts)})


def search(page, query):
    page.fill("#query", query)
    page.press("#query", "Enter")


def rows_of(download):
    with download.value.path().open(encoding="utf-8-sig", newline="") as table:
        return list(csv.DictReader(table))


def test_files_and_search(visit, serve, export, expect):
    client = serve()
    page = visit(client)
    page.wait_for_selector("#read-form")
    table = b"Nom,Corps\nTea,We gave tea to all adults. Pain fell.\n"
    drop(page, {"a.ris": export(range(13)), "wrong.ris": export([12, 40]), "mine.csv": table})
    expect(page.locator("#review-counts")).to_have_text("15 records − 1 duplicate = 14 to screen.")
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_label("Remove wrong.ris").click()
    expect(page.locator("#total")).to_have_text("13 records")
    page.click("#next")
    expect(page.locator("#hits .hit")).to_have_count(3)

    client.labeller.gate.clear()
    page.select_option("[name=abstract_column]", "Corps")
    page.click("text=Read this file")
    expect(page.locator("#file-list")).to_contain_text("Labelling 0 of 1 record")
    page.select_option("#format", "csv")
    with page.expect_download() as download:
        page.click("#download")
        expect(page.locator("#download")).to_have_text("Waiting for labelling…")
        client.labeller.gate.set()
    assert len(rows_of(download)) == 14

    search(page, "😀zinc AND (honey")
    expect(page.locator("#search-error mark")).to_have_text("(")
    search(page, "results:zinc")
    expect(page.locator("#wider")).to_contain_text("6 more records match without the fields")
    page.click("text=Search without fields")
    expect(page.locator("#total")).to_have_text("6 matching records")
    page.get_by_label("2020: 2 records").click()
    page.reload()
    expect(page.locator("#total")).to_have_text("2 matching records from 2020")
    expect(page.locator("#query")).to_have_value("zinc")
    bars = [bar.get_attribute("aria-label") for bar in page.locator(".bars button").all()]
    assert bars == ["2018: 2 records", "2019: 0 records", "2020: 2 records", "2021: 2 records"]
    page.select_option("#format", "csv")
    with page.expect_download() as download:
        page.click("#download")
    assert [row["Sample size"] for row in rows_of(download)] == ["21", "27"]
    page.click("#all-years")
    expect(page.locator("#total")).to_have_text("6 matching records")
    page.go_back()
    expect(page.locator("#total")).to_have_text("2 matching records from 2020")

    page.once("dialog", lambda dialog: dialog.accept())
    page.click("#discard")
    expect(page.locator("#drop-heading")).to_contain_text("start a review")
    assert client.get("/reviews").json() == []


def test_screening_by_keyboard_across_a_restart(visit, serve, upload, export, expect):
    client = serve()
    review = upload(client, {"a.ris": export(range(4))})["id"]
    page = visit(client)
    page.get_by_role("link", name="Untitled review").press("Enter")
    page.get_by_role("link", name="Screen").press("Enter")
    page.fill("#question", "Trials of zinc")
    page.keyboard.press("Enter")
    record = page.locator("#screen-record")
    expect(record).to_be_focused()
    expect(record).to_contain_text("We gave zinc")

    def press(key, screened):
        page.keyboard.press(key)
        expect(page.locator("#screened")).to_have_text(f"{screened} of 4 records screened")

    press("i", 1)
    title = record.locator(".title").text_content()
    page.keyboard.type("nmice, i.e. not people\n")
    press("1", 2)
    press("u", 1)
    expect(record.locator(".title")).to_have_text(title)
    page.keyboard.type("rAnimals\n")
    press("e", 2)

    client.stop()
    page.keyboard.press("i")
    expect(page.locator("#screen-error")).to_contain_text("cannot be reached")
    client = serve(port=client.base_url.port)
    page.close()
    page = visit(client)
    expect(page.locator("#review-list")).to_contain_text("4 records · 2 screened")
    page.click("text=Untitled review")
    expect(page.locator("#question")).to_have_value("Trials of zinc")
    expect(page.locator("#plot svg")).to_have_accessible_name("1 included in 2 records screened")
    press("m", 3)
    press("6", 4)
    page.click("text=go back to the 1 marked maybe")
    page.click("text=Change decision")
    expect(page.locator("#screen-record .decision")).to_have_text("Maybe")
    page.keyboard.press("i")
    expect(page.locator("#total")).to_have_text("0 matching records")
    page.click("#steps >> text=Flow diagram")
    expect(page.locator("#flow-counts")).to_contain_text("Excluded2Animals2Maybe0Included2")
    page.wait_for_function("() => document.getElementById('diagram').naturalWidth")
    with page.expect_download() as download:
        page.click("#download-diagram")
    assert "Animals" in download.value.path().read_text()
    found = client.get("/search", params={"review": review, "query": "decision:exclude"}).json()
    notes = {hit["record"]["screening"]["note"] for hit in found["hits"]}
    assert notes == {"mice, i.e. not people", ""}


def test_corrections_are_brought_along_and_count(visit, serve, export, expect):
    client = serve()
    page = visit(client)
    text = "Our aim was to treat colds. We enrolled 21 adults. We gave zinc daily. Pain fell."
    page.fill("[name=abstract]", text)
    page.click("#read-submit")
    page.click("#read-correct")
    page.get_by_label("Role of sentence 3").select_option("Results")
    drop(page, {"a.ris": export([1, 3])})
    expect(page.locator("#toast")).to_contain_text("corrections of 1 abstract now count")
    page.click("#hits .hit:last-child >> text=Correct labels")
    page.get_by_label("Role of sentence 3").select_option("Results")
    page.click("text=Back to the review")
    search(page, "results:zinc")
    expect(page.locator("#total")).to_have_text("2 matching records")
    page.click("#hits .hit >> text=Correct facts")
    page.fill("[name=comparator]", "tea")
    page.keyboard.press("Enter")
    expect(page.locator("[data-column=Comparator] dd")).to_have_text("tea corrected")

    page.evaluate("localStorage.clear()")  # As in another browser.
    page.reload()
    page.wait_for_selector("#hits .hit")
    page.click("#tab-correct")
    page.get_by_label("Remove Trial number 3").click()
    page.click("#tab-review")
    expect(page.locator("#total")).to_have_text("1 matching record")


def test_every_step_works_on_a_phone(visit, serve, upload, export, lookalikes, expect):
    client = serve()
    notice = {"kind": "notice", "value": "Retracted", "origin": "export"}
    retracted = {"title": "ACGT" * 30, "abstract": "Pain fell.", "facts": [notice]}
    files = {"r.jsonl": json.dumps(retracted).encode(), f"{'long' * 30}.ris": export([1, 1])}
    review = upload(client, files | {"c.ris": lookalikes})["id"]
    page = visit(client, f"/#/review?review={review}", width=340)

    def fits(selector):
        page.wait_for_selector(selector)
        return page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    assert fits("#hits .retraction")
    page.click("#steps >> text=Duplicates")
    page.click(".merge summary")
    assert fits(".pair")
    page.click("text=Undo merge")
    expect(page.locator("#merges-heading")).to_have_text("No copies were merged")
    page.click("text=Same study: merge")
    expect(page.locator("#unsure-heading")).to_have_text("No pairs to settle")
    expect(page.locator(".merge h3")).to_contain_text("Warm drinks")
    page.click("#steps >> text=Screen")
    assert fits("#reasons button")
    expect(page.locator("#include")).to_be_in_viewport()
    page.click("#reasons >> text=Wrong study design")
    assert fits("#plot svg")
    page.click("#steps >> text=Flow diagram")
    expect(page.locator("#flow-open")).to_contain_text("3 records not screened")
    assert fits("#diagram[src]")
    page.click("text=All reviews")
    assert fits("#review-list a")
