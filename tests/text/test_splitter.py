import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pico_allen.text.splitter import split_sentences

CASES = [
    line.replace("\\n", "\n")
    for line in (Path(__file__).parents[2] / "fixtures/text/sentences.txt")
    .read_text(encoding="utf-8")
    .splitlines()
    if not line.startswith("#")
]
PIECES = [
    *'.?!:()[]"“”©\n\r \u200b。*<…,-',
    *["", ". ", "vs. ", "A", "a", "1", "[1]", "pain fell", "We ", "RESULTS", "Methods", "Funding"],
    *[
        "RESULTS: ",
        "Copyright © 2020 ",
        "i.v.",
        "NCT990",
        "😀",
        "Abstract ",
        "<b>Aim</b>",
        "\ufeff",
    ],
]


def texts_of(text):
    return [text[sentence.start : sentence.end] for sentence in split_sentences(text)]


def parts_of(text):
    return [(s.heading, text[s.body_start : s.end]) for s in split_sentences(text) if s.is_content]


@pytest.mark.parametrize("case", CASES)
def test_boundaries(case):
    assert texts_of(case.replace("|", "")) == [part.strip() for part in case.split("|")]


def test_the_owners_hard_cases(shared):
    lines = (shared / "cases/sentences.jsonl").read_text(encoding="utf-8").splitlines()
    cases = [json.loads(line) for line in lines]
    assert [texts_of(case["text"]) for case in cases] == [case["sentences"] for case in cases]


@settings(max_examples=600, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join) | st.text(max_size=40))
def test_no_character_is_lost(text):
    position = 0
    for start, end, body_start, _, is_content in split_sentences(text):
        assert position <= start < end and start <= body_start <= end
        assert not text[position:start].strip()
        assert text[start:end] == text[start:end].strip()
        assert body_start < end or not is_content
        position = end
    assert not text[position:].strip()


@pytest.mark.parametrize(
    "unit", [".", "(", "[1 ", "101 ", "A. ", "AAAA:", "Methods and ", "\u200b ", "\n", '"a. B']
)
def test_long_runs_are_kept_whole(unit):
    text = f"It ended.{unit * (20_000 // len(unit))} We left."
    assert "".join("".join(texts_of(text)).split()) == "".join(text.split())


@pytest.mark.parametrize(
    ("text", "heading", "body"),
    [
        ("RESULTS: Pain fell.", "RESULTS", "Pain fell."),
        ("Result(s) : pain fell.", "Result(s)", "pain fell."),
        ("Results. Pain fell.", "Results", "Pain fell."),
        ("RESULTS Pain fell.", "RESULTS", "Pain fell."),
        ("Results\nPain fell.", "Results", "Pain fell."),
        ("Results—Pain fell.", "Results", "Pain fell."),
        ("Results40 men came.", "Results", "40 men came."),
        ("<h4>Results</h4>Pain fell.", "Results", "Pain fell."),
        ("**Results:** Pain fell.", "Results", "Pain fell."),
        ("\u200bRESULTS: Pain fell.", "RESULTS", "Pain fell."),
        ("BackgroundArtificial tears help.", "Background", "Artificial tears help."),
        ("Abstract Background Gout hurts.", "Background", "Gout hurts."),
        ("Authors' conclusions It helps.", "Authors' conclusions", "It helps."),
        ("Patients and methods: Ten men.", "Patients and methods", "Ten men."),
        ("LESSONS FOR THE WARD: Wash.", "LESSONS FOR THE WARD", "Wash."),
        ("IMPORTANCE OF SLEEP: It heals.", "IMPORTANCE OF SLEEP", "It heals."),
    ],
)
def test_heading_styles(text, heading, body):
    assert parts_of(text) == [(heading, body)]


@pytest.mark.parametrize(
    "text",
    [
        "Results were mixed.",
        "Results of the trial are as follows: none died.",
        "Objective Structured Clinical Examinations are stressful.",
        "Patients With Gout were enrolled.",
        "Patients (n = 40) were enrolled.",
        "Intervention Group members walked.",
        "Method A was faster.",
        "PatientsLikeMe is a website.",
        "AIMS scores fell.",
        "COPD: a common disease.",
        "GROUP A: placebo.",
        "Case report.",
    ],
)
def test_ordinary_openings_are_not_headings(text):
    assert parts_of(text) == [(None, text)]


@pytest.mark.parametrize("style", ["{} {} ", "{}{}", "{}. {} "])
def test_rarer_headings_need_no_colon_once_the_style_is_known(style):
    sections = [
        ("Purpose", "To see."),
        ("Study population", "Ten men."),
        ("Approach", "We looked."),
    ]
    text = "".join(style.format(*section) for section in sections) + " The results of Lee differ."
    assert parts_of(text) == [*sections, ("Approach", "The results of Lee differ.")]


def test_a_heading_covers_its_section():
    text = "Gout hurts. METHODS: We ran a trial. It was small. RESULTS: Pain fell."
    assert [heading for heading, _ in parts_of(text)] == [None, "METHODS", "METHODS", "RESULTS"]


def test_a_subheading_is_hidden_but_keeps_its_section():
    assert parts_of("Results: Ten came. Primary outcome: pain fell. None died.") == [
        ("Results", "Ten came."),
        ("Results", "pain fell."),
        ("Results", "None died."),
    ]


def test_a_stray_heading_in_prose_covers_only_its_sentence():
    text = "We ran a trial. Primary outcome: pain. Pain fell."
    assert [heading for heading, _ in parts_of(text)] == [None, "Primary outcome", None]


@pytest.mark.parametrize(
    "notice",
    [
        "© 2020 The Authors. Published by Example Ltd.",
        "Copyright Example College.",
        "2006 Elsevier B.V. All rights reserved.",
        "(Funded by the Example Trust.)",
        "Supported by a grant from the Example Trust.",
        "This study was funded by Example Inc.",
        "This trial is registered with ClinicalTrials.gov, number NCT99000001.",
        "ClinicalTrials.gov NCT99000001.",
        "(SPLINT trial; NCT99000001).",
        "PROSPERO registration number: CRD99000001.",
        "TRIAL REGISTRATION: ISRCTN99000001. Registered on 3 May 2019.",
        "Trial registrationNCT99000001.",
        "Funding: None.",
        "Keywords: gout; diet.",
        "(ABSTRACT TRUNCATED AT 250 WORDS)",
        "[ABSTRACT FROM AUTHOR]",
    ],
)
def test_boilerplate_is_not_content(notice):
    assert parts_of(f"The splint helped. {notice}") == [(None, "The splint helped.")]


@pytest.mark.parametrize(
    "sentence",
    [
        "Funding for mental health has fallen.",
        "Funded by Example, the scheme reached 40 schools.",
        "Supported by these findings, we ran a trial.",
        "Trials were funded by industry in 60% of cases.",
        "The programme was funded by local taxes.",
        "Copyright law restricts text mining.",
        "Trial registration rose between 2005 and 2015.",
        "ClinicalTrials.gov was searched up to 2020.",
        "We searched ClinicalTrials.gov.",
        "Patients registered with 40 practices were invited.",
        "This trial (NCT99000001) compared two splints.",
        "Registered nurses gave the drug.",
        "(c) 2000 patients were screened.",
        "Capsules were coated with Examplex© film.",
    ],
)
def test_real_sentences_about_such_things_are_content(sentence):
    assert parts_of(f"It began. {sentence}")[1:] == [(None, sentence)]


def test_the_study_resumes_after_a_notice():
    text = "METHODS: We ran a trial. Trial registration: NCT99000001. Patients wore a splint."
    assert parts_of(text) == [
        ("METHODS", "We ran a trial."),
        ("METHODS", "Patients wore a splint."),
    ]
    assert parts_of("© 2015 Example Ltd Gout is a painful disease.") == [
        (None, "Gout is a painful disease.")
    ]


@pytest.mark.parametrize(
    "text",
    [
        "We ran a trial. Exclusion criteria: ulcers. Primary end points: pain. Pain fell.",
        "Exclusion criteria: ulcers. Pain fell.",
        "We ran a trial. EXCLUSION CRITERIA: ulcers. Pain fell.",
        "Objective: To see. Primary end points: pain. Pain fell. Conclusion: It works.",
    ],
)
def test_inline_labels_do_not_hold_the_results_to_the_methods(text):
    assert (None, "Pain fell.") in parts_of(text)


def test_an_inline_label_opens_a_section_if_the_results_have_their_own():
    text = "Participants: Ten men. All were well. Results: Pain fell."
    assert ("Participants", "All were well.") in parts_of(text)
