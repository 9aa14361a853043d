"""The page, in real Chromium."""

import json
import re

import pytest
from pico_allen.search import Index

from pico_allen.formats.readers.corpus import read_corpus
from pico_allen.text.abstract import Abstract

TRIAL = (
    "Our aim was to treat colds. We enrolled 40 adults with knee pain. "
    "Perhaps we gave honey. RESULTS: Pain fell. Copyright © 2020 Example Press."
)
MARKUP = '<img src=x onerror="document.title=1"><b>bold</b> &amp;'


def read(page, text, title=""):
    page.fill("[name=title]", title)
    page.fill("[name=abstract]", text)
    page.click("#read-submit")
    page.wait_for_selector("#read-result")


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def choose(page, name, data):
    page.set_input_files("#files", {"name": name, "mimeType": "text/plain", "buffer": data})


def download(page, selector):
    with page.expect_download() as started:
        page.click(selector)
    return started.value.path()


def test_read(visit, client, expect):
    page = visit(client)
    page.click("#read-submit")
    expect(page.locator("#read-error")).to_have_text("Paste some text first.")
    read(page, TRIAL, "Zinc for colds")
    assert texts(page, ".section h3") == ["Objective", "Methods", "Results", "No label"]
    assert texts(page, "[data-column=Population] li") == ["adults with knee pain"]
    assert texts(page, "[data-column='Sample size'] li") == ["40"]
    page.hover("[data-column=Population] li")
    lit = page.evaluate("[...CSS.highlights.get('fact')].join('')")
    assert lit == "adults with knee pain"
    assert texts(page, ".sections .kind-P .kind-O") == ["knee pain"]
    assert texts(page, ".sentence.doubtful") == ["Perhaps we gave honey.unsure · 55%"]
    assert texts(page, ".phrase.doubtful[data-tags='I?']") == ["honey"]
    expect(page.locator("#missing")).to_contain_text("reads as Conclusions.")
    expect(page.locator("#missing")).to_be_in_viewport()
    page.hover(".sentence.doubtful")
    expect(page.locator("#tooltip")).to_contain_text("Methods55%")
    page.click("#read-copy")
    expect(page.locator("#toast")).to_contain_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()").split("\n\n") == [
        "Zinc for colds",
        "OBJECTIVE: Our aim was to treat colds.",
        "METHODS: We enrolled 40 adults with knee pain. Perhaps we gave honey.",
        "RESULTS: Pain fell.",
        "Copyright © 2020 Example Press.",
    ]
    page.click("#read-edit")
    for example in ("With headings", "Drug trial"):
        page.click(f"text={example}")
        page.click("#read-edit")
    expect(page.locator("[name=title]")).to_have_value(re.compile("Melatonin"))
    page.reload()
    page.click("#read-form >> text=Back to your draft")
    expect(page.locator("[name=abstract]")).to_have_value(TRIAL)

    text = (
        "Aims\n\nOur aim was relief.\n\nMaterials and methods: We gave zinc. Setting: A ward.\n"
        "Main outcome measures: Days ill. Findings: Pain fell. Conclusion: Zinc helps.\n"
        "Funding: None. Keywords: zinc; colds"
    )
    read(page, text)
    expect(page.locator("#missing")).to_be_hidden()  # It lacks only a background.
    page.click("#read-copy")
    assert page.evaluate("navigator.clipboard.readText()").split("\n\n") == [
        "OBJECTIVE: Aims Our aim was relief.",
        "MATERIALS AND METHODS: We gave zinc. Setting: A ward. Main outcome measures: Days ill.",
        "RESULTS: Findings: Pain fell.",
        "CONCLUSION: Zinc helps.",
        "Funding: None. Keywords: zinc; colds",
    ]


def test_markup_is_text_and_highlights_stay_aligned(visit, serve, expect):
    page = visit(serve(title=MARKUP))
    text = f"We enrolled 😀𝛼👩‍🔬 40 adults {MARKUP} here. We gave 𝛽😀 zinc and 🍯 tea."
    read(page, text, f"😀😀 Zinc {MARKUP}")
    assert " ".join(texts(page, ".sentence")) == text
    assert texts(page, "#read-abstract mark") == ["Zinc", "40 adults", "zinc"]
    page.click("#read-correct")
    page.get_by_label("Role of sentence 1").select_option("Results")
    page.click("#tab-review")
    record = dict.fromkeys(("title", "journal", "doi", "pmid"), MARKUP) | {"abstract": text}
    choose(page, f"{MARKUP}.jsonl", json.dumps(record).encode())
    page.fill("#query", "tea")
    page.press("#query", "Enter")
    expect(page.locator(".match")).to_have_text("tea")
    page.fill("#keywords-include", "GAV*, ad, enrolling")
    expect(page.locator("#hits .keyword-include")).to_have_text(["enrolled", "gave"])
    assert texts(page, ".hit .title") == [MARKUP]
    page.click("#steps >> text=Screen")
    page.fill("#reason", MARKUP)
    page.click("#exclude")
    page.click("#steps >> text=Flow diagram")
    expect(page.locator("#flow-counts")).to_contain_text(f"Excluded1{MARKUP}1")
    assert page.locator("main img:not(#diagram), main b, h1 *").count() == 0
    assert page.title() == MARKUP


def test_corrections_download_as_training_data(visit, client, expect):
    page = visit(client)
    read(page, TRIAL)
    page.click("#read-correct")
    page.get_by_label("Role of sentence 1").select_option("Background")
    page.get_by_label("PICO of sentence 3").select_option("Outcome")
    page.click("#tab-read")
    assert texts(page, ".section h3")[0] == "Background"
    page.click("#read-edit")
    read(page, f"Colds are common. {TRIAL.replace('honey', 'zinc')}")
    expect(page.locator("#toast")).to_contain_text("1 correction went with")
    assert texts(page, ".section:first-child .badge") == ["corrected"]
    page.click("#read-new")
    read(page, "Zinc helps.")
    page.click("#read-correct")
    page.click("text=Keep Role labels as they are")
    page.reload()

    def labels(name):
        path = download(page, f"text=Download {name} labels")
        assert list(json.loads(path.read_text().splitlines()[0])) == ["id", "sentences", "labels"]
        return [[each and each[0] for each in abstract.labels] for abstract, _ in read_corpus(path)]

    assert labels("Role") == [
        ["BACKGROUND", "BACKGROUND", "METHODS", "METHODS", "RESULTS", None],
        ["CONCLUSIONS"],
    ]
    assert labels("PICO") == [["M", "A", "P", "I", "R", None]]
    page.get_by_label("Remove Colds are").click()
    assert texts(page, "#correct-downloads button") == ["Download Role labels (1 abstract)"]
    page.keyboard.press("Enter")  # Undo has the focus.
    assert labels("PICO") == [["M", "A", "P", "I", "R", None]]


def test_a_sentence_with_several_labels_is_shown_and_corrected(visit, serve, rule_labeller):
    class Several(rule_labeller):
        def _record(self, abstract):
            record = super()._record(abstract)
            labels = [["AIM", "other"], ["AIM", "other"], ["other"]]
            runs = [{"label": labels[a], "first": a, "last": b} for a, b in ((0, 1), (2, 2))]
            return record | {"labels": labels, "segments": [r | {"probability": 1} for r in runs]}

    page = visit(serve(Several({"AIM": "aim"})))
    read(page, "Our aim was tea. Our aim was also gin. Pain fell.")
    assert texts(page, ".section h3") == ["Aim + Other", "Other"]
    page.click("#read-correct")
    page.get_by_label("of sentence 2").select_option("Aim")
    assert page.locator("select.changed").count() == 1
    saved = json.loads(download(page, "#correct-downloads button").read_text())
    assert saved["labels"] == [["AIM", "other"], "AIM", ["other"]]


def test_the_keyboard_alone_is_enough(visit, client, expect):
    page = visit(client)
    page.wait_for_selector("[name=abstract]")

    def tab_to(selector):
        for _ in range(20):
            page.keyboard.press("Tab")
            if page.evaluate("(selector) => document.activeElement.matches(selector)", selector):
                return
        pytest.fail(f"Tab never reaches {selector}")

    tab_to("[name=abstract]")
    page.keyboard.insert_text(TRIAL)
    page.keyboard.press("Control+Enter")
    expect(page.locator("#read-abstract")).to_be_focused()
    page.keyboard.press("Tab")
    expect(page.locator("#tooltip")).to_contain_text("Objective96%")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#tooltip")).to_contain_text("Participants96%")
    page.keyboard.press("Escape")
    expect(page.locator("#tooltip")).to_be_hidden()
    tab_to("[role=tab]")
    page.keyboard.press("ArrowRight")
    tab_to("#choose")
    tab_to("[role=tab]")
    page.keyboard.press("ArrowRight")
    tab_to("#editor select")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("ArrowDown")
    expect(page.locator("select.changed option:checked")).to_have_text("Results")


def test_read_and_correct_fit_a_phone(visit, client):
    page = visit(client, width=340)

    def fits():
        return page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    read(page, f"We tested {'ACGT' * 40} in 40 adults. {TRIAL}")
    page.hover(".sentence.doubtful")
    assert fits()
    page.click("#read-correct")
    page.get_by_label("Role of sentence 1").select_option("Results")
    assert fits()


def test_a_token_own_labels_and_own_fields(visit, serve, rule_labeller, expect):
    labeller = rule_labeller({"<i>Finding</i>": "fell"})
    page = visit(serve(labeller, token="sesame", field_names=("id", "sentences")))
    page.fill("#token", "wrong")
    page.keyboard.press("Enter")
    expect(page.locator("#token-error")).to_be_visible()
    page.fill("#token", "sesame")
    page.keyboard.press("Enter")
    page.fill("[name=id]", "mine")
    page.fill("[name=sentences]", "We looked. Hard\nPain fell")
    page.click("#read-submit")
    expect(page.locator(".section h3")).to_have_text(["Other", "<i>Finding</i>"])
    assert page.locator("#pico").count() == 0
    page.click("#read-correct")
    page.get_by_label("Role of sentence 2").select_option("Other")
    assert json.loads(download(page, "text=Download Role labels").read_text()) == {
        "id": "mine",
        "sentences": ["We looked. Hard", "Pain fell"],
        "labels": ["other", "other"],
    }


def test_a_served_index_with_other_labels(visit, serve, rule_labeller, tmp_path, expect):
    record = Abstract.from_record({"year": 2019, "abstract": "We looked. Pain fell."})
    with Index(tmp_path / "review.db", create=True) as index:
        index.add(rule_labeller({"Finding": "fell"}).label([record]))
    page = visit(serve(index=str(tmp_path / "review.db")))
    read(page, TRIAL)
    page.click("#read-correct")
    page.click("text=Keep Role labels as they are")
    page.click("#tab-review")
    page.fill("#query", "year:2015-2020")
    page.click("#search-fields >> text=finding")
    page.keyboard.type("pain\n")
    expect(page.locator(".match")).to_have_text("Pain")
    page.click(".hit >> text=Correct labels")
    page.click("text=Keep Role labels as they are")
    # The two sets of labels are never mixed in one file.
    assert texts(page, "#correct-downloads button") == ["Download Role labels (1 abstract)"] * 2
    page.click("#tab-review")
    page.click("text=All reviews")
    expect(page.locator("#browse")).to_be_hidden()
    expect(page.locator("#drop")).to_be_visible()


def test_another_kind_of_predictor_is_shown_as_json(visit, serve, expect):
    class Words:
        def predict_json(self, inputs):
            return {"words": inputs["sentence"].split()}

    page = visit(serve(predictor=Words(), field_names=("sentence",)))
    page.fill("[name=sentence]", "a b")
    page.click("#read-submit")
    assert json.loads(page.text_content("#read-abstract pre")) == {"words": ["a", "b"]}
    expect(page.locator("#tab-review")).to_be_hidden()


def test_the_api_docs_work_offline(visit, client, expect):
    expect(visit(client, "/docs").locator("[data-path='/predict_batch']")).to_be_visible()
