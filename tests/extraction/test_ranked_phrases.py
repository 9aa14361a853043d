"""Cells from a phrase model that also ranks spans."""

import pytest

from pico_allen.extraction import with_facts
from pico_allen.record.document import Document

TEXT = (
    "Adults were randomly assigned to 2 mg/kg ginger extract or vitamin pills. "
    "{O:Nausea}, {O:hip} and {O:ultrasonography} were noted. The {O:nausea score} fell."
)
PLAIN = TEXT.replace("{O:", "").replace("}", "")


def ranked(*items, plain=PLAIN):
    return [
        {"label": label, "start": (at := plain.index(text)), "end": at + len(text), "text": text}
        | {"probability": probability, "field": "abstract"}
        for label, text, probability in items
    ]


ARMS = ranked(("intervention", "ginger extract", 0.8), ("comparator", "vitamin pills", 0.7))


@pytest.mark.parametrize(
    ("items", "expected"),
    [
        ([("intervention", "kg ginger", 0.9)], ("2 mg/kg ginger extract", "")),
        (
            [
                ("intervention", "ginger extract or vitamin pills", 0.9),
                ("comparator", "vitamin pills", 1),
            ],
            ("ginger extract", "vitamin pills"),
        ),
        (
            [
                *(("intervention", "vitamin pills", 0.5), ("intervention", "ginger extract", 0.4)),
                *(("comparator", "vitamin pills", 0.9), ("comparator", "ginger extract", 0.05)),
            ],
            ("ginger extract", "vitamin pills"),
        ),
    ],
)
def test_arms_are_whole_and_apart(cell, items, expected):
    cells = (cell(k, TEXT, ranked_phrases=ranked(*items)) for k in ("intervention", "comparator"))
    assert tuple(cells) == expected


@pytest.mark.parametrize(
    ("arms", "given", "control", "expected"),
    [
        ("zinc and iron", "zinc and iron", "iron", ("zinc", "iron")),
        ("zinc and iron, or iron alone", "zinc and iron", "iron", ("zinc and iron", "iron")),
        ("rest plus zinc", "zinc", "rest plus zinc", ("zinc", "")),
        ("zinc or zinc plus placebo", "zinc", "zinc plus placebo", ("zinc", "zinc plus placebo")),
        ("zinc; group B received iron", "zinc", "group B received iron", ("zinc", "iron")),
        ("zinc; a rest group received tea", "zinc", "rest group received tea", ("zinc", "rest")),
        ("a trial comparing zinc with iron", "zinc with iron", "iron", ("zinc", "iron")),
        ("zinc or group B", "zinc", "group B", ("zinc", "")),
        ("zinc daily for 12 weeks", "zinc daily for 12", "weeks", ("zinc daily for 12 weeks", "")),
        ('the "2-in-1" block or tea', '2-in-1" block', "tea", ('"2-in-1" block', "tea")),
        ("6 months rest or tea", "months rest", "tea", ("6 months rest", "tea")),
    ],
)
def test_each_side_is_one_arm(cell, arms, given, control, expected):
    text = f"Adults were randomly assigned to {arms}."
    items = ranked(("intervention", given, 0.9), ("comparator", control, 0.9), plain=text)
    cells = (cell(kind, text, ranked_phrases=items) for kind in ("intervention", "comparator"))
    assert tuple(cells) == expected


@pytest.mark.parametrize(
    ("kind", "text", "expected"),
    [
        ("population", "After {P:informed consent, 34 obese adults} took part.", "obese adults"),
        ("population", "We saw {P:women with gout, all were over 50}.", "women with gout"),
        ("population", "We saw {P:patients who met inclusion criteria}.", ""),
        ("population", "We worked at {P:a children's hospital}.", ""),
        ("population", "We saw {P:obese men (most were old)}.", "obese men (most were old)"),
        ("population", "We saw {P:(obese boys; n = 59)}.", "obese boys"),
        (
            "population",
            "Few men with renal colic (RC) rest. We saw {P:men with RC}.",
            "men with renal colic",
        ),
        ("population", "We {P:enrolled 41 obese men at six hospitals}.", "obese men"),
        (
            "outcome",
            "We noted {O:sleep quality and foot pain}. Tea eased {O:foot pain}.",
            "foot pain; sleep quality",
        ),
        ("outcome", "We noted {O:nausea and vomiting}.", "nausea and vomiting"),
        ("population", "We saw {P:a random sample of 1101 obese boys}.", "obese boys"),
        ("population", "{P:Men with gout received tea}.", "Men with gout"),
        ("population", "We saw {P:men who received tea}.", "men who received tea"),
        ("outcome", "We noted {O:bone density at 3} years.", "bone density at 3 years"),
        ("sample_size", "We report a case of gout. Only 13 patients have had it.", ""),
        ("population", "{P:Thirty of 36 obese men} came.", "obese men"),
        ("outcome", "We noted {O:foot infection caused} by fungi.", "foot infection"),
        ("population", "We saw {P:more than 80 obese men}.", "obese men"),
        ("population", "We saw {P:more than 80 year old men}.", "more than 80 year old men"),
        ("outcome", "We noted {O:side effects} and {O:adverse reactions}.", "side effects"),
        ("outcome", "We noted {O:morphine use} and {O:total morphine dose}.", "morphine use"),
        ("outcome", "We used a {O:10-cm visual analog scale} and noted {O:sex}.", ""),
        ("outcome", "We noted the town'{O:s injury rate}.", "injury rate"),
        ("outcome", "We report a case of gout. {O:His fever} fell.", ""),
    ],
)
def test_a_cell_has_nothing_to_trim(cell, kind, text, expected):
    assert cell(kind, text) == expected


def test_a_disease_is_no_intervention(cell):
    text = "We randomised {P:men with gout}."
    items = ranked(("intervention", "gout", 0.9), plain="We randomised men with gout.")
    assert cell("intervention", text, ranked_phrases=items) == ""


def test_an_outcome_is_named_once_and_no_method_is_one(cell):
    text = TEXT.replace("{O:hip}", "hip")
    assert cell("outcome", text, ranked_phrases=ranked(("outcome", "nausea score", 0.4))) == (
        "nausea score"
    )


def test_a_stored_record_is_not_taken_for_a_corrected_one(study):
    record = study(TEXT, ranked_phrases=ARMS).to_json()
    document = Document.from_json(record)
    assert document.value_of("intervention") == "ginger extract" and not document.is_corrected
    assert "ranked_phrases" not in document.own_fields()


def test_a_persons_phrases_outrank_the_ranking(study):
    record = study(TEXT, ranked_phrases=ARMS).to_json()
    record["phrases"] = [{"label": "I", "start": (at := PLAIN.index("vitamin")), "end": at + 7}]
    document = with_facts(Document.from_json(record))
    cells = [x.value for x in document.facts if x.kind in ("intervention", "comparator")]
    assert cells == ["vitamin"]


@pytest.mark.parametrize("given", ["tea", ["tea"], [{"label": "intervention"}], None])
def test_a_users_key_of_the_same_name_is_harmless(cell, given):
    assert cell("outcome", TEXT, ranked_phrases=given) == cell("outcome", TEXT)


def test_a_ranked_phrase_whose_words_have_gone_is_ignored(cell):
    stale = [ARMS[0] | {"text": "garlic extract"}]
    assert cell("intervention", TEXT, ranked_phrases=stale) == ""


@pytest.mark.parametrize(
    ("kind", "text", "expected"),
    [
        ("outcome", "The {O:duration of sensory} block was short.", "duration of sensory block"),
        ("outcome", "The {O:pain score} rose sharply.", "pain score"),
        ("outcome", "{O:Heart rate} falls with age.", "Heart rate"),
        (
            "population",
            "We saw {P:men with chronic testicular} pain.",
            "men with chronic testicular pain",
        ),
        ("population", "We studied anorexia {P:nervosa} (AN).", "anorexia nervosa"),
        ("population", "After a lead-in{P:, 61 patients with gout} came.", "patients with gout"),
    ],
)
def test_a_broken_noun_phrase_is_finished(cell, kind, text, expected):
    assert cell(kind, text) == expected
