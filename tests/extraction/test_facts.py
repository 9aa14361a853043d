"""Each kind of fact, from text to cell."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pico_allen.extraction import with_facts
from pico_allen.record.document import Document

TRIAL = (
    "{P:Women with nausea} were randomly assigned to {I:ginger} (n = 35) or {I:placebo} (n = 32). "
    "The primary outcome was {O:the nausea score} at 4 days. They were followed up for six weeks. "
    "{O:Nausea} was lower with {I:ginger} (mean difference -1.4, 95% CI -2.1 to -0.7; P = .01). "
    "Trial registration: NCT01234567."
)


def short(value):
    return str(value)[:40]


def test_a_trial_has_every_fact_and_each_points_at_its_words(study):
    document = study(TRIAL, "{I:Ginger} for nausea")
    words = [
        (x.kind, x.text, x.field and document.abstract[x.start : x.end]) for x in document.facts
    ]
    assert words == [
        ("design", "Randomised trial", None),
        ("sample_size", "67", "35) or placebo (n = 32"),
        ("population", "Women with nausea", "Women with nausea"),
        ("intervention", "ginger", "ginger"),
        ("comparator", "placebo", "placebo"),
        ("outcome", "nausea score", "nausea score"),
        ("arm_size", "ginger (35)", "35"),
        ("arm_size", "placebo (32)", "32"),
        ("primary_outcome", "nausea score at 4 days", "nausea score at 4 days"),
        (
            "effect",
            "mean difference -1.4, 95% CI -2.1 to -0.7, p = .01",
            "mean difference -1.4, 95% CI -2.1 to -0.7; P = .01",
        ),
        ("follow_up", "6 weeks", "six weeks"),
        ("registration", "NCT01234567", "NCT01234567"),
    ]
    effect = next(fact for fact in document.to_json()["facts"] if fact["kind"] == "effect")
    numbers = {"estimate": -1.4, "low": -2.1, "high": -0.7, "p": 0.01}
    assert effect.items() >= {"measure": "mean difference", **numbers}.items()


def test_text_from_a_pdf_gives_the_same_facts_with_offsets_into_it(study):
    clean = "We did a randomised trial in 1204 {P:participants with atrial fibrillation}. " + TRIAL
    pasted = clean.replace("randomised", "ran-\ndomised").replace("fib", "\ufb01b")
    pasted = pasted.replace("1204", "1\u202f204").replace("partic", "par\u00adtic")
    document = study(pasted.replace("primary", "pri-\nmary").replace("{I:ginger}", "{I:gin-\nger}"))
    assert [fact.text for fact in document.facts] == [fact.text for fact in study(clean).facts]
    places = {fact.kind: document.abstract[fact.start : fact.end] for fact in document.facts}
    assert (places["sample_size"], places["intervention"]) == ("1\u202f204", "gin-\nger")


@pytest.mark.parametrize(
    ("text", "size", "arms"),
    [
        ("We enrolled 40 adults with gout.", "40", ""),
        ("Two hundred and nineteen women were randomly assigned to tea or water.", "219", ""),
        ("Eighty-four adults were randomised.", "84", ""),
        ("Patients with a blood pressure of 95 to 109 mm Hg were randomised.", "", ""),
        ("Of 412 adults screened, 260 were randomised.", "260", ""),
        ("Between 2003 and 2012, we recruited adults with gout.", "", ""),
        ("Gout is common. Tea is popular in 12 countries.", "", ""),
        ("Thirty patients were randomised to tea and 32 to water.", "62", "tea (30); water (32)"),
        (
            "We randomised 60 adults (1:1) to green tea (1 g; n = 31) or no tea (n = 29).",
            "60",
            "green tea (31); no tea (29)",
        ),
        (
            "In all, 90 adults were randomised (tea, n = 44; water, n = 46).",
            "90",
            "tea (44); water (46)",
        ),
        (
            "We enrolled 41 adults: 20 in the tea group and 21 in the control group.",
            "41",
            "tea (20); control (21)",
        ),
        (
            "We studied 20 patients with gout and 15 healthy controls.",
            "35",
            "patients with gout (20); healthy controls (15)",
        ),
        (
            "We randomised 45 adults: group A (n = 23) received tea, and group B (n = 22) water.",
            "45",
            "tea (23); water (22)",
        ),
        (
            "We randomised 45 adults: the tea group (n = 23) took two cups and the control group "
            "(n = 22) took water.",
            "45",
            "tea (23); control (22)",
        ),
        (
            "We randomised 45 adults: group 1 (n = 23) received tea and group 2 (n = 22) did not.",
            "45",
            "group 1 (23); group 2 (22)",
        ),
        (
            "We randomised 45 adults: 23 received at least one dose of zinc and 22 received iron.",
            "45",
            "zinc (23); iron (22)",
        ),
        (
            "We randomised 100 adults. By May, 45 (90%) patients receiving tea and 40 (80%) "
            "patients receiving water had no pain.",
            "100",
            "",
        ),
        ("Patients were randomised into three groups of 20 each.", "60", ""),
        ("We enrolled 50 adults, both men (n = 30) and women (n = 20).", "50", ""),
        (
            "We randomised 90 adults. Rash occurred in the tea group (n = 9) and the water group "
            "(n = 8).",
            "90",
            "",
        ),
    ],
    ids=short,
)
def test_sizes(cell, text, size, arms):
    assert (cell("sample_size", text), cell("arm_size", text)) == (size, arms)


@pytest.mark.parametrize(
    ("kind", "text", "expected"),
    [
        ("primary_outcome", "Primary end points: pain and fever.", "pain and fever"),
        ("primary_outcome", "The primary endpoint was pain (VAS), measured daily.", "pain (VAS)"),
        ("primary_outcome", "The primary outcome was pain and secondary ones were...", "pain"),
        ("primary_outcome", "Knee pain was the primary outcome.", "Knee pain"),
        ("primary_outcome", "Tea cut the primary outcome of pain or gout, in all.", "pain or gout"),
        (
            "primary_outcome",
            "Tea cut the primary end point of death, stroke, or gout.",
            "death, stroke, or gout",
        ),
        ("primary_outcome", "Pain (VAS) at rest was the primary outcome.", "Pain (VAS) at rest"),
        ("primary_outcome", "The primary outcome was pain, reported using a diary.", "pain"),
        ("primary_outcome", "The primary outcome, knee pain, was less common.", "knee pain"),
        ("primary_outcome", "The primary outcome was similar in both groups.", ""),
        ("primary_outcome", "The primary end point was met.", ""),
        ("primary_outcome", "Main outcome measures: pain, fever and cost.", ""),
        ("primary_outcome", "We measured pain in primary care.", ""),
        (
            "effect",
            "Fewer died (hazard ratio [HR] 0·71 [95% CI 0·54–0·93], p=0·011).",
            "hazard ratio 0.71, 95% CI 0.54 to 0.93, p = 0.011",
        ),
        ("effect", "Gout rose (OR 2.1; 1.2-3.5).", "OR 2.1, CI 1.2 to 3.5"),
        ("effect", "It fell (MD −2 kg; 90% CI −3, −1).", "MD -2 kg, 90% CI -3 to -1"),
        ("effect", "The odds ratio for gout was 2.9 (P < 0.01).", "odds ratio 2.9, p < 0.01"),
        (
            "effect",
            "The primary outcome was pain. Cost fell (RR 0.5, p = 0.2). "
            "So did pain (RR 0.7, p = 0.1).",
            "RR 0.7, p = 0.1",
        ),
        ("effect", "The RR was 61% (95% CI 50 to 70).", ""),
        ("effect", "Gout rose (OR 2.1; 95% CI 3.2-4.5).", ""),
        ("effect", "Previous trials found less gout (OR 0.5; 95% CI 0.2-0.9).", ""),
        ("follow_up", "Median follow-up was 7·2 years (IQR 5-9).", "median 7.2 years"),
        ("follow_up", "They were followed up at 3, 6 and 12 months.", "12 months"),
        ("follow_up", "Pain fell at the 2-week follow-up and the 1-year follow-up.", "1 year"),
        ("follow_up", "We followed them for a mean of 52 ± 3 months.", "mean 52 months"),
        ("follow_up", "Tea was followed by 2 weeks of water.", ""),
        ("follow_up", "At follow-up, 9-year-old boys had less pain.", ""),
        ("registration", "Registered as nct 01234567 (NCT01234567).", "NCT01234567"),
        (
            "registration",
            "Trial registration: ISRCTN 12345678; EudraCT 2012-001234-56.",
            "ISRCTN12345678; EudraCT 2012-001234-56",
        ),
        ("registration", "Registered as ChiCTR-IOR-16001234.", "ChiCTR-IOR-16001234"),
        ("registration", "PROSPERO CRD42020123456.", "CRD42020123456"),
        ("registration", "It is NCT0123, made on 2012-01-02.", ""),
    ],
    ids=short,
)
def test_rules(cell, kind, text, expected):
    assert cell(kind, text) == expected


@pytest.mark.parametrize(
    ("kind", "text", "expected"),
    [
        ("population", "{P:Patients} came. We saw {P:40 adults with gout}.", "adults with gout"),
        ("population", "All {P:the 12 patients} came.", ""),
        ("population", "We saw {P:adults (mean age} 40 years, range 20 to 60).", "adults"),
        (
            "outcome",
            "We measured {O:heart rate (HR}). {O:HR} and {O:heart rates} fell.",
            "heart rate",
        ),
        ("outcome", "We timed the heart rate (HR). {O:HR} fell.", "heart rate"),
        ("outcome", "The {O:efficacy} was clear from {O:the pain score and}.", "pain score"),
        ("outcome", "Both {O:vitamin A} and {O:vitamin D} rose.", "vitamin A; vitamin D"),
        ("comparator", "Adults were randomised to {I:tea} or usual care.", "usual care"),
        ("comparator", "We report a case of gout treated with {I:tea}.", ""),
        ("intervention", "We randomised adults to {I:tea versus coffee}.", "tea"),
        ("intervention", "A cross-sectional survey asked adults about {I:hip} pain.", ""),
    ],
    ids=short,
)
def test_phrase_cells(cell, kind, text, expected):
    assert cell(kind, text) == expected


def test_the_primary_outcome_leads_the_outcomes(cell):
    text = "We measured {O:cost} and {O:cost}. The primary outcome was {O:knee pain}."
    assert cell("outcome", text) == "knee pain; cost"


def test_every_phrase_that_a_person_marked_is_kept(study):
    record = study(
        "We saw adults. " + " ".join(f"{{O:Score {n}}} fell." for n in range(8))
    ).to_json()
    assert sum(fact["kind"] == "outcome" for fact in record["facts"]) < 8
    record["phrases"].append({"label": "O", "start": 3, "end": 6})
    facts = with_facts(Document.from_json(record)).facts
    assert [fact.origin for fact in facts if fact.kind == "outcome"] == ["user"] * 9


@pytest.mark.parametrize(
    ("text", "types", "design", "origin"),
    [
        (
            "We emulated a randomised controlled trial in health records.",
            [],
            "Cohort study",
            "rule",
        ),
        (
            "We reviewed the charts of 412 children seen at our hospital from 2010 to 2015. "
            "Bleeding occurred in 17. Older age was associated with bleeding.",
            [],
            "Cohort study",
            "rule",
        ),
        (
            "Cultured cells were incubated with kelp extract in vitro. Protein expression in the "
            "cell lines was measured by western blot. Kelp induced apoptosis in the cells.",
            [],
            "In vitro study",
            "model",
        ),
        (
            "Ultrasound was compared with biopsy in 90 patients. Its sensitivity was 91% and its "
            "specificity 84%.",
            [],
            "Diagnostic accuracy study",
            "rule",
        ),
        (
            "Tea helped.",
            ["Journal Article", "Randomized Controlled Trial"],
            "Randomised trial",
            "export",
        ),
        ("We did a cohort study.", ["Randomized Controlled Trial"], "Randomised trial", "export"),
        (
            "We ran a cluster-randomised trial.",
            ["Randomized Controlled Trial"],
            "Cluster-randomised trial",
            "rule",
        ),
        ("We did a case-control study.", ["Observational Study"], "Case-control study", "rule"),
        ("", ["Review", "Meta-Analysis"], "Meta-analysis", "export"),
    ],
    ids=short,
)
def test_design(study, text, types, design, origin):
    facts = study(text, "Tea", publication_types=types).facts
    assert [(fact.value, fact.origin) for fact in facts if fact.kind == "design"] == [
        (design, origin)
    ]


def test_a_persons_design_stands_and_decides_whether_there_is_a_size(study):
    facts = study(TRIAL, facts=[{"kind": "design", "value": "Review"}]).facts
    assert [fact.value for fact in facts if fact.kind in ("design", "sample_size")] == ["Review"]


PIECES = [
    *(
        "(",
        ")",
        "[",
        "]",
        ",",
        ";",
        ".",
        ":",
        "-",
        "n =",
        "35",
        "1,204",
        "0.5",
        "%",
        "two",
        "hundred",
    ),
    *("the", "and", "or", "of", "to", "tea", "HR", "İ", "\ufb01t", "pa-\nin", "patients", "group"),
    *("randomised to", "controls", "primary outcome", "was", "follow-up", "months", "95% CI", "OR"),
]
WORDS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map(" ".join)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(["", "", "P", "I", "O"]), WORDS), max_size=10))
def test_any_text_gives_whole_cells_that_lie_within_it(study, parts):
    document = study(" ".join(f"{{{label}:{words}}}" if label else words for label, words in parts))
    cells = [(fact.kind, fact.text.casefold()) for fact in document.facts]
    assert len(set(cells)) == len(cells)
    for fact in document.facts:
        assert fact.text.strip() == fact.text != ""
        assert [fact.text.count(mark) for mark in "(["] == [fact.text.count(mark) for mark in ")]"]
        assert fact.kind == "design" or 0 <= fact.start < fact.end <= len(document.abstract)
    # Facts that seemed not to come from the phrases would be taken for a person's edit.
    assert not Document.from_json(document.to_json()).is_corrected


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("In an open study, 40 patients received 10 mg of the drug", "Non-randomised"),
        ("In a study with a placebo, 40 patients received 10 mg of the drug", "Controlled trial"),
    ],
)
def test_a_trial_that_may_be_randomised_is_not_called_non_randomised(cell, method, expected):
    text = f"{method} daily for 12 weeks. Treatment improved pain scores and was well tolerated."
    assert cell("design", text, title="Efficacy of a drug in patients with gout").startswith(
        expected
    )
